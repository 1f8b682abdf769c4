import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rics_plugin.signals.similarity import neighbours
from tests.vectors import scenes, seeds


@given(seeds, st.integers(0, 30), st.integers(0, 30))
def test_lists_that_are_kept_up_equal_those_made_afresh(seed, leaving, arriving):
    random = np.random.default_rng(seed)
    points, members = scenes(random, 200), random.random(200) < 0.9
    old, new = np.arange(200 - arriving), random.permutation(np.arange(leaving, 200))
    known = neighbours.find_neighbours(points[old], points[old], (members ^ (random.random(200) < 0.02))[old], 9, 1)
    known = known.renumbered(np.where(new < len(old), new, -1))
    kept_up, fresh = (
        neighbours.find_neighbours(points[new], points[new], members[new], 9, 1, k) for k in (known, None)
    )
    assert np.array_equal(kept_up.found[members[new]], fresh.found[members[new]])
    assert np.allclose(kept_up.cosines[members[new]], fresh.cosines[members[new]], atol=1e-5)


@given(seeds, st.integers(1, 700), st.integers(1, 12))
def test_the_exact_search_is_exact(seed, size, count):
    points = scenes(np.random.default_rng(seed), size)
    expected = -np.sort(-points[:9] @ points.T)[:, :count]
    assert np.allclose(neighbours.nearest(points, points[:9], count)[1], expected, atol=1e-6)


def test_the_approximate_search_finds_close_neighbours(monkeypatch):
    points = scenes(np.random.default_rng(0), 5000, 64)
    exact = neighbours.nearest(points, points, 3)[0]
    monkeypatch.setattr(neighbours, "_EXACT_UP_TO_PAIRS", 0)
    itself, closest, second = (neighbours.nearest(points, points, 3, effort=6)[0] == exact).mean(axis=0)
    assert itself == 1 and closest > 0.95 and second > 0.9
