"""Every shot's rank, and what any other budget would retain."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rics_plugin.app.review.outcome import Outcome
from rics_plugin.core.arrays import Floats, Ints, in_blocks
from rics_plugin.core.budget import Budget
from rics_plugin.selection.choice import Collection, ranking, repeats_in_order
from rics_plugin.selection.spend import build_collection, lottery_of, pinned_shots, share_base
from rics_plugin.signals.similarity.space import StoredSpace
from rics_plugin.store.arrays import cached

_JUDGED_AT_MOST = 3000  # in a larger library, the curve is estimated from so many photos
_RANDOM_PHOTOS = 20_000  # a small library gets several random draws


class Ranking:
    def __init__(self, outcome: Outcome) -> None:
        self._outcome, shots, choice = outcome, outcome.shots, outcome.choice
        self._base = share_base(choice.unseen, outcome.ledger)
        columns = (shots.fingerprint, shots.kept, shots.pin, shots.rating, shots.pick, shots.popularity, shots.leader)
        self._inputs: list[Any] = [
            *columns,
            shots.bundle,
            shots.merit,
            shots.for_people,
            shots.is_dear,
            choice.taste,
            choice.matrix,
        ]
        self._inputs += [str(self._base), "\0".join(shots.names.tolist())]

    @cached_property
    def _collection(self) -> Collection:
        outcome = self._outcome
        space, weights = StoredSpace(outcome.matrix, outcome.shots).space, outcome.stored_matches.get("weights")
        lottery = lottery_of(outcome.choice.sampler, space.vectors, weights, outcome.choice.focus)
        return build_collection(outcome.shots, space, outcome.head, lottery)

    def _cached(self, name: str, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        return cached(self._outcome.matrix.cache / f"{name}.npz", self._inputs, compute)

    @cached_property
    def order(self) -> Ints:
        """Pins, then the keepers as a shrinking budget would hold on to them, then the rest as a growing one would."""
        return self._cached("order", self._rank)

    @cached_property
    def ranks(self) -> Ints:
        return np.argsort(self.order) + 1

    def _rank(self) -> Ints:
        shots, kept = self._collection, self._outcome.shots.kept
        taken, cost = shots.pinned.copy(), np.ones(len(kept), int)
        order = np.flatnonzero(taken).tolist()
        for is_kept in (kept, ~kept):
            order += ranking(shots, taken, is_kept & shots.choosable, shots.claims, cost, len(cost))
            order += repeats_in_order(shots, is_kept & shots.available & ~shots.distinct & ~taken).tolist()
            taken[order] = True
        return np.array(order + np.flatnonzero(~taken & ~self._outcome.shots.gone).tolist(), int)

    def curve(self) -> list[dict[str, Any]]:
        """A point for each whole percent that the pins leave room for, and one for the budget in force."""
        shots, now = self._outcome.shots, int(self._outcome.shots.kept.sum())
        pins, most = int(pinned_shots(shots).sum()), int(shots.available.sum())
        percents = {Budget("percent", percent).limit(self._base): percent for percent in range(1, 101)}
        lines = {count: f"{percent}%" for count, percent in percents.items() if pins < count <= most}
        lines |= {now: self._outcome.choice.budget} if now else {}
        if not lines:
            return []
        counts, sizes = np.array(sorted(lines)), np.cumsum(shots.size[self.order])
        ours, random = self._cached("curve", lambda: self._estimate(counts, now))
        return [
            {"keep": lines[count], "photos": count, "bytes": int(sizes[count - 1]), "is_now": count == now}
            | {"retained": round(float(ours[place]), 4), "random": round(float(random[place]), 4)}
            for place, count in enumerate(counts.tolist())
        ]

    def _estimate(self, counts: Ints, now: int) -> Floats:
        dice, draws = np.random.default_rng(0), max(1, min(20, _RANDOM_PHOTOS // len(self.order)))
        judged = dice.permutation(np.flatnonzero(self._collection.distinct))[:_JUDGED_AT_MOST]
        ours = self._retained(judged, self.order, counts)
        # The loss at the budget in force is known exactly, which takes out most of the sampling error.
        if (loss := 1 - ours[counts == now].sum()) > 0.005 and now:
            ours = 1 - (1 - ours) * (1 - self._outcome.choice.information_retained) / loss
        random = [self._retained(judged, dice.permutation(self.order), counts) for _ in range(draws)]
        return np.array([ours, np.mean(random, axis=0)]).clip(0, 1)

    def _retained(self, judged: Ints, order: Ints, counts: Ints) -> Floats:
        """Information retained by the first so many of `order`, for each of `counts`."""
        points, best = self._collection.space.points, np.zeros((len(counts), len(judged)), np.float32)
        queries = points[judged].T
        for place, added in enumerate(np.split(order, counts)[:-1]):
            for block in in_blocks(len(added)):
                np.maximum(best[place], (points[added[block]] @ queries).max(axis=0), out=best[place])
        return np.asarray(np.maximum.accumulate(best).clip(max=1).mean(axis=1))
