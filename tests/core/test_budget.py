import pytest
from hypothesis import given
from hypothesis import strategies as st

from rics_plugin.core.budget import Budget


@given(st.integers(1, 10**6), st.floats(0.1, 100))
def test_the_inferred_base_is_the_smallest_that_explains_the_keepers(keepers, percent):
    budget = Budget("percent", percent)
    base = budget.smallest_base(keepers)
    assert budget.limit(base) == keepers
    assert base == 0 or budget.limit(base - 1) < keepers


@pytest.mark.parametrize(
    ("text", "base", "limit"),
    [("30%", 35, 11), ("30%", 34, 10), ("50%", 5, 3), ("1%", 10, 1), ("100%", 7, 7), ("12", 5, 12), ("2 kB", 5, 2000)],
)
def test_a_share_is_rounded_half_up_and_keeps_at_least_one(text, base, limit):
    assert Budget.parse(text).limit(base) == limit


@pytest.mark.parametrize("text", ["auto", "12.5%", "2000", "999 B", "1.5 kB", "50 GB", "2 TB"])
def test_a_budget_is_printed_as_it_is_typed(text):
    assert str(Budget.parse(text)) == text
