"""Tells whether two frames of one view show the same people, or whatever else is in front.

A backdrop fills most of a frame, so two frames seem alike even when another person has stepped in. This looks only at
the places where they differ, and asks whether what is there in one frame has only moved in the other.
"""

from collections.abc import Iterator

import cv2
import numpy as np

from rics_plugin.core.arrays import Floats, Mask
from rics_plugin.signals.closeup.alignment import Placement, place_by_features, refined, size_of
from rics_plugin.signals.closeup.plate import GLIMPSE_SIDE, Pixels, Plate, grey

_TOO_SOON_SECONDS = 0.5  # for anyone to step in
_CHANGED, _NEW_COLOUR = 12, 10  # distances in CIELAB, where lightness counts half
_SMALLEST_SHARE, _PLACES = 0.0006, 3
_STRANGE_SHARE = 0.3
_UNFOUND_BY_NOISE, _FEWER_MATCHES = ((0, 2, 20), (0.5, 0.82, 1.9)), 0.15
_WHITE_BALANCE = 1.15
_BLURS = (0.1, 0.7, 1, 1.5, 2, 3, 4, 6)


def show_same_people(one: Plate, other: Plate) -> bool:
    if not (one.is_exposure and other.is_exposure):
        return False
    if one.instant and other.instant and abs(one.instant - other.instant) < _TOO_SOON_SECONDS:
        return True
    ours, theirs = (plate.upright(plate.pixels(plate.scaled(GLIMPSE_SIDE))) for plate in (one, other))
    greys = grey(ours), grey(theirs)
    rough = place_by_features(*greys, quickly=True) or place_by_features(*greys) or Placement.on_top()
    placement = refined(rough, *greys)
    theirs, inside = placement.fetch(theirs, size_of(ours)), placement.covered(size_of(ours), -0.01)
    if inside.mean() < 0.5:
        return False
    frames, blur = _equally_blurred(_equally_lit(ours, theirs, inside), inside)
    first, second = map(_lab, frames)
    changed = inside & (np.maximum(_beyond(first, second), _beyond(second, first)) > _CHANGED)
    # The less the backdrop itself agrees, the less can be asked of what is in front.
    noise = float(np.quantile(np.linalg.norm(first - second, axis=2)[inside], 0.6))
    tolerance = np.interp(noise, *_UNFOUND_BY_NOISE)
    for place in _places(changed, _SMALLEST_SHARE * max(1, blur**2) * max(1, noise / 2)):
        around = _grown(place, 15) & inside | changed
        ways = (first, second), (second, first)
        if any(_strange_share(own[place], known[around]) >= _STRANGE_SHARE for own, known in ways):
            return False
        # Where someone has moved, one frame shows backdrop that the other hides. That need not be found.
        ring = _grown(place, 15) & ~_grown(place, 5)
        stands_out = [_strange_share(own[place], own[ring]) for own, _ in ways]
        bar = max(stands_out) - _STRANGE_SHARE
        in_front = (way for way, share in zip(ways, stands_out, strict=True) if share >= bar)
        if all(_unfound(own, known, place, _grown(changed, 9) & inside) > tolerance for own, known in in_front):
            return False
    return True


def _equally_lit(ours: Pixels, theirs: Pixels, inside: Mask) -> list[Pixels]:
    """The darker is made lighter, so that it burns out where the other does."""
    one, other = (own[inside][::7] + 1.0 for own in (ours, theirs))
    telling = np.minimum(one, other) * (np.maximum(one, other) < 250) + 1e-6  # neither black nor burnt out
    gains = np.quantile(one / other, 0.5, axis=0, weights=telling, method="inverted_cdf")
    gains = gains.clip(np.median(gains) / _WHITE_BALANCE, np.median(gains) * _WHITE_BALANCE)
    pairs = (ours, 1 / gains), (theirs, gains)
    return [(own * gain.clip(min=1).astype(np.float32)).clip(0, 255).astype(np.uint8) for own, gain in pairs]


def _equally_blurred(frames: list[Pixels], inside: Mask) -> tuple[list[Pixels], float]:
    """With the radius that it took. Shake blurs in one direction, so each has a radius of its own."""
    most = 0.0
    for axis in (0, 1):
        levels = list(map(grey, frames))
        sharper = int(_sharper_by(levels[0], levels[1], axis, inside) < 1)
        ratios = (
            _sharper_by(_blurred(levels[sharper], own, axis), levels[1 - sharper], axis, inside) for own in _BLURS
        )
        radius = next((own for own, ratio in zip(_BLURS, ratios, strict=True) if ratio <= 1.2), _BLURS[-1])
        frames[sharper], most = _blurred(frames[sharper], radius, axis), max(most, radius)
    return frames, most


