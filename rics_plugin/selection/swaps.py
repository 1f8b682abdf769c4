"""Appeal chooses among look-alikes, but not how many of them stay.

The sampler picks as if there were no appeal. Each pick then gives its place to a look-alike that is more appealing.
"""

import math
from typing import NamedTuple

import numpy as np

from rics_plugin.core.arrays import Floats, Ints, Mask
from rics_plugin.signals.similarity.neighbours import CLOSEST, Neighbours

_ALIKE = 0.25  # a cosine
_NEAR = 0.3  # of the similarity between the pick and its closest neighbour
_PER_DISTANCE, _MARGIN = 2.5, 0.05  # logarithms of a claim
_AS_LIKED, _AS_FAVOURED = 0.8, 0.95  # of the pick's. One star counts for more than any appeal
_SHOWN = 0.1  # a rival must not be this much less likely to show a thing


class Looks(NamedTuple):
    appeal: Floats  # counts as the logarithm of a claim does; NaN where it is no judge
    kind: Ints  # a shot can take the place only of one with the same


class Rivals(NamedTuple):
    """For each shot the look-alikes that may take its place, and by how much each is ahead, as a logarithm."""

    neighbours: Neighbours
    leads: Floats
    subjects: Floats

    @classmethod
    def of(cls, neighbours: Neighbours, looks: Looks, popularity: Floats, favour: Floats, subjects: Floats) -> "Rivals":
        found, similarities = neighbours.found[:, :CLOSEST], neighbours.similarities[:, :CLOSEST]
        closest = similarities[:, min(1, found.shape[1] - 1)].clip(0.01)
        nearness = similarities / closest[:, None]
        leads = looks.appeal[found] - looks.appeal[:, None] - _PER_DISTANCE * (1 - nearness.clip(max=1))
        may = (neighbours.cosines >= _ALIKE) & (nearness >= _NEAR) & (looks.kind[found] == looks.kind[:, None])
        for own, share in ((popularity, _AS_LIKED), (favour, _AS_FAVOURED)):
            may &= own[found] >= share * own[:, None]
        return cls(neighbours, np.where(may & (leads > _MARGIN), leads, 0), subjects)


class Swaps:
    """Follows one ranking. `claims` are the factors by which the sampler weighs the shots of the `pool`."""

    def __init__(self, rivals: Rivals | None, claims: Floats, pool: Mask, kept: Mask) -> None:
        self._rivals, self._claims, self._pool, self.taken = rivals, claims, pool, kept.copy()
        self._has_rival = np.zeros_like(pool) if rivals is None else np.asarray((rivals.leads > 0).any(axis=1))
        self._in_place_of: dict[int, int] = {}

    def _free(self, pick: int) -> int:
        """A pick that is kept already, in the place of another, brings that one back."""
        while self.taken[pick]:
            pick = self._in_place_of[pick]
        return pick

    def for_pick(self, pick: int) -> int:
        """The shot to keep."""
        best = pick = self._free(pick)
        if not (self._rivals and self._has_rival[pick]):
            return pick
        (_, found, similarities, _), leads, subjects = self._rivals
        ahead = 0.0
        for place in np.flatnonzero(leads[pick] > 0).tolist():
            rival = int(found[pick, place])
            if self.taken[rival] or not self._pool[rival]:
                continue
            lead = leads[pick, place] + math.log(self._claims[rival] / self._claims[pick])
            if lead <= ahead or self.taken[found[rival, similarities[rival] > similarities[pick, place]]].any():
                continue  # or a closer keeper stands in for it
            if not (subjects[pick] - subjects[rival] > _SHOWN).any():
                best, ahead = rival, lead
        return best

    def take(self, shot: int, pick: int) -> None:
        self._in_place_of[shot] = self._free(pick)
        self.taken[shot] = True
