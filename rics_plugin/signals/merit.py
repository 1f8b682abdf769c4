"""Sets each portrait against the others of its sitting, and rates the appeal of all other photos."""

from dataclasses import replace
from enum import IntEnum

import numpy as np

from rics_plugin.core.arrays import Floats, Ints, Mask, Vectors
from rics_plugin.models.atlas import Atlas
from rics_plugin.models.head import Head
from rics_plugin.signals.evidence import Evidence
from rics_plugin.signals.faces import SURE_BLINK, portrait
from rics_plugin.signals.similarity.neighbours import CLOSEST, Neighbours, cosines
from rics_plugin.signals.similarity.space import Space
from rics_plugin.store.ledger import Basis, Ledger

MAYBE_PEOPLE = 0.15
_INTIMATE, _VERY_INTIMATE, _PORTRAIT_CLAIM = 0.8, 1.8, 2.0
# A photo is of a sitting if it has a look-alike from the same half hour, or a very close one from any time.
_SITTING_SECONDS, _ALIKE, _VERY_ALIKE = 1800, 0.6, 0.8
_RIVAL = (0.3, 0.6)  # within a sitting, from the first cosine on it is a rival, and from the second fully
_BY_FACES, _NO_FACE = 6.0, 0.3
# Logarithms of the merit. The best of a sitting must not be so far ahead that all its near twins stay too.
_LEAST, _BEST, _WORTH_SAYING = -5.0, 0.3, 0.7
_LEAN, _PEOPLE_APPEAL = 0.05, 1.5  # a plain snapshot of a grandmother matters as much as a fine sunset


class Flaw(IntEnum):
    """In what a portrait falls furthest behind its rivals. The numbers are stored."""

    NONE = 0
    EYES = 1
    EXPRESSION = 2
    FACE = 3


def chance_of_people(vectors: Vectors, head: Head | None) -> Floats:
    if head and "person" in head.names:
        return head.probabilities(vectors, ["person"])[:, 0]
    return np.full(len(vectors), MAYBE_PEOPLE)


def portrait_claims(shots: Ledger, vectors: Vectors, head: Head | None, atlas: Atlas | None) -> Floats:
    """A factor on each shot's claim. One photo of a couple matters more than the best of ten of a lake."""
    intimacy = atlas.intimacy(vectors) if atlas else np.zeros(len(shots))
    share = np.interp(intimacy, (_INTIMATE / 2, _VERY_INTIMATE), (0, 1)) * chance_of_people(vectors, head)
    return np.asarray(_PORTRAIT_CLAIM ** np.maximum(share, (shots.names != "") / 2))


def with_merits(
    shots: Ledger, unjudged: Mask, space: Space, head: Head | None, atlas: Atlas | None, evidence: Evidence
) -> Ledger:
    """Works them out for the `unjudged` shots and their close look-alikes."""
    if not unjudged.any():
        return shots
    neighbours, people = space.among(shots.leader == shots.id), chance_of_people(space.vectors, head)
    closest = neighbours.found[:, 1:CLOSEST]
    bars = np.where(_is_soon(shots.taken[:, None], shots.taken[closest]), _ALIKE, _VERY_ALIKE)
    is_alike = (neighbours.cosines[:, 1:] >= bars) & neighbours.members[:, None]
    is_close = (people >= MAYBE_PEOPLE) & (atlas.intimacy(space.vectors) >= _INTIMATE if atlas else True)
    sits = is_alike.any(axis=1) & (is_close | (shots.boxes != "")) & shots.available
    is_due = unjudged | ((is_alike & unjudged[closest]).any(axis=1) & (shots.basis > Basis.EARLIER) & ~shots.gone)
    rows = np.flatnonzero(is_due & sits)
    leads, best, is_portrait = _leads(rows, sits, shots.taken, neighbours, space.vectors, evidence)

    appeal = atlas.appeal(space.vectors) if atlas else np.zeros(len(shots))
    lean = _LEAN * (appeal + people * (_PEOPLE_APPEAL - appeal).clip(0))
    flaws = 1 + leads.argmin(axis=0)
    flaws[(flaws == Flaw.EYES) & (leads[0] > -_BY_FACES * SURE_BLINK)] = Flaw.FACE
    columns = {
        "appeal": np.where(is_portrait, np.nan, appeal),
        "merit": np.exp(lean + (leads.sum(axis=0) - (best - _BEST).clip(0)).clip(_LEAST)),
        "flaw": np.where(leads.sum(axis=0) < -_WORTH_SAYING, flaws, Flaw.NONE),
    }
    return replace(shots, **{name: np.where(is_due, own, shots.columns[name]) for name, own in columns.items()})


def _is_soon(one: Floats, other: Floats) -> Mask:
    return np.asarray(np.abs(one - other) <= _SITTING_SECONDS)


def _leads(
    rows: Ints, sits: Mask, taken: Floats, neighbours: Neighbours, vectors: Vectors, evidence: Evidence
) -> tuple[Floats, Floats, Mask]:
    """How far each of `rows` is ahead of its rivals' mean in each quality, and the best of them in all. And faces."""
    rivals = neighbours.found[rows]
    pairs, weights = np.nonzero(sits[rivals] & (rivals != rows[:, None])), np.zeros(rivals.shape)
    ours, theirs = rows[pairs[0]], rivals[pairs]
    alike, is_soon = cosines(vectors, ours, theirs), _is_soon(taken[ours], taken[theirs])
    weights[pairs] = np.where(is_soon, np.interp(alike, _RIVAL, (0, 1)), alike >= _VERY_ALIKE)

    portraits, leads = np.zeros((2, 3, len(sits)))
    is_seen, has_faces = np.zeros((2, len(sits)), bool)
    for shot, faces in evidence.faces(np.union1d(rows, rivals[weights > 0]).tolist()).items():
        is_seen[shot], has_faces[shot] = True, len(faces.x) > 0
        portraits[:, shot] = portrait(faces) if has_faces[shot] else 0
    ahead = (portraits[:, rows, None] - portraits[:, rivals]) * has_faces[rows, None]
    ahead[2] -= _NO_FACE * ~has_faces[rows, None]
    weighed = (ahead * weights * has_faces[rivals]).sum(axis=2) / (weights * is_seen[rivals]).sum(axis=1).clip(1)
    leads[:, rows] = _BY_FACES * weighed * is_seen[rows]
    best = leads.sum(axis=0)
    best[rows] -= (
        _BY_FACES * (ahead.sum(axis=0) * (weights > 0) * has_faces[rivals]).min(axis=1, initial=0) * is_seen[rows]
    )
    return leads, best, has_faces
