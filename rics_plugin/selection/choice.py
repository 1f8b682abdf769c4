"""Spends a budget, and changes as little of the last choice as it can."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rics_plugin.core.arrays import Floats, Ints, Mask
from rics_plugin.grouping.relations import Relations
from rics_plugin.selection.coverage import Coverage, Graph, Groups, Served, stand_in_graph
from rics_plugin.selection.paper import Draws, Lottery
from rics_plugin.selection.swaps import Looks, Rivals, Swaps
from rics_plugin.signals.glance import ACCIDENT
from rics_plugin.signals.similarity.neighbours import cosines
from rics_plugin.signals.similarity.space import Space

# A new photo must be this much better than a keeper to take its place, and an archived one than a new one.
KEEPER_BONUS = 1.2
REJECTED = 1e-3


@dataclass(frozen=True)
class Collection:
    """One row per shot, including those that left the library while archived."""

    space: Space
    popularity: Floats  # how much it matters that this shot has a stand-in
    subjects: Floats  # the chance that it shows each thing that the head knows; may have no columns
    favour: Floats  # the user's stars, as a factor; REJECTED for a reject, and little for an accident
    available: Mask  # may be kept: it is present, and not archived by the user's order
    pinned: Mask  # with the rest of its set, its source and its versions; see `with_bundles`
    event: Ints
    relations: Relations
    lottery: Lottery | None = None  # draws at random, in place of the greedy choice
    merit: Floats | float = 1  # a factor from the people in it and, slightly, its appeal
    looks: Looks | None = None
    duties: Sequence[Groups] = ()  # after the events, each of these keeps a photo too
    dear: Mask | bool = False  # after those, these come before all others

    def chooser(self, kept: Mask) -> Coverage | Draws:
        return Draws(self.lottery, kept) if self.lottery else Coverage(self.graph, kept)

    @cached_property
    def distinct(self) -> Mask:
        return np.asarray(self.relations.leader == np.arange(len(self.space)))

    @cached_property
    def graph(self) -> Graph:
        return stand_in_graph(self.space.among(self.distinct), self.popularity, self.subjects)

    @cached_property
    def claims(self) -> Floats:
        """Of two equally good stand-ins, the user would rather keep the one they like."""
        return self.favour if self.lottery else np.sqrt(self.popularity) * self.favour * self.merit

    @cached_property
    def rivals(self) -> Rivals | None:
        if self.lottery or not self.looks:
            return None
        return Rivals.of(self.space.among(self.distinct), self.looks, self.popularity, self.favour, self.subjects)

    @cached_property
    def choosable(self) -> Mask:
        return self.distinct & self.available & ~self.pinned


@dataclass(frozen=True)
class Memory:
    """The last choice, in the rows of this collection."""

    kept: Mask
    new: Mask  # never judged before
    lost_keeper: Ints  # numbers the keeper that stood in for this shot and is gone; else -1
    relied_on: Mask  # stands in for a photo that has left
    old_share: float = 0  # of the library, against the new photos
    slack: int = 0  # what was left of the budget

    @classmethod
    def blank(cls, length: int) -> "Memory":
        return cls(np.zeros(length, bool), np.ones(length, bool), np.full(length, -1), np.zeros(length, bool))


def with_bundles(shots: Mask, bundle: Ints, available: Mask) -> Mask:
    """Adds those that are decided as one with any of them."""
    return np.asarray(shots | (available & (bundle >= 0) & np.isin(bundle, bundle[shots])))


def without_repeats(shots: Collection) -> Mask:
    return shots.pinned | (shots.available & shots.distinct)


def choose(shots: Collection, cost: Ints, budget: int, memory: Memory) -> Mask:
    if cost[shots.pinned | shots.choosable].sum() <= budget:
        return _add_repeats(shots, cost, budget, memory)

    held = np.zeros_like(memory.kept)
    held[shots.relations.leader[memory.kept & ~shots.pinned]] = True  # a better frame inherits its group's place
    # One frame speaks for each set, or original with its versions, and bears the cost of all.
    speaker, rows = _speakers(shots), np.arange(len(held))
    held[speaker[held]] = True
    frames = np.bincount(speaker, minlength=len(rows))
    favour = shots.favour / np.sqrt(frames.clip(1))
    duties = [own._replace(shots=speaker[own.shots]) for own in shots.duties]
    dear = np.isin(rows, speaker[shots.dear & shots.available])
    folded = replace(shots, available=shots.available & (speaker == rows), favour=favour, duties=duties, dear=dear)
    total = np.bincount(speaker, cost, len(rows)).astype(np.int64)
    relied_on = np.isin(rows, speaker[shots.relations.leader[memory.relied_on]]) & folded.choosable
    return _revise(folded, total, budget, held & folded.choosable, replace(memory, relied_on=relied_on))[speaker]


def _speakers(shots: Collection) -> Ints:
    speaker = np.arange(len(shots.space))
    members = np.flatnonzero(shots.choosable & (shots.relations.bundle >= 0))
    members = members[np.argsort(-shots.claims[members], kind="stable")]
    _, first, number = np.unique(shots.relations.bundle[members], return_index=True, return_inverse=True)
    speaker[members] = members[first[number]]
    return speaker


def _revise(shots: Collection, cost: Ints, budget: int, held: Mask, memory: Memory) -> Mask:
    """`held` was kept last time."""
    new = memory.new & shots.choosable & ~held
    heirs = _heirs(shots, held, memory)
    start = _extend(shots, cost, budget, shots.pinned, heirs, shots.claims)
    if memory.relied_on.any():
        share = _room_for_stand_ins(shots, cost, budget, start, memory)
        start = _extend(shots, cost, share, start, memory.relied_on, shots.claims)
    kept = start | held | heirs
    room = budget - cost[kept].sum()
    if room >= 0:
        if room > memory.slack or not held.any():
            kept = _extend(shots, cost, budget, kept, shots.choosable, shots.claims / np.where(new, 1, KEEPER_BONUS))
        revived = kept & shots.choosable & ~(held | heirs | new)
        # Either old photos fill spare room, or new ones displace keepers. Never doing both
        # bounds the flips by the number of new photos.
        if revived.any() or not (new & ~kept).any() or not held.any():
            return kept
    if shots.lottery and held.any():
        new = (new & kept) if room > 0 else shots.lottery.entrants(new, held.sum() / shots.choosable.sum())
    kept = _extend(shots, cost, budget, start, held | new, shots.claims * np.where(held, KEEPER_BONUS, 1))
    if cost[kept].sum() < budget:  # a set that no longer fits can leave a count short
        kept = _extend(shots, cost, budget, kept, shots.choosable & (cost == 1), shots.claims)
    return kept


def _room_for_stand_ins(shots: Collection, cost: Ints, budget: int, kept: Mask, memory: Memory) -> int:
    """Those of photos that have left come first, but leave new photos their share and each event its photo."""
    waiting = shots.choosable & ~np.isin(shots.event, [-1, *np.unique(shots.event[kept | memory.relied_on])])
    events = len(np.unique(shots.event[waiting])) * int(np.median(cost[waiting])) if waiting.any() else 0
    return min(math.ceil(budget * memory.old_share) + 1, budget - events)


def ranking(shots: Collection, kept: Mask, pool: Mask, claims: Floats, cost: Ints, room: int) -> Iterator[int]:
    """The shots of `pool` that fit into `room`, in the order they are worth keeping."""
    chooser, left, cost_of = shots.chooser(kept), pool & ~kept, cost.tolist()
    swaps = Swaps(shots.rivals, claims, pool, kept)
    cheapest, is_sound = int(cost[left].min(initial=room + 1)), shots.favour > ACCIDENT
    turns: list[tuple[Groups | None, Mask | bool]] = [
        (own, is_sound) for own in (Groups.of(shots.event), *shots.duties)
    ]
    for groups, entitled in [*turns, (None, shots.dear), (None, True)]:
        served, wanted = Served(len(left), groups, swaps.taken), np.flatnonzero(left & entitled)
        for pick in chooser.best_first(wanted[~served.among(wanted)], claims, served):
            if room < cheapest:
                return
            if cost_of[shot := swaps.for_pick(pick)] <= room:
                chooser.keep(pick)
                served.add(pick)
                swaps.take(shot, pick)
                left[pick] = False
                room -= cost_of[shot]
                yield shot


def _extend(shots: Collection, cost: Ints, budget: int, kept: Mask, pool: Mask, claims: Floats) -> Mask:
    kept = kept.copy()
    if (pool & ~kept).any():
        added = np.array(list(ranking(shots, kept, pool, claims, cost, budget - int(cost[kept].sum()))), int)
        kept[added] = True
        # Where only sets are left and none fits, the last single photos make way, so that a count is met.
        left, singles, room = np.flatnonzero(pool & ~kept), added[cost[added] == 1], budget - cost[kept].sum()
        if room > 0 and len(left) and (lacking := cost[left].min() - room) <= len(singles):
            kept[singles[len(singles) - lacking :]] = False
            kept[left[cost[left].argmin()]] = True
    return kept


def _heirs(shots: Collection, held: Mask, memory: Memory) -> Mask:
    """For each keeper that is gone, the best of the shots that it stood in for."""
    heirs = np.zeros_like(held)
    succeeded = memory.lost_keeper[held & ~memory.kept]  # by the one that now leads their group
    orphans = np.flatnonzero(~np.isin(memory.lost_keeper, [-1, *succeeded]) & shots.choosable & ~held)
    if len(orphans):
        chooser, served = shots.chooser(shots.pinned | held), Served(len(held), Groups.of(memory.lost_keeper))
        for shot in chooser.best_first(orphans, shots.claims, served):
            chooser.keep(shot)
            served.add(shot)
            heirs[shot] = True
    return heirs


def _add_repeats(shots: Collection, cost: Ints, budget: int, memory: Memory) -> Mask:
    """Meets a budget that has room for every distinct shot and more."""
    kept = shots.pinned | shots.choosable
    room = budget - cost[kept].sum()
    repeats = shots.available & ~kept
    if memory.kept.any() and room - cost[repeats & memory.kept].sum() <= memory.slack:
        repeats &= memory.kept
    for shot in np.concatenate([repeats_in_order(shots, repeats & own) for own in (memory.kept, ~memory.kept)]):
        if cost[shot] <= room:
            kept[shot] = True
            room -= cost[shot]
    return kept


def repeats_in_order(shots: Collection, wanted: Mask) -> Ints:
    """Those that the user prefers come first, and then those least like their leader."""
    rows = np.flatnonzero(wanted)
    likeness = cosines(shots.space.points, rows, shots.relations.leader[rows]).round(3)
    return rows[np.lexsort((likeness, -shots.favour[rows]))]


def stand_ins(shots: Collection, kept: Mask) -> Ints:
    """Each shot's most similar keeper, which for a keeper is itself. A repeat shares its leader's. -1 for none."""
    result, others = np.arange(len(kept)), np.flatnonzero(shots.distinct & ~kept)
    result[others] = shots.space.closest(others, kept, shots.distinct)
    twins = np.flatnonzero(kept & ~kept[shots.relations.leader])  # pinned repeats are in no list of neighbours
    result[shots.relations.leader[twins]] = twins
    return np.where(kept, result, result[shots.relations.leader])


def information_retained(shots: Collection, stand_in: Ints) -> float:
    """The mean similarity of the distinct shots to their stand-ins. All count alike, or it would rise with `focus`."""
    similarity = (stand_in >= 0).astype(float)
    rows = np.flatnonzero(shots.distinct & (stand_in != np.arange(len(stand_in))))
    similarity[rows] *= cosines(shots.space.points, rows, stand_in[rows]).clip(0, 1)
    return float(similarity[shots.distinct].mean())
