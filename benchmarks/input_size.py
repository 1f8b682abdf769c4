"""What the default model's input size buys, and what it costs."""

import os
import tempfile
import time

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.metrics import average_precision_score
from sklearn.model_selection import cross_val_predict

from benchmarks import coco
from benchmarks.harness import DATA, print_table, vectors_of
from rics_plugin.models.categories import CATEGORIES
from rics_plugin.models.model import CpuEmbedder, Model

SIZES = (140, 168, 196)
COCO_PHOTOS = 1000


def measure(size: int) -> list[object]:
    from rics_plugin.models.network import (
        Network,
        export,  # here, so that the workers need not import torch
    )

    model = Model.named("default")
    model.onnx_file.parent.mkdir(exist_ok=True)
    export(model, Network(model.name, size))
    embedder, image, seconds = CpuEmbedder(model.onnx_file), np.zeros((size, size, 3), np.uint8), []
    for _ in range(100):
        started = time.perf_counter()
        embedder.embed(image)
        seconds.append(time.perf_counter() - started)

    files = sorted((DATA / "series/images").iterdir())
    scenes, vectors = np.array([int(file.stem) // 100 for file in files]), vectors_of(model, files)
    same_scene = [
        average_precision_score(np.delete(scenes == scene, row), np.delete(vectors @ vectors[row], row))
        for row, scene in enumerate(scenes)
    ]
    names = sorted(coco.labels())[:COCO_PHOTOS]
    truth = np.array([[kind in coco.labels()[name]["supercategories"] for kind in CATEGORIES] for name in names])
    guess = cross_val_predict(Ridge(), vectors_of(model, map(coco.image, names)), truth)
    categories = average_precision_score(truth, guess)
    return [size, f"{1000 * np.median(seconds):.1f}", f"{np.mean(same_scene):.3f}", f"{categories:.3f}"]


def main() -> None:
    os.environ.setdefault("HF_HOME", os.path.expanduser("~/.cache/huggingface"))
    with tempfile.TemporaryDirectory() as cache:
        os.environ["XDG_CACHE_HOME"] = cache  # leaves the user's own export alone
        print_table(["Pixels", "ms a photo and core", "Same-scene mAP", "Category mAP"], list(map(measure, SIZES)))


if __name__ == "__main__":
    main()
