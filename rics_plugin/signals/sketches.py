"""Compares tiny copies of two photos.

Vectors say what a photo is of, so two receipts or two pages of a book lie as close as two copies.
Sketches say whether it is the same picture, and how far the camera moved.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
import scipy  # its parts load when they are first used, and the workers only make sketches
from PIL import Image

from rics_plugin.core.arrays import Floats, Mask
from rics_plugin.signals.base import Signal

SIDE, COLOUR_SIDE = 40, 4
FINE_SIDE = 128  # shows the shapes of words
_COLOUR_NOISE_LEVELS = 10
_GRAPHIC_SHARE_OF_ONE_TONE = 0.3
_MAX_SHAKE = 0.16  # of the frame; beyond it the camera was aimed elsewhere
_STILL = 0.004
_MIN_OVERLAP = 0.18
_OVERLAP_CORRELATION = 0.65
_WORTH_ALIGNING, _ALIGNMENT_STEPS = 0.3, 5
# Averages the corners, the edges and the middle of a grid of four by four.
_RINGS = (np.add.outer([0, 1, 1, 0], [0, 1, 1, 0]).ravel() == np.arange(3)[:, None]) / np.array([[4], [8], [4]])


class Comparison(NamedTuple):
    """The defaults are those of two equal sketches."""

    levels: float = 0  # the largest difference in brightness, as they are
    colour: float = 0  # the largest difference in colour, as a share of the strongest colour
    graphic: bool = False  # both are largely one tone, as screens, paper and night skies are
    misfit: float = 0  # the largest difference once aligned, in units of the local contrast
    correlation: float = 1  # of their textures, once aligned
    down: float = 0  # how far the second lies from the first, in frames
    across: float = 0

    @property
    def moved(self) -> float:
        return max(abs(self.down), abs(self.across))

    @property
    def overlaps(self) -> bool:
        """They share only a part, as the frames of a panorama do."""
        return self.moved > _MAX_SHAKE

    @property
    def is_still(self) -> bool:
        """The camera stood on a tripod, or there was none."""
        return self.moved <= _STILL

    def reversed(self) -> "Comparison":
        return self._replace(down=-self.down, across=-self.across)


class Sketch(Signal):
    name, version = "sketch", 1

    def measure(self, picture: Image.Image) -> bytes:
        return make_sketch(picture)


def make_sketch(image: Image.Image, side: int = SIDE) -> bytes:
    """Brightness in some detail, then colour in very little."""
    light, *colour = image.convert("YCbCr").split()
    planes = [(light, side), *((plane, COLOUR_SIDE) for plane in colour)]
    return b"".join(plane.resize((size, size), Image.Resampling.BILINEAR).tobytes() for plane, size in planes)


def outline(sketch: bytes) -> int:
    """Eight levels that stay as they are when a picture is turned or mirrored, as the bytes of one number."""
    values = np.frombuffer(sketch, np.uint8)
    tiles = values[: SIDE**2].reshape(4, SIDE // 4, 4, SIDE // 4).sum(axis=(1, 3)).ravel() / (SIDE // 4) ** 2
    means = _RINGS @ tiles
    spreads = np.sqrt((_RINGS @ tiles**2 - means**2).clip(0))
    colours = values[SIDE**2 :].reshape(2, -1).sum(axis=1) / COLOUR_SIDE**2
    return int(np.concatenate([means, spreads, colours]).round().astype(np.uint8).view(np.int64)[0])


def levels_apart(first: bytes, second: bytes) -> int:
    """The largest difference in brightness, with the second turned or mirrored so that they agree best."""
    one, other = (np.frombuffer(own, np.uint8, SIDE**2).reshape(SIDE, SIDE).astype(np.int16) for own in (first, second))
    turned = np.array([own[::down, ::across] for own in (other, other.T) for down in (1, -1) for across in (1, -1)])
    return int(np.abs(turned - one).max(axis=(1, 2)).min())


def compare(first: bytes, second: bytes) -> Comparison:
    if first == second:
        return Comparison()
    values = np.array([np.frombuffer(sketch, np.uint8) for sketch in (first, second)], np.float32)
    side = math.isqrt(len(first) - 2 * COLOUR_SIDE**2)
    one, other = values[:, : side**2].reshape(2, side, side)
    colours = values[:, side**2 :] - 128
    shift, correlation = _best_shift(_texture(one), _texture(other))
    misfit = math.inf
    if np.abs(shift).max() <= _MAX_SHAKE * side and correlation >= _WORTH_ALIGNING:
        dark, light, way = (one, other, 1) if one.mean() <= other.mean() else (other, one, -1)
        misfit, aligned, exact = _align(dark, light, way * shift)
        correlation, shift = max(correlation, aligned), way * exact if np.abs(way * exact - shift).max() < 1 else shift
    colour = float(np.abs(colours[0] - colours[1]).max() / (np.abs(colours).max() + _COLOUR_NOISE_LEVELS))
    levels, is_graphic = float(np.abs(one - other).max()), _is_graphic(one) and _is_graphic(other)
    return Comparison(levels, colour, is_graphic, misfit, correlation, *(shift / side).tolist())


def _is_graphic(sketch: Floats) -> bool:
    tones = np.convolve(np.bincount(sketch.astype(np.int64).ravel()), np.ones(3))
    return bool(tones.max() > _GRAPHIC_SHARE_OF_ONE_TONE * sketch.size)


def _texture(sketch: Floats) -> Floats:
    """Detail without exposure or contrast, so that one bright edge does not outvote the rest."""
    stops = np.log(sketch + 24)
    detail = stops - scipy.ndimage.uniform_filter(stops, 7)
    return np.asarray(detail / (np.sqrt(scipy.ndimage.uniform_filter(detail**2, 9).clip(0)) + 0.02))


def _best_shift(one: Floats, other: Floats) -> tuple[Floats, float]:
    """The shift in pixels at which two textures correlate best. A large one needs more proof."""
    side = len(one)
    spectra = scipy.fft.rfft2(np.stack([one, one**2, np.ones_like(one), other**2, other]), (2 * side, 2 * side))
    product, *energies = scipy.fft.irfft2(spectra[[0, 1, 2]] * spectra[[4, 2, 3]].conj())
    correlation = product / np.sqrt((energies[0] * energies[1]).clip(1))
    shifts, needed, penalty = _shifts(side)
    best = np.where(correlation >= needed, correlation - penalty, -np.inf).argmax()
    return shifts[:, best], float(correlation.flat[best])


@cache
def _shifts(side: int) -> tuple[Floats, Floats, Floats]:
    """Every shift in the transform's order, the correlation that it needs, and what it loses for a small overlap."""
    shifts = np.array(np.meshgrid(*[np.fft.fftfreq(2 * side, 1 / (2 * side))] * 2, indexing="ij"))
    moved = np.abs(shifts) / side
    overlap = np.prod(1 - moved, axis=0)
    swept = np.where((overlap >= _MIN_OVERLAP) & (moved.min(axis=0) <= _MAX_SHAKE), _OVERLAP_CORRELATION, np.inf)
    return shifts.reshape(2, -1), np.where(moved.max(axis=0) <= _MAX_SHAKE, -np.inf, swept), 0.2 * (1 - overlap)


