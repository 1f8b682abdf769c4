"""Finds more photos like a few examples."""

from dataclasses import replace

import numpy as np

from rics_plugin.core.arrays import Floats, Vectors, in_blocks, sigmoid, spread_sample
from rics_plugin.signals.similarity.whitening import Whitening, whitening_strength

_MOST_EXAMPLES = 1000
_SHRINKAGE = 8  # a subject is broader than a scene, so whiten less than for stand-ins
# One in a hundred photos of other subjects reaches the bar, however many the examples are.
_BAR, _BAR_UNWHITENED, _SOFTNESS = 0.2, 0.27, 0.03


def example_probabilities(vectors: Vectors, examples: Vectors) -> Floats:
    """The mean similarity is a discriminant against the library. The closest few serve a folder of mixed subjects."""
    whiten = replace(Whitening.of(vectors, _SHRINKAGE), centre=spread_sample(vectors, 20_000).mean(axis=0))
    shown = whiten(spread_sample(examples, _MOST_EXAMPLES))
    few = round(len(shown) ** 0.5)
    scores = np.empty(len(vectors))
    for block in in_blocks(len(vectors)):
        similarities = whiten(vectors[block]) @ shown.T
        closest = np.partition(similarities, -few, axis=1)[:, -few:]
        itself = closest.max(axis=1) > 0.99
        scores[block] = (similarities.mean(axis=1) + closest.mean(axis=1)) / 2 + itself
    return sigmoid((scores - np.interp(whitening_strength(len(vectors)), (0, 1), (_BAR_UNWHITENED, _BAR))) / _SOFTNESS)
