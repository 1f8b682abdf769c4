"""How well a photo came out, at a glance."""

import struct
from collections.abc import Iterable

import numpy as np
from PIL import Image

from rics_plugin.core.arrays import Floats
from rics_plugin.signals.base import Signal
from rics_plugin.store.ledger import Ledger

ACCIDENT = 0.05  # the favour of a photo that is black or blurred all over
GLANCE_VALUES = struct.Struct("<dd")  # brightness, which is the mean level, and clarity
_SIDE, _BLANK_LEVELS = 168, 40
_CLEAR, _RUINED = 0.34, 0.24  # 99% of ordinary photos have the first clarity or more


class Glance(Signal):
    name, version = "glance", 1

    def measure(self, picture: Image.Image) -> bytes:
        """Clarity is how crisp the crispest part is in its worst direction. Blank frames have none."""
        grey = picture.convert("L").resize((_SIDE, _SIDE), Image.Resampling.BICUBIC)
        levels = np.asarray(grey, np.float32)

        def edges(down: int, across: int) -> Floats:
            ahead, behind = (levels[3 + sign * down :, 3 + sign * across :][:162, :162] for sign in (1, -1))
            return tile_means(np.square(np.square(ahead + behind - 2 * levels[3:-3, 3:-3])), 6) ** 0.25

        crispness = [
            edges(down, across) / (edges(3 * down, 3 * across) + 6) / (1.25 if down and across else 1)
            for down, across in ((0, 1), (1, 0), (1, 1), (1, -1))
        ]
        substance = min(1, np.ptp(np.asarray(grey.reduce(3))) / _BLANK_LEVELS)
        return GLANCE_VALUES.pack(levels.mean(), substance * np.min(crispness, axis=0).max())

    def favour(self, shots: Ledger, values: Iterable[bytes | None]) -> Floats:
        return np.asarray(ACCIDENT ** ((_CLEAR - shots.clarity.astype(float)) / (_CLEAR - _RUINED)).clip(0, 1))


def tile_means(values: Floats, tiles: int) -> Floats:
    size = len(values) // tiles
    return np.asarray(values.reshape(tiles, size, -1).mean(axis=1).reshape(tiles, tiles, size).mean(axis=2))
