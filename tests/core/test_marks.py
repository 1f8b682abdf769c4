from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rics_plugin.core.marks import Marks, highest, marks_from_json


@given(st.frozensets(st.text('ab"é')), st.frozensets(st.tuples(*[st.floats(-90, 90)] * 2)))
def test_marks_are_stored_whole(names, places):
    marks = Marks(3, -1, True, names=names, dates=frozenset(map(sum, places)), places=places)
    assert marks_from_json(marks.to_json()) == marks


def tags(*names):
    return frozenset(names)


def test_the_kindest_opinion_counts_in_any_order():
    opinions = [Marks(-1, -1, tags=tags("a")), Marks(2, 1), Marks(None, 0, True, tags("b"))]
    assert set(map(highest, permutations(opinions))) == {Marks(2, 1, True, tags("a", "b"))}


def test_silence_does_not_outvote_a_reject():
    assert highest([Marks(), Marks(-1)]).rejected and highest([Marks(), Marks(pick=-1)]).rejected


def test_only_what_speaks_for_a_photo_goes_beyond_another():
    own = Marks(4, 1, tags=tags("dog", "cat", "rics/Rics-Always-Archive"))
    assert own.beyond(Marks(3, tags=tags("cat"))) == Marks(4, 1, tags=tags("dog"))
    assert own.beyond(Marks(4, 1, tags=tags("cat", "dog"))) == Marks(-1, -1).beyond(Marks()) == Marks()


@pytest.mark.parametrize(("in_sidecar", "stars"), [(None, 5), (1, 5), (3, 3), (0, 0)])
def test_an_edit_inside_the_photo_changes_only_what_the_sidecar_took_from_it(in_sidecar, stars):
    before, after = Marks(1, tags=tags("old", "dropped")), Marks(5, tags=tags("new", "dropped"))
    assert Marks(in_sidecar, tags=tags("old", "own")).after_edit(before, after) == Marks(stars, tags=tags("new", "own"))
