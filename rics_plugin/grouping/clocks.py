"""Reads capture times: which can be trusted, where an interval timer beats, and where one event ends."""

from collections.abc import Iterator
from datetime import UTC, datetime

import numpy as np

from rics_plugin.core.arrays import Floats, Ints, Mask, Vectors
from rics_plugin.signals.similarity.neighbours import cosines

_FIRST_DIGITAL_CAMERAS = datetime(1995, 1, 1, tzinfo=UTC).timestamp()
_MOST_IN_A_SECOND, _UNLIKE_COSINES = 40, (0.45, 0.75)
_DAY = 86_400
FEWEST_LAPSED, _SHORTEST_SECONDS = 8, 7
_WAVER, _MOST_SKIPPED, _LONGEST_STUMBLE = 0.2, 4, 5
GAP_SECONDS = 8 * 3600
MIN_SHOTS = 3  # or every stray snapshot would claim a place in the budget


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
    """Shots of one size at intervals that are mostly even. A timer wavers, ramps, and skips a frame now and then."""
    rows = np.flatnonzero(wanted & ~np.isnan(moment))
    rows = rows[np.lexsort((moment[rows], pixels[rows]))]
    gaps = np.where(np.diff(pixels[rows]) == 0, np.diff(moment[rows]), 10 * _DAY)
    shorter, longer = np.minimum(gaps[:-1], gaps[1:]), np.maximum(gaps[:-1], gaps[1:])
    even = longer - shorter <= (shorter / 2).clip(1, 2) + _WAVER * shorter
    goes_on = (longer <= (1 + _WAVER) * _DAY) & (longer <= (_MOST_SKIPPED + 1) * (shorter + 1))
    stretches = np.flatnonzero(np.diff(goes_on, prepend=False, append=False)).reshape(-1, 2)
    for start, end in stretches[np.diff(stretches)[:, 0] + 2 >= FEWEST_LAPSED].tolist():
        beats = start + np.flatnonzero(even[start:end])
        for part in np.split(beats, np.flatnonzero(np.diff(beats) > _LONGEST_STUMBLE) + 1):
            run = rows[max(start, part[0] - 2) : min(end, part[-1] + 3) + 2] if len(part) else part
            if len(run) >= FEWEST_LAPSED and len(part) >= len(run) / 3 and np.ptp(moment[run]) >= _SHORTEST_SECONDS:
                yield run


def find_events(taken: Floats) -> Ints:
    """Each shot's event, or -1. An unknown time is NaN."""
    dated = np.flatnonzero(~np.isnan(taken))
    dated = dated[np.argsort(taken[dated])]
    runs = np.cumsum(np.diff(taken[dated], prepend=-np.inf) > GAP_SECONDS)
    events = np.full(len(taken), -1)
    events[dated] = np.where(np.bincount(runs)[runs] >= MIN_SHOTS, runs, -1)
    return events
