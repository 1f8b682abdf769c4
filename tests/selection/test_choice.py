"""The choice and its corrections, on a library that is small enough to work out on paper."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from rics_plugin.core.budget import Budget
from rics_plugin.grouping.relations import Relations
from rics_plugin.selection.choice import (
    REJECTED,
    Collection,
    Memory,
    choose,
    information_retained,
    stand_ins,
    with_bundles,
)
from rics_plugin.selection.memory import Corrections
from rics_plugin.selection.spend import spend
from rics_plugin.selection.swaps import Looks
from rics_plugin.signals.similarity.space import Space

# Three scenes, of five, three and one shots, as directions in a plane. Rows 2, 6 and 8 lie in their middles.
DEGREES = np.array([-20, -10, 0, 10, 20, 105, 120, 135, 240])
ROWS = np.arange(len(DEGREES))


def mask(*rows):
    return np.isin(ROWS, rows)


def rows(kept):
    return np.flatnonzero(kept).tolist()


def collection(**changed):
    points, ones = np.float32([np.cos(np.radians(DEGREES)), np.sin(np.radians(DEGREES))]).T.copy(), np.ones(len(ROWS))
    plain = Collection(
        Space(points, points),
        np.float32(ones),
        np.zeros((len(ROWS), 0)),
        ones,
        ~mask(),
        mask(),
        np.full(len(ROWS), -1),
        Relations.none(len(ROWS)),
    )
    return replace(plain, **changed)


def remembering(*kept, **changed):
    return replace(Memory.blank(len(ROWS)), **{"kept": mask(*kept), "new": mask()} | changed)


def chosen(budget, memory=None, **changed):
    return rows(choose(collection(**changed), np.ones_like(ROWS), budget, memory or Memory.blank(len(ROWS))))


@pytest.mark.parametrize(("budget", "kept"), [(1, [2]), (2, [2, 6]), (3, [2, 6, 8])])
def test_the_middle_of_each_scene_is_kept_the_largest_first(budget, kept):
    assert chosen(budget) == kept


def test_stars_rejects_pins_events_and_interests_move_the_choice():
    assert chosen(2, favour=np.where(mask(0), 1.3, 1)) == [0, 6]
    assert chosen(3, favour=np.where(mask(8), REJECTED, 1))[-1] != 8
    assert chosen(2, pinned=mask(4)) == [4, 6]
    assert chosen(2, event=np.where(mask(8), 0, -1)) == [2, 8]
    assert chosen(2, popularity=np.where(mask(8), 9, 1).astype(np.float32)) == [2, 8]


def test_a_keeper_yields_only_to_a_new_photo_that_is_clearly_better():
    assert chosen(2, remembering(1, 6, new=mask(2))) == [1, 6]
    assert chosen(2, remembering(1, 3, new=mask(6))) in ([1, 6], [3, 6])


def test_the_place_of_a_lost_keeper_goes_to_a_shot_that_it_stood_in_for():
    assert chosen(2, remembering(2)) == [2, 6]
    assert chosen(2, remembering(2, lost_keeper=np.where(mask(8), 0, -1))) == [2, 8]


def test_a_smaller_budget_spares_the_stand_in_of_a_photo_that_has_left():
    assert chosen(2, remembering(2, 6, 8)) == [2, 6]
    assert chosen(2, remembering(2, 6, 8, relied_on=mask(8), old_share=1)) == [2, 8]


def test_stand_ins_are_the_closest_keepers_and_retain_their_cosines():
    found = stand_ins(collection(), mask(2, 6))
    assert found[:8].tolist() == [2] * 5 + [6] * 3
    expected = np.cos(np.radians([20, 10, 0, 10, 20, 15, 0, 15])).sum() / 9  # nothing resembles the last
    assert information_retained(collection(), found) == pytest.approx(expected)


def test_company_is_the_available_rest_of_a_set():
    sets = np.array([0, 0, 0, 3, 3, -1, -1, -1, -1])
    assert rows(with_bundles(mask(0, 5), sets, ~mask(2))) == [0, 1, 5]


def spent(budget, kept=(), pinned=(), archived=(), was_met=False):
    """`pinned` and `archived` are the user's orders since `kept` was chosen. Each shot has 300 bytes."""
    pins, gaps = mask(*pinned), mask(*archived)
    shots = SimpleNamespace(size=np.full(len(ROWS), 300), pin=pins.astype(int) - gaps)
    corrections, memory = Corrections.none(len(ROWS)), Memory.blank(len(ROWS))
    if kept:
        corrections, memory = replace(corrections, was_outside=~mask(*kept), leaves_gap=gaps), remembering(*kept)
    shown = collection(pinned=pins, available=~gaps)
    return spend(Budget.parse(budget), len(ROWS), shown, shots, memory, corrections, was_met)


@pytest.mark.parametrize(("budget", "slack"), [("2", 0), ("25%", 0), ("850 B", 250)])
def test_every_kind_of_budget_is_spent_alike(budget, slack):
    choice = spent(budget)
    assert (rows(choice.kept), choice.slack, choice.excess) == ([2, 6], slack, 0)


@pytest.mark.parametrize(("budget", "excess"), [("2", 1), ("850 B", 50)])
def test_a_pin_is_inside_a_first_choice_and_on_top_of_a_later_one(budget, excess):
    first, later = spent(budget, pinned=[8]), spent(budget, kept=[2, 6], pinned=[8])
    assert (rows(first.kept), first.excess, rows(first.correction)) == ([2, 8], 0, [])
    assert (rows(later.kept), later.excess, rows(later.correction)) == ([2, 6, 8], excess, [8])


def test_a_keeper_that_the_user_archives_leaves_a_gap():
    choice = spent("2", kept=[2, 6], archived=[6])
    assert (rows(choice.kept), rows(choice.correction)) == ([2], [6])


def test_pins_that_fill_the_budget_suspend_it_unless_they_are_its_keepers():
    filled, confirmed = spent("2", pinned=[2, 6]), spent("2", kept=[2, 6], pinned=[2, 6], was_met=True)
    assert filled.pins_fill and filled.kept.all()
    assert not confirmed.pins_fill and rows(confirmed.kept) == [2, 6]


def test_a_pick_gives_way_to_a_more_appealing_look_alike_unless_it_has_a_star():
    looks = Looks(3.0 * mask(1), np.zeros_like(ROWS))
    assert chosen(2) == [2, 6] and chosen(2, looks=looks) == [1, 6]
    assert chosen(2, looks=looks, favour=1 + 0.1 * mask(2)) == [2, 6]
    assert chosen(2, looks=looks._replace(kind=mask(1).astype(int))) == [2, 6]
