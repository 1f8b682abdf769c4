import numpy as np

from rics_plugin.grouping.events import find_events


def test_events_need_dates_and_a_few_shots():
    hours = np.array([100, 0, 1, np.nan, 2, 50, 101, 102])
    assert find_events(hours * 3600).tolist() == [3, 1, 1, -1, 1, -1, 3, 3]
