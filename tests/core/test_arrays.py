import numpy as np
import pytest

from rics_plugin.core.arrays import Rows, per_row, sigmoid, some, unit, widen


def test_widening_is_exact():
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    assert np.array_equal(widen(values)[np.isfinite(values)], values[np.isfinite(values)])


@pytest.mark.parametrize("count", [1, 512, 1300])
def test_rows_read_as_the_matrix_does_within_and_across_blocks(count):
    random = np.random.default_rng(count)
    stored, order = random.normal(size=(1500, 4)).astype(np.float16), random.permutation(1500)[:count]
    rows, expected = Rows(stored, order), stored[order].astype(np.float32)
    assert rows.shape == expected.shape and rows[:].dtype == np.float32 and np.array_equal(rows[:], expected)
    assert np.array_equal(some(rows, order % 2 == 0)[:], expected[order % 2 == 0])
    assert np.array_equal(per_row(rows, lambda block: block.max(axis=1)), expected.max(axis=1))


def test_a_zero_vector_and_a_huge_logit_stay_finite():
    assert unit(np.array([[3.0, 4], [0, 0]])).tolist() == [[0.6, 0.8], [0, 0]]
    assert sigmoid(np.array([-1e4, 0, np.log(3), 1e4])) == pytest.approx([0, 0.5, 0.75, 1])


def test_sure_matches_still_differ():
    sure, surer = sigmoid(np.array([20, 25], np.float32))
    assert sure < surer < 1
