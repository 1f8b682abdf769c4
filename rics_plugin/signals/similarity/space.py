"""A library's photos as points, with the lists of neighbours that have been worked out for them."""

from dataclasses import dataclass, field

import numpy as np

from rics_plugin.core.arrays import Ints, Mask, Vectors, some
from rics_plugin.signals.similarity.neighbours import CLOSEST, Neighbours, find_neighbours, nearest

NEIGHBOURS = 32
_SEARCH_UP_TO_PAIRS = 20_000_000


@dataclass
class Space:
    vectors: Vectors
    points: Vectors  # the same, whitened
    lists: dict[str, Neighbours] = field(default_factory=dict)
    changed: bool = False

    def __len__(self) -> int:
        return len(self.points)

    def twins(self, members: Mask) -> Neighbours:
        """The few closest, where copies are looked for."""
        return self._neighbours("twins", members, CLOSEST, effort=2)

    def among(self, distinct: Mask) -> Neighbours:
        return self._neighbours("distinct", distinct, NEIGHBOURS + 1, effort=12)

    def _neighbours(self, name: str, members: Mask, count: int, effort: int) -> Neighbours:
        known = self.lists.get(name)
        self.lists[name] = find_neighbours(self.vectors, self.points, members, count, effort, known)
        self.changed |= self.lists[name] is not known
        return self.lists[name]

    def closest(self, rows: Ints, wanted: Mask, distinct: Mask) -> Ints:
        """For each of `rows`, which are distinct, the most similar of the `wanted` shots."""
        candidates, result = np.flatnonzero(wanted), np.full(len(rows), -1)
        if len(rows) * len(candidates) > _SEARCH_UP_TO_PAIRS:  # most have one among their neighbours
            found = self.among(distinct).found[rows]
            first = found[np.arange(len(rows)), wanted[found].argmax(axis=1)]
            result = np.where(wanted[first], first, -1)
        if len(candidates) and (left := result < 0).any():
            result[left] = candidates[nearest(some(self.points, candidates), some(self.points, rows[left]), 1)[0][:, 0]]
        return result
