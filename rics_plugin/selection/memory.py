"""What the sampler is told of the last choice, and of the user's corrections to it."""

from dataclasses import dataclass

import numpy as np

from rics_plugin.core.arrays import Ints, Mask, at_rows
from rics_plugin.core.budget import Budget
from rics_plugin.selection.choice import Memory
from rics_plugin.store.ledger import Correction, Ledger, Reason
from rics_plugin.store.lineage import History
from rics_plugin.store.records import ChoiceSummary

_ANY_STAND_IN = 0.3  # below this cosine, a keeper says nothing of a photo that has left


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
        former = np.where(shots.gone, shots.correction, at_rows(before.correction, earlier, 0))
        was_inside = at_rows(before.kept, earlier, False) & (former != Correction.ON_TOP)
        covering = np.isin(before.ids_at(earlier), before.present.stand_in[before.present.reason == Reason.REPEAT])
        leaves_gap = (shots.pin < 0) & ((was_inside & ~covering) | (former == Correction.GAP))
        return cls(former, (earlier >= 0) & ~was_inside & (former != Correction.GAP), leaves_gap)

    def within_budget(self, kept: Mask) -> Mask:
        """The last choice as it would be without corrections, less the gaps that still stand."""
        inside = kept & (self.former != Correction.ON_TOP) | (self.former == Correction.GAP)
        return np.asarray(inside & ~self.leaves_gap)


def memory_of(
    shots: Ledger, history: History, last: ChoiceSummary | None, budget: Budget, only_archived: bool, forget_moved: bool
) -> tuple[Memory, int]:
    """The last choice in the rows of `shots`, and how many shots must have left before the state was lost."""
    before, present = history.before, ~shots.gone
    earlier = history.rows(len(shots))
    signs = np.where(earlier < 0, 0, np.where(at_rows(before.kept, earlier, False), 1, -1))
    unseen = last.unseen if last and not forget_moved else 0
    if last is None:
        signs = shots.tagged.copy()
        if only_archived and signs.any():
            signs[signs == 0] = 1
        if budget.kind == "percent" and not forget_moved:
            unseen = max(0, budget.smallest_base(int((signs > 0).sum())) - int(np.count_nonzero(signs)))
    back = np.flatnonzero(present & (signs == 0) & (shots.tagged < 0))[:unseen]
    signs[back], unseen = -1, unseen - len(back)

    new = present & (signs == 0)
    needed = before.stand_in[history.gone & (before.similarity >= _ANY_STAND_IN)]
    relied_on = np.isin(at_rows(before.id, earlier, -1), needed)
    slack = last.slack if last and budget.kind == "size" else 0
    old_share = 1 - new.sum() / (len(shots) + unseen)
    return Memory(signs > 0, new, _lost_keepers(shots, history, earlier), relied_on, old_share, slack), unseen


def _lost_keepers(shots: Ledger, history: History, earlier: Ints) -> Ints:
    """For each shot that may inherit a place, the row that its stand-in had. Its repeats come before the others.

    A keeper that the user archived passes its place only to what it covered.
    """
    before, lost, overruled = history.before, history.lost_keepers, np.zeros_like(history.lost_keepers)
    overruled[earlier[(earlier >= 0) & (shots.pin < 0)]] = True
    if not (lost | overruled & before.kept).any():
        return np.full(len(shots), -1)
    stand_in = before.rows_of(at_rows(before.stand_in, earlier, 0))
    is_here = (stand_in >= 0) & ~at_rows(before.gone, earlier, True)
    twin = is_here & (lost | overruled)[stand_in] & (at_rows(before.reason, earlier, -1) == Reason.REPEAT)
    return np.where(twin | (is_here & lost[stand_in] & ~np.isin(stand_in, stand_in[twin])), stand_in, -1)
