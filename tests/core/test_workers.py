import os
import time

import pytest

from rics_plugin.core.errors import RicsError
from rics_plugin.core.workers import Lost, in_workers


def moody(task):
    if task == "hang":
        time.sleep(600)
    if task == "crash":
        os._exit(9)
    if task == "fatal":
        raise RicsError("no model")
    return task.upper()


@pytest.mark.parametrize("count", [1, 2])
def test_a_hang_or_a_crash_costs_only_its_own_task(count):
    results = dict(in_workers(moody, ["a", "hang", "b", "crash", "c", "d"], count, time_limit=2))
    assert results.pop("hang") == Lost("not decoded after 2 seconds")
    assert results.pop("crash") == Lost("it crashed the decoder")
    assert results == {task: task.upper() for task in "abcd"}


def test_an_error_that_is_not_the_photos_fault_ends_the_job():
    with pytest.raises(RicsError, match="no model"):
        list(in_workers(moody, ["a", "fatal"], 1))
