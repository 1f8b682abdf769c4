"""Sorts look-alikes into pictures. A picture is a source with its copies, and may be a version of another."""

import contextlib
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

import numpy as np

from rics_plugin.core.arrays import Ints, Mask
from rics_plugin.grouping.frames import RETAKE_SECONDS, Frames, Handicap, Leaders, Round, in_rounds
from rics_plugin.grouping.relations import WonBy
from rics_plugin.grouping.suspects import COPY_COSINE, OUTLINE_LEVELS, VIEW_COSINE, Pairs
from rics_plugin.signals.evidence import PendingError
from rics_plugin.signals.findings import Examination, Likeness, Overlay, Pedigree

_EDIT_COSINE = 0.3  # a tight crop shows another subject
_SAME_SKETCH_LEVELS = 14
_SEEN_FROM_AFAR = 0.94  # the cosine from which a shot that can no longer be looked at counts as a copy


class _Claim(NamedTuple):
    """Higher is closer to the camera."""

    origin: int
    pedigree: Pedigree

    def outweighs(self, other: "_Claim") -> bool:
        """By more than its format."""
        return (self.origin, self.pedigree == Pedigree.AS_SHOT) > (other.origin, other.pedigree == Pedigree.AS_SHOT)


def find_source(frames: Frames, one: int, other: int, found: Overlay) -> tuple[int, WonBy]:
    """1 for the first, -1 for the second, and 0 if either will do; with the reason, or DOUBT where the signs clash."""
    if found == Overlay(Likeness.SAME):
        return 0, WonBy.NONE
    shots, examine = frames.shots, frames.evidence.examination
    claims = [_Claim(int(shots.origin[shot]), (examine(shot) or Examination()).pedigree) for shot in (one, other)]
    if found.likeness in (Likeness.SAME, Likeness.RESAVED, Likeness.TURNED):
        return _of_one_size(claims, found, bool(frames.dates_apart(one, other) == 0))
    if found.likeness == Likeness.ENLARGED:
        larger = 1 if shots.pixels[one] > shots.pixels[other] else -1
        large, small = claims[::larger]
        if found.lead and small.outweighs(large):
            return -larger, WonBy.ORIGIN
        return larger, WonBy.SIZE if large > small else WonBy.DOUBT
    large, small = claims[:: found.lead]
    return found.lead, WonBy.DOUBT if small.outweighs(large) else WonBy.SIZE


def _of_one_size(claims: list[_Claim], found: Overlay, have_one_date: bool) -> tuple[int, WonBy]:
    if found.lead:
        earlier, later = claims[:: found.lead]
        if not later.outweighs(earlier):
            return found.lead, WonBy.ORIGIN if earlier.outweighs(later) else WonBy.DESCENT
        # An editor's export of the camera's shot came later, however fine it is. A scan without a date may not have.
        return -found.lead, WonBy.ORIGIN if have_one_date and later.origin > earlier.origin else WonBy.DOUBT
    ours, theirs = claims
    if ours != theirs:
        return 1 if ours > theirs else -1, WonBy.ORIGIN
    return 1, WonBy.DOUBT if found.likeness == Likeness.TURNED or ours.pedigree == Pedigree.AS_SHOT else WonBy.FILE


@dataclass
class Picture:
    """In shots that speak for their twins."""

    source: int
    # What the source has over each copy. NONE is the same image data, and DOUBT does not make the copy needless.
    copies: dict[int, WonBy] = field(default_factory=dict)
    original: int = -1  # of which it is a version


class _Kinship(Enum):
    COPY = auto()
    SOURCE = auto()
    VERSION = auto()


class _Verdict(NamedTuple):
    """What a shot is to a leader."""

    kinship: _Kinship
    won_by: WonBy = WonBy.NONE


_Kin = tuple[int, _Verdict | None]  # a leader, or -1


def find_pictures(frames: Frames, pairs: Pairs) -> list[Picture]:
    pairs = pairs.where(_may_be_one_exposure(frames, pairs))
    groups = pairs.groups(partial(_is_suspect, frames))
    return [picture for own in in_rounds(groups, partial(_sort, frames), frames.evidence) for picture in own]


def _by_outline(frames: Frames, one: int | Ints, other: int | Ints) -> Mask:
    return np.asarray(np.abs(frames.outlines[one] - frames.outlines[other]).max(axis=-1) <= OUTLINE_LEVELS)


def _by_name(frames: Frames, one: int | Ints, other: int | Ints) -> Mask:
    shots = frames.shots
    is_named = (shots.stem[one] == shots.stem[other]) & (shots.named_edit[one] != shots.named_edit[other])
    return np.asarray(is_named & ~(frames.dates_apart(one, other) > 0))


def _seconds_make_takes(frames: Frames, one: int | Ints, other: int | Ints) -> Mask:
    apart = frames.seconds_apart(one, other)
    return np.asarray((apart > 0) & (apart <= RETAKE_SECONDS))


def _may_be_one_exposure(frames: Frames, pairs: Pairs) -> Mask:
    """Rules out at once most of the pairs that `_is_suspect` would."""
    left, right, cosine = pairs
    is_close = frames.differ_in_size(left, right) | ~(frames.dates_apart(left, right) > 0)
    is_close = is_close & (cosine >= VIEW_COSINE) | (frames.seconds_apart(left, right) == 0)
    is_alike = is_close | _by_outline(frames, left, right) | _by_name(frames, left, right)
    return np.asarray(is_alike & ~_seconds_make_takes(frames, left, right))


