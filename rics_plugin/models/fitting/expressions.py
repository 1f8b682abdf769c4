"""Fits the probes for closed eyes and for smiles: `python -m rics_plugin.models.fitting.expressions FACES YUNET`."""

import csv
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from rics_plugin.core.arrays import Floats, Ints
from rics_plugin.core.progress import track
from rics_plugin.core.workers import Lost, in_workers
from rics_plugin.library.decode import Decoder
from rics_plugin.models.expressions import Expressions
from rics_plugin.models.faces import Detector, Pixels, Spot, evenly_lit
from rics_plugin.models.model import DEFAULT_SIZE, CpuEmbedder, Model

_MODEL = Model.named("default")
_VARIANTS, _INVERSE_PENALTY = 2, 30
_BLINK_ODDS = 0.15  # in real photos, where the fit assumes 1
_SURELY_OPEN = 0.8  # the share of the second set's faces that serve as open eyes


@dataclass(frozen=True)
class _FaceEmbedder:
    detector_file: Path

    @cached_property
    def _networks(self) -> tuple[Detector, CpuEmbedder]:
        return Detector(self.detector_file), CpuEmbedder(_MODEL.onnx_file)

    def __call__(self, file: Path) -> list[Floats]:
        detect, embedder = self._networks
        pixels = np.asarray(Decoder(256, keeps_shape=True).decode_at(str(file)).image)
        margin = len(pixels)  # a detector finds no face in a tight crop
        spots = detect(np.pad(pixels, ((margin, margin), (margin, margin), (0, 0))))
        if not spots:
            return []
        eyes, mouth, _ = max(spots, key=lambda own: own.size)
        spot = Spot(eyes - margin, mouth - margin)
        return list(map(embedder.embed, _degraded(pixels, spot, np.random.default_rng(list(file.stem.encode())))))


def _degraded(pixels: Pixels, spot: Spot, dice: np.random.Generator) -> Iterator[Pixels]:
    """Open and closed eyes come from different sources, which must not show. Some are placed as loosely as in a box."""
    for variant in range(_VARIANTS):
        shift = dice.normal(0, 0.05 * variant * spot.size, 2)
        moved = Spot._make([point + shift + dice.normal(0, 0.03 * variant * spot.size, 2) for point in spot[:2]] + [1])
        side = int(dice.integers(20, 100))
        small = moved.cut_out(pixels, side)[:, :: 1 - 2 * variant] * dice.uniform(0.5, 1.1)
        noisy = (small + dice.normal(0, dice.uniform(0, 3), small.shape)).clip(0, 255).astype(np.uint8)
        yield evenly_lit(np.asarray(cv2.resize(noisy, (DEFAULT_SIZE,) * 2, interpolation=cv2.INTER_CUBIC), np.uint8))


def _read(folder: Path, name: str, detector_file: Path) -> tuple[Floats, Ints, Ints]:
    """Vectors, labels, and the number of each one's face."""
    with open(folder / f"{name}.tsv") as stream:
        labels = {folder / name / file: int(label) for file, label in list(csv.reader(stream, delimiter="\t"))[1:]}
    found = dict(track(in_workers(_FaceEmbedder(detector_file), labels), name, len(labels)))
    rows = [
        (vector, label, number)
        for number, (file, label) in enumerate(labels.items())
        if not isinstance(variants := found[file], Lost)
        for vector in variants
    ]
    vectors, truth, faces = map(np.array, zip(*rows, strict=True))
    return vectors, truth, faces


def _probe(name: str, vectors: Floats, truth: Ints, faces: Ints) -> Floats:
    probe = LogisticRegression(C=_INVERSE_PENALTY, class_weight="balanced", max_iter=1000)
    held_back = cross_val_predict(probe, vectors, truth, groups=faces, cv=GroupKFold(5), method="decision_function")
    print(f"{name}: AUC {roc_auc_score(truth, held_back):.3f} on {len(set(faces))} faces, each held back in turn")
    probe.fit(vectors, truth)
    return np.append(probe.coef_, probe.intercept_)


def main(folder: Path, detector_file: Path) -> None:
    _MODEL.prepare()
    eyes, smiles = (_read(folder, name, detector_file) for name in ("eyes", "smiles"))
    # Laughing narrows the eyes, and is no blink. Most eyes of the second set are open, and it has many laughs.
    closed = smiles[0] @ _probe("closed eyes, alone", *eyes)[:-1]
    is_open = np.zeros(len(closed), bool)
    for own in (smiles[1] == 0, smiles[1] == 1):
        is_open[own] = closed[own] < np.quantile(closed[own], _SURELY_OPEN)
    more = smiles[0][is_open], np.zeros(is_open.sum(), int), -1 - smiles[2][is_open]
    both: list[Any] = [np.concatenate(parts) for parts in zip(eyes, more, strict=True)]
    probes = _probe("closed eyes", *both), _probe("smiles", *smiles)
    probes[0][-1] += np.log(_BLINK_ODDS)
    np.save(Expressions.file(_MODEL), np.array(probes, np.float32))


if __name__ == "__main__":
    from rics_plugin.models.fitting import expressions  # workers cannot find the class in __main__

    expressions.main(*map(Path, sys.argv[1:]))
