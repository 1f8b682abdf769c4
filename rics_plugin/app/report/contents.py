"""Gathers what the page shows. Photos go by column, which keeps the page small and quick to open."""

import math
import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from rics_plugin.app.review.explanation import causes, in_a_sentence
from rics_plugin.app.review.outcome import Outcome
from rics_plugin.app.review.ranking import Ranking
from rics_plugin.core.arrays import Floats, Ints, Vectors, per_row, spread_sample, unit
from rics_plugin.grouping.clocks import find_events
from rics_plugin.models.categories import CATEGORIES, JARGON
from rics_plugin.models.head import MATCH
from rics_plugin.signals.similarity.neighbours import nearest
from rics_plugin.store.arrays import cached
from rics_plugin.store.ledger import CLOSE_COSINE, Ledger, Reason
from rics_plugin.store.records import PROBLEM_HEADINGS

_MAP_STEPS = 4000
_SUBJECTS = [name for name in CATEGORIES if name not in JARGON]
_LAID_OUT_AT_MOST, _DIMENSIONS = 1500, 64


def gather(outcome: Outcome) -> dict[str, Any]:
    shots, choice, report = outcome.ledger.present, outcome.choice, outcome.report
    numbers: dict[str, int] = {}  # most photos share their sentence with many others
    sentences = causes(outcome.ledger, np.arange(len(shots)), choice.budget, os.path.basename)
    cause = [numbers.setdefault(own, len(numbers)) for own in sentences]
    contents: dict[str, Any] = {
        "library": [os.path.basename(root) or root for root in outcome.roots],
        "dryRun": outcome.is_dry_run,
        "finished": report and report.finished,
        "budget": choice.budget,
        "retained": choice.information_retained,
        "interests": list(choice.interests),
        "notes": report.notes if report else [],
        "problems": [own | {"path": _relative(own["path"], outcome.roots)} for own in report.problems]
        if report
        else [],
        "problemHeadings": PROBLEM_HEADINGS,
        "causes": list(numbers),
        "alwaysKeep": outcome.settings.always_keep.model_dump(exclude_defaults=True),
        "closeSimilarity": round(100 * CLOSE_COSINE),
        "reasons": [reason.name.lower() for reason in Reason],
        "curve": [],
        "subjects": [],
        "photos": _stored_columns(shots) | {"cause": cause},
        **_names(shots, outcome.roots),
    }
    if len(shots):
        ranking, vectors = Ranking(outcome), outcome.matrix.vectors(shots.vector)
        places = cached(outcome.matrix.cache / "map.npz", [shots.fingerprint, choice.matrix], lambda: lay_out(vectors))
        x, y = (places.T * _MAP_STEPS).round().astype(int).tolist()
        subjects, subject = _subjects(outcome)
        contents["photos"] |= {"rank": ranking.ranks.tolist(), "x": x, "y": y, "subject": subject.tolist()}
        contents |= {"curve": ranking.curve(), "subjects": subjects, "mapSteps": _MAP_STEPS}
    return contents


def _relative(path: str, roots: list[str]) -> str:
    """With several folders, a path starts with the name of its own."""
    for root in roots:
        if Path(path).is_relative_to(root):
            return os.path.relpath(path, root if len(roots) == 1 else os.path.dirname(root))
    return path


def _names(shots: Ledger, roots: list[str]) -> dict[str, Any]:
    numbers: dict[str, int] = {}
    parts = [path.rpartition(os.sep) for path in shots.paths]
    in_folder = [numbers.setdefault(folder, len(numbers)) for folder, _, _ in parts]
    folders = []
    for folder in (os.path.dirname(own + os.sep) for own in numbers):  # the top of a drive keeps its separator
        name = _relative(folder, roots)
        # What a line of always_keep.paths starts with. Only one folder can be named from its top.
        pattern = folder if len(roots) > 1 else re.sub(r"^\./\.$", ".", f"./{name}")
        url = Path(folder).as_uri().removesuffix("/")
        folders.append({"name": name, "url": url, "pattern": pattern.replace(os.sep, "/").rstrip("/")})
    return {"folders": folders, "folderOf": in_folder, "names": [name for _, _, name in parts]}


def _whole(values: Floats) -> list[int | None]:
    return [None if math.isnan(value) else round(value) for value in values.tolist()]


def _stored_columns(shots: Ledger) -> dict[str, Any]:
    leader = shots.rows_of(shots.leader)
    repeats = np.flatnonzero((leader >= 0) & (leader != np.arange(len(shots)))).tolist()
    related = shots.rows_of(shots.related).tolist()
    return {
        "kept": shots.kept.astype(int).tolist(),
        "reason": shots.reason.tolist(),
        "bytes": shots.size.tolist(),
        "taken": _whole(shots.taken),
        "event": find_events(shots.taken).tolist(),
        "standIn": shots.rows_of(shots.stand_in).tolist(),
        "similarity": _whole(np.floor(100 * shots.similarity + 1e-3)),
        "popularity": _whole(10 * np.log2(shots.popularity.clip(1e-6))),
        "set": shots.rows_of(shots.bundle).tolist(),
        # These are by row, for the few that have one.
        "repeatOf": {row: int(leader[row]) for row in repeats},
        "relation": {
            row: in_a_sentence(shots.entry(row), other, os.path.basename(other.path) if other else "")
            for row in np.flatnonzero(shots.relation).tolist()
            for other in [shots.entry(related[row]) if related[row] >= 0 else None]
        },
    }


def _subjects(outcome: Outcome) -> tuple[list[str], Ints]:
    """What the map is coloured by: each photo's rarest interest or, with none set, the head's broad categories."""
    shots, head = outcome.ledger.present, outcome.head
    names, matches = [interest["text"] for interest in outcome.choice.interests], outcome.matches[: len(shots)]
    if not names and head and (names := [name for name in _SUBJECTS if name in head.names]):
        matches = head.probabilities(outcome.matrix.vectors(shots.vector), names) >= MATCH
    common_first = [column for column in np.argsort(-matches.sum(axis=0), kind="stable") if matches[:, column].any()]
    subject = np.full(len(shots), -1)
    for number, column in enumerate(common_first):
        subject[matches[:, column]] = number
    return [names[column] for column in common_first], subject


def lay_out(vectors: Vectors) -> Floats:
    """Places from 0 to 1."""
    sample, dice = spread_sample(vectors, _LAID_OUT_AT_MOST), np.random.default_rng(0)
    if len(sample) < 5:
        return dice.uniform(0.2, 0.8, (len(vectors), 2))
    from sklearn.manifold import TSNE

    centre = sample.mean(axis=0)
    axes = np.linalg.eigh(np.cov(sample.T))[1][:, -_DIMENSIONS:].astype(np.float32)
    anchors = unit((sample - centre) @ axes)
    start = 1e-4 * (anchors[:, -2:] + dice.normal(0, 0.01, (len(anchors), 2)))  # the noise parts identical copies
    tsne = TSNE(perplexity=min(30, (len(sample) - 1) / 3), init=start, max_iter=500, random_state=0)
    places = tsne.fit_transform(anchors)
    if len(sample) < len(vectors):
        found, similarities = nearest(anchors, per_row(vectors, lambda block: unit((block - centre) @ axes)), 1)
        scatter = 0.03 * np.ptp(places) * np.sqrt((1 - similarities).clip(0))
        places = places[found[:, 0]] + scatter * dice.normal(size=(len(vectors), 2))
    return np.asarray((places - places.min(axis=0)) / np.ptp(places, axis=0).clip(1e-9))