def _is_suspect(frames: Frames, one: int, other: int, cosine: float) -> bool:
    if _by_name(frames, one, other):
        return cosine >= _EDIT_COSINE
    is_resized = frames.shots.pixels[one] != frames.shots.pixels[other]
    is_dated_apart, is_one_second = frames.dates_apart(one, other) > 0, frames.seconds_apart(one, other) == 0
    if frames.evidence.levels_apart(one, other) <= _SAME_SKETCH_LEVELS:
        return True
    is_other_moment = is_dated_apart and not frames.differ_in_size(one, other)
    if cosine < (_EDIT_COSINE if is_one_second else VIEW_COSINE) or is_other_moment:
        return False
    if is_resized and (is_one_second or (cosine >= COPY_COSINE and not frames.screenshot[[one, other]].all())):
        return True
    found = frames.evidence.compare(one, other)
    is_aligned = found and found.correlation >= 0.5 and not found.overlaps
    return bool(is_aligned and (is_one_second or not frames.is_graphic(one, other)))


def _sort(frames: Frames, group: Ints, round: Round) -> list[Picture]:
    """Each copy is compared with its source itself, so that small differences never add up along a chain."""
    shots = frames.shots[group]
    order = group[np.lexsort((-shots.size, -shots.pixels, shots.named_edit, -shots.origin, frames.handicap[group]))]
    vectors = frames.vectors[order]
    leaders, pictures, sources = Leaders(vectors), dict[int, Picture](), dict[int, int]()
    for shot, vector in zip(order.tolist(), vectors, strict=True):
        with contextlib.suppress(PendingError):
            favour = 1.0 * (_by_outline(frames, leaders.shots, shot) | _by_name(frames, leaders.shots, shot))
            favour[_seconds_make_takes(frames, leaders.shots, shot)] = -np.inf
            leader, verdict = _closest_kin(frames, leaders.closest(vector, favour), shot, round)
            if not verdict or verdict.kinship == _Kinship.VERSION:
                leaders.add(shot, vector)
                pictures[shot] = Picture(shot, original=leader)
            elif verdict.kinship == _Kinship.COPY:
                pictures[leader].copies[shot] = verdict.won_by
            else:
                leaders.replace(leader, shot, vector)
                former, sources[leader] = pictures.pop(leader), shot
                copies = {
                    copy: WonBy.DOUBT if verdict.won_by == WonBy.DOUBT else won_by or verdict.won_by
                    for copy, won_by in former.copies.items()
                }
                pictures[shot] = Picture(shot, copies | {leader: verdict.won_by}, former.original)
    for picture in pictures.values():
        while picture.original in sources:
            picture.original = sources[picture.original]
    return list(pictures.values())


def _closest_kin(frames: Frames, leaders: list[tuple[int, float]], shot: int, round: Round) -> _Kin:
    """The copy of an edit is also a version of the original, so the search goes on past a version."""
    found: _Kin = -1, None
    for leader, cosine in leaders:
        with round.question():
            verdict = _judge(frames, leader, shot, cosine) if _is_suspect(frames, leader, shot, cosine) else None
            if verdict and verdict.kinship != _Kinship.VERSION:
                return leader, verdict
            found = (leader, verdict) if verdict and not found[1] else found
    return found


def _overlay(frames: Frames, one: int, other: int) -> Overlay | None:
    """Files that differ only in their metadata need not be decoded."""
    if frames.shots.outline[one] == frames.shots.outline[other]:
        with contextlib.suppress(PendingError):  # so that both are asked for in one round
            frames.evidence.examination(other)
        ours, theirs = ((frames.evidence.examination(own) or Examination()).image for own in (one, other))
        if ours and ours == theirs:
            return Overlay(Likeness.SAME)
    return frames.evidence.overlay(one, other)


def _judge(frames: Frames, leader: int, shot: int, cosine: float) -> _Verdict | None:
    if _by_name(frames, leader, shot):
        return _Verdict(_Kinship.VERSION)
    is_dated_apart = frames.dates_apart(leader, shot) > 0
    if not (found := _overlay(frames, leader, shot)):
        is_gone_copy = frames.shots.gone[shot] and cosine >= _SEEN_FROM_AFAR and not is_dated_apart
        return _Verdict(_Kinship.COPY, WonBy.OPINION) if is_gone_copy else None
    if found.likeness in (Likeness.OTHER, Likeness.UNSURE):
        return None
    is_graphic = frames.is_graphic(leader, shot)
    if found.likeness == Likeness.CHANGED and frames.handicap[leader] == frames.handicap[shot]:
        ours, theirs = ((frames.evidence.examination(own) or Examination()).intact for own in (leader, shot))
        if ours != theirs:  # the change may be the damage, or it may not
            return _Verdict(_Kinship.COPY if ours else _Kinship.SOURCE, WonBy.DOUBT)
    if found.likeness == Likeness.CHANGED or (found.likeness == Likeness.DRESSED and is_graphic):
        # Two screens of one app differ no more than a screen and its edit do.
        is_version = frames.seconds_apart(leader, shot) == 0 or not (is_dated_apart or is_graphic)
        return _Verdict(_Kinship.VERSION) if is_version else None
    if frames.handicap[shot] >= Handicap.OVERRULED and frames.handicap[shot] > frames.handicap[leader]:
        return _Verdict(_Kinship.COPY, WonBy.OPINION if frames.shots.pin[shot] < 0 else WonBy.NONE)
    lead, won_by = find_source(frames, leader, shot, found)
    if is_dated_apart and found == Overlay(Likeness.RESAVED) and won_by != WonBy.ORIGIN:
        return None  # a still scene on another day differs only by its noise
    if lead >= 0:
        return _Verdict(_Kinship.COPY, won_by)
    is_barred = frames.handicap[shot] > frames.handicap[leader]
    return _Verdict(_Kinship.COPY, WonBy.DOUBT) if is_barred else _Verdict(_Kinship.SOURCE, won_by)
