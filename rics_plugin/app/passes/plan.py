"""Plan: decides keep or archive for every shot. It stores and writes nothing."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from rics_plugin.app.passes.appraise import Appraiser
from rics_plugin.app.passes.group import Goal, Grouped
from rics_plugin.app.passes.survey import Pins, Surveyed
from rics_plugin.core.arrays import Ints, Mask, some
from rics_plugin.core.budget import Budget
from rics_plugin.grouping.relations import SETS
from rics_plugin.selection.choice import Collection, Memory, information_retained, ranking, stand_ins
from rics_plugin.selection.memory import Corrections
from rics_plugin.selection.paper import perceived_information
from rics_plugin.selection.spend import Choice, build_collection, lottery_of, share_base, spend, with_outcome
from rics_plugin.signals.base import Workbench
from rics_plugin.signals.taste.taste import Appraisal
from rics_plugin.store.decisions import Decisions
from rics_plugin.store.ledger import Ledger
from rics_plugin.store.records import ChoiceSummary, Offer

_OFFERED_PERCENTS = (70, 50, 30)


class Plan(NamedTuple):
    surveyed: Surveyed
    decisions: Decisions
    flipped: set[str]  # the families in which a decision changed
    goal: Goal
    is_new: bool  # else the decisions in force still stand
    completed: Callable[[], ChoiceSummary]  # with the figures that can wait until the decisions are stored


@dataclass(frozen=True)
class Planner:
    bench: Workbench
    appraiser: Appraiser
    pins: Pins

    def plan(self, surveyed: Surveyed, grouped: Grouped | Decisions, goal: Goal) -> Plan:
        if isinstance(grouped, Decisions):
            return Plan(surveyed, grouped, set(), goal, grouped.ledger is not surveyed.before, lambda: grouped.choice)
        appraised = self.appraiser.appraise(grouped, taste := goal.taste)
        shots, appraisal = appraised.shots, appraised.appraisal
        memory = replace(grouped.memory, new=grouped.memory.new | appraised.looked_again)
        weights = appraisal.feature_weights if goal.sampler == "paper" else None
        lottery = lottery_of(goal.sampler, appraisal.vectors, weights, taste.focus)
        collection = build_collection(shots, grouped.space.space, taste.head, lottery)
        base = share_base(grouped.unseen, shots, grouped.others)
        spent = _spend(goal, base, collection, shots, grouped._replace(memory=memory))
        stand_in = stand_ins(collection, spent.kept)
        shots = with_outcome(shots, collection, spent, stand_in, goal.budget)
        present = shots.present
        choice = ChoiceSummary(
            taste.key,
            str(goal.budget),
            grouped.unseen,
            spent.slack,
            information_retained(collection, stand_in),
            spent.pins_fill,
            spent.excess,
            interests=appraisal.report(present.kept, appraised.graphic),
            sets=len(np.unique(present.bundle[np.isin(present.relation, SETS)])),
            notes=[*self.pins.idle(present), *taste.notes, *appraised.notes],
            model=goal.model,
            matrix=self.bench.matrix.identity,
            sampler=goal.sampler,
            focus=taste.focus,
            head=taste.head_key,
            lessons=appraised.lessons,
            untaught=appraised.untaught,
            second_look=appraised.second_look,
        )

        def completed() -> ChoiceSummary:
            wants_offers = goal.budget.kind == "auto" and (taste.interests or not grouped.last)
            offers = _offers(collection, shots.size * ~shots.gone, base, shots.kept) if wants_offers else []
            grouped.space.save()
            return choice._replace(offers=offers, perceived_information=_perceived(appraisal, shots.kept))

        matches: dict[str, Any] = {"ids": shots.id, "bits": np.packbits(appraisal.matching, axis=1)}
        matches |= {} if weights is None else {"weights": weights}
        decisions = Decisions(Ledger.joined([shots, grouped.others]), choice, matches)
        flipped = present.families(present.kept != grouped.was_kept)
        return Plan(surveyed, decisions, flipped, goal, True, completed)


def _spend(goal: Goal, base: int, collection: Collection, shots: Ledger, grouped: Grouped) -> Choice:
    last, memory, corrections = grouped.last, grouped.memory, grouped.corrections
    if grouped.is_reranked:
        memory = replace(Memory.blank(len(shots)), relied_on=memory.relied_on, old_share=memory.old_share)
        corrections = replace(Corrections.none(len(shots)), was_outside=corrections.was_outside)
    was_met = bool(last and last.budget == str(goal.budget) and not (last.pins_fill_budget or grouped.is_first_choice))
    return spend(goal.budget, base, collection, shots, memory, corrections, was_met)


def _perceived(appraisal: Appraisal, kept: Mask) -> dict[str, float]:
    """Of the keepers, in bits: the paper's form, and weighted by popularity, where the most popular has 1."""
    keepers, popularity = some(appraisal.vectors, kept), appraisal.popularity[kept] / appraisal.popularity.max()
    paper = perceived_information(keepers, appraisal.feature_weights)
    weighted = perceived_information(keepers, popularity=popularity) if appraisal.taste.interests else paper
    return {"paper": round(paper, 1), "popularity_weighted": round(weighted, 1)}


def _offers(collection: Collection, sizes: Ints, base: int, kept: Mask) -> list[Offer]:
    """A few budgets with the space that each frees. They are prefixes of one ranking."""
    pins, cost, budgets = collection.pinned, np.ones_like(sizes), [Budget("percent", own) for own in _OFFERED_PERCENTS]
    rooms = {own: own.limit(base) - int(pins.sum()) for own in budgets if pins.sum() < own.limit(base) < kept.sum()}
    if not rooms:
        return []
    order = list(ranking(collection, pins, collection.choosable, collection.claims, cost, max(rooms.values())))
    return [
        Offer(keep=str(own), photos=own.limit(base), frees_bytes=int(sizes[~pins].sum() - sizes[order[:room]].sum()))
        for own, room in rooms.items()
    ]
