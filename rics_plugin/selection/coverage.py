"""Information retained, and its greedy maximisation (weighted facility location)."""

import heapq
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import scipy

from rics_plugin.core.arrays import Floats, Ints, Mask
from rics_plugin.signals.similarity.neighbours import Neighbours

Graph: TypeAlias = Any  # SciPy's csc_array. That takes a while to import, and most passes choose nothing
_CLOSEST, _LONELY_SHARE, _LONELY_LIFT = 6, 0.2, 1.2
_SUBJECT_LIFT = 0.5
_SHORTLIST_ONE_IN, _SHORTEST_LIST = 25, 16


def stand_in_graph(neighbours: Neighbours, popularity: Floats, subjects: Floats) -> Graph:
    """Column j holds what keeping j retains of each distinct shot i: popularity(i) times similarity(i, j).

    Interests must not crowd out the rest, so a photo that is one of a kind counts as a liked one does.
    So does each column of `subjects`, as one more row. Disliked photos gain from neither.
    """
    shots = np.flatnonzero(neighbours.members)
    found, values, need = neighbours.found[shots], neighbours.similarities[shots].clip(0, 1), popularity[shots]
    liked, welcome, width = float(np.quantile(need, 0.95)), need.clip(max=1) ** 4, found.shape[1]
    if liked <= 1:
        values *= need[:, None]
    else:
        lonely = _loneliness(neighbours.cosines[shots, 1 : _CLOSEST + 1].sum(axis=1))
        values *= (need + _LONELY_LIFT * lonely * welcome * (liked - need).clip(0))[:, None]
        best, worth = np.empty((subjects.shape[1], width), found.dtype), []
        for row, chances in enumerate(subjects.T):
            showing = chances[shots] * welcome
            places = np.argpartition(showing, -width)[-width:]
            best[row] = shots[places]
            worth.append(_SUBJECT_LIFT * (liked - 1) * showing[places])
        found, values = np.vstack([found, best]), np.vstack([values, *worth], dtype=np.float32)
    starts = np.arange(len(found) + 1, dtype=np.int32) * width
    return scipy.sparse.csr_array((values.ravel(), found.ravel(), starts), (len(found), len(popularity))).tocsc()


def _loneliness(closeness: Floats) -> Floats:
    """1 for the photo whose neighbours are farthest off, and 0 for all but the loneliest fifth."""
    ranks = closeness.argsort(kind="stable").argsort()
    return np.asarray((1 - ranks / len(ranks) / _LONELY_SHARE).clip(0) ** 2)


class Groups(NamedTuple):
    """Pairs of a shot and a group that it is in. It may be in several."""

    shots: Ints
    numbers: Ints

    @classmethod
    def of(cls, group: Ints) -> "Groups":
        """From each shot's one group, or -1."""
        return cls(shots := np.flatnonzero(group >= 0), group[shots])


class Served:
    """Groups of alternatives, of each of which one is enough. A chooser passes over a shot whose groups all have one.

    Without groups, it passes over none.
    """

    def __init__(self, length: int, groups: Groups | None = None, kept: Mask | None = None) -> None:
        self._waiting: Ints = np.ones(length, int)
        self._groups_of, self._members = defaultdict[int, list[int]](list), defaultdict[int, list[int]](list)
        if groups:
            shots, numbers = groups
            is_open = ~np.isin(numbers, [] if kept is None else numbers[kept[shots]])
            self._waiting = np.bincount(shots[is_open], minlength=length)
            for shot, number in zip(shots[is_open].tolist(), numbers[is_open].tolist(), strict=True):
                self._groups_of[shot].append(number)
                self._members[number].append(shot)

    def add(self, shot: int) -> None:
        for number in self._groups_of.get(shot, ()):
            np.subtract.at(self._waiting, self._members.pop(number, []), 1)

    def __contains__(self, shot: int) -> bool:
        return not self._waiting[shot]

    def among(self, shots: Ints) -> Mask:
        return np.asarray(self._waiting[shots] == 0)


class Coverage:
    """How well a growing set of keepers stands in for each photo."""

    def __init__(self, graph: Graph, kept: Mask) -> None:
        self._graph, self._starts, self._rows, self._values = graph, graph.indptr.tolist(), graph.indices, graph.data
        self._best = np.zeros(graph.shape[0], np.float32)
        chosen = graph[:, np.flatnonzero(kept)]
        np.maximum.at(self._best, chosen.indices, chosen.data)

    def gain(self, shot: int) -> float:
        span = slice(self._starts[shot], self._starts[shot + 1])
        surplus = self._values[span] - self._best.take(self._rows[span])
        return float(sum(surplus[surplus > 0].tolist()))

    def gains(self, shots: Ints) -> Floats:
        columns = self._graph[:, shots]
        columns.data = (columns.data - self._best.take(columns.indices)).clip(0).astype(np.float64)
        return np.asarray(columns.sum(axis=0))

    def keep(self, shot: int) -> None:
        span = slice(self._starts[shot], self._starts[shot + 1])
        np.maximum.at(self._best, self._rows[span], self._values[span])

    def best_first(self, candidates: Ints, claims: Floats, served: Served) -> Iterator[int]:
        """Yields the candidate with the highest gain times claim, given what has been kept by then.
        Gains only shrink as more is kept, so an old one is a bound (lazy greedy). The highest bounds are renewed
        together, and only those that still beat all the others are then looked at one by one.
        """
        bounds, factors = np.full(len(candidates), np.inf), claims.tolist()
        while len(candidates):
            length = max(_SHORTEST_LIST, len(candidates) // _SHORTLIST_ONE_IN)
            bar = float(np.partition(bounds, -length)[-length]) if length < len(candidates) else -1.0
            short = np.flatnonzero(bounds >= bar)
            bounds[short] = self.gains(candidates[short]) * claims[candidates[short]]
            short = short[bounds[short] >= bar]
            heap = sorted(zip((-bounds[short]).tolist(), short.tolist(), candidates[short].tolist(), strict=True))
            while heap:
                _, place, shot = heapq.heappop(heap)
                if shot in served:
                    continue
                bounds[place] = value = self.gain(shot) * factors[shot]
                if value < bar:
                    continue
                if heap and (-value, place, shot) > heap[0]:
                    heapq.heappush(heap, (-value, place, shot))
                else:
                    bounds[place] = -1
                    yield shot
            left = (bounds >= 0) & ~served.among(candidates)
            candidates, bounds = candidates[left], bounds[left]
