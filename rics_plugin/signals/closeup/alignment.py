"""Finds where one picture lies on another."""

import contextlib
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from rics_plugin.core.arrays import Floats, Mask
from rics_plugin.signals.closeup.plate import TURNS, Pixels, Size, Turn

_THUMB = (32, 32)
_FEATURES, _FEWEST_MATCHES, _CLEARLY_CLOSEST = 600, 12, 0.75
_NO_MOVE = 0.002  # of the frame


def best_turn(one: Pixels, other: Pixels) -> tuple[Turn, float]:
    """The turn of `other` that makes these grey pictures most alike, and how alike. No turn wins a tie."""
    ours, theirs = (np.asarray(cv2.resize(own, _THUMB, interpolation=cv2.INTER_AREA), np.uint8) for own in (one, other))
    scores = np.array([correlation(ours, turn(theirs)) for turn in TURNS])
    best = int(scores.argmax())
    return TURNS[best], float(scores[best])


def correlation(one: Pixels | Floats, other: Pixels | Floats) -> float:
    """1 for two blank pictures, and 0 for a blank one and another."""
    ours, theirs = (own.ravel() - own.mean(dtype=np.float32) for own in (one, other))
    floor = 0.1 * len(ours)
    return float((ours @ theirs + floor) / np.sqrt((ours @ ours + floor) * (theirs @ theirs + floor)))


@dataclass(frozen=True)
class Placement:
    """An affine map from a picture onto its base. Each has its corners at 0 and 1, whatever its size."""

    matrix: Floats

    @classmethod
    def on_top(cls) -> "Placement":
        return cls(np.eye(3))

    @classmethod
    def of_pixels(cls, matrix: Floats, size: Size, base: Size) -> "Placement":
        return cls(np.linalg.inv(_to_pixels(base)) @ np.vstack([matrix, [0, 0, 1]]) @ _to_pixels(size))

    def in_pixels(self, size: Size, base: Size) -> Floats:
        return np.asarray(_to_pixels(base) @ self.matrix @ np.linalg.inv(_to_pixels(size)))[:2]

    def reversed(self) -> "Placement":
        return Placement(np.linalg.inv(self.matrix))

    def turned(self, turn: Turn) -> "Placement":
        """Between the same two pictures, once both are turned."""
        flips = np.array([turn.flips_columns, turn.flips_rows, False])
        change = np.diag(1 - 2.0 * flips) + np.outer(flips, [0, 0, 1])
        change = change[:, [1, 0, 2]] if turn.transposes else change
        return Placement(change @ self.matrix @ np.linalg.inv(change))

    @cached_property
    def _corners(self) -> Floats:
        return np.asarray(self.matrix[:2] @ [[0, 1, 1, 0], [0, 0, 1, 1], [1, 1, 1, 1]])

    @property
    def is_on_top(self) -> bool:
        return bool(np.abs(self._corners - Placement.on_top()._corners).max() <= _NO_MOVE)

    @property
    def is_tilted(self) -> bool:
        return bool(max(abs(self.matrix[0, 1]), abs(self.matrix[1, 0])) > 2 * _NO_MOVE)

    @property
    def share_of_base(self) -> float:
        """How much of the base's width or height the picture shows, whichever is less, if it is not tilted."""
        return float(np.ptp(self._corners.clip(0, 1), axis=1).min())

    def scale(self, size: Size, base: Size) -> float:
        """The picture's pixels to one of the base's, along a line."""
        return float(abs(np.linalg.det(self.in_pixels(size, base)[:, :2])) ** -0.5)

    def fetch(self, base: Pixels, size: Size) -> Pixels:
        """The base as it lies under a picture of `size`."""
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        matrix = self.in_pixels(size, size_of(base))
        return np.asarray(cv2.warpAffine(base, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE), np.uint8)

    def covered(self, size: Size, margin: float = 0) -> Mask:
        """The pixels of a picture of `size` that have the base under them, if it reaches `margin` further."""
        across, down = ((np.arange(length, dtype=np.float32) + 0.5) / length for length in size)
        x, y = (np.add.outer(row[1] * down + row[2], row[0] * across) for row in self.matrix[:2].astype(np.float32))
        return np.asarray(np.maximum(np.abs(x - 0.5), np.abs(y - 0.5)) <= 0.5 + margin)

    def adds_nothing(self, picture: Pixels) -> bool:
        """Whether all that the grey picture shows beyond the base is a plain border."""
        beyond = picture[~self.covered(size_of(picture), _NO_MOVE)].astype(np.float32)
        if not len(beyond):
            return True
        is_border = not self.covered(size_of(picture), 2.5 / min(picture.shape)).all()
        return is_border and bool(np.quantile(np.abs(beyond - np.median(beyond)), 0.8) <= 2)


def size_of(pixels: Pixels) -> Size:
    return pixels.shape[1], pixels.shape[0]


def _to_pixels(size: Size) -> Floats:
    return np.array([[size[0], 0, -0.5], [0, size[1], -0.5], [0, 0, 1]])


def place_by_features(picture: Pixels, base: Pixels, quickly: bool = False) -> Placement | None:
    """Finds a crop or a border of any size. Both are grey. The quick way needs sharp corners, at about one scale."""
    finder = cv2.ORB.create(_FEATURES, nlevels=3) if quickly else cv2.SIFT.create(_FEATURES, contrastThreshold=0.01)
    (ours, our_looks), (theirs, their_looks) = (finder.detectAndCompute(own, None) for own in (picture, base))
    if min(len(ours), len(theirs)) < _FEWEST_MATCHES:
        return None
    pairs = cv2.BFMatcher(finder.defaultNorm()).knnMatch(our_looks, their_looks, k=2)
    matches = [best for best, second in pairs if best.distance < _CLEARLY_CLOSEST * second.distance]
    if len(matches) < _FEWEST_MATCHES:
        return None
    starts = np.array([ours[match.queryIdx].pt for match in matches], np.float32)
    ends = np.array([theirs[match.trainIdx].pt for match in matches], np.float32)
    matrix, fitting = cv2.estimateAffinePartial2D(starts, ends, ransacReprojThreshold=2)
    needed = _FEWEST_MATCHES * (1 + 4 * quickly)
    if matrix is None or fitting.sum() < needed or abs(np.linalg.det(matrix[:, :2])) < 1e-3:
        return None
    return Placement.of_pixels(np.asarray(matrix, float), size_of(picture), size_of(base))


def refined(placement: Placement, picture: Pixels, base: Pixels) -> Placement:
    """To a fraction of a pixel, or as it was where the pictures are too unlike."""
    inside = np.asarray(cv2.erode(placement.covered(size_of(picture)).astype(np.uint8), np.ones((7, 7), np.uint8)))
    warp, until = np.eye(2, 3, dtype=np.float32), (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 20, 1e-4)
    with contextlib.suppress(cv2.error):
        under = placement.fetch(base, size_of(picture))
        found = cv2.findTransformECC(under, picture, warp, cv2.MOTION_AFFINE, until, inside, 5)[1]
        step = Placement.of_pixels(np.asarray(found, float), size_of(picture), size_of(picture))
        return Placement(placement.matrix @ step.reversed().matrix)
    return placement
