"""The measure of similarity: the cosine, once what all of a library's photos share is discounted."""

from dataclasses import dataclass

import numpy as np
import xxhash

from rics_plugin.core.arrays import Floats, Rows, Vectors, remembered, spread_sample, unit

DIMENSIONS = 256
_FULL_WHITENING_FROM = 200
_FIT_ON_AT_MOST = 20_000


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
