"""The paper's visual search: scores each photo against a text or another photo."""

import logging
import os
from contextlib import closing

import numpy as np

from rics_plugin.app.review.outcome import Outcome
from rics_plugin.core.arrays import Floats, Mask, per_row
from rics_plugin.core.errors import RicsError, UsageError
from rics_plugin.models.atlas import Atlas
from rics_plugin.models.head import MATCH
from rics_plugin.models.siglip import SIGLIP, phrase_vectors
from rics_plugin.signals.base import Workbench
from rics_plugin.signals.similarity.space import StoredSpace
from rics_plugin.signals.taste.people import People
from rics_plugin.signals.taste.phrases import SHORTLIST, PhraseFinder
from rics_plugin.signals.taste.second_look import SecondLook, keep_looks
from rics_plugin.signals.taste.taste import Interest, read_subject
from rics_plugin.store.state import editing_if_free

log = logging.getLogger(__name__)


def by_text(outcome: Outcome, text: str, wanted: Mask) -> Floats:
    """The chance that each shot that is present shows it, or NaN where it lacks someone who is named."""
    shots, people = outcome.ledger.present, People(outcome.ledger.present)
    subject = read_subject(Interest(text, 1, "about", "phrase", ""), outcome.head, people.names)
    wanted = wanted & np.all([people.showing(own) for own in subject.people], axis=0)
    if not outcome.head and subject.kind != "person":
        remedy = "run `rics fit DATASET` first"
        raise UsageError(f"a search by text needs a head for model {outcome.choice.model}: {remedy}")
    scores: Floats = np.ones(len(shots))
    if subject.kind == "category" and outcome.head:
        scores = outcome.head.probabilities(outcome.matrix.vectors(shots.vector), [subject.name])[:, 0]
    elif subject.kind == "phrase":
        atlas = Atlas.load(outcome.model)
        kin = people.meant_by(subject.name, outcome.matrix.vectors(shots.vector), atlas)
        scores = _by_phrase(outcome, subject.name, atlas, wanted)
        scores = np.where(people.showing(kin), (1 + scores) / 2, scores)
    if scores[wanted].max(initial=0) < MATCH:
        log.warning("No photo clearly shows that. These are the closest.")
    return np.where(wanted, scores, np.nan)


def _by_phrase(outcome: Outcome, phrase: str, atlas: Atlas | None, wanted: Mask) -> Floats:
    shots, seen, matrix = outcome.ledger.present, dict[bytes, Floats](), outcome.matrix
    with closing(
        SecondLook(Workbench(outcome.catalogue, matrix, outcome.model, outcome.settings.workers), shots)
    ) as look:
        phrases = phrase_vectors([phrase], SIGLIP.encode)
        finder = PhraseFinder(look, matrix.vectors(shots.vector), atlas, phrases)
        finder.shortlist(wanted, SHORTLIST, seen.update)
    if seen:
        with editing_if_free(outcome.catalogue.folder) as writable:
            keep_looks(writable, seen)
    return finder.chances()[:, 0]


def by_photo(outcome: Outcome, photo: str, row: int | None) -> Floats:
    """Each shot's similarity to it. `row` is its own, if it is in the library."""
    stored = StoredSpace(outcome.matrix, outcome.shots)
    if row is not None and (outcome.is_as_indexed(row) or not os.path.exists(photo)):
        query = stored.space.points[row]
    else:
        query = stored.whitening(_embed(outcome, photo))
    return per_row(stored.space.points, lambda block: block @ query).clip(max=1)


def _embed(outcome: Outcome, photo: str) -> Floats:
    """Without a worker, whose start would take as long as the search."""
    from rics_plugin.library.decode import Decoder
    from rics_plugin.signals.reader import PhotoReader

    if not os.path.isfile(photo):
        raise UsageError(f"--like: found '{photo}', which is not a file; accepted: a photo")
    reading = PhotoReader(Decoder(outcome.model.prepare()), outcome.model.onnx_file)(photo)
    if reading.vector is None:
        raise RicsError(f"{photo}: {reading.error or 'not a photo, or it changed while it was read'}")
    return reading.vector
