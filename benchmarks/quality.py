"""How good and how steady the choice is, on public photo sets, through the `rics` command."""

import argparse
import contextlib
import io
import json
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.coco import CocoLibrary, image
from benchmarks.harness import DATA, Workspace, print_table, workspace
from rics_plugin.cli import main as rics
from rics_plugin.models.categories import CATEGORIES

LIBRARY_SIZE, DRAWS = 2000, 300
TRIPLES = (("animal", "food", "vehicle"), ("animal", "sports", "outdoor"), ("kitchen", "electronic", "indoor"))


class Scenes(NamedTuple):
    total: int
    lost: int
    lost_by_random: float
    lost_by_auto: int
    found_first: float  # the share of searches by a photo whose first hit shows its scene


class Interest(NamedTuple):
    names: tuple[str, ...]
    share: float
    oracle_share: float
    categories: int
    oracle_categories: float


def measure_scenes() -> Scenes:
    groups = json.loads((DATA / "series/groups.json").read_text())
    scene = {Path(name).stem: group for group, names in groups.items() for name in names}
    random = np.random.default_rng(0)

    def lost(kept: Iterable[str]) -> int:
        return len(groups) - len({scene[name] for name in kept})

    with workspace() as work:
        work.add((DATA / "series/images").iterdir())
        by_random = np.mean([lost(random.choice(sorted(scene), len(groups), replace=False)) for _ in range(DRAWS)])
        losses = lost(work.would_keep(keep=len(groups))), by_random, lost(work.would_keep())
        photos = sorted(work.library.iterdir())
        hits = [scene[_most_like(work, photo).stem] == scene[photo.stem] for photo in photos]
        return Scenes(len(groups), *losses, np.mean(hits))


def _most_like(work: Workspace, photo: Path) -> Path:
    with contextlib.redirect_stdout(io.StringIO()) as printed:
        rics(["search", "--config", str(work.config), "--json", "--like", str(photo)])
    return Path(json.loads(printed.getvalue())[0]["path"])


def measure_interest(library: CocoLibrary, names: tuple[str, ...]) -> Interest:
    liked, kept = library.liked(names), library.choice("10%", names)
    oracle = np.mean(
        [(liked[draw].mean(), library.categories(draw)) for draw in library.oracle(len(kept), names, DRAWS)], axis=0
    )
    return Interest(names, liked[kept].mean(), oracle[0], library.categories(kept), oracle[1])


def steadiness(library: CocoLibrary) -> Iterator[tuple[str, int, int]]:
    """Each step, the decisions it could flip, and those it did."""
    work, spare = library.work, iter(library.spare)
    for budget in ("10%", "600", "30%"):
        work.configure(keep=budget)
        photos, before = work.rics("run")["photos"], work.kept()
        new = [next(spare) for _ in range(photos // 100)]
        work.add(map(image, new))
        work.rics("run")
        yield f"1% new photos, keep: {budget}", photos, len((work.kept() - set(new)) ^ before)
    before = work.kept()
    for shot in work.rics("list", "--archive", "--sidecars"):
        for file in shot["files"]:
            Path(file).unlink()
    work.rics("run")
    yield "The archived are moved away, keep: 30%", len(before), len(work.kept() ^ before)
    shutil.rmtree(work.state)
    work.rics("run")
    yield "Then the state folder is lost", len(before), len(work.kept() ^ before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027, help="picks the 2,000 COCO photos")
    seed = parser.parse_args().seed
    scenes = measure_scenes()
    print_table(
        ["Scenes", "Lost by rics", "Lost by random choice", "Lost under auto", "`--like` finds the scene first"],
        [[scenes.total, scenes.lost, f"{scenes.lost_by_random:.1f}", scenes.lost_by_auto, f"{scenes.found_first:.1%}"]],
    )
    with workspace() as work:
        library = CocoLibrary(work, LIBRARY_SIZE, seed)
        results = (measure_interest(library, names) for names in [*((name,) for name in CATEGORIES), *TRIPLES])
        print_table(
            ["Interests", "Liked share", "Oracle's", "Object categories", "Oracle's", "Ratio"],
            (
                [", ".join(names), f"{share:.2f}", f"{oracle:.2f}", count, f"{theirs:.1f}", f"{count / theirs:.0%}"]
                for names, share, oracle, count, theirs in results
            ),
        )
        print_table(["Change", "Old decisions", "Flipped"], steadiness(library))


if __name__ == "__main__":
    main()
