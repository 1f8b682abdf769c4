"""Vectors with the structure of a library."""

import numpy as np
from hypothesis import strategies as st

seeds = st.integers(0, 2**32)


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def scenes(random, count, width=24):
    centres = random.normal(size=(count // 5 + 1, width))
    return unit(centres[random.integers(len(centres), size=count)] + 0.5 * random.normal(size=(count, width)))
