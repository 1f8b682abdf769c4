"""A process pool in which one task may hang or crash without harming the others."""

import contextlib
import multiprocessing
import os
import signal
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from multiprocessing.connection import Connection, wait
from typing import Any, Generic, TypeVar

from rics_plugin.core.errors import RicsError

Task = TypeVar("Task")
T = TypeVar("T")
TIME_LIMIT_SECONDS = 120.0
MAX_WORKERS = 16
_TASKS_AHEAD = 3  # keeps a worker busy while the parent commits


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
        self._workers: list[_Worker] = []

    def map(self, tasks: Iterable[Task]) -> Iterator[tuple[Task, T | Lost]]:
        """Yields each task with its result as it is ready. An exception in the work ends the whole job."""
        waiting, workers = deque(tasks), self._workers
        while waiting or any(worker.tasks for worker in workers):
            idle = sum(not worker.tasks for worker in workers)
            starting = [_Worker() for _ in range(min(self._count - len(workers), len(waiting) - idle))]
            workers += starting
            for worker in starting:
                worker.send(self._work)
            for depth in range(_TASKS_AHEAD):
                for worker in workers:
                    if waiting and len(worker.tasks) <= depth:
                        worker.give(waiting.popleft())
            busy = [worker for worker in workers if worker.tasks]
            wait([worker.pipe for worker in busy], min(1.0, self._time_limit))
            for worker in busy:
                result = worker.collect(self._time_limit)
                if result is not None:
                    yield worker.tasks.popleft(), result
                if isinstance(result, Lost):
                    worker.stop()
                    workers.remove(worker)
                    waiting.extendleft(worker.tasks)

    def close(self) -> None:
        while self._workers:
            self._workers.pop().stop()


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_serve, args=(theirs,), daemon=True)
        with _interrupts_ignored():
            self._process.start()
        theirs.close()
        self.tasks: deque[Any] = deque()
        self._ready = False
        self._since = time.monotonic()

    def send(self, message: object) -> None:
        with contextlib.suppress(OSError):  # a dead worker is noticed in `collect`
            self.pipe.send(message)

    def give(self, task: object) -> None:
        if not self.tasks:
            self._since = time.monotonic()
        self.tasks.append(task)
        self.send(task)

    def collect(self, time_limit: float) -> Any:
        """The result of the oldest task, or None if there is none yet."""
        try:
            if not self.pipe.poll():
                late = self._ready and time.monotonic() - self._since > time_limit
                return Lost(f"not decoded after {time_limit:g} seconds") if late else None
            result = self.pipe.recv()
        except (EOFError, OSError):
            if not self._ready:
                raise RicsError("a worker process could not start; the machine may be out of memory") from None
            return Lost("it crashed the decoder")
        self._ready, self._since = True, time.monotonic()
        if isinstance(result, Exception):
            raise result
        return result

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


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


def _serve(pipe: Connection) -> None:
    # Only the parent stops a worker, or a shutdown would be blamed on the photo in hand.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # decoders print warnings that name no file
    with contextlib.suppress(EOFError, OSError):  # the parent is gone
        work = pipe.recv()
        pipe.send(None)
        while True:
            task = pipe.recv()
            try:
                result = work(task)
            except Exception as error:
                result = error
            pipe.send(result)
