"""The paper's visual search: scores each photo against a text or another photo."""

import logging
import os

import numpy as np

from rics_plugin.app.review.outcome import Outcome
from rics_plugin.core.arrays import Floats, per_row
from rics_plugin.core.errors import RicsError, UsageError
from rics_plugin.models.categories import JARGON, category_of, plain
from rics_plugin.models.head import MATCH
from rics_plugin.signals.similarity.space import StoredSpace

log = logging.getLogger(__name__)


def by_text(outcome: Outcome, text: str) -> Floats:
    """The chance that each of the outcome's shots shows it."""
    head, vectors, phrase = outcome.head, outcome.matrix.vectors(outcome.shots.vector), plain(text)
    if head is None:
        remedy = "run `rics fit DATASET` first"
        raise UsageError(f"a search by text needs a head for model {outcome.choice.model}: {remedy}")
    category = category_of(phrase, head.names)
    if category and not (category in JARGON and head.to_text.size):
        scores = head.probabilities(vectors, [category])
    elif head.to_text.size:
        from rics_plugin.models.text import Encoder

        scores = head.phrase_probabilities(vectors, Encoder()(phrase)[np.newaxis])
    else:
        raise UsageError(f"found '{text}', but the head was fitted without captions; accepted: {', '.join(head.names)}")
    if scores.max() < MATCH:
        log.warning("No photo clearly shows that. These are the closest.")
    return scores[:, 0]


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
