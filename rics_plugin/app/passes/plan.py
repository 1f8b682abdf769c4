"""Decides keep or archive for every shot, in the light of the last decisions."""

from collections.abc import Callable, Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rics_plugin.config import Settings
from rics_plugin.core.arrays import Floats, Ints, Mask, Vectors, some
from rics_plugin.core.budget import Budget
from rics_plugin.grouping.clusters import relate
from rics_plugin.grouping.copies import Precedence
from rics_plugin.grouping.events import find_events
from rics_plugin.grouping.filing import filing_of
from rics_plugin.grouping.relations import SETS
from rics_plugin.models.model import Model
from rics_plugin.selection import choice as selection
from rics_plugin.selection.choice import Collection, Memory
from rics_plugin.selection.collection import build_collection, lottery_of, soundness_of
from rics_plugin.selection.corrections import Corrections
from rics_plugin.selection.memory import recall
from rics_plugin.selection.paper import perceived_information
from rics_plugin.selection.spend import spend
from rics_plugin.signals.evidence import CachedEvidence
from rics_plugin.signals.similarity.neighbours import cosines
from rics_plugin.signals.similarity.stored import StoredSpace
from rics_plugin.signals.taste.taste import Appraisal, Taste
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.decisions import Decisions
from rics_plugin.store.ledger import Ledger, Reason, load_ledger
from rics_plugin.store.lineage import History
from rics_plugin.store.matrix import FeatureMatrix
from rics_plugin.store.records import Basis

OFFERED_PERCENTS = (70, 50, 30)


@dataclass(frozen=True)
class Question:
    present: Ledger
    gone: Ledger
    history: History
    settings: Settings
    taste: Taste
    examples: Mapping[str, Vectors]
    before: Basis | None  # None for a library that is new to this state
    forget_moved: bool = False
    afresh: bool = False


def decide(
    question: Question, catalogue: Catalogue, matrix: FeatureMatrix
) -> tuple[Decisions, Callable[[Basis], Basis]]:
    """The function does what can wait until the decisions are stored, and completes their basis."""
    settings, taste, before, gone = question.settings, question.taste, question.before, question.gone
    shots, budget = Ledger.joined([question.present, gone[gone.counts]]), settings.keep
    stored = StoredSpace(matrix, shots, exactly=before is None)
    memory, unseen = recall(shots, question.history, before, settings, question.forget_moved)
    is_first_choice = not before or question.afresh or (before.budget == "auto" and budget.kind != "auto")
    corrections = Corrections.none(len(shots)) if is_first_choice else Corrections.since(question.history, shots)
    met_budget = bool(before and before.budget == str(budget) and not (before.pins_fill_budget or is_first_choice))

    filing = filing_of(shots.paths, find_events(shots.taken), shots.vector, settings.roots)
    precedence = Precedence(filing, memory.kept, corrections.was_outside & (shots.pin > 0))
    known = question.history.before if before else load_ledger(catalogue, draft=True)
    with closing(CachedEvidence(catalogue, Model.named(settings.model), settings.workers, shots)) as evidence:
        shots = relate(shots, known, precedence, stored.space, taste.head, evidence)
    appraisal = taste.appraise(stored.space.vectors, question.examples)
    shots = shots.replaced(popularity=appraisal.popularity * soundness_of(shots))
    weights = appraisal.feature_weights if settings.sampler == "paper" else None
    lottery = lottery_of(settings.sampler, appraisal.vectors, weights, taste.focus)
    collection = build_collection(shots, stored.space, taste.head, lottery)
    if before and (before.taste != taste.key or question.afresh):
        memory = replace(Memory.blank(len(shots)), relied_on=memory.relied_on, old_share=memory.old_share)
        corrections = replace(Corrections.none(len(shots)), was_outside=corrections.was_outside)

    base, sizes = len(question.present) + int((~gone.kept).sum()) + unseen, shots.size * ~shots.gone
    choice = spend(budget, base, collection, shots, memory, corrections, met_budget)
    kept, stand_in = choice.kept, selection.stand_ins(collection, choice.kept)
    ledger = _with_outcome(shots, collection, kept, stand_in, budget.kind == "auto" or choice.pins_fill)
    ledger = ledger.replaced(correction=choice.correction)
    basis = Basis(
        taste.key,
        str(budget),
        unseen,
        choice.slack,
        selection.information_retained(collection, stand_in),
        choice.pins_fill,
        choice.excess,
        interests=appraisal.report(kept[: len(question.present)]),
        sets=len(np.unique(ledger.present.whole[np.isin(ledger.present.relation, SETS)])),
        model=settings.model,
        matrix=matrix.identity,
        sampler=settings.sampler,
        focus=taste.focus,
    )
    matches = {"ids": shots.id, "bits": np.packbits(appraisal.matching, axis=1)}

    def afterwards(basis: Basis) -> Basis:
        wants_offers = budget.kind == "auto" and (taste.interests or not before)
        offers = _offers(collection, sizes, base, kept) if wants_offers else []
        stored.save()
        return basis._replace(offers=offers, perceived_information=_perceived(appraisal, kept))

    ledger = Ledger.joined([ledger, gone[~gone.counts]])
    return Decisions(ledger, basis, matches | ({} if weights is None else {"weights": weights})), afterwards


def _with_outcome(
    shots: Ledger, collection: Collection, kept: Mask, stand_in: Ints, keeps_all_distinct: bool
) -> Ledger:
    reason = np.select(
        [kept & (shots.pin > 0), kept, shots.pin < 0, kept[collection.relations.leader]],
        [Reason.PINNED, Reason.DISTINCT if keeps_all_distinct else Reason.CHOSEN, Reason.OVERRIDE, Reason.REPEAT],
        Reason.BUDGET,
    )
    ids = np.where(kept, 0, shots.ids_at(stand_in))
    similarity: Floats = np.where(ids != 0, shots.similarity, np.nan)
    new = np.flatnonzero((ids != 0) & (ids != shots.stand_in))
    similarity[new] = cosines(collection.space.vectors, new, stand_in[new]).clip(max=1).round(3)
    return shots.replaced(kept=kept, reason=reason, stand_in=ids, similarity=similarity)


def _perceived(appraisal: Appraisal, kept: Mask) -> dict[str, float]:
    """Of the keepers, in bits: the paper's form, and weighted by popularity, where the most popular has 1."""
    keepers, popularity = some(appraisal.vectors, kept), appraisal.popularity[kept] / appraisal.popularity.max()
    paper = perceived_information(keepers, appraisal.feature_weights)
    weighted = perceived_information(keepers, popularity=popularity) if appraisal.taste.interests else paper
    return {"paper": round(paper, 1), "popularity_weighted": round(weighted, 1)}


def _offers(collection: Collection, sizes: Ints, base: int, kept: Mask) -> list[dict[str, Any]]:
    """A few budgets with the space that each frees. They are prefixes of one ranking."""
    pins, cost = collection.pinned, np.ones_like(sizes)
    budgets = [Budget("percent", percent) for percent in OFFERED_PERCENTS]
    rooms = {
        budget: budget.limit(base) - int(pins.sum())
        for budget in budgets
        if pins.sum() < budget.limit(base) < kept.sum()
    }
    if not rooms:
        return []
    order = list(
        selection.ranking(collection, pins, collection.choosable, collection.appeal, cost, max(rooms.values()))
    )
    return [
        {
            "keep": str(budget),
            "photos": budget.limit(base),
            "frees_bytes": int(sizes[~pins].sum() - sizes[order[:room]].sum()),
        }
        for budget, room in rooms.items()
    ]
