"""Group: follows the shots from the last pass, finds the copies, takes and sets among them, and compares the rest."""

from contextlib import closing
from dataclasses import dataclass, replace
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from rics_plugin.app.passes.survey import Surveyed
from rics_plugin.core.arrays import Mask, at_rows
from rics_plugin.core.budget import Budget
from rics_plugin.grouping.clocks import find_events
from rics_plugin.grouping.clusters import with_relations
from rics_plugin.grouping.copies import Precedence, filing_of
from rics_plugin.library.paths import Patterns
from rics_plugin.selection.choice import Memory
from rics_plugin.selection.memory import Corrections, memory_of
from rics_plugin.signals.base import Workbench
from rics_plugin.signals.evidence import Evidence
from rics_plugin.signals.face_model import FaceModel
from rics_plugin.signals.merit import with_merits
from rics_plugin.signals.similarity.space import StoredSpace
from rics_plugin.signals.taste.taste import Taste
from rics_plugin.store.decisions import Decisions, DecisionStore
from rics_plugin.store.ledger import Basis, Ledger
from rics_plugin.store.lineage import History, follow, refuse_if_half_mounted
from rics_plugin.store.passes import Slot
from rics_plugin.store.records import ChoiceSummary

_FILE_COLUMNS = ("fingerprint", "vector", "size", "taken", "raw_stamp", "is_link")
_deciding = attrgetter(*_FILE_COLUMNS, "rating", "pick", "edited", "holds", "pin", "pin_cause", "names", "boxes")
_JUDGEMENT = ("basis", "appeal", "merit", "flaw", "learnt")


class Goal(NamedTuple):
    """What the choice is to meet."""

    budget: Budget
    taste: Taste
    sampler: str
    only_archived: bool
    model: str
    forget_moved: bool
    afresh: bool
    rules: str  # a pass goes on from a dry run that had the same
    inputs: str  # while these and the shots are the same, the decisions stand

    def reranks(self, last: ChoiceSummary) -> bool:
        has_other_head = last.head and self.taste.head_key not in ("", last.head)
        return bool(self.afresh or last.taste != self.taste.key or has_other_head)


class Grouped(NamedTuple):
    shots: Ledger  # those that are present, and then those that left and still need a stand-in
    others: Ledger  # the rest of those that left
    space: StoredSpace
    was_kept: Mask  # by the decisions in force
    to_appraise: Mask  # the new shots, or all in a fresh ranking
    # What the choice goes on from.
    last: ChoiceSummary | None
    memory: Memory
    corrections: Corrections
    unseen: int
    is_reranked: bool
    is_first_choice: bool


