import os
import time
from contextlib import closing

import pytest

from rics_plugin.core.errors import RicsError
from rics_plugin.core.workers import Lost, Pool, in_workers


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


class Unloadable:
    def __reduce__(self):
        return os._exit, (9,)


def test_workers_that_cannot_start_are_not_blamed_on_a_photo():
    with pytest.raises(RicsError, match="could not start"):
        list(in_workers(Unloadable(), range(100), 2))


def test_a_pool_grows_with_its_tasks():
    with closing(Pool(moody, 2)) as pool:
        assert dict(pool.map("a")) == {"a": "A"}
        assert dict(pool.map("bcd")) == {"b": "B", "c": "C", "d": "D"}
