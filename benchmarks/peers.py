"""The choice beside two libraries for facility location, and the writing of sidecars beside exiftool."""

import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path
from unittest import mock

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.neighbors import kneighbors_graph

from benchmarks.harness import DATA, workspace
from benchmarks.made_up import events, real_vectors
from benchmarks.meter import Row, seconds_of
from rics_plugin.app.configuration import ConfigSource
from rics_plugin.app.passes import pipeline
from rics_plugin.app.passes.apply import Tagging
from rics_plugin.app.passes.options import Options
from rics_plugin.core.budget import Budget
from rics_plugin.selection.coverage import Coverage, Served, stand_in_graph
from rics_plugin.signals.similarity.space import NEIGHBOURS, Space, Whitening

PHOTOS, KEEP, SIDECARS = 10_000, 3000, 500
SAME_QUALITY = 0.99


def _ours(points: np.ndarray, count: int) -> list[int]:
    everything, ones = np.arange(len(points)), np.ones(len(points), np.float32)
    graph = stand_in_graph(Space(points, points).among(ones > 0), ones, np.zeros((len(points), 0)))
    coverage = Coverage(graph, ones < 0)
    return [
        coverage.keep(shot) or shot for shot in islice(coverage.best_first(everything, ones, Served(len(ones))), count)
    ]


def _choosers() -> dict[str, Callable[[np.ndarray, int], list[int]]]:
    from apricot import FacilityLocationSelection
    from submodlib import FacilityLocationFunction

    def apricot(points: np.ndarray, count: int) -> list[int]:
        return FacilityLocationSelection(count, "precomputed").fit((points @ points.T).clip(0).astype(float)).ranking

    def sparse_apricot(points: np.ndarray, count: int) -> list[int]:
        graph = kneighbors_graph(points, NEIGHBOURS + 1, mode="distance", include_self=True, n_jobs=-1).T.tocsr()
        parts = (1 - graph.data.astype(float) ** 2 / 2).clip(0), graph.indices.astype("i4"), graph.indptr.astype("i4")
        return FacilityLocationSelection(count, "precomputed", optimizer="lazy").fit(csr_matrix(parts)).ranking

    def submodlib(points: np.ndarray, count: int) -> list[int]:
        function = FacilityLocationFunction(len(points), "dense", separate_rep=False, sijs=(points @ points.T).clip(0))
        return [shot for shot, _ in function.maximize(count, "LazyGreedy", show_progress=False)]

    return {"apricot": apricot, "sparse apricot": sparse_apricot, "submodlib": submodlib, "rics": _ours}


def choosing() -> Iterator[Row]:
    """All start from the same whitened points, are warmed up first, and are judged on all pairs."""
    vectors = np.concatenate([own for own, _, _ in events(real_vectors(), PHOTOS)], dtype=np.float32)
    points, results = Whitening.of(vectors)(vectors), {}
    for name, choose in _choosers().items():
        choose(points[:300], 50)
        started = time.perf_counter()
        kept = np.array(choose(points, KEEP))
        results[name] = time.perf_counter() - started, (points @ points[kept].T).max(axis=1).clip(0).sum()
    (ours, objective), best = results.pop("rics"), max(value for _, value in results.values())
    fastest = min(seconds for seconds, value in results.values() if value >= SAME_QUALITY * best)
    theirs = ", ".join(f"{name} {seconds:.1f} s at {value / best:.1%}" for name, (seconds, value) in results.items())
    yield Row(
        f"Choosing {KEEP:,} of {PHOTOS:,}, against the fastest peer within 1% of the best objective",
        "3x, at 99%",
        f"{fastest / ours:.1f}x: {ours:.1f} s at {objective / best:.1%}; {theirs}",
    )


def writing() -> Iterator[Row]:
    cameras = [file for file in sorted((DATA / "formats").glob("*.jpg")) if file.stat().st_size < 500_000]
    yield from _writing(cameras, "camera JPEGs")
    yield from _writing(sorted((DATA / "series/images").iterdir())[:40], "JPEGs without metadata")


def _writing(photos: list[Path], kind: str) -> Iterator[Row]:
    """Ours is the pass's whole writing step. Both carry the photo's own metadata into a new sidecar."""
    with workspace() as work:
        for number in range(SIDECARS):
            shutil.copyfile(photos[number % len(photos)], work.library / f"{number}.jpg")
        copy, timings, write_tags = shutil.copytree(work.library, work.folder / "copy"), [], Tagging.run

        def timed(*arguments: object) -> object:
            found = []
            timings.append(seconds_of(lambda: found.append(write_tags(*arguments))) / found[0].written)
            return found[0]

        with mock.patch.object(Tagging, "run", timed):
            for keep in ("100%", "1"):
                pipeline.run_pass(ConfigSource(work.config, keep=Budget.parse(keep)).load(), Options())

        def exiftool(tag: str, *options: str) -> float:
            values = (
                f"-XMP-dc:Subject={tag}",
                f"-XMP-lr:HierarchicalSubject=rics|{tag}",
                f"-XMP-digiKam:TagsList=rics/{tag}",
            )
            seconds = seconds_of(
                lambda: subprocess.run(["exiftool", "-q", "-m", *options, *values, copy], capture_output=True)
            )
            assert sum(tag.encode() in file.read_bytes() for file in copy.glob("*.xmp")) > 0.8 * SIDECARS
            return seconds / SIDECARS

        theirs = (
            exiftool("rics-keep", "-o", "%d%f.%e.xmp"),
            exiftool("rics-archive", "-overwrite_original", "-ext", "xmp"),
        )
    for job, one, other in zip(("Writing new sidecars", "Changing the tag in sidecars"), timings, theirs, strict=True):
        yield Row(
            f"{job} of {kind}, against one call of exiftool",
            "5x",
            f"{other / one:.1f}x: {1000 * one:.2f} ms against {1000 * other:.1f} ms",
        )
