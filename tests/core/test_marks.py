from hypothesis import given
from hypothesis import strategies as st

from rics_plugin.core.marks import Marks, marks_from_json


@given(st.frozensets(st.text('ab"é')), st.frozensets(st.tuples(*[st.floats(-90, 90)] * 2)))
def test_marks_are_stored_whole(names, places):
    marks = Marks(3, -1, True, names=names, dates=frozenset(map(sum, places)), places=places)
    assert marks_from_json(marks.to_json()) == marks
