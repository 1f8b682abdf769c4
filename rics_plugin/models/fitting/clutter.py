"""Draws the screenshots, documents and memes that the clutter probes are fitted on."""

import random
from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from rics_plugin.core.progress import track
from rics_plugin.library.decode import Decoder
from rics_plugin.library.photo_file import PhotoFile
from rics_plugin.models.fitting.papers import document, receipt
from rics_plugin.models.fitting.screens import meme, screenshot

_KINDS = (
    *[(screenshot, {"screenshot"})] * 4,
    *[(document, {"document"})] * 2,
    (receipt, {"document", "receipt"}),
    *[(meme, {"meme"})] * 3,
)
_FEWEST, _MOST, _PHOTOS_PER_DRAWING = 100, 1400, 5


def draw_clutter(photos: Sequence[str], folder: Path) -> dict[str, set[str]]:
    """Each new file's path with its names. `photos` lend them their pictures and tables."""
    dice = random.Random(0)

    def photo() -> Image.Image:
        with open(path := dice.choice(photos), "rb") as stream:
            return Decoder(256).decode(PhotoFile(path, stream)).image

    drawn, count = {}, min(_MOST, max(_FEWEST, len(photos) // _PHOTOS_PER_DRAWING))
    for number in track(range(count), "Drawing clutter", count):
        draw, names = _KINDS[number % len(_KINDS)]
        draw(dice, photo).save(file := folder / f"{number}.jpg", quality=90)
        drawn[str(file)] = names
    return drawn
