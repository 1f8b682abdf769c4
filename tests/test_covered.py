"""Under auto, everything that any file held is still held by a keeper."""

import os
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.messy import lost, messy_library
from rics_plugin.signals.closeup.alignment import Placement, size_of
from rics_plugin.signals.closeup.plate import TURNS
from tests.support import needs_data, picture

turns = st.sampled_from(TURNS)


@needs_data
@pytest.mark.parametrize("seed", range(2, 5))
def test_nothing_is_lost_in_any_order_of_arrival_even_if_the_archived_are_moved_away(library, seed):
    files, dice = messy_library(seed, 8), random.Random(seed)
    arrived = 0
    for end in [*sorted(dice.sample(range(1, len(files)), 2)), len(files)]:
        for file in files[arrived:end]:
            file.save(library.root)
        library.run()
        kept = {os.path.relpath(shot["path"], library.root) for shot in library.json("list", "--keep")}
        assert [(file.kind, file.name) for file in lost(files[:end], kept)] == []
        arrived = end
        if dice.random() < 0.5:
            library.move_archive_away()
            assert library.run()["written"] == 0
    assert len(files) - len(kept) >= 0.7 * sum(file.is_needless for file in files)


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
