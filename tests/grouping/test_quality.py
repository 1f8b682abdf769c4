"""The floors for finding bursts, on public photo sets."""

import pytest

from benchmarks import bursts
from tests.support import DATA, needs_data

pytestmark = [needs_data, pytest.mark.usefixtures("model")]


def test_the_sharp_frame_of_each_burst_is_kept():
    made_up = bursts.made_up(bursts.burst, bursts.large_photos()[::3])
    for outcome in (made_up, bursts.real_blur(dated=True), bursts.real_blur(dated=False)):
        assert not outcome.lost and outcome.kept <= 1.15 * outcome.bursts and outcome.kept_good >= 0.95 * outcome.kept


def test_different_photos_a_second_apart_are_no_burst():
    assert len(bursts.archived_a_second_apart(sorted((DATA / "coco/images").iterdir())[:500])) <= 1
