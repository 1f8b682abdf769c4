"""Splits a library into events at the gaps in capture time."""

import numpy as np

from rics_plugin.core.arrays import Floats, Ints

GAP_SECONDS = 8 * 3600
MIN_SHOTS = 3  # or every stray snapshot would claim a place in the budget


def find_events(taken: Floats) -> Ints:
    """Each shot's event, or -1. An unknown time is NaN."""
    dated = np.flatnonzero(~np.isnan(taken))
    dated = dated[np.argsort(taken[dated])]
    runs = np.cumsum(np.diff(taken[dated], prepend=-np.inf) > GAP_SECONDS)
    events = np.full(len(taken), -1)
    events[dated] = np.where(np.bincount(runs)[runs] >= MIN_SHOTS, runs, -1)
    return events
