from hypothesis import given
from hypothesis import strategies as st

from rics_plugin.core.budget import Budget


@given(st.integers(1, 10**6), st.floats(0.1, 100))
def test_the_inferred_base_is_the_smallest_that_explains_the_keepers(keepers, percent):
    budget = Budget("percent", percent)
    base = budget.smallest_base(keepers)
    assert budget.limit(base) == keepers
    assert base == 0 or budget.limit(base - 1) < keepers