def _sharper_by(one: Pixels, other: Pixels, axis: int, inside: Mask) -> float:
    """In most of the places that show anything, so that one bright shirt does not count."""
    edges = (np.square(cv2.Sobel(own, cv2.CV_32F, axis, 1 - axis)) * inside for own in (one, other))
    ours, theirs = (cv2.resize(own, (10, 10), interpolation=cv2.INTER_AREA) for own in edges)
    shown = np.minimum(ours, theirs) >= np.quantile(np.minimum(ours, theirs), 0.75)
    return float(np.median((ours[shown] + 4) / (theirs[shown] + 4)))


def _blurred(frame: Pixels, radius: float, axis: int) -> Pixels:
    across, down = (radius, 0.1) if axis else (0.1, radius)
    return np.asarray(cv2.GaussianBlur(frame, (0, 0), across, sigmaY=down), np.uint8)


def _lab(frame: Pixels) -> Floats:
    smooth = cv2.GaussianBlur(frame / np.float32(255), (0, 0), 0.8)
    return np.asarray(cv2.cvtColor(smooth, cv2.COLOR_RGB2Lab) * np.array([0.5, 1, 1], np.float32))


def _beyond(ours: Floats, theirs: Floats) -> Floats:
    """How far each colour lies outside those close by in the other frame."""
    square = np.ones((3, 3), np.uint8)
    return np.asarray(np.linalg.norm(ours - ours.clip(cv2.erode(theirs, square), cv2.dilate(theirs, square)), axis=2))


def _grown(mask: Mask, width: int) -> Mask:
    return np.asarray(cv2.dilate(mask.view(np.uint8), np.ones((width, width), np.uint8)) > 0)


def _places(changed: Mask, smallest_share: float) -> Iterator[Mask]:
    """The largest patches. Thin lines are only edges that moved a little."""
    solid = _grown(~_grown(~changed, 3), 3)
    labels = np.asarray(cv2.connectedComponents(_grown(solid, 9).view(np.uint8))[1], int)
    areas = np.bincount(labels[solid], minlength=1)
    for label in np.argsort(-areas)[:_PLACES]:
        if areas[label] >= smallest_share * changed.size:
            yield solid & (labels == label)


def _strange_share(colours: Floats, known: Floats) -> float:
    few, many = (np.ascontiguousarray(own[:: len(own) // most + 1]) for own, most in ((colours, 400), (known, 4000)))
    squares = np.square(few).sum(axis=1)[:, None] + np.square(many).sum(axis=1) - 2 * few @ many.T
    return float(((squares <= _NEW_COLOUR**2).sum(axis=1) < 3).mean())


def _unfound(ours: Floats, theirs: Floats, place: Mask, changed: Mask) -> float:
    """How far patches of the place are from their best match in the other frame, against their contrast.

    Sky or leaves match anywhere. What has moved must also match where something `changed`.
    """
    depth = cv2.distanceTransform(_grown(place, 7).view(np.uint8), cv2.DIST_C, 3) * place
    spots = np.argwhere(depth >= np.quantile(depth[place], 0.7))  # a patch at its rim is half backdrop
    side, misses = int(min(np.clip(np.sqrt(place.sum()) * 0.8, 10, 28), *place.shape)), []
    for middle in spots[np.linspace(0, len(spots) - 1, 9)[1:-1].astype(int)]:
        top, left = (middle - side // 2).clip(0, np.array(place.shape) - side)
        patch = ours[top : top + side, left : left + side]
        squares = np.asarray(cv2.matchTemplate(theirs, patch, cv2.TM_SQDIFF)) / side**2
        centres = changed[side // 2 :, side // 2 :][: squares.shape[0], : squares.shape[1]]
        best = np.array([squares.min(), squares[centres].min(initial=squares[top, left])])
        misses.append(np.sqrt(best.clip(0) / (patch.var(axis=(0, 1)).sum() + 25)))
    anywhere, moved = np.median(misses, axis=0)
    return float(max(anywhere, moved - _FEWER_MATCHES))
