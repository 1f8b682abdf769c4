"""From the ledger's shots to their decisions: spends a budget, and puts the user's corrections on top."""

from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from rics_plugin.core.arrays import Floats, Ints, Mask, Vectors
from rics_plugin.core.budget import Budget
from rics_plugin.grouping.clocks import find_events
from rics_plugin.grouping.relations import Relations
from rics_plugin.library.names import name_number
from rics_plugin.models.head import Head
from rics_plugin.selection import duties
from rics_plugin.selection.choice import REJECTED, Collection, Memory, choose, with_bundles, without_repeats
from rics_plugin.selection.memory import Corrections
from rics_plugin.selection.paper import Lottery
from rics_plugin.selection.swaps import Looks
from rics_plugin.signals.similarity.neighbours import cosines
from rics_plugin.signals.similarity.space import Space
from rics_plugin.store.ledger import Correction, Ledger, Reason

_FAVOUR_PER_STAR = 0.1
_PER_APPEAL, _OF_PEOPLE = 1.5, 0.15  # in logarithms of a claim


def pinned_shots(shots: Ledger) -> Mask:
    return with_bundles((shots.pin > 0) & ~shots.gone, shots.rows_of(shots.bundle), shots.available)


def lottery_of(sampler: str, vectors: Vectors, weights: Floats | None, focus: float) -> Lottery | None:
    if weights is not None:
        return Lottery.of_paper(vectors, weights, focus)
    return Lottery.uniform(vectors) if sampler == "random" else None


def build_collection(shots: Ledger, space: Space, head: Head | None, lottery: Lottery | None) -> Collection:
    """`shots` have their relations, and have been judged."""
    by_stars = np.where(shots.rejected, REJECTED, 1 + _FAVOUR_PER_STAR * shots.rating)
    has_likes, events = head and shots.popularity.max() > 1, find_events(shots.taken)
    leader, bundle, related = map(shots.rows_of, (shots.leader, shots.bundle, shots.related))
    return Collection(
        space,
        shots.popularity,
        head.subjects(space.vectors) if head and has_likes else np.zeros((len(shots), 0)),
        by_stars * shots.favour,
        shots.available,
        pinned_shots(shots),
        events,
        Relations(leader, bundle, shots.relation, related, shots.won_by, shots.holds_more),
        lottery,
        np.where(shots.is_meant, shots.merit.clip(1), shots.merit) * shots.for_people,
        _looks(shots, events),
        [duties.folders(shots), duties.people(shots, events)],
        shots.is_dear & ~shots.rejected,
    )


def _looks(shots: Ledger, events: Ints) -> Looks:
    """A shot gives way only within its event and folder, to one of the same people, and a portrait to no landscape."""
    names = np.fromiter(map(cache(name_number), shots.names.tolist()), np.int64, len(shots))
    for_people = np.log(shots.for_people)
    kinds = shots.folder ^ names ^ shots.bundle ^ (2 * events + (for_people > _OF_PEOPLE))
    return Looks(_PER_APPEAL * shots.appeal - for_people, kinds)


def share_base(unseen: int, *parts: Ledger) -> int:
    """What a share is taken of. Archived shots that left still count, or moving them would archive more."""
    return unseen + sum(int((~own.gone | ~own.kept).sum()) for own in parts)


class Choice(NamedTuple):
    kept: Mask
    correction: Ints
    pins_fill: bool = False
    slack: int = 0  # bytes left of a size budget
    excess: int = 0  # in the budget's unit


def spend(
    budget: Budget, base: int, collection: Collection, shots: Ledger, memory: Memory, since: Corrections, was_met: bool
) -> Choice:
    """`was_met` says that the last choice met this same budget. Pinning all its keepers then changes nothing."""
    pins, gaps = collection.pinned & since.was_outside, since.leaves_gap
    if budget.kind == "auto":
        return Choice(without_repeats(collection), pins * Correction.ON_TOP)
    cost, limit = shots.size if budget.kind == "size" else np.ones_like(shots.size), budget.limit(base)
    held, bundle = since.within_budget(memory.kept), collection.relations.bundle
    # An archived photo that now belongs with a keeper, as a copy with a new caption does, costs no other its place.
    joined = with_bundles(held & collection.available, bundle, collection.available) & since.was_outside
    inside = replace(collection, pinned=collection.pinned & ~pins, available=collection.available & ~pins & ~joined)
    if cost[inside.pinned].sum() > limit or (cost[inside.pinned & (shots.pin > 0)].sum() == limit and not was_met):
        return Choice(without_repeats(collection), _corrections(pins, gaps), pins_fill=True)
    room = limit - int(cost[gaps].sum())
    chosen = choose(inside, cost, room, replace(memory, kept=held))
    kept = with_bundles(chosen, bundle, joined) | pins
    slack = max(0, room - int(cost[chosen].sum())) if budget.kind == "size" else 0
    return Choice(kept, _corrections(kept & ~chosen, gaps), slack=slack, excess=max(0, int(cost[kept].sum()) - limit))


def _corrections(on_top: Mask, gaps: Mask) -> Ints:
    return np.select([on_top, gaps], [Correction.ON_TOP, Correction.GAP])


def with_outcome(shots: Ledger, collection: Collection, spent: Choice, stand_in: Ints, budget: Budget) -> Ledger:
    kept, keeps_all_distinct = spent.kept, budget.kind == "auto" or spent.pins_fill
    reason = np.select(
        [kept & (shots.pin > 0), kept, shots.pin < 0, kept[collection.relations.leader]],
        [Reason.PINNED, Reason.DISTINCT if keeps_all_distinct else Reason.CHOSEN, Reason.OVERRIDE, Reason.REPEAT],
        Reason.BUDGET,
    )
    ids = np.where(kept, 0, shots.ids_at(stand_in))
    similarity: Floats = np.where(ids != 0, shots.similarity, np.nan)
    # A keeper that was read anew has its old id, but may show something else. It has yet to be marked as kept.
    new = np.flatnonzero((ids != 0) & ((ids != shots.stand_in) | ~shots.kept[stand_in]))
    similarity[new] = cosines(collection.space.vectors, new, stand_in[new]).clip(max=1).round(3)
    return replace(shots, kept=kept, reason=reason, stand_in=ids, similarity=similarity, correction=spent.correction)
