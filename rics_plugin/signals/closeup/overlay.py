"""Lays one picture over another, to tell a copy from a version and from another exposure."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from rics_plugin.core.arrays import Floats
from rics_plugin.signals.closeup.alignment import Placement, best_turn, correlation, place_by_features, refined, size_of
from rics_plugin.signals.closeup.change import Difference, jpeg_lead, seems_enlarged
from rics_plugin.signals.closeup.plate import GLIMPSE_SIDE, PREVIEW_SIDE, Pixels, Plate, Size, Turn, grey
from rics_plugin.signals.findings import Likeness, Overlay

_MOST_PIXELS = 26_000_000  # larger photos are compared at half their size, or less
_ALIKE_FROM_AFAR, _ONE_EXPOSURE = 0.9, 0.8  # correlations
_REDUCED, _SLIGHT_CROP = 0.85, 0.875
_RINGING_LEVELS = 48
_MOST_ENLARGED = 4.1
_ONE_INSTANT_SECONDS = 0.015


@dataclass(frozen=True)
class _Pair:
    """`copy` is the one that may have been made from `source`. Turned by `turn`, it lies as the source does."""

    source: Plate
    copy: Plate
    turn: Turn

    def swapped(self) -> "_Pair":
        return _Pair(self.copy, self.source, self.turn.undone())

    @property
    def size(self) -> Size:
        return self.turn.size(self.copy.size)

    @property
    def resaved(self) -> Likeness:
        return Likeness.RESAVED if self.turn.then(self.source.upright) == self.copy.upright else Likeness.TURNED

    def previews(self, side: int = PREVIEW_SIDE) -> tuple[Pixels, Pixels]:
        """In grey, with any transparency showing: the source's, and the copy's."""
        ours, theirs = (
            grey(plate.pixels(size)) // 2 + plate.alpha(size) // 2 if plate.is_transparent else grey(plate.pixels(size))
            for plate in (self.source, self.copy)
            for size in [plate.scaled(side)]
        )
        return ours, self.turn(theirs)

    def difference(self, size: Size, placement: Placement | None = None, managed: bool = False) -> Difference:
        """At the copy's `size`, turned."""
        theirs = self.turn(self.copy.pixels(self.turn.size(size), managed))
        scale = placement.scale(size, self.source.size) if placement else size[0] / self.source.size[0]
        coarseness = max(self.source.coarseness * scale, self.copy.coarseness * size[0] / self.size[0])
        if not placement:
            resampled = self.size != self.source.size
            return Difference(self.source.pixels(size, managed), theirs, coarseness, resampled)
        width, height = (max(1, round(length * scale)) for length in self.source.size)
        ours = placement.fetch(self.source.pixels((width, height), managed), size)
        return Difference(ours, theirs, coarseness, True, placement.covered(size, -4 / min(width, height)))

    def differences(self, size: Size, placement: Placement | None = None) -> Iterator[Difference]:
        """A conversion may have dropped the colour profile, or applied it."""
        ways = (False, True)[: 1 + (self.source.profile != self.copy.profile)]
        return (self.difference(size, placement, managed) for managed in ways)

    @property
    def working_size(self) -> Size:
        halvings = max(0, math.ceil(math.log(self.copy.area / _MOST_PIXELS, 4)))
        return -(-self.size[0] // 2**halvings), -(-self.size[1] // 2**halvings)

    @property
    def has_same_alpha(self) -> bool:
        if not (self.source.is_transparent or self.copy.is_transparent):
            return True
        size = self.working_size
        alphas = self.source.alpha(size), self.copy.alpha(self.turn.size(size))
        ours, theirs = (np.dstack([own] * 3) for own in alphas)
        return Difference(ours, self.turn(theirs), 0, self.size != self.source.size).is_none


def overlay(one: Plate, other: Plate) -> Overlay:
    # A date that was shifted keeps its fraction of a second.
    if one.instant and other.instant and abs(math.remainder(one.instant - other.instant, 1)) > _ONE_INSTANT_SECONDS:
        return Overlay(Likeness.OTHER)
    return _overlay(one, other) if one.area >= other.area else _overlay(other, one).reversed()


def _overlay(large: Plate, small: Plate) -> Overlay:
    turn, likeness = best_turn(*_Pair(large, small, Turn()).previews(GLIMPSE_SIDE))
    is_alike = likeness >= _ALIKE_FROM_AFAR
    pair = _Pair(large, small, turn if is_alike else small.upright.then(large.upright.undone()))
    (width, height), (base_width, base_height) = pair.size, large.size
    same_shape = abs(width * base_height - height * base_width) <= 0.003 * width * base_height + 1.5 * max(large.size)
    glimpse = pair.turn.size(small.scaled(GLIMPSE_SIDE))
    if is_alike and same_shape and _may_be_unchanged(pair, glimpse) and (found := _whole_copy(pair)):
        return found

    base, picture = pair.previews()
    placement = place_by_features(picture, base) or (Placement.on_top() if is_alike and same_shape else None)
    if not placement:
        return Overlay(Likeness.OTHER)
    placement = refined(placement, picture, base)
    if placement.adds_nothing(picture):
        return _part(pair, placement)
    if placement.reversed().adds_nothing(base):
        return _part(pair.swapped(), placement.reversed().turned(pair.turn.undone())).reversed()
    return Overlay(Likeness.OTHER)


def _may_be_unchanged(pair: _Pair, glimpse: Size) -> bool:
    """Saves decoding in full what is plainly different."""
    return any(replace(own, resampled=True).spots.mean() < 0.01 for own in pair.differences(glimpse))


def _whole_copy(pair: _Pair) -> Overlay | None:
    """None unless they show the same, from edge to edge."""
    source, copy = pair.source, pair.copy
    if source.is_raw and copy.is_raw:  # their sensor data is compared elsewhere
        return Overlay(Likeness.SAME)
    both = next(differences := pair.differences(pair.working_size))
    is_same_size = pair.size == source.size
    if is_same_size and pair.has_same_alpha and np.array_equal(both.source, both.copy):
        return Overlay(Likeness.SAME, copy.is_lossless - source.is_lossless)
    if not (pair.has_same_alpha and (both.is_none or any(own.is_none for own in differences))):
        return None
    if pair.working_size != pair.size:  # what is left of their history shows only at full size
        return Overlay(pair.resaved) if is_same_size else Overlay(Likeness.REDUCED, 1)
    return _resaved(pair, both) if is_same_size else _resized(pair, both.copy)


def _resaved(pair: _Pair, both: Difference) -> Overlay:
    ours, theirs, back = pair.source.steps, pair.copy.steps, pair.turn.undone()
    votes = 0 if ours is None else jpeg_lead(both.source, ours, both.copy)
    votes -= 0 if theirs is None else jpeg_lead(back(both.copy), theirs, back(both.source))
    return Overlay(pair.resaved, int(np.sign(votes)))


def _resized(pair: _Pair, small: Pixels) -> Overlay:
    source = pair.source
    is_from_camera = source.is_raw or (source.names_camera and not pair.copy.names_camera)
    if is_from_camera or source.area > min(_MOST_ENLARGED**2 * pair.copy.area, 2 * _MOST_PIXELS):
        return Overlay(Likeness.REDUCED, 1)
    if not seems_enlarged(large := source.pixels(source.size), small):
        return Overlay(Likeness.REDUCED, 1)
    blown_up = np.asarray(cv2.resize(small, source.size, interpolation=cv2.INTER_CUBIC), np.uint8)
    return Overlay(Likeness.ENLARGED, -Difference(blown_up, large, source.coarseness, False).is_none)


def _part(pair: _Pair, where: Placement) -> Overlay:
    """The copy shows the source or a part of it, and nothing else."""
    is_for_the_web = where.scale(pair.size, pair.source.size) <= _REDUCED and where.share_of_base >= _SLIGHT_CROP
    is_plain = not (where.is_tilted or pair.source.is_transparent or pair.copy.is_transparent)
    differences = pair.differences(pair.working_size, where) if is_for_the_web and is_plain else ()
    if any(own.is_watermark_at_most and _has_blank_border(own.copy, where) for own in differences):
        return Overlay(Likeness.DRESSED, 1)
    base, picture = pair.previews()
    inside = where.covered(size_of(picture), -0.01)
    ours, theirs = (_texture(own)[inside] for own in (where.fetch(base, size_of(picture)), picture))
    is_one_exposure = inside.any() and correlation(ours, theirs) >= _ONE_EXPOSURE
    return Overlay(Likeness.CHANGED if is_one_exposure else Likeness.UNSURE, int(not where.is_on_top))


def _has_blank_border(picture: Pixels, where: Placement) -> bool:
    border = grey(picture)[~where.covered(size_of(picture), 4 / min(picture.shape[:2]))]
    return not len(border) or bool(np.abs(border - np.median(border)).max() <= _RINGING_LEVELS)


def _texture(levels: Pixels) -> Floats:
    wide = levels.astype(np.float32)
    return np.asarray(cv2.GaussianBlur(wide, (0, 0), 1) - cv2.GaussianBlur(wide, (0, 0), 4))
