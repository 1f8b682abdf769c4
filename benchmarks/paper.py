"""The RICS paper's evaluation, with the default sampler beside the paper's: its table and its figures."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.coco import ORACLE_WEIGHT, CocoLibrary
from benchmarks.harness import print_table, workspace
from rics_plugin.models.head import feature_energies
from rics_plugin.selection.paper import perceived_information
from rics_plugin.signals.taste.taste import feature_weights

MODELS = {"dinov2": "default", "resnet50": "resnet50.a1_in1k"}
LIBRARY_SIZE, SIZES, DRAWS = 5000, (500, 1000, 1500), 10
ONE, THREE = ("animal",), ("animal", "furniture", "food")
STAND_IN_COSINE = {"dinov2": 0.3, "resnet50": 0.5}  # ResNet's features are all positive, so its cosines are higher


class Score(NamedTuple):
    pi: float
    weighted_pi: float
    liked_share: float
    categories: float
    without_stand_in: float


class Judge:
    """Scores any choice with weights from the true labels."""

    def __init__(self, library: CocoLibrary, vectors: np.ndarray, interests: tuple[str, ...], cosine: float) -> None:
        self._library, self._vectors, self._cosine = library, vectors, cosine
        self.liked = library.liked(interests)
        membership = np.column_stack([library.liked([name]) for name in interests])
        self._weights = feature_weights(feature_energies(vectors, membership), np.ones(len(interests)))

    def __call__(self, *choices: np.ndarray) -> Score:
        return Score(*np.mean([self._score(kept) for kept in choices], axis=0))

    def _score(self, kept: np.ndarray) -> Score:
        keepers = self._vectors[kept]
        return Score(
            perceived_information(keepers, self._weights),
            perceived_information(keepers, popularity=np.where(self.liked[kept], 1, ORACLE_WEIGHT)),
            self.liked[kept].mean(),
            self._library.categories(kept),
            ((self._vectors @ keepers.T).max(axis=1) < self._cosine).sum(),
        )

    def draws(self, count: int, liked: int | None = None) -> list[np.ndarray]:
        """At random, or at random with that many liked photos: the oracle at a given share."""
        random = np.random.default_rng(0)
        pools = [(np.arange(len(self.liked)), count)]
        if liked is not None:
            pools = [(np.flatnonzero(self.liked), liked), (np.flatnonzero(~self.liked), count - liked)]
        return [np.concatenate([random.choice(*pool, replace=False) for pool in pools]) for _ in range(DRAWS)]


def compare(library: CocoLibrary, judge: Judge, interests: tuple[str, ...], size: int) -> dict[str, Score]:
    default = library.choice(size, interests)
    return {
        "random": judge(*judge.draws(size)),
        "oracle": judge(*library.oracle(size, interests, DRAWS)),
        "`paper`": judge(library.choice(size, interests, "paper")),
        "`default`": judge(default),
        "oracle at `default`'s share": judge(*judge.draws(size, judge.liked[default].sum())),
    }


def rows(library: CocoLibrary, vectors: np.ndarray, cosine: float) -> Iterator[list[object]]:
    for interests in (ONE, THREE):
        judge = Judge(library, vectors, interests, cosine)
        for size in SIZES:
            scores = compare(library, judge, interests, size)
            base = scores["random"]
            for sampler, score in scores.items():
                yield [
                    *((len(interests), size) if score is base else ("", "")),
                    sampler,
                    f"{score.pi:.0f} ({score.pi / base.pi - 1:+.1%})",
                    f"{score.weighted_pi:.0f} ({score.weighted_pi / base.weighted_pi - 1:+.0%})",
                    f"{score.liked_share:.2f}",
                    f"{score.categories:.0f}",
                    f"{score.without_stand_in:.0f}",
                ]


def main() -> None:
    from benchmarks import figures

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--output", type=Path, default=Path("docs/figures"), help="the folder for the figures")
    parser.add_argument("--photos", action="store_true", help="show the 15 neighbours as photos, not only as labels")
    parser.add_argument("--work", type=Path, help="a folder in which to keep the index for another run")
    parser.add_argument("--model", choices=MODELS, action="append")
    arguments = parser.parse_args()
    arguments.output.mkdir(parents=True, exist_ok=True)
    for name in arguments.model or MODELS:
        with workspace(arguments.work and arguments.work / name) as work:
            library = CocoLibrary(work, LIBRARY_SIZE, seed=2027, model=MODELS[name])
            vectors = library.vectors()
            print(f"\n### {name}")
            header = ["Interests", "M", "Sampler", "PI", "Popularity-weighted PI", "Liked share", "Categories"]
            print_table([*header, "No stand-in"], rows(library, vectors, STAND_IN_COSINE[name]))
            figures.draw_maps(library, vectors, (ONE, THREE), SIZES, arguments.output / name)
            figures.draw_neighbours(library, vectors, arguments.output / name, arguments.photos)


if __name__ == "__main__":
    main()
