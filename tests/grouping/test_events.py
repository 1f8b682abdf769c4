import numpy as np

from rics_plugin.grouping.clocks import find_events


def test_events_need_dates_and_a_few_shots():
    hours = np.array([100, 0, 1, np.nan, 2, 50, 101, 102])
    assert find_events(hours * 3600).tolist() == [3, 1, 1, -1, 1, -1, 3, 3]


def test_an_event_goes_on_over_a_gap_of_eight_hours_and_no_more():
    first, _, last, after, *_ = find_events(np.cumsum([0.0, 8 * 3600, 8 * 3600, 8 * 3600 + 1, 1, 1]))
    assert -1 != first == last != after != -1
