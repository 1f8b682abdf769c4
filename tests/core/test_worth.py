import pytest
from hypothesis import given
from hypothesis import strategies as st

from rics_plugin.core.marks import (
    Kind,
    Marks,
    holding,
    holdings_of,
    kind_of,
    name_kinds,
    pack_holdings,
    real_places,
    unpack_holdings,
)

NOON, DAY = 1714564800, 86400


def held(**marks):
    return holdings_of(Marks(**marks), Marks())


def test_more_stars_hold_all_the_fewer():
    assert frozenset() == held(rating=-1) == held(rating=0) < held(rating=1) < held(rating=4) < held(rating=5)
    assert held(rating=9) == held(rating=5)


@pytest.mark.parametrize(
    ("field", "date", "is_set"),
    [
        ("dates", NOON + 2, False),
        ("dates", NOON + 3, True),
        ("dates", NOON - DAY // 2, False),
        ("dates", NOON + DAY // 2, True),
        ("utc_dates", NOON + 14 * 3600, False),
        ("utc_dates", NOON + DAY + 1, True),
    ],
)
def test_a_date_is_the_users_only_if_rounding_and_time_zones_do_not_explain_it(field, date, is_set):
    found = holdings_of(Marks(**{field: frozenset([date])}), Marks(dates=frozenset([NOON])))
    assert name_kinds(found) == ("set-date date" if is_set else "date")


@pytest.mark.parametrize(("degrees", "places"), [(0.00009, 1), (0.0002, 2)])
def test_a_position_within_some_metres_of_the_cameras_is_the_same(degrees, places):
    beside, inside = Marks(places=frozenset([(10.5 + degrees, 20.5)])), Marks(places=frozenset([(10.5, 20.5)]))
    assert list(map(kind_of, holdings_of(beside, inside))) == [Kind.POSITION] * places


def test_no_fix_is_no_place_but_the_equator_is():
    assert real_places(None, (0, 0), (0, 9, 120), (91, 181)) == {(0, 9)}


@given(st.frozensets(st.builds(holding, st.sampled_from(Kind), st.text())))
def test_holdings_are_stored_whole(holdings):
    assert unpack_holdings(pack_holdings(holdings)) == holdings
