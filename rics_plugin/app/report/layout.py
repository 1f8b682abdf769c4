"""The paper's t-SNE map. A sample is laid out, and every other photo lands beside the most similar one in it."""

import numpy as np

from rics_plugin.core.arrays import Floats, Vectors, per_row, spread_sample, unit
from rics_plugin.signals.similarity.neighbours import nearest

_LAID_OUT_AT_MOST, _DIMENSIONS = 1500, 64


def lay_out(vectors: Vectors) -> Floats:
    """Places from 0 to 1."""
    sample, dice = spread_sample(vectors, _LAID_OUT_AT_MOST), np.random.default_rng(0)
    if len(sample) < 5:
        return dice.uniform(0.2, 0.8, (len(vectors), 2))
    from sklearn.manifold import TSNE

    centre = sample.mean(axis=0)
    axes = np.linalg.eigh(np.cov(sample.T))[1][:, -_DIMENSIONS:].astype(np.float32)
    anchors = unit((sample - centre) @ axes)
    start = 1e-4 * (anchors[:, -2:] + dice.normal(0, 0.01, (len(anchors), 2)))  # the noise parts identical copies
    tsne = TSNE(perplexity=min(30, (len(sample) - 1) / 3), init=start, max_iter=500, random_state=0)
    places = tsne.fit_transform(anchors)
    if len(sample) < len(vectors):
        found, similarities = nearest(anchors, per_row(vectors, lambda block: unit((block - centre) @ axes)), 1)
        scatter = 0.03 * np.ptp(places) * np.sqrt((1 - similarities).clip(0))
        places = places[found[:, 0]] + scatter * dice.normal(size=(len(vectors), 2))
    return np.asarray((places - places.min(axis=0)) / np.ptp(places, axis=0).clip(1e-9))
