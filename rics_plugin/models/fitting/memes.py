"""Made-up memes: photos and cartoons with words on them, and comic strips."""

import random
from collections.abc import Callable

from PIL import Image, ImageChops, ImageDraw, ImageFilter

from rics_plugin.models.fitting.canvas import Box, Canvas, Colour, grey, vivid


def meme(dice: random.Random, photo: Callable[[], Image.Image]) -> Image.Image:
    ground = grey(dice.choice((255, 255, 255, 0, 28)))
    source = (lambda: _cartoon(photo(), dice)) if dice.random() < 0.35 else photo
    canvas = Canvas((440, dice.randint(320, 620)), ground, dice, source)
    rows, layout = dice.choice((1, 1, 2, 2, 3)), dice.randrange(4)
    top = dice.randint(40, 260) if layout == 0 else 0
    if top:
        canvas.paragraph((12, 10, 416, top - 10), dice.randint(17, 30), dice.choice(("sans", "bold", "mono")))
    high = (canvas.height - top) // rows
    for y in range(top, top + rows * high, high):
        if layout == 1:
            side = dice.choice((0, 220))
            canvas.picture((side, y, 220, high - 3))
            canvas.paragraph((232 - side, y + high // 4, 196, high // 2), dice.randint(16, 28), "bold")
            continue
        for left, width in ((0, 218), (222, 218)) if layout == 2 else ((0, 440),):
            canvas.picture((left, y, width, high - 3))
            if source is not photo:  # a comic's speech bubble
                canvas.block((left + 16, y + 8, 170, 56), grey(255), 20, grey(0))
                canvas.paragraph((left + 28, y + 16, 146, 46), 13, ink=grey(0), caps=True)
        for share in dice.sample((0.03, 0.45, 0.8), dice.randint(0 if top else 1, 2)) if source is photo else ():
            canvas.shout(y + share * high, dice.randint(18, 36))
    return canvas.image


def captioned(dice: random.Random, photo: Callable[[], Image.Image]) -> Image.Image:
    """One picture, which may be cut out on white or black, with lines of large words."""
    is_cut_out = dice.random() < 0.35
    canvas = Canvas((440, dice.randint(300, 560)), grey(dice.choice((255, 255, 0))), dice, photo)
    plain = canvas.image.copy()
    canvas.picture((0, 0, *plain.size))
    if is_cut_out:
        mask, left = Image.new("L", plain.size, 255), dice.randint(0, 160)
        ImageDraw.Draw(mask).ellipse((left, canvas.height // 4, left + 280, canvas.height * 1.1), 0)
        canvas.image.paste(plain, mask=mask.filter(ImageFilter.GaussianBlur(3)))
        canvas.paragraph(
            (20, 14, 400, canvas.height // 5), dice.randint(20, 36), dice.choice(("sans", "serif", "bold"))
        )
    size = dice.randint(20, 42)
    for top in () if is_cut_out else dice.sample((8, canvas.height - 2 * size - 16), dice.randint(1, 2)):
        for line in range(dice.randint(1, 2)):
            canvas.shout(top + line * size * 1.1, size)
    return canvas.image


def comic(dice: random.Random, photo: Callable[[], Image.Image]) -> Image.Image:
    across, down = dice.choice(((2, 2), (2, 2), (3, 1), (1, 3), (2, 3), (1, 1), (2, 1)))
    wide, high = 440 // across, dice.randint(150, 230) * (2 if across * down == 1 else 1)
    canvas, is_coloured = Canvas((440, high * down), grey(255), dice, photo), dice.random() < 0.5
    colours = [_pale(dice) if is_coloured else grey(dice.choice((255, 255, 215))) for _ in range(3)]
    line, size = dice.randint(1, 3), dice.randint(10, 16)
    for left, top in ((x * wide, y * high) for x in range(across) for y in range(down)):
        canvas.draw.rectangle((left + 4, top + 4, left + wide - 4, top + high - 4), colours[0], grey(0), line)
        count = dice.randint(1, 2)
        for place in range(count):
            box = (left + place * wide // count, top + high * 2 // 5, wide // count, high * 3 // 5 - 6)
            _figure(canvas, box, colours[1 + place], line)
        canvas.block((left + 12, top + 10, wide - 30, high // 4 + 8), grey(255), 16, dice.choice((None, grey(0))))
        canvas.paragraph((left + 22, top + 16, wide - 50, high // 4), size, ink=grey(0), caps=dice.random() < 0.6)
    return canvas.image


def _pale(dice: random.Random) -> Colour:
    red, green, blue = ((255 + level) // 2 for level in vivid(dice))
    return red, green, blue


def _figure(canvas: Canvas, box: Box, fill: Colour, line: int) -> None:
    (left, top, width, height), dice, black = box, canvas.dice, grey(0)
    x, radius = left + width * dice.uniform(0.35, 0.65), min(width, height) * dice.uniform(0.18, 0.32)
    y, foot = top + radius, top + height
    canvas.draw.rounded_rectangle((x - 0.8 * radius, y, x + 0.8 * radius, foot), int(radius / 2), fill, black, line)
    canvas.draw.circle((x, y), radius, dice.choice((fill, grey(255))), black, line)
    canvas.draw.arc(
        (x - radius / 2, y, x + radius / 2, y + radius / 2), *dice.choice(((0, 180), (180, 360))), black, line
    )
    for side in (-1, 1):
        canvas.draw.circle((x + side * radius / 3, y - radius / 5), radius * dice.uniform(0.06, 0.14), black)
        hand = x + side * radius * dice.uniform(1, 1.8), dice.uniform(y, foot)
        canvas.draw.line([(x + side * 0.8 * radius, y + 1.3 * radius), hand], black, line)


def _cartoon(photo: Image.Image, dice: random.Random) -> Image.Image:
    flat = photo.resize((200, 200)).filter(ImageFilter.GaussianBlur(3)).quantize(dice.randint(3, 6)).convert("RGB")
    lines = flat.convert("L").filter(ImageFilter.FIND_EDGES).point(lambda level: 255 * (level < 8)).convert("RGB")
    return ImageChops.multiply(Image.blend(flat, Image.new("RGB", flat.size, "white"), dice.random()), lines)
