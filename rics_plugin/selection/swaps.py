"""Appeal chooses among look-alikes, but not how many of them stay.

The sampler picks as if there were no appeal. Each pick then gives its place to a look-alike that is more appealing.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rics_plugin.core.arrays import Floats, Ints, Mask
from rics_plugin.signals.similarity.neighbours import CLOSEST, Neighbours

_ALIKE = 0.25  # a cosine
_NEAR = 0.3  # of the similarity between the pick and its closest neighbour
_PER_DISTANCE, _MARGIN = 1.5, 0.05  # in appeal
_AS_LIKED, _SHOWN = 0.8, 0.5


class Looks(NamedTuple):
    appeal: Floats  # with a spread of about 1; NaN where it is no judge
    kind: Ints  # a shot can take the place only of one with the same


@dataclass(frozen=True)
class Rivals:
    """For each shot the look-alikes that may take its place, and by how much each is ahead, as a logarithm."""

    neighbours: Neighbours
    leads: Floats
    subjects: Floats

    @classmethod
    def of(cls, neighbours: Neighbours, looks: Looks, popularity: Floats, subjects: Floats) -> "Rivals":
        found, similarities = neighbours.found[:, :CLOSEST], neighbours.similarities[:, :CLOSEST]
        closest = similarities[:, min(1, found.shape[1] - 1)].clip(0.01)
        nearness = similarities / closest[:, None]
        leads = looks.appeal[found] - looks.appeal[:, None] - _PER_DISTANCE * (1 - nearness.clip(max=1))
        may = (neighbours.cosines >= _ALIKE) & (nearness >= _NEAR) & (looks.kind[found] == looks.kind[:, None])
        may &= (popularity[found] >= _AS_LIKED * popularity[:, None]) & (leads > _MARGIN)
        return cls(neighbours, leads * may, subjects)


class Swaps:
    def __init__(self, rivals: Rivals | None, claims: Floats, pool: Mask, kept: Mask) -> None:
        self._rivals, self._claims, self._pool, self.taken = rivals, claims, pool, kept.copy()
        self._has_rival = ((rivals.leads > 0).any(axis=1) if rivals else np.zeros_like(pool)).tolist()
        self._in_place_of: dict[int, int] = {}

    def for_pick(self, pick: int) -> int:
        """The shot to keep. A pick that is kept already, in the place of another, brings that one back."""
        while self.taken[pick]:
            pick = self._in_place_of[pick]
        if not (self._rivals and self._has_rival[pick]):
            return pick
        (_, found, similarities, _), leads, subjects = (
            self._rivals.neighbours,
            self._rivals.leads[pick],
            self._rivals.subjects,
        )
        best, ahead = pick, 0.0
        for place in np.flatnonzero(leads > 0).tolist():
            rival = int(found[pick, place])
            if not self._pool[rival] or self.taken[rival]:
                continue
            lead = leads[place] + np.log(self._claims[rival] / self._claims[pick])
            has_closer_keeper = self.taken[found[rival, similarities[rival] > similarities[pick, place]]].any()
            if lead > ahead and not has_closer_keeper and not (subjects[pick] - subjects[rival] > _SHOWN).any():
                best, ahead = rival, lead
        return best

    def take(self, shot: int, pick: int) -> None:
        while self.taken[pick]:
            pick = self._in_place_of[pick]
        self.taken[shot], self._in_place_of[shot] = True, pick
