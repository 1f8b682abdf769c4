import numpy as np

from rics_plugin.core.arrays import widen


def test_widening_is_exact():
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    assert np.array_equal(widen(values)[np.isfinite(values)], values[np.isfinite(values)])
