"""The RICS paper's sampler and metric, reconstructed from its prose."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from rics_plugin.core.arrays import Floats, Ints, Mask, Vectors, in_blocks, per_row
from rics_plugin.selection.coverage import Served
from rics_plugin.signals.glance import ACCIDENT

_POPULARITY_POWER, _DISSIMILARITY_POWER = 3, 20
_PROPOSALS = 256
_SEED = 2023


def paper_popularity(vectors: Vectors, weights: Floats) -> Floats:
    """The squared length of Ub."""
    return per_row(vectors, lambda block: np.square(block * weights).sum(axis=1))


def perceived_information(vectors: Vectors, weights: Floats | None = None, popularity: Floats | None = None) -> float:
    """Half of log2 det(I + U B B' U), in bits, for a noise variance of 1. `popularity` may stand in for U."""
    covariance = np.eye(vectors.shape[1])
    for block in in_blocks(len(vectors), 4096):
        rows = vectors[block] * np.asarray(1 if weights is None else weights, np.float32)
        if popularity is not None:
            rows *= np.sqrt(popularity[block, None])
        covariance += rows.T @ rows
    return float(np.linalg.slogdet(covariance)[1] / np.log(4))


@dataclass(frozen=True)
class Lottery:
    """A photo's chance grows with `lift`, and with its distance from the keepers to the power of `variety`."""

    vectors: Vectors
    lift: Floats
    variety: float

    @classmethod
    def uniform(cls, vectors: Vectors) -> "Lottery":
        return cls(vectors, np.ones(len(vectors)), 0)

    @classmethod
    def of_paper(cls, vectors: Vectors, weights: Floats, focus: float) -> "Lottery":
        """Algorithm 2. Popularity is standardised, because its range differs a hundredfold between models."""
        logs = np.log(paper_popularity(vectors, weights))
        standard = (logs - logs.mean()) / logs.std() if np.ptp(weights) and logs.std() else np.zeros_like(logs)
        lift = np.exp(_POPULARITY_POWER * focus * standard.clip(-3, 3))
        return cls(vectors, lift, _DISSIMILARITY_POWER * (1 - focus))

    def entrants(self, new: Mask, share: float) -> Mask:
        """The new photos that would have been drawn, had they been there from the start."""
        tickets = np.random.default_rng([_SEED, len(new)]).random(len(new))
        return np.asarray(new & (tickets < share * self.lift / self.lift.mean()))


class Draws:
    """Seeded draws without replacement, whose chances follow what has been kept."""

    def __init__(self, lottery: Lottery, kept: Mask) -> None:
        self._lottery = lottery
        self._kept: list[int] = np.flatnonzero(kept).tolist()
        self._dice = np.random.default_rng(_SEED)

    def keep(self, shot: int) -> None:
        self._kept.append(shot)

    def _log_distance(self, vectors: Floats, keepers: Sequence[int]) -> Floats:
        closest = np.zeros(len(vectors), np.float32)
        for block in in_blocks(len(keepers) if self._lottery.variety else 0):
            closest = np.maximum(closest, (vectors @ self._lottery.vectors[keepers[block]].T).max(axis=1))
        return np.asarray(self._lottery.variety * np.log((1 - closest).clip(1e-3)))

    def best_first(self, candidates: Ints, claims: Floats, served: Served) -> Iterator[int]:
        """Distances only shrink, so proposals can come from stale chances and be thinned to the true ones."""
        vectors = self._lottery.vectors[candidates]
        # A reject or an accident must not win for being far from everything.
        power = np.where(claims[candidates] <= ACCIDENT, 1 + self._lottery.variety, 1)
        base = np.log(self._lottery.lift[candidates]) + power * np.log(claims[candidates])
        distance, seen = np.zeros(len(vectors)), 0
        while np.isfinite(base).any():
            distance = np.minimum(distance, self._log_distance(vectors, self._kept[seen:]))
            seen = len(self._kept)
            chances = np.exp(base + distance - (base + distance).max())
            for place in self._dice.choice(len(vectors), _PROPOSALS, p=chances / chances.sum()).tolist():
                if np.isfinite(base[place]) and (shot := int(candidates[place])) not in served:
                    now = self._log_distance(vectors[place : place + 1], self._kept[seen:])[0]
                    if self._dice.random() < np.exp(now - distance[place]):
                        base[place] = -np.inf
                        yield shot
            base[served.among(candidates)] = -np.inf