def _align(dark: Floats, light: Floats, shift: Floats) -> tuple[float, float, Floats]:
    """Fits a small camera movement and a tone curve (Lucas-Kanade). Returns the misfit, correlation and shift."""
    side = len(dark)
    grid = np.indices(dark.shape, np.float64)
    affine = np.stack([np.ones_like(dark), *(grid / side - 0.5)])
    movement = np.column_stack([shift, np.zeros((2, 2))])
    misfit, best = math.inf, None
    for _ in range(_ALIGNMENT_STEPS):
        half = np.tensordot(movement, affine, 1) / 2  # moving both halfway blurs both alike
        if np.abs(half).max() > _MAX_SHAKE * side:
            break
        one = scipy.ndimage.map_coordinates(dark, grid + half, order=1, mode="nearest")
        other = scipy.ndimage.map_coordinates(light, grid - half, order=1, mode="nearest")
        inside = (np.abs(grid - (side - 1) / 2) + np.abs(half) <= (side - 3) / 2).all(axis=0)
        slopes = np.array(np.gradient((one + other) / 2))
        tones = [np.ones_like(one), one, one**2 / 255, (one - 200).clip(0), (one - 225).clip(0)]
        terms = np.concatenate([(slopes[:, None] * affine).reshape(6, side, side), tones])[:, inside]
        difference = (other - one)[inside]
        fit = np.linalg.solve(terms @ terms.T + 1e-3 * np.eye(len(terms)), terms @ difference)
        contrast = 3 + scipy.ndimage.maximum_filter(np.hypot(*slopes), 3)[inside]
        misfit, best = min(misfit, float((np.abs(difference - fit @ terms) / contrast).max())), (one, other, inside)
        if np.abs(fit[:6]).max() < 0.05:
            break
        movement += fit[:6].reshape(2, 3)
    return misfit, _correlation(*best) if best else 0, movement[:, 0]


def _correlation(one: Floats, other: Floats, inside: Mask) -> float:
    one, other = _texture(one)[inside], _texture(other)[inside]
    return float(one @ other / (np.linalg.norm(one) * np.linalg.norm(other) + 1))
