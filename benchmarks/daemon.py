"""The real daemon: how soon a photo and a config edit take effect, and what it costs at rest."""

import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from benchmarks.harness import DATA, Workspace
from benchmarks.made_up import make_digikam_database
from benchmarks.meter import Row, resident_bytes, seconds_until
from rics_plugin.store.decisions import DecisionStore
from rics_plugin.store.state import is_held, pass_lock, reading

REST_SECONDS = 60
EDITS = {
    "another budget": {"keep": "29%"},
    "a pinned path": {"keep": "29%", "always_keep": {"paths": ["./000/Event 0001"]}},
    "new interests": {"keep": "29%", "interests": {"animal": 1, "food": -1}},
    "a new phrase": {"keep": "29%", "interests": {"animal": 1, "food": -1, "trains at a station": 1}},
}


def _cpu_seconds(process: psutil.Process) -> float:
    """With its children's, running or ended."""
    return sum(sum(own.cpu_times()[:4]) for own in (process, *process.children(recursive=True)))


def rows(work: Workspace, size: str) -> Iterator[Row]:
    """`work` holds a library that is tagged under `keep: 30%`."""
    daemon = psutil.Popen(
        work.command("watch"), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, env=work.environment
    )

    def come_to_rest() -> None:
        while True:
            time.sleep(2)
            if not daemon.children() and not is_held(pass_lock(work.state)):
                return

    def decided() -> tuple[object, ...]:
        with reading(work.state) as catalogue:
            return DecisionStore(catalogue).choice()[:5]

    def new_photo(name: str, meanwhile: Callable[[], None] = lambda: None) -> str:
        come_to_rest()
        photo = shutil.copyfile(DATA / f"formats/jpeg-large-{name}.jpg", work.library / f"{name}.jpg")
        meanwhile()
        return f"{seconds_until(Path(f'{photo}.xmp').exists):.1f} s"

    try:
        yield Row(
            f"{size}, daemon: one new photo to its tag, 2 s of settling included", "6 s", new_photo("hochuferweg")
        )
        for label, settings in EDITS.items():
            come_to_rest()
            before = decided()
            work.configure(**settings)
            seconds = seconds_until(lambda before=before: decided() != before)
            yield Row(f"{size}, daemon: {label} to new decisions", "4 s", f"{seconds:.1f} s")
        yield Row(f"{size}, daemon: one new photo under those interests", "6 s", new_photo("craft-beer"))
        come_to_rest()
        database = make_digikam_database(work)
        work.configure(**settings, host={"name": "digikam", "database": str(database)})
        measured = new_photo("canon-dslr", meanwhile=database.touch)
        yield Row(f"{size}, daemon: the same, while digiKam's database changes too", "6 s", measured)
        come_to_rest()
        before = _cpu_seconds(daemon)
        time.sleep(REST_SECONDS)
        load = (_cpu_seconds(daemon) - before) / REST_SECONDS
        yield Row(f"{size}, daemon: between scans", "", f"{resident_bytes(daemon) / 1e6:.0f} MB, {load:.2%} of a core")
    finally:
        daemon.terminate()
        daemon.wait()