@dataclass(frozen=True)
class Grouper:
    bench: Workbench
    exclude: Patterns
    face_model: FaceModel
    accept_missing: bool
    is_dry_run: bool

    def group(self, surveyed: Surveyed, goal: Goal) -> Grouped | Decisions:
        """Gives decisions where there is nothing to choose: those in force still stand, or no shot is left."""
        before, fresh, unreadable = surveyed.before, surveyed.fresh, surveyed.files.unreadable
        matrix, (in_force, tried) = self.bench.matrix, (DecisionStore(self.bench.catalogue, slot) for slot in Slot)
        last, replaced = in_force.choice() if len(before) else None, before.in_families(surveyed.files.families)
        is_same = all(map(np.array_equal, (own[replaced] for own in _deciding(before)), _deciding(fresh)))
        if last and is_same and last.inputs == goal.inputs and not (goal.forget_moved or goal.afresh):
            return Decisions(before, last if goal.taste.interests else last._replace(offers=()), in_force.matches())
        shots = Ledger.joined([before[~before.gone & ~replaced], fresh])
        shots = shots.by_path() if len(fresh) else shots
        history = follow(before, shots, matrix, self.exclude, unreadable)
        if not self.accept_missing:
            refuse_if_half_mounted(history, surveyed.scanned.circumstances.unlisted, self.exclude)
        history = replace(history, gone=history.gone & (not goal.forget_moved))
        shots, gone = replace(shots, id=history.ids(shots)), before[history.gone]
        vectors = gone.vector if surveyed.scanned.last else matrix.rows_of(gone)  # the matrix may be another
        gone = replace(gone, gone=np.ones(len(gone), bool), vector=vectors)
        if not len(shots):
            return Decisions(gone, last or ChoiceSummary(goal.taste.key, str(goal.budget)), {})
        was_kept = at_rows(before.kept, history.earlier, False)
        # The user has reviewed a dry run's choice, so that is the one to go on from, unless they ask to see a new one.
        if (shown := tried.choice()) and shown.rehearses == goal.rules and not (goal.afresh and self.is_dry_run):
            history, last = follow(tried.ledger(), shots, matrix, self.exclude, unreadable), shown
            goal = goal._replace(afresh=False)
        shots, others = Ledger.joined([shots, gone[gone.counts]]), gone[~gone.counts]
        return self._related(shots, others, was_kept, history, last, goal)

    def _related(
        self, shots: Ledger, others: Ledger, was_kept: Mask, history: History, last: ChoiceSummary | None, goal: Goal
    ) -> Grouped:
        stored = StoredSpace(self.bench.matrix, shots, exactly=last is None)
        memory, unseen = memory_of(shots, history, last, goal.budget, goal.only_archived, goal.forget_moved)
        is_first = not last or goal.afresh or (last.budget == "auto" and goal.budget.kind != "auto")
        corrections = Corrections.none(len(shots)) if is_first else Corrections.since(history, shots)
        filing = filing_of(shots.paths, find_events(shots.taken), shots.vector, self.exclude.roots)
        precedence = Precedence(filing, memory.kept, corrections.was_outside & (shots.pin > 0))
        known = history.before if last else DecisionStore(self.bench.catalogue, Slot.DRY_RUN).ledger()
        is_reranked, has_budget = bool(last and goal.reranks(last)), goal.budget.kind != "auto"
        is_all_new = is_first or bool(last and is_reranked and (last.model, last.sampler) != (goal.model, goal.sampler))
        shots, unjudged, newly_named = _with_judgements(shots, history, is_all_new, is_reranked and has_budget)
        if goal.afresh:
            self.face_model.try_again()
        with closing(Evidence(self.bench, shots, self.face_model)) as evidence:
            shots = with_relations(shots, known, precedence, stored.space, goal.taste.head, evidence)
            if has_budget and goal.sampler == "default":
                shots = with_merits(shots, unjudged, stored.space, goal.taste.head, goal.taste.atlas, evidence)
        memory = replace(memory, new=memory.new | newly_named)
        ranked = unjudged | (is_reranked & (shots.basis > Basis.EARLIER))
        return Grouped(
            shots, others, stored, was_kept, ranked, last, memory, corrections, unseen, is_reranked, is_first
        )


def _with_judgements(shots: Ledger, history: History, is_all_new: bool, is_reranked: bool) -> tuple[Ledger, Mask, Mask]:
    """With those of the last pass. Also gives the shots that are to be judged, and those that have gained a name."""
    before, earlier = history.before, history.rows(len(shots))
    former = {name: at_rows(before.columns[name], earlier, 0) for name in _JUDGEMENT}
    columns = {name: np.where(earlier < 0, shots.columns[name], own) for name, own in former.items()}
    is_earlier = columns["basis"] == Basis.EARLIER
    has_changed = ~is_earlier & (at_rows(before.vector, earlier, -1) != shots.vector)
    unjudged = ~shots.gone & (is_all_new | (earlier < 0) | has_changed | (is_reranked & is_earlier))
    newly_named = ~shots.gone & ~is_earlier & (shots.names != "") & (at_rows(before.names, earlier, "") != shots.names)
    columns["basis"][unjudged & is_earlier] = Basis.FULL
    return replace(shots, **columns), unjudged, newly_named
