"""Made-up scans of old prints and of children's art, which must not pass for memes."""

import random
from collections.abc import Callable

from PIL import Image, ImageFilter, ImageOps

from rics_plugin.models.fitting.canvas import Canvas, Colour, grey, vivid

_PAPERS: tuple[Colour, ...] = (grey(255), grey(240), (240, 230, 205), (225, 210, 180))


def old_print(dice: random.Random, photo: Callable[[], Image.Image]) -> Image.Image:
    """One with its border, or a page of an album. Some have a line in ink."""
    across, down = dice.choice(((1, 1),) * 4 + ((2, 2), (1, 2), (2, 1)))
    paper, size = dice.choice(_PAPERS), (440, dice.randint(300, 600))
    canvas = Canvas(size, paper if across * down == 1 else dice.choice((*_PAPERS, grey(30))), dice, photo)
    wide, high, rim, foot = size[0] // across, size[1] // down, dice.randint(6, 36), dice.choice((0, 0, 40))
    dark, light = dice.choice(
        ((grey(20), grey(240)), ((60, 35, 15), (240, 220, 180)), ((110, 50, 50), (250, 220, 190)))
    )
    colour = dice.choice((0, 0, 0.5, 0.9))
    for left, top in ((x * wide, y * high) for x in range(across) for y in range(down)):
        shown = ImageOps.fit(photo(), (wide - 2 * rim, high - 2 * rim - foot))
        faded = Image.blend(ImageOps.colorize(shown.convert("L"), dark, light), shown, colour)
        canvas.image.paste(faded, (left + rim, top + rim))
        if foot and dice.random() < 0.7:
            canvas.scribble((left + rim + 10, top + high - foot - rim + 12, wide // 2, 16), canvas.ink)
    return canvas.image.rotate(dice.gauss(0, 1), Image.Resampling.BILINEAR, fillcolor=paper)


def crayon_drawing(dice: random.Random, photo: Callable[[], Image.Image]) -> Image.Image:
    canvas = Canvas((440, dice.choice((310, 620))), dice.choice(_PAPERS), dice, photo)
    for _ in range(dice.randint(5, 18)):
        x, y, radius = dice.uniform(40, 400), dice.uniform(40, canvas.height - 40), dice.uniform(15, 90)
        colour, line = vivid(dice), dice.randint(2, 6)
        if dice.random() < 0.4:
            canvas.draw.ellipse((x - radius, y - 0.8 * radius, x + radius, y + radius), None, colour, line)
        else:
            strokes = range(dice.choice((3, 5, 30)))
            points = [(x + dice.uniform(-radius, radius), y + radius * (n / len(strokes) - 0.5)) for n in strokes]
            canvas.draw.line(points, colour, line, "curve")
    return canvas.image.filter(ImageFilter.GaussianBlur(dice.uniform(0.5, 1.2)))


def paper_collage(dice: random.Random, photo: Callable[[], Image.Image]) -> Image.Image:
    """Flat colours alone make no meme."""
    canvas = Canvas((440, dice.choice((330, 580))), vivid(dice), dice, photo)
    for piece in range(1, dice.randint(15, 150)):
        place = dice.uniform(0, canvas.width), dice.uniform(0, canvas.height), 170 * piece**-0.5
        canvas.draw.regular_polygon(place, dice.choice((3, 4, 5, 6, 24)), dice.randrange(360), vivid(dice))
    return canvas.image
