"""The sampler's invariants, on arrays with the structure of a library."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rics_plugin.core.arrays import widen
from rics_plugin.grouping.events import find_events
from rics_plugin.grouping.relations import Relations
from rics_plugin.selection import paper
from rics_plugin.selection.choice import Collection, Memory, choose, stand_ins, with_company
from rics_plugin.selection.coverage import Coverage
from rics_plugin.selection.paper import Lottery
from rics_plugin.signals.similarity import neighbours
from rics_plugin.signals.similarity.space import Space
from rics_plugin.signals.taste.popularity import popularity

seeds = st.integers(0, 2**32)
samplers = st.sampled_from(["default", "default", "paper", "random"])


def unit(vectors):
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def scenes(random, count, width=24):
    centres = random.normal(size=(count // 5 + 1, width))
    return unit(centres[random.integers(len(centres), size=count)] + 0.5 * random.normal(size=(count, width)))


def library(seed, count=150, sampler="default"):
    random = np.random.default_rng(seed)
    leader = np.arange(count)
    leader[9::10] -= 1
    pinned = (random.random(count) < 0.02) & (leader == np.arange(count))
    points = scenes(random, count)[leader]
    lottery = {"paper": Lottery.of_paper(points, random.uniform(0.5, 2, 24), 0.5), "random": Lottery.uniform(points)}
    return Collection(
        Space(points, points),
        random.uniform(1, 4, count).astype(np.float32),
        random.random((count, 3)) ** 9,
        np.ones(count),
        np.ones(count, bool),
        pinned,
        random.integers(-1, 6, count),
        Relations.none(count)._replace(leader=leader),
        lottery.get(sampler),
    )


def first(shots, count):
    arrays = {name: value[:count] for name, value in vars(shots).items() if isinstance(value, np.ndarray)}
    points, repeats = shots.space.points[:count], Relations(*(array[:count] for array in shots.relations))
    lottery = shots.lottery and replace(shots.lottery, vectors=points, lift=shots.lottery.lift[:count])
    return Collection(Space(points, points), **arrays, relations=repeats, lottery=lottery)


def pick(shots, budget, kept=None, cost=None, slack=0):
    count = len(shots.space)
    memory = Memory.blank(count)
    if kept is not None:
        padded = np.pad(kept, (0, count - len(kept)))
        memory = replace(memory, kept=padded, new=np.arange(count) >= len(kept), slack=slack)
    return choose(shots, np.ones(count, int) if cost is None else cost, budget, memory)


@given(seeds, st.integers(20, 160), samplers)
def test_the_budget_is_met_with_pins_and_events_in_and_repeats_last(seed, budget, sampler):
    shots = library(seed, sampler=sampler)
    kept = pick(shots, budget)
    assert kept.sum() == min(budget, 150)
    assert kept[shots.pinned].all()
    assert set(shots.event[kept]) >= set(shots.event[shots.distinct]) - {-1}
    assert kept[shots.distinct].all() or not kept[~shots.distinct].any()
    assert kept[stand_ins(shots, kept)].all()


@given(seeds, st.lists(st.integers(15, 150), min_size=2, max_size=5), st.booleans(), samplers)
def test_budgets_only_add_or_only_remove_and_then_rest(seed, budgets, by_size, sampler):
    shots = library(seed, sampler=sampler)
    cost = np.random.default_rng(seed).integers(20, 180, 150) if by_size else np.ones(150, int)
    kept, last, slack = None, 0, 0
    for budget in (budget * (100 if by_size else 1) for budget in budgets):
        now = pick(shots, budget, kept, cost, slack)
        if kept is not None:
            assert not (kept & ~now if budget >= last else now & ~kept).any()
        kept, last, slack = now, budget, budget - cost[now].sum()
        assert slack >= 0 and (kept.all() or slack < cost.max())
        assert (pick(shots, budget, kept, cost, slack) == kept).all()


@given(seeds, st.integers(20, 130), st.integers(20, 130))
def test_every_budget_comes_from_one_ranking(seed, one, other):
    shots = library(seed)
    assert (pick(shots, other, pick(shots, one)) == pick(shots, other)).all()


@given(seeds, st.integers(10, 95), st.booleans(), samplers)
def test_new_photos_flip_no_more_than_their_number(seed, percent, grows, sampler):
    shots = library(seed, 303, sampler=sampler)
    before = pick(first(shots, 300), 3 * percent)
    after = pick(shots, round((3.03 if grows else 3) * percent), before)
    assert (after[:300] != before).sum() <= 3


@given(seeds, st.integers(20, 120), samplers)
def test_moving_the_archived_away_changes_nothing(seed, budget, sampler):
    shots = library(seed, sampler=sampler)
    kept = pick(shots, budget)
    assert (pick(replace(shots, available=kept), budget, kept) == kept).all()


def test_a_new_trip_wins_places_in_a_full_budget():
    random = np.random.default_rng(0)
    shots = library(0, 300)
    points = np.concatenate([scenes(random, 200), scenes(random, 100)])
    shots = replace(shots, space=Space(points, points))
    assert pick(shots, 60, pick(first(shots, 200), 60))[200:].sum() >= 12


@given(seeds)
def test_lazy_greedy_is_greedy(seed):
    shots = library(seed, 60)
    coverage, left = Coverage(shots.graph, np.zeros(60, bool)), set(range(60))
    for shot in coverage.best_first(np.arange(60), np.ones(60), np.arange(60)):
        assert coverage.gain(shot) == max(map(coverage.gain, left))
        coverage.keep(shot)
        left.remove(shot)
    assert not left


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


def test_widening_is_exact():
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    assert np.array_equal(widen(values)[np.isfinite(values)], values[np.isfinite(values)])


def test_the_approximate_search_finds_close_neighbours(monkeypatch):
    points = scenes(np.random.default_rng(0), 5000, 64)
    exact = neighbours.nearest(points, points, 3)[1]
    monkeypatch.setattr(neighbours, "_EXACT_UP_TO_PAIRS", 0)
    assert neighbours.nearest(points, points, 3, effort=6)[1].sum() > 0.99 * exact.sum()


@given(seeds, st.lists(st.integers(25, 130), min_size=1, max_size=3), samplers)
def test_sets_stay_whole_within_the_budget(seed, budgets, sampler):
    shots = library(seed, sampler=sampler)
    rows = np.arange(150)
    whole = np.where((rows < 60) & (rows % 10 < 2 + seed % 3), rows // 10, -1)
    shots, kept = replace(shots, relations=shots.relations._replace(whole=whole)), None
    shots = replace(shots, pinned=with_company(shots.pinned, whole, shots.available))
    for budget in budgets:
        kept = pick(shots, budget, kept)
        assert all(len(set(kept[whole == number])) == 1 for number in range(6))
        assert kept.sum() == budget and kept[shots.pinned].all()
        assert (pick(shots, budget, kept) == kept).all()


def test_draws_have_the_chances_that_the_docs_give(monkeypatch):
    vectors = unit(np.array([[1, 0], [1, 1], [0, 1], [1, 0.5]]))
    lottery, counts = Lottery(vectors, np.array([1, 4, 1, 2]), 2), np.zeros(4)
    for seed in range(2000):
        monkeypatch.setattr(paper, "_SEED", seed)
        draws = paper.Draws(lottery, np.zeros(4, bool))
        order = draws.best_first(np.arange(4), np.array([1e9, 1, 1, 1]), np.arange(4))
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
    energies = paper.feature_energies(vectors, np.repeat(np.eye(3)[:, :2], 10, axis=0))
    liked, disliked, other = paper.paper_popularity(vectors, paper.feature_weights(energies, np.array([1, -1])))[::10]
    assert disliked < other < liked


def test_popularity():
    probabilities = np.array([[0.05, 0.05], [0.95, 0.0], [0.0, 0.95]])
    absent, liked, disliked = popularity(probabilities, np.array([1, -1]), 0.5)
    assert disliked < absent == 1 < liked < popularity(probabilities, np.array([1, -1]), 1)[1]
    assert (popularity(probabilities, np.array([1, -1]), 0) == 1).all()


def test_the_rarer_of_two_clashing_interests_wins():
    animal, cat = np.array([1, 1, 1, 0]), np.array([1, 0, 0, 0])
    for scores in ((1, -1), (-1, 1)):
        cats, dogs, _, neither = np.log(popularity(np.column_stack([animal, cat]), np.array(scores), 0.5))
        assert (np.sign(dogs), np.sign(cats), neither) == (*scores, 0)


def test_an_interest_that_nothing_matches_lifts_nothing():
    assert (popularity(np.array([[0.45], [0.3], [0]]), np.ones(1), 1) == 1).all()


def test_events_need_dates_and_a_few_shots():
    hours = np.array([100, 0, 1, np.nan, 2, 50, 101, 102])
    assert find_events(hours * 3600).tolist() == [3, 1, 1, -1, 1, -1, 3, 3]
