"""Finds copies and bursts, and the best of each."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from rics_plugin.sampling import sets
from rics_plugin.sampling.arrays import Floats, Ints, Mask
from rics_plugin.sampling.edge import Edge
from rics_plugin.sampling.frames import (
    BURST_GAP_SECONDS,
    COPY_COSINE,
    RETAKE_SECONDS,
    SOFT_CLARITY,
    VIEW_COSINE,
    Frames,
)
from rics_plugin.sampling.neighbours import Neighbours, cosines
from rics_plugin.sampling.quality import Inspection, frame_scores

_NEXT_IN_TIME = 3
_WORTH_A_LOOK = 0.3  # whitened similarity
_TRIES = 4  # leaders that a photo is compared with, which bounds the work on a time-lapse
_AS_SHARP = 0.08
_FULL_SIZE = 0.6  # of the largest frame's pixels

Test = Callable[[int, int, float], bool]


class Repeats(NamedTuple):
    leader: Ints  # each shot's best version or frame, often itself
    spared: Mask  # exports that the user prefers to their original: under auto both stay
    whole: Ints  # the first shot of the bracket, panorama or focus stack that a shot belongs to; else -1
    edge: Ints  # what a repeat's leader has over it

    @classmethod
    def none(cls, length: int) -> "Repeats":
        return cls(np.arange(length), np.zeros(length, bool), np.full(length, -1), np.zeros(length, np.int8))


class Worth(NamedTuple):
    """Ranks, lowest best. The user's opinion comes before sharpness, and the file's merits after it."""

    opinion: Ints
    file: Ints


class _Pairs(NamedTuple):
    left: Ints
    right: Ints
    cosine: Floats

    def where(self, wanted: Mask) -> "_Pairs":
        return _Pairs(self.left[wanted], self.right[wanted], self.cosine[wanted])

    def groups(self, linked: Test) -> list[Ints]:
        """Connected shots. A pair is tested only if it would join two groups."""
        if not len(self.left):
            return []
        from scipy.cluster.hierarchy import DisjointSet  # slow to import

        joined = DisjointSet(np.union1d(self.left, self.right).tolist())
        for one, other, cosine in zip(*(column.tolist() for column in self), strict=True):
            if not joined.connected(one, other) and linked(one, other, cosine):
                joined.merge(one, other)
        return [np.array(sorted(group)) for group in joined.subsets() if len(group) > 1]


def find_circles(frames: Frames, twins: Neighbours) -> Ints:
    """Numbers the groups of shots such that what `find_repeats` says of a shot depends on its own group alone."""
    left, right, _ = _look_alikes(frames, twins)
    by_time = _by_time(frames, np.ones(len(frames.taken), bool))
    close = np.flatnonzero(np.diff(frames.taken[by_time]) <= max(RETAKE_SECONDS, sets.LONGEST_GAP_SECONDS))
    ends = np.concatenate([left, by_time[close]]), np.concatenate([right, by_time[close + 1]])
    links = coo_array((np.ones(len(ends[0]), bool), ends), (len(frames.taken),) * 2)
    return np.asarray(connected_components(links, directed=False)[1])


def find_repeats(frames: Frames, twins: Neighbours, worth: Worth, available: Mask, wanted: Mask) -> Repeats:
    """Looks only at the `wanted` shots, which are whole circles."""
    repeats, rows = Repeats.none(len(wanted)), np.arange(len(wanted))
    pairs = _candidates(frames, twins, wanted)
    opinion = worth.opinion.copy()
    for group in pairs.where(pairs.cosine >= COPY_COSINE).groups(frames.is_version):
        order = {Edge.OPINION: opinion[group], Edge.FILE: worth.file[group]}
        _elect(group, order, frames, available, frames.is_version, repeats)
    np.minimum.at(opinion, repeats.leader, worth.opinion)  # stars on an export speak for its original

    wholes = list(sets.find_brackets(frames, _by_time(frames, wanted & (repeats.leader == rows))))
    brackets = _numbered(wholes)
    pairs = _Pairs(repeats.leader[pairs.left], repeats.leader[pairs.right], pairs.cosine)
    free = ~np.isin(rows, list(brackets))
    pairs = pairs.where(free[pairs.left] & free[pairs.right] & (pairs.left != pairs.right))
    quick = pairs.where(frames.seconds_apart(pairs.left, pairs.right) <= BURST_GAP_SECONDS)
    burst = _numbered(quick.groups(frames.is_same_view))

    def may_repeat(one: int, other: int, cosine: float) -> bool:
        return frames.is_repeat(one, other, cosine, burst.get(one, -1) == burst.get(other))

    def does_repeat(one: int, other: int, cosine: float) -> bool:
        return may_repeat(one, other, cosine) and frames.has_same_words(one, other)

    groups = pairs.groups(may_repeat)
    inspections = frames.evidence.inspect([group.tolist() for group in groups], frames.document)
    for group in groups:
        if sets.is_stack(frames, group, inspections):
            wholes.append(group)
            continue
        sharpness, exposure = _scores(group, inspections)
        order = {
            Edge.OPINION: opinion[group],
            Edge.ORIGIN: -frames.origin[group],
            Edge.SIZE: frames.pixels[group] < _FULL_SIZE * frames.pixels[group].max(),
            # Frames that are as good as the best tie with it, so that noise does not decide between copies.
            Edge.SHARPNESS: -(sharpness + exposure).clip(max=(sharpness + exposure).max() - _AS_SHARP),
            Edge.FILE: worth.file[group],
        }
        _elect(group, order, frames, available, does_repeat, repeats)
        leaders = np.searchsorted(group, repeats.leader[group])
        by_exposure = exposure[leaders] - exposure > sharpness[leaders] - sharpness
        repeats.edge[group[by_exposure & (repeats.edge[group] == Edge.SHARPNESS)]] = Edge.EXPOSURE
    repeats.leader[:] = repeats.leader[repeats.leader]

    wholes += sets.find_panoramas(frames, _by_time(frames, wanted & (repeats.leader == rows)), brackets)
    for shots in wholes:  # a panorama takes in the brackets that it is made of
        repeats.whole[shots] = shots[0]
    return repeats


def _by_time(frames: Frames, wanted: Mask) -> Ints:
    dated = np.flatnonzero(~np.isnan(frames.taken) & wanted)
    return dated[np.argsort(frames.taken[dated], kind="stable")]


def _numbered(groups: Iterable[Ints]) -> dict[int, int]:
    return {shot: number for number, group in enumerate(groups) for shot in group.tolist()}


def _plausible(frames: Frames, pairs: _Pairs) -> _Pairs:
    left, right, cosine = pairs = pairs.where(pairs.cosine >= VIEW_COSINE)
    soft = np.minimum(frames.clarity[left], frames.clarity[right]) < SOFT_CLARITY
    is_close = soft | (frames.seconds_apart(left, right) <= RETAKE_SECONDS) | (cosine >= COPY_COSINE)
    return pairs.where(is_close & (left != right) & ~frames.unrelated(left, right))


def _look_alikes(frames: Frames, twins: Neighbours) -> _Pairs:
    left, column = np.nonzero((twins.similarities > _WORTH_A_LOOK) & (twins.cosines >= VIEW_COSINE))
    return _plausible(frames, _Pairs(left, twins.found[left, column], twins.cosines[left, column]))


def _candidates(frames: Frames, twins: Neighbours, wanted: Mask) -> _Pairs:
    """Pairs that look alike or follow each other, the closest first."""
    by_time, alike = _by_time(frames, wanted), _look_alikes(frames, twins)
    found = [alike.where(wanted[alike.left])]
    for step in range(1, _NEXT_IN_TIME + 1):
        related = np.flatnonzero(~frames.unrelated(by_time[:-step], by_time[step:]))
        left, right = by_time[related], by_time[related + step]
        found.append(_plausible(frames, _Pairs(left, right, cosines(frames.vectors, left, right))))
    one, other, cosine = map(np.concatenate, zip(*found, strict=True))
    left, right = np.minimum(one, other), np.maximum(one, other)
    once = np.unique(left * len(wanted) + right, return_index=True)[1]
    order = once[np.argsort(-cosine[once], kind="stable")]
    return _Pairs(left[order], right[order], cosine[order])


def _scores(group: Ints, inspections: Mapping[int, Inspection]) -> Floats:
    """Sharpness and exposure. A frame that could not be inspected loses."""
    seen = np.array([shot in inspections for shot in group.tolist()])
    scores = np.full((2, len(group)), -1e9)
    if seen.any():
        scores[:, seen] = frame_scores([inspections[shot] for shot in group[seen].tolist()])
    return scores


def _elect(
    group: Ints, order: dict[Edge, NDArray[Any]], frames: Frames, available: Mask, repeats_it: Test, repeats: Repeats
) -> None:
    """`order` ranks the group, lowest best, by one thing after another.

    Every repeat resembles its leader directly, so a slow pan never chains into one group.
    """
    best_first = group[np.lexsort(list(order.values())[::-1])]
    vectors = frames.vectors[best_first]
    leaders, leader_vectors, count = np.empty_like(best_first), np.empty_like(vectors), 0
    for shot, vector in zip(best_first.tolist(), vectors, strict=True):
        closeness = leader_vectors[:count] @ vector
        closeness[frames.unrelated(leaders[:count], shot)] = 0
        close = np.flatnonzero(closeness >= VIEW_COSINE)
        for place in close[np.argsort(-closeness[close], kind="stable")[:_TRIES]]:
            leader = int(leaders[place])
            if not repeats_it(leader, shot, float(closeness[place])):
                continue
            is_export = frames.lesser(leader, shot) and not frames.seconds_apart(leader, shot) > 0
            if not (available[shot] and is_export):
                repeats.leader[shot] = leader
                break
            if not frames.lesser(shot, leader):
                repeats.leader[best_first[repeats.leader[best_first] == leader]] = shot
                repeats.spared[leader] = True
                leaders[place], leader_vectors[place] = shot, vector
                break
        else:
            leaders[count], leader_vectors[count] = shot, vector
            count += 1
    leader_places = np.searchsorted(group, repeats.leader[group])
    for edge, ranks in reversed(order.items()):
        repeats.edge[group[ranks[leader_places] < ranks]] = edge
    repeats.edge[group[(leader_places != np.arange(len(group))) & repeats.spared[group]]] = Edge.ORIGIN
