"""Says how two photos are related: as versions of one picture, as frames of one moment, or not at all."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from rics_plugin.sampling.arrays import Floats, Ints, Mask, Vectors
from rics_plugin.sampling.quality import Inspection
from rics_plugin.sampling.sketches import Comparison

COPY_COSINE = 0.88
VIEW_COSINE = 0.7  # real blurred frames lie at 0.76 to 0.91 from their sharp twin
_FRAME_COSINE = 0.94
_COPY_MISFIT, FRAME_MISFIT, _PAGE_MISFIT = 0.45, 1.0, 1.5
BURST_GAP_SECONDS = 3  # slower than this, the next person may have stepped in front of the same wall
_BURST_SECONDS = 15
RETAKE_SECONDS = 60
BIAS_STEP = 0.2
_SMALLER = 0.9
_SAME_COLOUR, _LIKE_COLOUR = 0.3, 0.6
# Ratios of mean levels. Undated, only brightness tells a bracket from a repeat.
_SAME_LIGHT, _RETAKE_LIGHT, _BURST_LIGHT = 1.25, 1.6, 1.85
SOFT_CLARITY = 0.42


class Evidence(Protocol):
    """What is too costly to work out for every photo."""

    def compare(self, one: int, other: int, closely: bool = False) -> Comparison | None:
        """A close comparison needs both to have been inspected."""

    def inspect(self, groups: Sequence[Sequence[int]], documents: Mask) -> Mapping[int, Inspection]:
        """Leaves out those that cannot be read."""


@dataclass(frozen=True)
class Frames:
    """One row per shot. NaN is unknown."""

    vectors: Vectors
    pixels: Ints
    origin: Ints  # higher is closer to the sensor
    taken: Floats
    exposure_bias: Floats
    bracketed: Mask  # the camera says so
    brightness: Floats
    clarity: Floats
    screenshot: Mask
    document: Mask
    evidence: Evidence

    def lesser(self, one: int, other: int) -> bool:
        """Whether `one` is an export or a reduction, compared with `other`."""
        return bool(self.origin[one] < self.origin[other] or self.pixels[one] < _SMALLER * self.pixels[other])

    def seconds_apart(self, one: int | Ints, other: int | Ints) -> Floats:
        return np.asarray(np.abs(self.taken[one] - self.taken[other]))

    def unrelated(self, one: Ints, other: int | Ints) -> Mask:
        """The same view on another day, or another step of a bracket, is no repeat."""
        bias = np.abs(self.exposure_bias[one] - self.exposure_bias[other])
        return np.asarray((self.seconds_apart(one, other) > RETAKE_SECONDS) | (bias > BIAS_STEP))

    def _light_ratio(self, one: int, other: int) -> float:
        dark, light = sorted(self.brightness[[one, other]] + 4)
        return float(light / dark)

    def is_version(self, one: int, other: int, cosine: float) -> bool:
        """Whether they are one exposure: copies, or an original and its export."""
        resized = self.lesser(one, other) or self.lesser(other, one)
        if cosine < COPY_COSINE or (resized and self.seconds_apart(one, other) > 0):
            return False
        if not resized and abs(self.brightness[one] - self.brightness[other]) > 1e-4:
            return False
        found = self.evidence.compare(one, other)
        return bool(found and (self._is_same_picture(one, other, cosine, found) if resized else not found.levels))

    def _is_same_picture(self, one: int, other: int, cosine: float, found: Comparison) -> bool:
        """The test for photos whose capture times are no help."""
        if found.colour > _SAME_COLOUR:  # a black-and-white or regraded version is work of its own
            return False
        if found.graphic or self.screenshot[[one, other]].any():  # a small difference is the content
            return found.levels <= (1 if self.pixels[one] == self.pixels[other] else 5)
        tolerance = FRAME_MISFIT if cosine >= _FRAME_COSINE else _COPY_MISFIT
        return cosine >= COPY_COSINE and found.misfit <= tolerance and self._light_ratio(one, other) <= _SAME_LIGHT

    def is_same_view(self, one: int, other: int, cosine: float) -> bool:
        """The camera points the same way. The subject may have moved, and one may be blurred."""
        found = self.evidence.compare(one, other) if cosine >= VIEW_COSINE else None
        if not found or found.overlaps or found.colour > _LIKE_COLOUR:
            return False
        return found.correlation >= (0.4 if cosine >= 0.9 else 0.6)

    def is_repeat(self, one: int, other: int, cosine: float, in_one_burst: bool) -> bool:
        """Whether the better of the two makes the other needless."""
        if self.bracketed[[one, other]].any() or not (found := self.evidence.compare(one, other)):
            return False
        if self._is_same_picture(one, other, cosine, found):
            return True
        is_scan = found.graphic and self.document[[one, other]].all()
        if is_scan or self.screenshot[[one, other]].any() or self.origin[one] != self.origin[other]:
            return False
        apart, light = self.seconds_apart(one, other), self._light_ratio(one, other)
        soft, crisp = sorted(self.clarity[[one, other]])
        return self.is_same_view(one, other, cosine) and bool(
            (in_one_burst and apart <= _BURST_SECONDS and light <= _BURST_LIGHT)
            or (apart <= RETAKE_SECONDS and found.misfit <= FRAME_MISFIT and light <= _RETAKE_LIGHT)
            or (soft < min(SOFT_CLARITY, 0.88 * crisp) and found.correlation >= 0.6 and light <= _RETAKE_LIGHT)
        )

    def has_same_words(self, one: int, other: int) -> bool:
        """From afar, all the pages of a book are one view."""
        if not self.document[[one, other]].any():
            return True
        found = self.evidence.compare(one, other, closely=True)
        return bool(found and found.misfit <= _PAGE_MISFIT)
