"""The real daemon: how soon a photo and a config edit show in the tags, and what it costs at rest."""

import argparse
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psutil

from benchmarks.harness import DATA, Workspace, print_table, workspace
from benchmarks.made_up import make_library

REST_SECONDS = 120


def seconds_until(condition: Callable[[], object]) -> float:
    started = time.perf_counter()
    while not condition():
        time.sleep(0.02)
    return time.perf_counter() - started


def cpu_seconds(process: psutil.Process) -> float:
    """With its children's, running or ended."""
    return sum(sum(own.cpu_times()[:4]) for own in (process, *process.children(recursive=True)))


def measure(work: Workspace, window: float) -> Iterator[str]:
    work.configure(keep="30%")
    passes = work.folder / "passes"

    def finished() -> int:
        return len(passes.read_text().splitlines())

    with passes.open("w") as out:
        daemon = psutil.Popen(work.command("watch"), stdout=out, stderr=subprocess.DEVNULL, env=work.environment)
    try:
        seconds_until(finished)
        time.sleep(2)
        photo = shutil.copyfile(DATA / "formats/jpeg-large-hochuferweg.jpg", work.library / "new.jpg")
        yield f"{seconds_until(Path(f'{photo}.xmp').exists):.1f}"
        seconds_until(lambda: finished() > 1)
        time.sleep(2)
        count = finished()
        work.configure(keep="29%")
        yield f"{seconds_until(lambda: finished() > count):.1f}"
        time.sleep(REST_SECONDS)
        before = cpu_seconds(daemon)
        time.sleep(window)
        yield f"{sum(own.memory_info().rss for own in (daemon, *daemon.children(recursive=True))) / 1e6:.0f}"
        yield f"{(cpu_seconds(daemon) - before) / window:.2%}"
    finally:
        daemon.terminate()
        daemon.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--photos", type=int, nargs="+", default=[2000, 100_000])
    parser.add_argument("--window", type=float, default=300, help="seconds of rest over which the load is measured")
    arguments = parser.parse_args()

    def rows() -> Iterator[list[str]]:
        for photos in arguments.photos:
            with workspace() as work:
                with ProcessPoolExecutor(1) as pool:
                    pool.submit(make_library, work, photos).result()
                yield [f"{photos:,}", *measure(work, arguments.window)]

    print_table(["Photos", "New photo, s", "Config edit, s", "At rest, MB", "At rest, of a core"], rows())


if __name__ == "__main__":
    main()
