"""`rics fit`"""

import logging
import tempfile
from argparse import Namespace
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
from sklearn.metrics import average_precision_score

from rics_plugin.cli import output
from rics_plugin.core.arrays import Floats, Mask
from rics_plugin.core.errors import UsageError
from rics_plugin.models.atlas import Atlas
from rics_plugin.models.categories import CATEGORIES, CLUTTER
from rics_plugin.models.fitting.dataset import draw_clutter, read_dataset
from rics_plugin.models.fitting.mapping import fit_atlas
from rics_plugin.models.fitting.training import fit_head
from rics_plugin.models.head import Head
from rics_plugin.models.model import Model
from rics_plugin.models.siglip import SIGLIP
from rics_plugin.signals.closeup.viewer import second_looks_at
from rics_plugin.signals.reader import vectors_by_path

log = logging.getLogger(__name__)
MIN_EXAMPLES = 5
HELD_BACK_ONE_IN = 5


def main(arguments: Namespace) -> int:
    settings = arguments.source.load()
    model = Model.named(settings.model)
    dataset = read_dataset(arguments.dataset)
    paths, vectors = _embed(model, dataset, settings.workers)
    held_back = np.random.default_rng(0).permutation(len(paths)) % HELD_BACK_ONE_IN == 0
    found = {name for names in dataset.values() for name in names} - set(CLUTTER)
    labels = {
        name: truth
        for name, truth in _columns(sorted(found), [dataset[path] for path in paths]).items()
        if min(truth[~held_back].sum(), (~truth[~held_back]).sum()) >= MIN_EXAMPLES
    }
    if not labels:
        needed = f"some {MIN_EXAMPLES + 2} images with and without one category"
        raise UsageError(f"{arguments.dataset}: too few labels; needs {needed}")
    with tempfile.TemporaryDirectory() as folder:
        drawings = draw_clutter(paths, Path(folder))
        drawn_paths, drawn = _embed(model, drawings, settings.workers)
    clutter = _columns(CLUTTER, [drawings[path] for path in drawn_paths])

    training = {name: truth[~held_back] for name, truth in labels.items()}
    head = fit_head(vectors[~held_back], training, drawn, clutter)
    trial = head.probabilities(vectors[held_back], list(labels))
    precision = {
        name: round(float(average_precision_score(truth[held_back], guess)), 3)
        for (name, truth), guess in zip(labels.items(), trial.T, strict=True)
        if truth[held_back].any()
    }
    file = arguments.output or Head.own_file(model)
    fit_head(vectors, labels, drawn, clutter).save(file)
    if arguments.phrases:
        looks = second_looks_at(paths, settings.workers)
        seen = looks.any(axis=1)
        fit_atlas(vectors[seen], looks[seen], SIGLIP.encode).save(file.with_suffix(Atlas.ending))

    if arguments.json:
        summary = {"model": model.name, "head": str(file), "images": len(paths), "categories": list(labels)}
        output.show_json(summary | {"phrases": arguments.phrases, "average_precision": precision})
    else:
        phrases = "clutter, phrases and appeal" if arguments.phrases else "clutter"
        lines = [f"Fitted {len(labels)} categories, {phrases} for {model.name} on {len(paths):,} images: {file}"]
        output.show(lines + _precision_lines(precision))
    return 0


def _embed(model: Model, paths: Iterable[str], workers: int) -> tuple[list[str], Floats]:
    found, errors = vectors_by_path(model, list(paths), workers)
    for path, error in errors.items():
        log.warning("%s", output.printable(f"{path}: {error}"))
    return sorted(found), np.array([found[path][1] for path in sorted(found)])


def _columns(names: Iterable[str], labels: list[set[str]]) -> dict[str, Mask]:
    return {name: np.array([name in own for own in labels], bool) for name in names}


def _precision_lines(precision: Mapping[str, float]) -> list[str]:
    lines = ["Average precision on a fifth that was held back:"]
    lines += [f"  {name:<11} {precision[name]:.2f}" for name in CATEGORIES if name in precision]
    if others := [value for name, value in precision.items() if name not in CATEGORIES]:
        lines.append(f"  {len(others)} others, on average: {np.mean(others):.2f}")
    return lines
