"""Who is owed a photo besides each event: each folder, and each named person on each occasion."""

import numpy as np

from rics_plugin.core.arrays import Ints
from rics_plugin.selection.coverage import Groups
from rics_plugin.signals.taste.people import People
from rics_plugin.store.ledger import Ledger

# Some programs make a folder for every photo or two, and those would use the budget up.
_FOLDERS_AT_LEAST, _SHOTS_PER_FOLDER = 100, 30
_DISLIKED = 0.5


def folders(shots: Ledger) -> Groups:
    """The fullest ones. What the user said they dislike claims no place for its folder."""
    values, numbers, sizes = np.unique(shots.folder * ~shots.gone, return_inverse=True, return_counts=True)
    counted = np.argsort(-sizes, kind="stable")[: max(_FOLDERS_AT_LEAST, len(shots) // _SHOTS_PER_FOLDER)]
    is_wanted = shots.popularity > _DISLIKED * shots.favour * shots.learnt
    return Groups.of(np.where(np.isin(numbers, counted[values[counted] != 0]) & is_wanted, numbers, -1))


def people(shots: Ledger, events: Ints) -> Groups:
    """The occasion of a shot that is in no event is its folder."""
    named = People(shots)
    occasions = np.where(events >= 0, events, -1 - np.unique(shots.folder, return_inverse=True)[1])[named.shots]
    return Groups(named.shots, (occasions + len(shots)) * len(named.names) + named.numbers)
