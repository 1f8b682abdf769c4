"""Made-up screenshots of phones and desktops."""

import random
from collections.abc import Callable

from PIL import Image

from rics_plugin.models.fitting.canvas import Box, Canvas, Colour, grey, vivid


def screenshot(dice: random.Random, photo: Callable[[], Image.Image]) -> Image.Image:
    is_phone = dice.random() < 0.6
    size = (
        (360, dice.choice((600, 640, 780))) if is_phone else (dice.choice((900, 1100)), dice.choice((560, 680, 1100)))
    )
    ground = dice.choice([grey(255)] * 4 + [grey(242), grey(dice.randint(0, 45)), grey(25), vivid(dice)])
    canvas, accent = Canvas(size, ground, dice, photo), vivid(dice)
    if on_a_photo := dice.random() < 0.3:  # a wallpaper, a story, a video
        canvas.picture((0, 0, *size))
        canvas.ink = grey(255)
    top = _phone_bars(canvas, accent) if is_phone else _desktop_bars(canvas, accent)
    left = 0 if is_phone else dice.choice((0, 0, 160, 220))
    if left:
        canvas.block((0, top, left, canvas.height), dice.choice((grey(235), grey(50), accent)))
        _rows(canvas, (0, top, left, canvas.height), accent)
    margin = dice.choice((0, 10, 16)) if is_phone else dice.choice((10, 40, 120))
    parts = dice.sample(_PARTS, dice.randint(1, 4))
    while top < canvas.height:
        height = dice.randint(100, 320)
        if not on_a_photo or dice.random() < 0.25:
            dice.choice(parts)(canvas, (left + margin, top + 8, canvas.width - left - 2 * margin, height), accent)
        top += height + 16
    if is_phone or dice.random() < 0.3:
        _foot(canvas, accent, is_phone)
    return canvas.image


def _phone_bars(canvas: Canvas, accent: Colour) -> int:
    dice = canvas.dice
    bar, ink = dice.choice(((accent, grey(255)), (grey(255), grey(30)), (grey(30), grey(255)), (None, canvas.ink)))
    height = dice.choice((24, 76, 76, 116))
    canvas.block((0, 0, canvas.width, height), bar)
    canvas.write(dice.choice((14, 165, 250)), 5, f"{dice.randint(1, 12)}:{dice.randint(10, 59)}", 12, "bold", ink)
    for left in (296, 314, 334):
        canvas.icon(left, 6, 12, ink)
    if height > 24:
        canvas.write(dice.choice((60, 130)), 40, canvas.words(2)[:14], 18, dice.choice(("sans", "bold")), ink)
        for left in (14, 325, 290)[: dice.randint(1, 3)]:
            canvas.icon(left, 40, 20, ink)
    for left in range(20, 340, 115) if height > 76 else ():
        canvas.write(left, 88, canvas.words(1).upper(), 12, "bold", ink)
    return height


def _desktop_bars(canvas: Canvas, accent: Colour) -> int:
    dice, top = canvas.dice, 0
    if dice.random() < 0.6:
        top = 52
        canvas.block((0, 0, canvas.width, top), grey(dice.choice((50, 222))))
        canvas.block((110, 28, canvas.width - 220, 18), grey(250), 8)
        for place in range(4):
            canvas.icon(10 + 22 * place, 30, 13, grey(128))
            canvas.write(70 + 150 * place, 8, canvas.words(2), 10, ink=grey(128))
    bar, ink = dice.choice(((accent, grey(255)), (None, canvas.ink), (grey(35), grey(240))))
    canvas.block((0, top, canvas.width, 46), bar)
    canvas.icon(24, top + 9, 28)
    canvas.write(62, top + 12, canvas.words(1), 18, "bold", ink)
    for left in range(dice.randint(220, 500), canvas.width - 80, 95):
        canvas.write(left, top + 16, canvas.words(1), 12, ink=ink)
    return top + 46


def _foot(canvas: Canvas, accent: Colour, is_phone: bool) -> None:
    dice, top = canvas.dice, canvas.height - 48
    if is_phone and dice.random() < 0.15:  # a keyboard
        canvas.block((0, top - 160, canvas.width, 208), grey(210))
        for row in range(4):
            for left in range(4 + 16 * (row % 2), 330, 35):
                canvas.block((left, top - 150 + 48 * row, 30, 40), grey(255), 5)
                canvas.write(left + 9, top - 140 + 48 * row, canvas.words(1)[0], 16, ink=grey(0))
    elif dice.random() < 0.85:
        canvas.block((0, top, canvas.width, 48), grey(dice.choice((0, 0, 250))))
        count = dice.randint(3, 5) if is_phone else 16
        for place in range(count):
            colour = dice.choice((grey(150), grey(150), accent)) if is_phone else None
            canvas.icon(int((place + 0.5) * canvas.width / count) - 10, top + 13, 21, colour)


