"""Spends a budget on the shots that the user has not overruled, and puts the corrections on top."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from rics_plugin.core.arrays import Ints, Mask
from rics_plugin.core.budget import Budget
from rics_plugin.selection import choice as selection
from rics_plugin.selection.choice import Collection, Memory
from rics_plugin.selection.corrections import Corrections
from rics_plugin.store.ledger import Correction, Ledger


class Choice(NamedTuple):
    kept: Mask
    correction: Ints
    pins_fill: bool = False
    slack: int = 0  # bytes left of a size budget
    excess: int = 0  # in the budget's unit


def spend(
    budget: Budget,
    base: int,
    collection: Collection,
    shots: Ledger,
    memory: Memory,
    corrections: Corrections,
    was_met: bool,
) -> Choice:
    """`was_met` says that the last choice met this same budget. Pinning all its keepers then changes nothing."""
    pins, gaps = collection.pinned & corrections.was_outside, corrections.leaves_gap
    if budget.kind == "auto":
        return Choice(selection.without_repeats(collection), pins * Correction.ON_TOP)
    cost, limit = shots.size if budget.kind == "size" else np.ones_like(shots.size), budget.limit(base)
    held, whole = corrections.within_budget(memory.kept), collection.relations.whole
    # An archived photo that now belongs with a keeper, as a copy with a new caption does, costs no other its place.
    joined = selection.with_company(held & collection.available, whole, collection.available) & corrections.was_outside
    inside = replace(collection, pinned=collection.pinned & ~pins, available=collection.available & ~pins & ~joined)
    if cost[inside.pinned].sum() > limit or (cost[inside.pinned & (shots.pin > 0)].sum() == limit and not was_met):
        return Choice(selection.without_repeats(collection), _corrections(pins, gaps), pins_fill=True)
    room = limit - int(cost[gaps].sum())
    chosen = selection.choose(inside, cost, room, replace(memory, kept=held))
    kept = selection.with_company(chosen, whole, joined) | pins
    slack = max(0, room - int(cost[chosen].sum())) if budget.kind == "size" else 0
    return Choice(kept, _corrections(kept & ~chosen, gaps), slack=slack, excess=max(0, int(cost[kept].sum()) - limit))


def _corrections(on_top: Mask, gaps: Mask) -> Ints:
    return np.select([on_top, gaps], [Correction.ON_TOP, Correction.GAP])
