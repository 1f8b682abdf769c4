import numpy as np
import pytest

from rics_plugin.grouping.clocks import steady_runs, trusted_times

NOON = 1_700_049_600


def test_only_a_steady_beat_of_one_camera_is_a_run():
    timer, by_hand = np.arange(10) * 10 + [0, 1] * 5, np.cumsum([3, 9, 2, 14, 5, 1, 20, 4, 11, 2])
    pixels = np.repeat([12, 24], 10)
    (run,) = steady_runs(np.concatenate([timer, by_hand]).astype(float), pixels, np.ones(20, bool))
    assert run.tolist() == list(range(10))


@pytest.mark.parametrize("gaps", [[5, 5, 5, 10, 5, 5, 5, 15, 5, 5, 10, 5], [55, 64, 58, 65, 56, 60, 63], [0, 1] * 8])
def test_a_timer_may_skip_waver_or_beat_twice_a_second(gaps):
    times = np.cumsum([0.0, *gaps])
    (run,) = steady_runs(times, np.ones(len(times), int), np.ones(len(times), bool))
    assert len(run) == len(times)


def test_dates_that_no_shutter_set_are_not_trusted():
    alike, midnight = np.ones((3, 1), np.float32), NOON - 43_200
    for seconds, vectors, trusted in [
        ([NOON] * 3, alike, True),
        ([NOON] * 3, np.eye(3, dtype=np.float32), False),
        ([midnight] * 3, alike, False),
        ([midnight - 1, midnight, midnight], alike, True),
        ([5e8, 5e8 + 1, 5e8 + 2], alike, False),
    ]:
        assert (~np.isnan(trusted_times(np.array(seconds, float), vectors, np.ones(3, bool))) == trusted).all()


@pytest.mark.parametrize(("count", "copies", "trusted"), [(40, 0, True), (41, 0, False), (41, 1, True)])
def test_no_camera_takes_more_than_40_in_a_second_but_copies_do_not_count(count, copies, trusted):
    times = trusted_times(np.full(count, float(NOON)), np.ones((count, 1), np.float32), np.arange(count) >= copies)
    assert (times == NOON).tolist() == [trusted] * count


@pytest.mark.parametrize(
    ("times", "pixels", "lengths"),
    [
        (np.arange(8) * 10, [1] * 8, [8]),
        (np.arange(7) * 10, [1] * 7, []),
        (np.arange(20) * 0.1, [1] * 20, []),
        (np.arange(10) * 7 * 86400, [1] * 10, []),
        (np.arange(16) * 10, [1, 2] * 8, [8, 8]),
        (np.r_[0:90:10, 9000:9100:10], [1] * 19, [9, 10]),
    ],
    ids=["eight", "too few", "a burst", "weekly", "two cameras", "two runs"],
)
def test_where_runs_begin_and_end(times, pixels, lengths):
    runs = steady_runs(times.astype(float), np.array(pixels), np.ones(len(times), bool))
    assert list(map(len, runs)) == lengths
