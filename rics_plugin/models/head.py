"""The interest head: what a model's vectors say about named categories."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import xxhash

from rics_plugin.core.arrays import Floats, Mask, Vectors, in_blocks, remembered, sigmoid
from rics_plugin.models.categories import CLUTTER
from rics_plugin.models.fitted import Fitted

MATCH = 0.5  # from this probability on, a photo shows a subject
_ENERGY_FLOOR = 0.05  # of the mean, so that a feature which hardly ever fires gets no huge weight


def feature_energies(vectors: Vectors, membership: Floats | Mask) -> Floats:
    """For each column of `membership`, each feature's mean square among its photos over that among all."""
    weights = np.column_stack([membership, np.ones(len(vectors))]).astype(np.float32)
    sums = sum(weights[block].T @ np.square(vectors[block], dtype=np.float32) for block in in_blocks(len(vectors)))
    means = sums / weights.sum(axis=0)[:, None].clip(1e-9)
    means += _ENERGY_FLOOR * means[-1].mean()
    return np.where(weights[:, :-1].sum(axis=0)[:, None] > 0, means[:-1] / means[-1], 1)


@dataclass(frozen=True)
class Head(Fitted):
    ending = ".npz"

    centre: Floats  # of the vectors that it was fitted on
    # A probe is a linear part plus one on a hidden layer, which all share. Each has a row per name.
    linear: Floats
    on_hidden: Floats
    biases: Floats
    hidden: Floats  # the last column holds its biases
    energies: Floats  # the paper's, by name: each feature's mean square over that of all photos

    @cached_property
    def digest(self) -> str:
        return xxhash.xxh3_64_hexdigest(self.linear.tobytes())

    def logits(self, vectors: Vectors, names: Sequence[str]) -> Floats:
        """One column per name."""

        def scores(block: Floats) -> Floats:
            block = block - self.centre
            logits = block @ self.linear.T + self.biases
            if self.on_hidden.any():
                logits += (block @ self.hidden[:, :-1].T + self.hidden[:, -1]).clip(0) @ self.on_hidden.T
            return np.asarray(logits, np.float32)

        found = remembered(vectors, f"head-{self.digest}", scores)
        return found.stored.take([self.names.index(name) for name in names], axis=1).take(found.rows, axis=0)

    def probabilities(self, vectors: Vectors, names: Sequence[str]) -> Floats:
        return sigmoid(self.logits(vectors, names))

    @cached_property
    def things(self) -> list[str]:
        return [name for name in self.names if name not in CLUTTER]

    def subjects(self, vectors: Vectors) -> Floats:
        """The chance that each photo shows each of the `things`, in the quicker float32."""
        return np.asarray(1 / (1 + np.exp(-self.logits(vectors, self.things).clip(-60))))
