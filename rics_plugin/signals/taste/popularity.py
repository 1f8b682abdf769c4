"""From interests to one weight per photo."""

import numpy as np

from rics_plugin.core.arrays import Floats

MATCH = 0.5
_DOUBT = 0.1  # below this a probe is guessing
_LIFT_AT_HALF_FOCUS = 3.2
_LOWEST_PRECISION = 0.6


def matches(probabilities: Floats) -> Floats:
    """How far each photo counts for each interest. One that no photo matches counts for nothing."""
    present = (probabilities >= MATCH).any(axis=0)
    return np.asarray(((probabilities - _DOUBT) / (1 - 2 * _DOUBT)).clip(0, 1) * present)


def popularity(probabilities: Floats, scores: Floats, focus: float) -> Floats:
    """1 for a photo that matches nothing. Each interest has a column of `probabilities` and a score."""
    match = matches(probabilities)
    liking = np.zeros(len(match))
    # Likes add up, and so do dislikes. Where they clash the rarer wins, as cats do in "animals, but not cats".
    for interest in np.argsort(-match.sum(axis=0), kind="stable"):
        share, score = match[:, interest], scores[interest]
        liking += share * np.where(liking * score < 0, score - liking, score * (1 - np.abs(liking)))
    # Where only some matches are right, more must be kept for the user to see the same effect.
    precision = (match * probabilities).sum() / max(match.sum(), 1e-9)
    # And the more of the library is liked, the more it takes for the liked to stand out.
    lift = _LIFT_AT_HALF_FOCUS * (1 + liking.clip(0).mean()) / max(precision, _LOWEST_PRECISION)
    # Screenshots come by the thousand, so it takes more to push a subject out than to draw one in.
    return np.asarray(lift ** ((2 * focus) ** 2 * np.where(liking < 0, 2 * liking, liking)), np.float32)
