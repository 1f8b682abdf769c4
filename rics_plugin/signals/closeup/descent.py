"""Tells from their pixels which of two files of one picture was made from the other."""

import cv2
import numpy as np

from rics_plugin.core.arrays import Floats, Ints
from rics_plugin.signals.closeup.plate import Pixels, grey

_BLOCKS_AT_MOST = 6000
_BANDS, _WAVES = 96, 150


def jpeg_lead(jpeg: Pixels, steps: Floats, other: Pixels) -> int:
    """1 if `other` was made from the JPEG, -1 for the reverse, and 0 if their pixels do not say.

    A JPEG rounds the waves that make up each block to whole `steps`. What was made from it still lies close to those
    steps. What it was made from lies anywhere between them, yet rounds to the very same ones.
    """
    ours, theirs = (_waves(own) / steps for own in (jpeg, other))
    telling = (np.abs(ours) > 0.5) & (steps >= 3)  # finer steps drown in the rounding of pixels
    if telling.sum() < 200:
        return 0
    ours, theirs = ours[telling].round(), theirs[telling]
    if (ours == theirs.round()).mean() < 0.85:
        return 0
    off_step = np.abs(theirs - theirs.round()).mean()
    return 1 if off_step < 0.17 else -1 if off_step > 0.21 else 0


def _waves(pixels: Pixels) -> Floats:
    rows, columns = (length // 8 for length in pixels.shape[:2])
    blocks = grey(pixels)[: 8 * rows, : 8 * columns].reshape(rows, 8, columns, 8).swapaxes(1, 2).reshape(-1, 8, 8)
    waves = _cosines(8, np.arange(8)) / np.array([8**0.5, *[2] * 7])
    return np.asarray(waves.T @ (blocks[:: len(blocks) // _BLOCKS_AT_MOST + 1] - 128.0) @ waves)


def _cosines(length: int, orders: Ints) -> Floats:
    """A column for each wave of the cosine transform."""
    return np.asarray(np.cos(np.outer(np.arange(length) + 0.5, np.pi * orders / length)))


def seems_enlarged(large: Pixels, small: Pixels) -> bool:
    """Resizing weakens the finest detail that both can show, so the later one has less, unless it was sharpened."""
    orders = np.unique((np.linspace(0.65, 0.95, _WAVES) * small.shape[1]).astype(int))

    def finest(pixels: Pixels) -> Floats:
        width = pixels.shape[1]
        bands = cv2.resize(grey(pixels).astype(np.float32), (width, _BANDS), interpolation=cv2.INTER_AREA)
        return np.asarray(bands @ _cosines(width, orders) / width).ravel()

    ours, theirs = finest(large), finest(small)
    return bool(ours @ theirs > ours @ ours)
