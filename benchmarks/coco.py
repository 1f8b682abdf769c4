"""A library of natural-mix COCO photos, with a head that `rics fit` made from all the others."""

import json
import shutil
from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.harness import DATA, Workspace
from rics_plugin.models.model import Model
from rics_plugin.store.matrix import FeatureMatrix
from rics_plugin.store.state import reading

ORACLE_WEIGHT = 0.1  # of a photo that is not liked, where a liked one has 1


@cache
def labels() -> dict[str, dict]:
    return json.loads((DATA / "coco/labels.json").read_text())


def image(name: str) -> Path:
    return DATA / f"coco/images/{name}.jpg"


def categories_in(names: Iterable[str]) -> int:
    return len({category for name in names for category in labels()[name]["categories"]})


class CocoLibrary:
    def __init__(self, work: Workspace, size: int, seed: int, model: str = "default", fit: bool = True) -> None:
        self.work, self.model, random = work, model, np.random.default_rng(seed)
        natural = random.permutation(sorted(name for name, label in labels().items() if label["natural_mix"]))
        self.names, self.spare = sorted(natural[:size].tolist()), natural[size:].tolist()
        dataset = work.folder / "dataset"
        work.configure(model=model)
        if (dataset / "fitted").exists():  # a kept workspace
            return
        work.add(map(image, self.names))
        if not fit:  # quicker, but the shipped head has seen these photos
            return
        others = sorted(labels().keys() - set(self.names))
        dataset.mkdir(exist_ok=True)
        for name in others:
            shutil.copyfile(image(name), dataset / f"{name}.jpg")
        (dataset / "labels.json").write_text(json.dumps({name: labels()[name] for name in others}))
        work.rics("fit", dataset)
        (dataset / "fitted").touch()

    def liked(self, interests: Iterable[str]) -> np.ndarray:
        return np.array([not set(interests).isdisjoint(labels()[name]["supercategories"]) for name in self.names])

    def choice(self, keep: int | str, interests: Iterable[str], sampler: str = "default") -> np.ndarray:
        """The rows of the photos that `rics run` keeps."""
        settings = {"model": self.model, "keep": keep, "interests": dict.fromkeys(interests, 1), "sampler": sampler}
        return np.flatnonzero(np.isin(self.names, list(self.work.would_keep(**settings))))

    def oracle(self, count: int, interests: Iterable[str], draws: int) -> list[np.ndarray]:
        """The paper's oracle knows the true labels, and draws liked photos ten times as often."""
        weights, random = np.where(self.liked(interests), 1, ORACLE_WEIGHT), np.random.default_rng(0)
        return [random.choice(len(weights), count, False, weights / weights.sum()) for _ in range(draws)]

    def categories(self, rows: np.ndarray) -> int:
        return categories_in(self.names[row] for row in rows)

    def vectors(self) -> np.ndarray:
        self.work.would_keep(model=self.model)
        with reading(self.work.state) as catalogue:
            catalogue.roots.use([str(self.work.library)])
            content = {Path(path).stem: record.content for path, record in catalogue.files.all().items()}
            matrix = FeatureMatrix(catalogue, Model.named(self.model).identity)
            return matrix.vectors(np.array([matrix.row_of(content[name]) for name in self.names]))[:]
