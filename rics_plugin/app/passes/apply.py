"""Apply: stores a plan's decisions, and writes the sidecars that do not yet show them."""

import contextlib
import operator
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rics_plugin.app.news import news_of_archived
from rics_plugin.app.passes.plan import Plan
from rics_plugin.app.passes.survey import Surveyor
from rics_plugin.config import Settings
from rics_plugin.core.marks import Decision
from rics_plugin.hosts.base import EditCheck, Guard
from rics_plugin.library.families import Digests, digest_scan, family_of
from rics_plugin.library.index import Index, Shot, in_groups
from rics_plugin.library.scan import stamp_of
from rics_plugin.sidecars.base import SidecarFormat, Survey, Writer
from rics_plugin.sidecars.files import Attempts, Change, Perform, only_count
from rics_plugin.store.catalogue import HOST_DATABASES
from rics_plugin.store.decisions import DecisionStore
from rics_plugin.store.ledger import fingerprint_of
from rics_plugin.store.passes import PassLog, Slot
from rics_plugin.store.records import ChoiceSummary
from rics_plugin.store.register import Register


@dataclass
class Writes:
    attempts: Attempts
    written: int = 0  # shots, as is the next
    pending: int = 0
    changing: set[str] = field(default_factory=set)  # files
    unsettled: set[str] = field(default_factory=set)  # families
    overtaken: set[str] = field(default_factory=set)  # shots on which the user may have worked since the decision
    notes: list[str] = field(default_factory=list)
    shown: dict[str, Decision | None] = field(default_factory=dict)  # by the files whose sidecars are right
    digests: Digests = field(default_factory=dict)  # of the families, with the stamps that our own writes gave them


class _Job(NamedTuple):
    shot: Shot
    row: int  # in the ledger
    decision: Decision | None


@dataclass
class Tagging:
    surveyor: Surveyor
    format: SidecarFormat
    plan: Plan
    guard: Guard
    perform: Perform

    def run(self, index: Index, label: str) -> Writes:
        put_off = len(self.plan.flipped - index.families)
        self._writes = writes = Writes(Attempts(self.perform), pending=put_off, changing=set(index.changing))
        self._stuck: dict[int, str] = {}  # keepers that still show archive, by id
        self._rewritten: set[str] = set()
        self.ledger = ledger = self.plan.decisions.ledger
        inside = ledger.in_families(index.families)
        keeping, archiving = ledger.families(inside & ledger.kept), ledger.families(inside & ~ledger.kept)
        self._changed = archiving - self.surveyor.indexer.scanner.look_again(self.plan.surveyed.scanned, archiving)[1]
        # Keepers come first, so that a photo and its stand-in never both show archive.
        mixed = [sorted(keeping & archiving)] if keeping & archiving else []
        for part in index.parts([*in_groups(keeping - archiving), *mixed, *in_groups(index.families - keeping)], label):
            self._tag(part)
            self.surveyor.catalogue.commit()
        self.perform(partial(self.guard.finish, self._rewritten))
        writes.unsettled |= set(map(family_of, writes.changing | index.unreadable.keys()))
        return replace(writes, notes=self.guard.notes(writes.attempts.held_back))

    def _tag(self, part: Index) -> None:
        writes, visit, is_edited = self._writes, self.plan.surveyed.visit, self.guard.watch(part.contents)
        survey, shots = self.surveyor.shots(part, visit)
        writer = self.format.writer(self.surveyor.catalogue, survey, visit.databases)
        jobs, right = self._jobs(shots, writer)
        stale = self.guard.stale(survey, [(job.shot, job.decision) for job in right if job.decision])
        jobs += [job for job in right if not stale.isdisjoint(job.shot.paths)]
        for job in sorted(jobs, key=lambda job: job.decision != "keep"):
            shot, row, decision = job
            work_out = partial(writer.tagging, shot, decision, stale)
            if self._attempt(shot.paths, decision, work_out if self._may_write(job, survey, is_edited) else None):
                self._rewritten |= stale.intersection(shot.paths)
            elif shot.tagged == "archive" and decision == "keep":
                self._stuck[self.ledger.id[row]] = shot.path
        for path, untagging in writer.untagging(self.surveyor.indexer.scanner.exclude):
            self._attempt([path], None, untagging)
        writes.unsettled |= {family_of(shot.path) for shot in shots if shot.doubt}
        self.perform(writer.tidy)
        writes.digests |= digest_scan(part.scan)

    def _attempt(self, paths: list[str], decision: Decision | None, work_out: Callable[[], Change] | None) -> bool:
        if change := work_out and self._writes.attempts(paths[0], work_out):
            self._writes.written += change.altered
            self._writes.shown |= dict.fromkeys(paths, decision)
        else:
            self._writes.pending += 1
            self._writes.unsettled.add(family_of(paths[0]))
        return bool(change)

    def _jobs(self, shots: list[Shot], writer: Writer) -> tuple[list[_Job], list[_Job]]:
        """For the shots that are due, and for those that are right as they are."""
        fingerprints = np.array([fingerprint_of(shot.files) for shot in shots], np.int64)
        placed = list(zip(shots, self.ledger.present.rows_by_fingerprint(fingerprints).tolist(), strict=True))
        waiting, jobs, right = self.guard.must_wait([own for own in placed if own[1] >= 0]), [], []
        for shot, row in placed:
            decision: Decision = "keep" if row >= 0 and self.ledger.kept[row] else "archive"
            is_left_bare = self.plan.goal.only_archived and decision == "keep" and not shot.tagged
            if row < 0:  # it has changed since the decision
                self._writes.changing.add(shot.path)
            elif row in waiting:
                self._attempt(shot.paths, None, None)
                jobs += [_Job(shot, row, None)] if shot.tagged == "archive" else []
            elif writer.is_due(shot, decision) and not is_left_bare:
                jobs.append(_Job(shot, row, decision))
            else:
                right.append(_Job(shot, row, decision))
                self._writes.shown |= dict.fromkeys(shot.paths, None if is_left_bare else decision)
        return jobs, right

    def _may_write(self, job: _Job, survey: Survey, is_edited: EditCheck | None) -> bool:
        (shot, row, decision), writes = job, self._writes
        if not decision:
            return True
        if waits_for := self._stuck.get(self.ledger.stand_in[row]):
            writes.attempts.held_back[shot.path] = f"its stand-in {waits_for} is still tagged for the archive"
            return False
        # A photo that changed since it was read may have metadata that its seed lacks.
        if any(own in writes.changing or stamp_of(own) != survey.index.stamp(own) for own in shot.paths):
            writes.changing.add(shot.path)
            return False
        if decision == "archive" and self._has_late_marks(shot, row, survey, is_edited):
            writes.changing.add(shot.path)
            writes.overtaken.add(shot.path)
            return False
        return True

    def _has_late_marks(self, shot: Shot, row: int, survey: Survey, is_edited: EditCheck | None) -> bool:
        """They may have come since the decision: in a file, or in the host before this survey or after it."""
        if family_of(shot.path) in self._changed or any(map(survey.has_other_side_files, shot.paths)):
            return True
        news = is_edited and news_of_archived(self.ledger.entry(row), self.surveyor.entry(shot))
        return bool(is_edited and (news or is_edited(shot.paths)))


