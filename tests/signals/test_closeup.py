import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rics_plugin.signals.closeup.alignment import Placement, size_of
from rics_plugin.signals.closeup.plate import TURNS
from tests.support import picture

turns = st.sampled_from(TURNS)


@given(turns, turns)
def test_turns_can_be_joined_and_undone(one, other):
    values = np.arange(6, dtype=np.uint8).reshape(2, 3)
    assert np.array_equal(one.undone()(one(values)), values)
    assert np.array_equal(one.then(other)(values), other(one(values)))


@given(turns, st.integers(0, 100), st.integers(0, 100))
def test_a_crop_lies_where_its_placement_says_however_both_are_turned(turn, left, top):
    base = np.asarray(picture(1).convert("L"))
    crop = base[top : top + 90, left : left + 150]
    placement = Placement.of_pixels(np.array([[1.0, 0, left], [0, 1, top]]), size_of(crop), size_of(base))
    assert np.array_equal(placement.turned(turn).fetch(turn(base), size_of(turn(crop))), turn(crop))
