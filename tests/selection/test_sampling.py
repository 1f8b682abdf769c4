"""The sampler's invariants, on arrays with the structure of a library."""

from dataclasses import replace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rics_plugin.grouping.relations import Relations
from rics_plugin.selection.choice import KEEPER_BONUS, Collection, Memory, choose, stand_ins, with_bundles
from rics_plugin.selection.coverage import Coverage, Groups, Served
from rics_plugin.selection.paper import Lottery
from rics_plugin.selection.swaps import Looks
from rics_plugin.signals.similarity.space import Space
from tests.vectors import scenes, seeds

samplers = st.sampled_from(["default", "default", "paper", "random"])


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
    late, from_the_start = pick(shots, 60, pick(first(shots, 200), 60)), pick(shots, 60)
    assert late.sum() == 60 and 1 / KEEPER_BONUS <= late[200:].sum() / from_the_start[200:].sum() <= 1


@given(seeds)
def test_lazy_greedy_is_greedy(seed):
    shots = library(seed, 60)
    coverage, left = Coverage(shots.graph, np.zeros(60, bool)), set(range(60))
    for shot in coverage.best_first(np.arange(60), np.ones(60), Served(60)):
        assert coverage.gain(shot) == max(map(coverage.gain, left))
        coverage.keep(shot)
        left.remove(shot)
    assert not left


@given(seeds, st.lists(st.integers(25, 130), min_size=1, max_size=3), samplers)
def test_sets_stay_whole_within_the_budget(seed, budgets, sampler):
    shots = library(seed, sampler=sampler)
    rows = np.arange(150)
    whole = np.where((rows < 60) & (rows % 10 < 2 + seed % 3), rows // 10, -1)
    shots, kept = replace(shots, relations=shots.relations._replace(bundle=whole)), None
    shots = replace(shots, pinned=with_bundles(shots.pinned, whole, shots.available))
    for budget in budgets:
        kept = pick(shots, budget, kept)
        assert all(len(set(kept[whole == number])) == 1 for number in range(6))
        assert kept.sum() == budget and kept[shots.pinned].all()
        assert (pick(shots, budget, kept) == kept).all()


@given(seeds, st.integers(25, 130), st.integers(25, 130))
def test_appeal_only_swaps_so_budgets_stay_nested_and_every_group_keeps_a_photo(seed, one, other):
    plain, random = library(seed), np.random.default_rng(seed)
    folder = random.integers(0, 3, 150)
    looks = Looks(3 * random.normal(size=150), folder)
    shots = replace(plain, event=np.full(150, -1), duties=[Groups.of(folder)], looks=looks)
    smaller, larger = (pick(shots, budget) for budget in sorted((one, other)))
    assert smaller.sum() == min(one, other) and not (smaller & ~larger).any() and set(folder[smaller]) == {0, 1, 2}
    assert looks.appeal[smaller].sum() >= looks.appeal[pick(replace(shots, looks=None), min(one, other))].sum() - 1e-6
    assert np.array_equal(pick(shots, min(one, other), smaller), smaller)
