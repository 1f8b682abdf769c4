"""Keeps a library's whitening and lists of neighbours from one pass to the next. All of it can be made again."""

from typing import Any

import numpy as np

from rics_plugin.signals.similarity.neighbours import Neighbours
from rics_plugin.signals.similarity.space import Space
from rics_plugin.signals.similarity.whitening import Whitening
from rics_plugin.store.arrays import read_cache, write_cache
from rics_plugin.store.ledger import Ledger
from rics_plugin.store.matrix import FeatureMatrix

ALWAYS_FRESH_BELOW = 3000  # so few take under a second
_REFIT_AFTER_SHARE = 0.1


class StoredSpace:
    def __init__(self, matrix: FeatureMatrix, shots: Ledger, exactly: bool = False) -> None:
        """With `exactly`, the outcome does not depend on which photos were there before."""
        self._file, self._ids, vectors = matrix.cache / "space.npz", shots.id, matrix.vectors(shots.vector)
        stored = read_cache(self._file)
        now = shots.rows_of(stored.get("ids", np.empty(0, int)))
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
