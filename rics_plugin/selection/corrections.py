"""Finds what the user has overruled since a choice was made. A correction changes only its own photo."""

from dataclasses import dataclass

import numpy as np

from rics_plugin.core.arrays import Ints, Mask
from rics_plugin.store.ledger import Correction, Ledger, Reason
from rics_plugin.store.lineage import History


@dataclass(frozen=True)
class Corrections:
    """In the rows of the shots that are being decided."""

    former: Ints
    was_outside: Mask  # of the choice: archived, or kept on top of it
    leaves_gap: Mask  # was kept, covered nothing, and now is to be archived

    @classmethod
    def none(cls, length: int) -> "Corrections":
        return cls(np.zeros(length, np.int8), np.zeros(length, bool), np.zeros(length, bool))

    @classmethod
    def since(cls, history: History, shots: Ledger) -> "Corrections":
        before, earlier = history.before, history.rows(len(shots))
        former = np.where(shots.gone, shots.correction, before.at("correction", earlier, 0))
        was_inside = before.at("kept", earlier, False) & (former != Correction.ON_TOP)
        covering = np.isin(before.ids_at(earlier), before.present.stand_in[before.present.reason == Reason.REPEAT])
        leaves_gap = (shots.pin < 0) & ((was_inside & ~covering) | (former == Correction.GAP))
        return cls(former, (earlier >= 0) & ~was_inside & (former != Correction.GAP), leaves_gap)

    def within_budget(self, kept: Mask) -> Mask:
        """The last choice as it would be without corrections, less the gaps that still stand."""
        return np.asarray(
            (kept & (self.former != Correction.ON_TOP) | (self.former == Correction.GAP)) & ~self.leaves_gap
        )