class Applied(NamedTuple):
    plan: Plan
    slot: Slot
    choice: ChoiceSummary
    files: Index  # with the families in which a decision flipped
    writes: Writes


@dataclass(frozen=True)
class Tagger:
    surveyor: Surveyor
    format: SidecarFormat
    settings: Settings  # they are only stored, for the commands that read these decisions
    resync: bool

    def apply(self, plan: Plan) -> Applied:
        catalogue, surveyed = self.surveyor.catalogue, plan.surveyed
        # These go with the commit of the decisions, so that no kill can lose a write that they call for.
        Register(catalogue).save_unsettled(surveyed.files.families | plan.flipped)
        catalogue.notes[HOST_DATABASES] = surveyed.visit.database_files
        tried = DecisionStore(catalogue, Slot.DRY_RUN)
        if plan.is_new and (shown := tried.choice()) and shown.rehearses == plan.goal.rules:
            tried.save_choice(shown._replace(rehearses=""))
        # With a sidecar folder, the library is not ours to touch.
        for leftover in () if self.surveyor.folder else surveyed.scanned.files.leftovers:
            with contextlib.suppress(OSError):
                os.unlink(leftover)
        choice = self._store(plan, Slot.IN_FORCE, rehearses="") if plan.is_new else plan.completed()
        return self._tag(plan, Slot.IN_FORCE, choice, "Tagging", operator.call)

    def preview(self, plan: Plan) -> Applied:
        """Keeps the plan beside the decisions in force, and counts the writes that it calls for."""
        choice = self._store(plan, Slot.DRY_RUN, plan.goal.rules if plan.is_new else "")
        writes = (applied := self._tag(plan, Slot.DRY_RUN, choice, "Checking", only_count)).writes
        return applied._replace(writes=replace(writes, pending=writes.pending + writes.written, written=0))

    def _store(self, plan: Plan, slot: Slot, rehearses: str) -> ChoiceSummary:
        store = DecisionStore(self.surveyor.catalogue, slot)
        store.save(plan.decisions._replace(choice=plan.decisions.choice._replace(inputs="", rehearses=rehearses)))
        self.surveyor.catalogue.commit()
        store.save_choice(choice := plan.completed()._replace(inputs=plan.goal.inputs, rehearses=rehearses))
        return choice

    def _tag(self, plan: Plan, slot: Slot, choice: ChoiceSummary, label: str, perform: Perform) -> Applied:
        PassLog(self.surveyor.catalogue, slot).save_settings(self.settings)
        index = self.surveyor.indexer.widened(plan.surveyed.files, plan.surveyed.scanned, plan.flipped)
        guard = plan.surveyed.visit.guard(plan.decisions.ledger, index.families, self.resync)
        writes = Tagging(self.surveyor, self.format, plan, guard, perform).run(index, label)
        return Applied(plan, slot, choice, index, writes)
