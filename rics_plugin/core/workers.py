"""A process pool in which one task may hang or crash without harming the others."""

import contextlib
import multiprocessing
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from pebble import CONSTS, ProcessExpired, ProcessPool

from rics_plugin.core.errors import RicsError
from rics_plugin.core.system import WINDOWS

Task = TypeVar("Task")
T = TypeVar("T")
TIME_LIMIT_SECONDS = 120.0
MAX_WORKERS = 16
_TASKS_AHEAD = 4  # keeps a worker busy while the parent commits
CONSTS.sleep_unit = 0.02  # or closing a pool would take longer than a new photo does
# Workers ignore SIGTERM, so they are killed at once. On Windows, Pebble fails if one has not ended by this time.
CONSTS.term_timeout = 30 if WINDOWS else 0
_work: Callable[[Any], Any]  # in a worker


@dataclass(frozen=True)
class Lost:
    """Stands in for the result of a task that took its worker down."""

    cause: str


def core_count() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, MAX_WORKERS)


def in_workers(
    work: Callable[[Task], T], tasks: Iterable[Task], count: int = 0, time_limit: float = TIME_LIMIT_SECONDS
) -> Iterator[tuple[Task, T | Lost]]:
    with contextlib.closing(Pool(work, count, time_limit)) as pool:
        yield from pool.map(tasks)


class Pool(Generic[Task, T]):
    """Its workers start when they are first needed, and stay until it is closed. A `count` of 0 is one per core."""

    def __init__(self, work: Callable[[Task], T], count: int = 0, time_limit: float = TIME_LIMIT_SECONDS) -> None:
        self._work, self._count, self._time_limit = work, count or core_count(), time_limit
        self._pool: ProcessPool | None = None
        self._size = 0

    def map(self, tasks: Iterable[Task]) -> Iterator[tuple[Task, T | Lost]]:
        """Yields each task with its result as it is ready. An exception in the work ends the whole job."""
        waiting, running = deque(tasks), dict[Future[T], Task]()
        if (size := min(self._count, len(waiting))) > self._size:
            self.close()
            context: Any = multiprocessing.get_context("spawn")  # Pebble's type for it leaves Windows out
            self._pool, self._size = ProcessPool(size, 0, _start, [self._work], context), size
            with _interrupts_ignored():
                _ = self._pool.active  # starts the workers
        while self._pool and (waiting or running):
            while waiting and len(running) < _TASKS_AHEAD * self._size and self._pool.active:
                task = waiting.popleft()
                running[self._pool.submit(_run, self._time_limit, task)] = task
            done = wait(running, timeout=1, return_when=FIRST_COMPLETED).done
            if not self._pool.active:
                raise RicsError("a worker process could not start; the machine may be out of memory")
            yield from ((running.pop(own), self._result(own)) for own in done)

    def _result(self, done: Future[T]) -> T | Lost:
        try:
            return done.result()
        except TimeoutError:
            return Lost(f"not decoded after {self._time_limit:g} seconds")
        except ProcessExpired:
            return Lost("it crashed the decoder")

    def close(self) -> None:
        if self._pool:
            self._pool.stop()
            self._pool.join()


@contextlib.contextmanager
def _interrupts_ignored() -> Iterator[None]:
    """A child inherits this, so Ctrl-C during its imports prints no traceback."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _start(work: Callable[[Any], Any]) -> None:
    global _work
    _work = work
    # Only the parent stops a worker, or a shutdown would be blamed on the photo in hand.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # decoders print warnings that name no file


def _run(task: object) -> Any:
    return _work(task)
