"""Draws made-up text, icons and pictures at random."""

import colorsys
import contextlib
import random
from collections.abc import Callable
from functools import cache

from PIL import Image, ImageDraw, ImageFont, ImageOps

Box = tuple[int, int, int, int]  # left, top, width, height
Colour = tuple[int, int, int]
Ink = Colour | None
Font = ImageFont.FreeTypeFont | ImageFont.ImageFont
FACES = {
    "sans": ("DejaVuSans", "DejaVuSansCondensed", "Arial"),
    "bold": ("DejaVuSans-Bold", "DejaVuSansCondensed-Bold", "Arial Bold"),
    "serif": ("DejaVuSerif", "DejaVuSerifCondensed", "Times New Roman"),
    "mono": ("DejaVuSansMono", "DejaVuSansMono-Bold", "Courier New"),
}
_LETTERS = "eeeeettttaaaaoooiiinnnssshhrrddllcumwfgypbvk"


@cache
def _font(name: str, size: int) -> Font:
    with contextlib.suppress(OSError):
        return ImageFont.truetype(f"{name}.ttf", size)
    return ImageFont.load_default(size)


class Canvas:
    def __init__(self, size: tuple[int, int], ground: Colour, dice: random.Random, photo: Callable[[], Image.Image]):
        self.image = Image.new("RGB", size, ground)
        self.draw = ImageDraw.Draw(self.image)
        self.width, self.height = size
        self.dice, self.photo = dice, photo
        self.ink: Colour = grey(dice.randint(0, 70) if sum(ground) > 384 else dice.randint(200, 255))
        self._fonts = {face: dice.choice(names) for face, names in FACES.items()}

    def words(self, count: int) -> str:
        def word() -> str:
            if self.dice.random() < 0.08:
                return str(self.dice.randint(1, 9999))
            return "".join(self.dice.choices(_LETTERS, k=self.dice.randint(2, 9)))

        return " ".join(word() for _ in range(count)).capitalize()

    def write(
        self, x: float, y: float, text: str, size: int, face: str = "sans", ink: Ink = None, anchor: str = "la"
    ) -> None:
        self.draw.text((x, y), text, ink or self.ink, _font(self._fonts[face], size), anchor)

    def shout(self, y: float, size: int) -> None:
        """White capitals with a dark edge."""
        text, font = self.words(self.dice.randint(2, 4)).upper(), _font(self._fonts["bold"], size)
        self.draw.text((self.width / 2, y), text, "white", font, "ma", stroke_width=2, stroke_fill="black")

    def paragraph(self, box: Box, size: int, face: str = "sans", ink: Ink = None, caps: bool = False) -> None:
        left, top, width, height = box
        lines = range(top, top + max(1, height - size), int(size * self.dice.uniform(1.25, 1.7)))
        for y in lines:
            share = self.dice.uniform(0.3, 1) if y == lines[-1] else self.dice.uniform(0.85, 1)
            text = self.words(30)[: max(2, int(share * width / size / (0.7 if caps else 0.56)))]
            self.write(left, y, text.upper() if caps else text, size, face, ink)

    def block(self, box: Box, fill: Ink, radius: int = 0, outline: Ink = None) -> None:
        left, top, width, height = box
        self.draw.rounded_rectangle((left, top, left + width, top + height), radius, fill, outline)

    def picture(self, box: Box) -> None:
        self.image.paste(ImageOps.fit(self.photo(), (max(2, box[2]), max(2, box[3]))), box[:2])

    def icon(self, left: int, top: int, size: int, colour: Ink = None) -> None:
        """A line glyph in `colour`, or else an app's coloured tile."""
        if colour is None:
            self.block((left, top, size, size), vivid(self.dice), self.dice.choice((size // 4, size // 2)))
        circle = (left + size / 2, top + size / 2, size * (0.5 if colour else 0.3))
        sides, turn, line = self.dice.randint(3, 8), self.dice.choice((0, 45, 90)), colour or grey(255)
        self.draw.regular_polygon(circle, sides, turn, self.dice.choice((None, line)), line, 2)

    def scribble(self, box: Box, ink: Colour) -> None:
        left, top, width, height = box
        x = float(left)
        while x < left + width:
            points = [(x + 2.5 * n + self.dice.uniform(-3, 3), top + self.dice.uniform(0, height)) for n in range(12)]
            self.draw.line(points, ink, 1, "curve")
            x += 42


def grey(level: int) -> Colour:
    return level, level, level


def vivid(dice: random.Random) -> Colour:
    red, green, blue = colorsys.hsv_to_rgb(dice.random(), dice.uniform(0.4, 0.95), dice.uniform(0.45, 1))
    return int(255 * red), int(255 * green), int(255 * blue)
