"""Made-up letters, forms, notes and receipts, scanned or photographed."""

import random
from collections.abc import Callable

from PIL import Image, ImageChops, ImageFilter, ImageOps

from rics_plugin.models.fitting.canvas import Box, Canvas, grey


def document(dice: random.Random, photo: Callable[[], Image.Image]) -> Image.Image:
    return _printed(Canvas((600, dice.choice((776, 848))), grey(255), dice, photo), _page)


def receipt(dice: random.Random, photo: Callable[[], Image.Image]) -> Image.Image:
    return _printed(Canvas((dice.randint(260, 340), dice.randint(460, 900)), grey(255), dice, photo), _till_roll)


def _printed(canvas: Canvas, fill: Callable[[Canvas], None]) -> Image.Image:
    dice = canvas.dice
    canvas.ink = grey(dice.randint(0, 110))
    fill(canvas)
    for _ in range(dice.choice((0, 0, 1, 3))):
        corner = dice.randint(20, canvas.width - 120), dice.randint(10, canvas.height - 40)
        canvas.scribble((*corner, dice.randint(40, 160), dice.randint(10, 28)), dice.choice((grey(30), (30, 50, 160))))
    return _photographed(canvas) if dice.random() < 0.4 else _scanned(canvas)


def _till_roll(canvas: Canvas) -> None:
    dice, y = canvas.dice, canvas.dice.randint(20, 80)
    face, size = dice.choice(("mono", "mono", "sans")), dice.randint(10, 14)
    for line in range(dice.randint(3, 7)):
        text = canvas.words(dice.randint(2, 4)).upper()[: canvas.width // size]
        canvas.write(canvas.width / 2, y, text, size + 4 * (not line), face if line else "bold", anchor="ma")
        y += size + 6
    end = canvas.height - dice.randint(60, 140)
    while y < end:
        kind = dice.random()
        if kind < 0.15:
            canvas.write(14, y, dice.choice("-=*") * int(canvas.width / size * 1.5), size, "mono")
        elif kind < 0.88:
            canvas.write(dice.choice((14, 14, 70)), y, canvas.words(dice.randint(1, 2)).upper(), size, face)
            canvas.write(canvas.width - 16, y, f"{dice.uniform(0, 99):.2f}", size, face, anchor="ra")
        y += size + 4
    canvas.write(canvas.width / 2, y + 6, canvas.words(3).upper(), size, face, anchor="ma")
    for x in range(60, canvas.width - 60, 4) if dice.random() < 0.35 else ():
        canvas.block((x, y + 26, dice.randint(0, 2), 30), canvas.ink)


def _page(canvas: Canvas) -> None:
    dice = canvas.dice
    margin, y, face = dice.randint(35, 90), dice.randint(30, 110), dice.choice(("serif", "serif", "mono", "sans"))
    title = canvas.words(dice.randint(1, 4)).upper()
    canvas.write(dice.choice((300, 300, 170)), y, title, dice.randint(12, 24), dice.choice((face, "bold")), anchor="ma")
    y += 50
    parts = dice.sample((_prose, _prose, _fields, _fields, _table, _notes), dice.randint(1, 3))
    end = dice.uniform(0.6, 1)
    while y < end * canvas.height - 110:
        height = min(dice.randint(50, 240), canvas.height - y - 40)
        dice.choice(parts)(canvas, (margin, y, 600 - 2 * margin, height), face)
        y += height + dice.randint(8, 40)


def _prose(canvas: Canvas, box: Box, face: str) -> None:
    canvas.paragraph(box, canvas.dice.randint(9, 12), face, caps=canvas.dice.random() < 0.15)


def _fields(canvas: Canvas, box: Box, face: str) -> None:
    (left, top, width, height), dice = box, canvas.dice
    wide = width // dice.randint(1, 2)
    for y in range(top, top + height - 14, dice.randint(20, 38)):
        for x in range(left, left + width - wide + 1, wide):
            canvas.write(x, y, canvas.words(dice.randint(1, 2)).upper()[:13] + ":", 10, face)
            canvas.block((x + 100, y + 13, wide - 112, 0), canvas.ink if dice.random() < 0.8 else None)
            if dice.random() < 0.7:
                canvas.write(x + 108, y, canvas.words(2), 10, "mono")


def _table(canvas: Canvas, box: Box, face: str) -> None:
    (left, top, width, height), dice = box, canvas.dice
    wide, high, ruled = width // dice.randint(2, 7), dice.randint(16, 36), dice.random() < 0.75
    for y in range(top, top + height - high + 1, high):
        for x in range(left, left + width - wide + 1, wide):
            canvas.block((x, y, wide, high), None, outline=canvas.ink if ruled else None)
            if dice.random() < 0.65:
                canvas.write(x + 5, y + 3, canvas.words(2)[: wide // 8], 9, face)


def _notes(canvas: Canvas, box: Box, face: str) -> None:
    left, top, width, height = box
    for y in range(top, top + height - 20, 26):
        canvas.block((left, y + 18, width, 0), grey(190))
        canvas.scribble((left, y + 2, int(width * canvas.dice.uniform(0.3, 0.9)), 14), canvas.ink)


def _scanned(canvas: Canvas) -> Image.Image:
    dice = canvas.dice
    for _ in range(dice.choice((0, 40, 400))):
        canvas.block((dice.randrange(canvas.width), dice.randrange(canvas.height), dice.randint(0, 2), 1), canvas.ink)
    page = canvas.image.rotate(dice.gauss(0, 0.8), Image.Resampling.BILINEAR, fillcolor="white")
    page = page.filter(ImageFilter.GaussianBlur(dice.uniform(0, 0.8)))
    if dice.random() < 0.35:
        threshold = dice.randint(170, 220)
        return page.convert("L").point(lambda level: 255 * (level > threshold)).convert("RGB")
    return _lit(page, dice, 0.1) if dice.random() < 0.6 else page


def _photographed(canvas: Canvas) -> Image.Image:
    dice, page = canvas.dice, canvas.image
    size = (int(page.height * dice.uniform(0.75, 1.2)), int(page.height * dice.uniform(1, 1.25)))
    table = canvas.photo()
    strip = table.crop((0, table.height * 3 // 4, table.width // dice.choice((1, 3)), table.height))
    scene = strip.resize(size, Image.Resampling.BICUBIC)
    sheet = Image.new("RGBA", size)
    sheet.paste(page, ((size[0] - page.width) // 2, (size[1] - page.height) // 2))
    corners = (0, 0, 0, size[1], *size, size[0], 0)
    quad = [corner + dice.gauss(0, 0.04 * size[1]) for corner in corners]
    sheet = sheet.transform(size, Image.Transform.QUAD, quad, Image.Resampling.BILINEAR)
    scene.paste(sheet, mask=sheet)
    scene = _lit(scene, dice, 0.45)
    return scene.transpose(Image.Transpose.ROTATE_90) if dice.random() < 0.1 else scene


def _lit(image: Image.Image, dice: random.Random, shade: float) -> Image.Image:
    """Uneven light with a tint."""
    light = Image.new("L", (3, 3))
    light.putdata([int(255 * dice.random()) for _ in range(9)])
    dark, bright = (tuple(int(255 * (1 - depth * dice.uniform(0.8, 1))) for _ in "rgb") for depth in (shade, shade / 3))
    lighting = ImageOps.colorize(light.resize(image.size, Image.Resampling.BICUBIC), dark, bright)
    return ImageChops.multiply(image, lighting)
