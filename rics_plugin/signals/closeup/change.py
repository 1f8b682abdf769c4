"""What differs between two pictures that lie on top of each other, and which of them was made from the other."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from rics_plugin.core.arrays import Floats, Ints, Mask
from rics_plugin.signals.closeup.plate import Pixels, grey

_MOST_TILES, _SMALLEST_TILE = 16, 24
_SQUARE = np.ones((3, 3), np.uint8)
_WATERMARK_WIDTH, _WATERMARK_HEIGHT, _WATERMARK_MARGIN, _THICKEST_STROKE = 0.45, 0.09, 0.2, 0.025  # of the frame
_BLOCKS_AT_MOST = 6000
_BANDS, _WAVES = 96, 150


@dataclass(frozen=True)
class Difference:
    """Two pictures in red, green and blue, pixel upon pixel."""

    source: Pixels
    copy: Pixels
    coarseness: float  # see `Plate`
    resampled: bool
    inside: Mask | None = None  # where both have a picture

    @cached_property
    def _planes(self) -> list[list[Pixels]]:
        """For brightness and the two colours, the source's and the copy's."""
        both = (cv2.split(cv2.cvtColor(own, cv2.COLOR_RGB2YCrCb)) for own in (self.source, self.copy))
        return [[np.asarray(own, np.uint8) for own in pair] for pair in zip(*both, strict=True)]

    @cached_property
    def spots(self) -> Mask:
        """Where they differ by more than noise does. Edges may differ more, since no two resizers agree on them."""
        found = np.zeros(self.source.shape[:2], bool)
        is_exact = not (self.coarseness or self.resampled)
        # On a screen most pixels equal their neighbour, and a faint stroke may be another digit.
        is_rough = self.resampled and (self.source[::4, 1:] != self.source[::4, :-1]).mean() > 0.3
        # Colour is stored at half the size, and more coarsely.
        for pair, blur, noise in zip(self._planes, (1.1, 2.2, 2.2), (1, 1.4, 1.4), strict=True):
            ours, theirs = pair if is_exact else (cv2.GaussianBlur(own, (0, 0), blur) for own in pair)
            edges = cv2.min(*(cv2.morphologyEx(own, cv2.MORPH_GRADIENT, _SQUARE) for own in (ours, theirs)))
            slack = 0 if is_exact else blur * (0.6 if is_rough else 0.2)
            floor = 2 if is_exact else noise * (3 + 2 * self.resampled + 3 * is_rough + 0.8 * self.coarseness)
            found |= cv2.addWeighted(cv2.absdiff(ours, theirs), 1, edges, -slack, 0) > floor
        return found if self.inside is None else found & self.inside

    @cached_property
    def is_toned(self) -> bool:
        """Lighter, darker or in other colours, however slightly, outside the spots."""
        ignored = cv2.dilate(self.spots.view(np.uint8), _SQUARE, iterations=6)
        weights = np.asarray((ignored == 0) if self.inside is None else (ignored == 0) & self.inside)
        sample = (slice(None, None, max(1, min(weights.shape) // 300) | 1),) * 2  # odd, so as not to follow the blocks
        shares = _tiles(weights := weights[sample])
        if not (whole := shares > 0.5).any():
            return True
        tiles = np.array(
            [[_tiles(own[sample] * weights)[whole] / shares[whole] for own in pair] for pair in self._planes]
        )
        drift, rounding = np.abs(tiles[:, 0] - tiles[:, 1]), self.coarseness / 12
        ours, theirs = np.linalg.norm(tiles[1:] - 128, axis=0).mean(axis=1)  # how colourful each is
        return bool(
            drift.mean(axis=1).max() > 1 + rounding / 2
            or drift.max() > 3 + 2 * rounding
            or abs(ours - theirs) > 0.25 + 0.03 * max(ours, theirs) + rounding / 4
        )

    @cached_property
    def is_sharpened(self) -> bool:
        """Compression only loses detail, or adds noise. Sharpening scales up the detail that is there."""
        rows, columns = (slice(max(0, length // 2 - 600), length // 2 + 600) for length in self.source.shape[:2])
        middles = (own[rows, columns].astype(np.float32) for own in self._planes[0])
        ours, theirs = (
            (cv2.GaussianBlur(own, (0, 0), 1) - cv2.GaussianBlur(own, (0, 0), 2.5)).ravel() for own in middles
        )
        floor = (0.02 + self.coarseness / 100) * len(ours)
        return bool((ours @ theirs + floor) / (min(ours @ ours, theirs @ theirs) + floor) > 1.06)

    @property
    def is_none(self) -> bool:
        return not (self.spots.any() or self.is_toned or (not self.resampled and self.is_sharpened))

    @property
    def is_watermark_at_most(self) -> bool:
        """A watermark is a short line of white or black lettering, toward the top or the bottom."""
        if not (spots := self.spots).any():
            return not self.is_toned
        _, top, width, height = np.array(cv2.boundingRect(spots.view(np.uint8))) / (spots.shape[::-1] * 2)
        is_small = width <= _WATERMARK_WIDTH and height <= _WATERMARK_HEIGHT
        is_at_edge = min(top + height, 1 - top) <= _WATERMARK_MARGIN
        stroke = np.ones((max(9, round(_THICKEST_STROKE * min(spots.shape))),) * 2, np.uint8)
        painted = (spots & (cv2.absdiff(*self._planes[0]) > 8)).view(np.uint8)
        if not (is_small and is_at_edge) or cv2.erode(painted, stroke).any() or self.is_toned:
            return False
        light, *colours = np.array([[own[spots] for own in pair] for pair in self._planes], np.float32)
        was, now = np.linalg.norm(np.array(colours) - 128, axis=0)
        lighter = (light[1] - light[0]).clip(0).sum() / (np.abs(light[1] - light[0]).sum() + 1)
        return bool((now > was + 10).mean() < 0.05 and max(lighter, 1 - lighter) > 0.9)


def _tiles(values: Pixels | Mask) -> Floats:
    count = max(1, min(_MOST_TILES, min(values.shape) // _SMALLEST_TILE))
    return np.asarray(cv2.resize(values.astype(np.float32), (count, count), interpolation=cv2.INTER_AREA), np.float32)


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
