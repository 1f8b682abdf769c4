"""Times a command, and follows the memory of all its processes."""

import contextlib
import os
import subprocess
import threading
import time
from collections.abc import Callable
from typing import NamedTuple

import psutil

from benchmarks.harness import Workspace


class Row(NamedTuple):
    job: str
    target: str
    measured: str


class Usage(NamedTuple):
    seconds: float
    peak_bytes: int
    samples: list[int]  # of the memory, five a second


def resident_bytes(process: psutil.Process) -> int:
    """With its children's. What they share is counted for each."""
    total = 0
    with contextlib.suppress(psutil.Error):
        for own in (process, *process.children(recursive=True)):
            total += own.memory_info().rss
    return total


def metered(work: Workspace, *arguments: object) -> Usage:
    samples, peaks, done, started = [], [0], threading.Event(), time.perf_counter()
    process = psutil.Popen(
        work.command(*arguments), env=work.environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE
    )

    def sample() -> None:
        while not done.wait(0.2):
            samples.append(resident_bytes(process))
            with contextlib.suppress(OSError, IndexError), open(f"/proc/{process.pid}/status") as status:
                peaks.append(1024 * int(status.read().split("VmHWM:")[1].split()[0]))

    (sampler := threading.Thread(target=sample)).start()
    errors = process.communicate()[1]
    seconds = time.perf_counter() - started
    done.set()
    sampler.join()
    assert process.returncode == 0, errors
    return Usage(seconds, max(samples + peaks), samples)


def seconds_of(job: Callable[[], object]) -> float:
    os.sync()  # or it pays for what was written before it
    started = time.perf_counter()
    job()
    return time.perf_counter() - started


def seconds_until(condition: Callable[[], object]) -> float:
    started = time.perf_counter()
    while not condition():
        time.sleep(0.02)
    return time.perf_counter() - started


def gigabytes(size: float) -> str:
    return f"{size / 1e9:.2f} GB"