def _rows(canvas: Canvas, box: Box, accent: Colour) -> None:
    (left, top, width, height), dice = box, canvas.dice
    step, lead, tail = dice.randint(40, 84), dice.randrange(4), dice.randrange(3)
    for y in range(top, top + height - step // 2, step):
        if lead == 1:
            canvas.picture((left + 8, y + 6, step - 14, step - 14))
        elif lead:
            canvas.icon(left + 10, y + 10, step // 2, accent if lead == 2 else None)
        x = left + (step + 4 if lead else 10)
        canvas.write(x, y + 8, canvas.words(dice.randint(1, 3))[: width // 12], 15)
        if step > 52:
            canvas.paragraph((x, y + 30, width - step - 60, step - 34), 11, ink=grey(135))
        if tail == 1:
            canvas.block((left + width - 48, y + 12, 36, 18), dice.choice((accent, grey(190))), 9)
        elif tail:
            canvas.write(left + width - 10, y + 12, str(dice.randint(1, 999)), 11, ink=grey(135), anchor="ra")
        canvas.block((left, y + step - 1, width, 0), grey(200))


def _chat(canvas: Canvas, box: Box, accent: Colour) -> None:
    (left, y, width, height), dice = box, canvas.dice
    while y < box[1] + height - 30:
        wide, high, own = dice.randint(90, 260), dice.choice((32, 32, 52, 72)), dice.random() < 0.5
        x = left + width - wide - 8 if own else left + 8
        canvas.block((x, y, wide, high), accent if own else grey(228), 14)
        canvas.paragraph((x + 10, y + 8, wide - 20, high - 10), 13, ink=grey(255 if own else 20))
        y += high + 10


def _cards(canvas: Canvas, box: Box, accent: Colour) -> None:
    left, top, width, height = box
    step, caption = width // canvas.dice.randint(1, max(3, width // 170)), canvas.dice.choice((0, 40, 60))
    for x in range(left, left + width - step + 1, step):
        canvas.picture((x + 3, top, step - 6, height - caption))
        if caption:
            canvas.write(x + 6, top + height - caption + 4, canvas.words(2)[: step // 10], 13, "bold")
            canvas.paragraph((x + 6, top + height - caption + 24, step - 12, caption - 24), 10, ink=accent)


def _apps(canvas: Canvas, box: Box, accent: Colour) -> None:
    left, top, width, height = box
    step, colour = canvas.dice.randint(76, 110), canvas.dice.choice((None, None, accent))
    for y in range(top, top + height - 60, step):
        for x in range(left + 18, left + width - 50, step):
            canvas.icon(x, y, 48, colour)
            canvas.write(x + 24, y + 54, canvas.words(1), 11, anchor="ma")


def _article(canvas: Canvas, box: Box, accent: Colour) -> None:
    left, top, width, height = box
    canvas.paragraph((left + 8, top, width * 2 // 3, 26), canvas.dice.randint(16, 26), "bold")
    face = canvas.dice.choice(("sans", "sans", "serif", "mono"))
    canvas.paragraph((left + 8, top + 38, width - 16, height - 70), canvas.dice.randint(11, 15), face)
    canvas.block((left + 8, top + height - 30, 110, 30), accent, canvas.dice.choice((3, 15)))
    canvas.write(left + 63, top + height - 22, canvas.words(1), 12, "bold", grey(255), "ma")


def _form(canvas: Canvas, box: Box, accent: Colour) -> None:
    left, top, width, height = box
    for y in range(top, top + height - 40, 56):
        is_button = canvas.dice.random() < 0.35
        canvas.block((left + 20, y, min(width - 40, 400), 40), accent if is_button else None, 6, grey(170))
        indent, ink = (120, grey(255)) if is_button else (32, grey(140))
        canvas.write(left + indent, y + 12, canvas.words(2), 14, ink=ink)


def _chart(canvas: Canvas, box: Box, accent: Colour) -> None:
    left, top, width, height = box
    canvas.write(left + 10, top, f"{canvas.dice.uniform(0, 999):.2f}", 30, "bold")
    for x in range(left + 12, left + width - 30, 34):
        bar = canvas.dice.randint(5, height - 56)
        canvas.block((x, top + height - 14 - bar, 22, bar), accent, 3)
        canvas.write(x, top + height - 11, canvas.words(1)[:3], 9)


_PARTS = (_rows, _rows, _chat, _cards, _cards, _apps, _article, _form, _chart)
