"""Turns the last decisions into the sampler's memory."""

import numpy as np

from rics_plugin.config import Settings
from rics_plugin.core.arrays import Ints
from rics_plugin.selection.choice import Memory
from rics_plugin.store.ledger import Ledger, Reason
from rics_plugin.store.lineage import History
from rics_plugin.store.records import Basis

_ANY_STAND_IN = 0.3  # below this cosine, a keeper says nothing of a photo that has left


def recall(
    shots: Ledger, history: History, basis: Basis | None, settings: Settings, forget_moved: bool
) -> tuple[Memory, int]:
    """The last choice in the rows of `shots`, and how many shots must have left before the state was lost."""
    before, budget, present = history.before, settings.keep, ~shots.gone
    earlier = history.rows(len(shots))
    signs = np.where(earlier < 0, 0, np.where(before.at("kept", earlier, False), 1, -1))
    unseen = basis.unseen if basis and not forget_moved else 0
    if basis is None:
        signs = shots.tagged.copy()
        if settings.sidecar.only_archived and signs.any():
            signs[signs == 0] = 1
        if budget.kind == "percent" and not forget_moved:
            unseen = max(0, budget.smallest_base(int((signs > 0).sum())) - int(np.count_nonzero(signs)))
    back = np.flatnonzero(present & (signs == 0) & (shots.tagged < 0))[:unseen]
    signs[back], unseen = -1, unseen - len(back)

    new = present & (signs == 0)
    needed = before.stand_in[history.gone & (before.similarity >= _ANY_STAND_IN)]
    relied_on = np.isin(before.at("id", earlier, -1), needed)
    slack = basis.slack if basis and budget.kind == "size" else 0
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
    stand_in = before.rows_of(before.at("stand_in", earlier, 0))
    is_here = (stand_in >= 0) & ~before.at("gone", earlier, True)
    twin = is_here & (lost | overruled)[stand_in] & (before.at("reason", earlier, -1) == Reason.REPEAT)
    return np.where(twin | (is_here & lost[stand_in] & ~np.isin(stand_in, stand_in[twin])), stand_in, -1)
