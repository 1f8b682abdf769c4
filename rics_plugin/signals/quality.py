"""How well a photo came out: at a glance for all, and on close inspection for the frames of a burst."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from rics_plugin.core.arrays import Floats

GLANCE_SIDE = 168
INSPECTION_SIDE = 1440  # half of 12 MP: at a glance, a blur of 2 px cannot be told from a little more light
TILES = 12
VERSION = 1  # frames are inspected again when this changes
_BLANK_LEVELS = 40
_CLEAR, _RUINED = 0.34, 0.24  # 99% of ordinary photos have the first clarity or more
ACCIDENT = 0.05
_CENTRE_WIDTH = 0.2


def glance(image: Image.Image) -> tuple[float, float]:
    """Brightness, and clarity: how crisp the crispest part is in its worst direction. Blank frames have none."""
    grey = image.convert("L").resize((GLANCE_SIDE, GLANCE_SIDE), Image.Resampling.BICUBIC)
    levels = np.asarray(grey, np.float32)

    def edges(down: int, across: int) -> Floats:
        ahead, behind = (levels[3 + sign * down :, 3 + sign * across :][:162, :162] for sign in (1, -1))
        return _tile_means(np.square(np.square(ahead + behind - 2 * levels[3:-3, 3:-3])), 6) ** 0.25

    crispness = [
        edges(down, across) / (edges(3 * down, 3 * across) + 6) / (1.25 if down and across else 1)
        for down, across in ((0, 1), (1, 0), (1, 1), (1, -1))
    ]
    substance = min(1, np.ptp(np.asarray(grey.reduce(3))) / _BLANK_LEVELS)
    return float(levels.mean()), float(substance * np.min(crispness, axis=0).max())


def soundness(clarity: Floats) -> Floats:
    """1 for an ordinary photo, down to ACCIDENT for one that is black or blurred all over."""
    return np.asarray(ACCIDENT ** ((_CLEAR - clarity) / (_CLEAR - _RUINED)).clip(0, 1))


def _tile_means(values: Floats, tiles: int) -> Floats:
    size = len(values) // tiles
    return np.asarray(values.reshape(tiles, size, -1).mean(axis=1).reshape(tiles, tiles, size).mean(axis=2))


class Inspection(NamedTuple):
    """Each field is a map of TILES by TILES."""

    sharpness: Floats  # fine detail over contrast
    brightness: Floats  # 0 to 1
    clipped: Floats  # the share of burnt-out pixels
    attention: Floats  # where the model looks; 1 on average

    @classmethod
    def of(cls, grey: Image.Image, attention: Floats) -> "Inspection":
        levels = np.asarray(grey, np.float32)
        padded = np.pad(levels, 1, "edge")
        # Shake leaves the edges along it sharp, so each direction counts on its own.
        detail = [
            _tile_means(np.square(np.square(ahead + behind - 2 * levels)), TILES) ** 0.25
            for ahead, behind in ((padded[2:, 1:-1], padded[:-2, 1:-1]), (padded[1:-1, 2:], padded[1:-1, :-2]))
        ]
        coarse = np.asarray(grey.reduce(8), np.float32)
        means = _tile_means(coarse, TILES)
        contrast = np.sqrt((_tile_means(coarse**2, TILES) - means**2).clip(0))
        sharpness = np.sqrt(detail[0] * detail[1]) / (contrast + contrast.mean() + 1)
        return cls(sharpness, means / 255, _tile_means((levels >= 248).astype(np.float32), TILES), attention)

    def to_bytes(self) -> bytes:
        return np.array(self, "<f2").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Inspection":
        return cls(*np.frombuffer(data, "<f2").astype(np.float32).reshape(-1, TILES, TILES))


def frame_scores(frames: Sequence[Inspection]) -> Floats:
    """A row for sharpness and one for exposure, where 0.1 is worth a tenth more detail. The subject counts most."""
    sharpness, brightness, clipped, attention = np.array(frames).transpose(1, 0, 2, 3)
    from_centre = np.square((np.indices((TILES, TILES)) + 0.5) / TILES - 0.5).sum(axis=0)
    weights = attention.mean(axis=0) * (np.exp(-from_centre / (2 * _CENTRE_WIDTH**2)) + 0.02)
    weights /= weights.sum()

    def mean(maps: Floats) -> Floats:
        return np.tensordot(maps, weights, 2)

    # Cubes let a small sharp subject outweigh a soft background.
    detail = np.log(mean(sharpness**3) + 1e-9) / 3
    too_dark = np.log(0.55 / (mean(brightness) + 0.01)).clip(0)
    return np.array([detail, -0.6 * too_dark - 2 * mean(clipped)])


def frames_for_all_detail(frames: Sequence[Inspection]) -> int:
    """How many of these aligned frames it takes to hold the detail that all of them do, counted up to 3."""
    sharpness = np.array([frame.sharpness.ravel() for frame in frames])
    envelope = sharpness.max(axis=0)
    missing = (envelope > 0.5 * np.quantile(envelope, 0.75)) & (envelope > 1.25 * sharpness.min(axis=0))  # not noise
    detailed, holds = missing.sum(), sharpness >= 0.6 * envelope
    for count in (1, 2):
        missing &= ~holds[(holds & missing).sum(axis=1).argmax()]
        if missing.sum() <= max(3, 0.1 * detailed):
            return count
    return 3
