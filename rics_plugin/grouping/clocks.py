"""Tells capture times from dates that someone gave to a batch, and finds the beat of an interval timer."""

from collections.abc import Iterator
from datetime import UTC, datetime

import numpy as np

from rics_plugin.sampling.arrays import Floats, Ints, Mask, Vectors
from rics_plugin.sampling.neighbours import cosines

_FIRST_DIGITAL_CAMERAS = datetime(1995, 1, 1, tzinfo=UTC).timestamp()
_MOST_IN_A_SECOND, _UNLIKE_COSINES = 40, (0.45, 0.75)
_DAY = 86_400
FEWEST_LAPSED = 8


def trusted_times(taken: Floats, vectors: Vectors, counted: Mask) -> Floats:
    """NaN in place of a date that cannot be the moment of one exposure. Copies are not `counted`."""
    rows = np.flatnonzero(counted & ~np.isnan(taken))
    seconds, first, number, counts = np.unique(taken[rows], return_index=True, return_inverse=True, return_counts=True)
    is_alone = (np.diff(seconds, prepend=-np.inf) > 60) & (np.diff(seconds, append=np.inf) > 60)
    is_batch = (seconds < _FIRST_DIGITAL_CAMERAS) | (counts > _MOST_IN_A_SECOND) | (is_alone & (seconds % _DAY == 0))
    crowded = np.flatnonzero((counts > 2)[number] & ~is_batch[number])
    # A burst shows one view within a second. One stranger among them may be a crop, unless it is very unlike.
    likeness = cosines(vectors, rows[crowded], rows[first[number[crowded]]])
    is_batch |= np.bincount(number[crowded], (likeness[:, None] < _UNLIKE_COSINES).sum(axis=1), len(seconds)) > 1
    return np.where(np.isin(taken, seconds[is_batch]), np.nan, taken)


def steady_runs(moment: Floats, pixels: Ints, wanted: Mask) -> Iterator[Ints]:
    """Shots of one size at even intervals. Times are in whole seconds, so an interval may waver."""
    rows = np.flatnonzero(wanted & ~np.isnan(moment))
    rows = rows[np.lexsort((moment[rows], pixels[rows]))]
    gaps = np.where(np.diff(pixels[rows]) == 0, np.diff(moment[rows]), 0)
    shorter = np.minimum(gaps[:-1], gaps[1:])
    even = (shorter >= 1) & (shorter <= _DAY) & (np.abs(np.diff(gaps)) <= (shorter / 2).clip(1, 2) + 0.1 * shorter)
    for start, end in np.flatnonzero(np.diff(even, prepend=False, append=False)).reshape(-1, 2).tolist():
        if end + 2 - start >= FEWEST_LAPSED:
            yield rows[start : end + 2]
