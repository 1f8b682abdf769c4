"""Passes over large made-up libraries."""

import os
import shutil
import statistics
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from typing import NamedTuple

from benchmarks import daemon, review
from benchmarks.harness import DATA, Workspace, workspace
from benchmarks.made_up import lend_second_looks, make_library
from benchmarks.meter import Row, Usage, gigabytes, metered, seconds_of
from rics_plugin.app.configuration import ConfigSource
from rics_plugin.app.review.outcome import Outcome
from rics_plugin.app.review.ranking import Ranking
from rics_plugin.models.siglip import SIGLIP
from rics_plugin.store.passes import Slot
from rics_plugin.store.state import writing

IDLE_PHOTOS, BASE_PHOTOS = 50_000, 100_000


class FirstPass(NamedTuple):
    usage: Usage
    ranking_seconds: float


def _rank_afresh(work: Workspace) -> float:
    """Whitening, the graph and the ranking of every shot, from nothing but the feature matrix."""
    settings = ConfigSource(work.config).load()
    with writing(work.state, settings.roots) as catalogue:
        outcome, aside = Outcome(catalogue, settings, Slot.IN_FORCE), work.state / "aside"
        outcome.matrix.cache.rename(aside)
        seconds = seconds_of(lambda: Ranking(outcome).order)
        shutil.rmtree(outcome.matrix.cache)
        aside.rename(outcome.matrix.cache)
    return seconds


def _first_pass(work: Workspace, photos: int) -> FirstPass:
    make_library(work, photos)
    work.configure(keep="30%")
    os.sync()
    usage = metered(work, "run")
    with ProcessPoolExecutor(1) as pool:
        return FirstPass(usage, pool.submit(_rank_afresh, work).result())


def idle() -> Iterator[Row]:
    with workspace() as work:
        make_library(work, IDLE_PHOTOS)
        work.rics("run", "--keep", "30%")

        def walk() -> int:
            return sum(
                os.stat(os.path.join(top, name)).st_size for top, _, names in os.walk(work.library) for name in names
            )

        rounds = [(seconds_of(walk), metered(work, "run", "--keep", "30%").seconds) for _ in range(5)]
    bare, ours = map(statistics.median, zip(*rounds, strict=True))
    yield Row(
        f"`rics run` with nothing to do, {IDLE_PHOTOS:,} photos",
        f"3 walks + 1 s = {3 * bare + 1:.1f} s",
        f"{ours:.1f} s",
    )


def rows(largest: int) -> Iterator[Row]:
    size = f"{BASE_PHOTOS:,} photos"
    with workspace() as work:
        base = _first_pass(work, BASE_PHOTOS)
        yield Row(f"{size}: graph and ranking from cached features", "15 s", f"{base.ranking_seconds:.1f} s")
        yield Row(
            f"{size}: the first pass after indexing, with bursts and all sidecars", "", f"{base.usage.seconds:.0f} s"
        )
        work.add(sorted((DATA / "series/images").iterdir())[:200])
        adding = metered(work, "run")
        peaks = f"{gigabytes(base.usage.peak_bytes)}, {gigabytes(adding.peak_bytes)}"
        yield Row(f"{size}: peak memory of that pass, and of one that indexes 200 more", "1.5 GB", peaks)
        SIGLIP.prepare()
        searches = [metered(work, "search", phrase).seconds for phrase in ("a misty harbour", "fireworks", "a wedding")]
        label = f"{size}: `rics search` by a new phrase, before the second look"
        yield Row(label, "6 s", f"{statistics.median(searches):.1f} s")
        lend_second_looks(work)
        yield from daemon.rows(work, size)
        yield from review.rows(work, size)
    if largest:
        with workspace() as work:
            large, size = _first_pass(work, largest), f"{largest:,} photos"
        for job, ours, theirs in (
            ("the first pass", large.usage.seconds, base.usage.seconds),
            ("graph and ranking alone", large.ranking_seconds, base.ranking_seconds),
        ):
            yield Row(f"{size} against {BASE_PHOTOS:,}: {job}", "13x", f"{ours / theirs:.1f}x: {ours:.0f} s")
        yield Row(f"{size}: peak memory", "6 GB", gigabytes(large.usage.peak_bytes))
