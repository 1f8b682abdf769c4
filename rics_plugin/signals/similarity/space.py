"""A library's photos as points, whose cosine is the measure of similarity, and their neighbours from pass to pass."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import xxhash

from rics_plugin.core.arrays import Floats, Ints, Mask, Rows, Vectors, remembered, some, spread_sample, unit
from rics_plugin.signals.similarity.neighbours import CLOSEST, Neighbours, find_neighbours, nearest
from rics_plugin.store.arrays import read_cache, write_cache
from rics_plugin.store.ledger import Ledger
from rics_plugin.store.matrix import FeatureMatrix

DIMENSIONS = 256
_FULL_WHITENING_FROM = 200
_FIT_ON_AT_MOST = 20_000
NEIGHBOURS = 32
_SEARCH_UP_TO_PAIRS = 20_000_000
ALWAYS_FRESH_BELOW = 3000  # so few take under a second
_REFIT_AFTER_SHARE = 0.1


def whitening_strength(photos: int) -> float:
    """A few photos have no statistics, so it fades to 0 in a tiny library."""
    return min(1.0, photos / _FULL_WHITENING_FROM) ** 2


@dataclass(frozen=True)
class Whitening:
    centre: Floats
    projection: Floats

    @classmethod
    def of(cls, vectors: Vectors, shrinkage: float = 1) -> "Whitening":
        sample, strength = spread_sample(vectors, _FIT_ON_AT_MOST), whitening_strength(len(vectors))
        centre = strength * sample.mean(axis=0)
        sample = sample - centre
        variances, axes = np.linalg.eigh(sample.T @ sample / len(sample))
        scales = np.sqrt(strength * variances.clip(0) + shrinkage * variances.mean() + 1e-9)
        return cls(centre, (axes / scales)[:, -DIMENSIONS:].astype(np.float32))

    def __call__(self, vectors: Floats) -> Floats:
        return unit((vectors - self.centre) @ self.projection)

    def points(self, vectors: Vectors) -> Rows:
        name = f"points-{xxhash.xxh3_64_hexdigest(self.projection.tobytes())}"
        return remembered(vectors, name, lambda block: self(block).astype(np.float16))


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


class StoredSpace:
    def __init__(self, matrix: FeatureMatrix, shots: Ledger, exactly: bool = False) -> None:
        """With `exactly`, the outcome does not depend on which photos were there before."""
        self._file, self._ids, vectors = matrix.cache / "space.npz", shots.fingerprint, matrix.vectors(shots.vector)
        stored = read_cache(self._file)
        now = shots.rows_by_fingerprint(stored.get("ids", np.empty(0, int)))
        former = np.full(len(shots), -1)
        former[now[now >= 0]] = np.flatnonzero(now >= 0)
        self._drift = int(stored.get("drift", 0) + (former < 0).sum() + (now < 0).sum())
        self._is_moved = not np.array_equal(now, np.arange(len(shots)))
        if self._drift > (0 if exactly or len(shots) < ALWAYS_FRESH_BELOW else _REFIT_AFTER_SHARE * len(shots)):
            stored, self._drift = {}, 0
        self.whitening = Whitening(stored["centre"], stored["projection"]) if stored else Whitening.of(vectors)
        self.space = Space(vectors, self.whitening.points(vectors), changed=not stored)
        for name in {key.partition(".")[0] for key in stored if "." in key}:
            lists = Neighbours(*(stored.pop(f"{name}.{field}") for field in Neighbours._fields))
            self.space.lists[name] = lists.renumbered(former) if self._is_moved else lists

    def save(self) -> None:
        if not (self.space.changed or self._is_moved):
            return
        arrays: dict[str, Any] = {"ids": self._ids, "drift": self._drift, **vars(self.whitening)}
        for name, lists in self.space.lists.items():
            arrays |= {f"{name}.{field}": values for field, values in lists._asdict().items()}
        write_cache(self._file, arrays)
