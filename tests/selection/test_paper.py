import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rics_plugin.models.head import feature_energies
from rics_plugin.selection import paper
from rics_plugin.selection.coverage import Served
from rics_plugin.selection.paper import Lottery
from rics_plugin.signals.taste.taste import feature_weights
from tests.vectors import scenes, seeds, unit


def test_draws_have_the_chances_that_the_docs_give(monkeypatch):
    vectors = unit(np.array([[1, 0], [1, 1], [0, 1], [1, 0.5]]))
    lottery, counts = Lottery(vectors, np.array([1, 4, 1, 2]), 2), np.zeros(4)
    for seed in range(2000):
        monkeypatch.setattr(paper, "_SEED", seed)
        draws = paper.Draws(lottery, np.zeros(4, bool))
        order = draws.best_first(np.arange(4), np.array([1e9, 1, 1, 1]), Served(4))
        draws.keep(next(order))
        counts[next(order)] += 1
    chances = lottery.lift * (1 - vectors[:, 0]) ** 2
    assert np.allclose(counts / 2000, chances / chances.sum(), atol=0.03)


@given(seeds, st.integers(1, 60))
def test_perceived_information_is_the_determinant_and_never_falls(seed, count):
    random = np.random.default_rng(seed)
    vectors, weights = scenes(random, count + 1), random.uniform(0.2, 2, 24).astype(np.float32)
    weighted = vectors[:count] * weights
    expected = np.log2(np.linalg.det(np.eye(count) + weighted @ weighted.T)) / 2
    assert paper.perceived_information(vectors[:count], weights) == pytest.approx(expected, abs=1e-3)
    assert paper.perceived_information(vectors, weights) > expected


def test_liked_features_weigh_more_and_disliked_ones_less():
    vectors = unit(np.repeat(np.eye(3) + 0.1, 10, axis=0))
    energies = feature_energies(vectors, np.repeat(np.eye(3)[:, :2], 10, axis=0))
    liked, disliked, other = paper.paper_popularity(vectors, feature_weights(energies, np.array([1, -1])))[::10]
    assert disliked < other < liked
