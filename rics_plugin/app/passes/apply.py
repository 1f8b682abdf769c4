"""Writes the sidecars that do not yet show their shot's decision."""

import contextlib
import errno
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from rics_plugin.app.passes.gather import Shot, Survey
from rics_plugin.app.passes.latecomers import Latecomers
from rics_plugin.app.passes.measure import Index, keepers_first
from rics_plugin.app.passes.options import Options
from rics_plugin.app.passes.scan import Changes
from rics_plugin.app.passes.survey import Surveyor, family_count
from rics_plugin.core.errors import BadFileError, cause
from rics_plugin.core.marks import Decision
from rics_plugin.core.progress import track
from rics_plugin.hosts.digikam.carry import CannotCarryError
from rics_plugin.hosts.digikam.guard import Copies, Mender
from rics_plugin.library.families import family_of
from rics_plugin.library.patterns import Patterns
from rics_plugin.library.scan import stamp_of
from rics_plugin.sidecars.files import ChangedMeanwhileError
from rics_plugin.sidecars.folder_writer import YamlWriter
from rics_plugin.sidecars.xmp.merge import BadSidecarError
from rics_plugin.sidecars.xmp.writer import XmpWriter
from rics_plugin.store.ledger import Ledger, pack, shot_id

_ATTEMPTS = 3
_FOLDER_FAULTS = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOSPC, errno.EDQUOT)


class Writer(Protocol):
    def is_due(self, shot: Shot, decision: Decision) -> bool: ...

    def outcasts(self, exclude: Patterns) -> Iterator[tuple[str, bytes | None]]:
        """Photos that have become unreadable or excluded, and so lose our tag, with their last content."""

    def write(self, contents: Mapping[str, bytes | None], decision: Decision | None, dry_run: bool) -> bool:
        """Returns whether anything had to change. The scan gets the new stamps, if nobody else had a hand in them."""

    def tidy(self) -> None: ...


@dataclass
class Writes:
    written: int = 0  # shots, as is the next
    pending: int = 0
    failed: dict[str, str] = field(default_factory=dict)  # cause by sidecar or folder
    held_back: dict[str, str] = field(default_factory=dict)  # cause by photo
    unsettled: set[str] = field(default_factory=set)  # families
    overtaken: set[str] = field(default_factory=set)  # shots on which the user may have worked since the decision
    notes: list[str] = field(default_factory=list)
    shown: dict[str, Decision | None] = field(default_factory=dict)  # for a server: the photos that are right

    def attempt(self, path: str, write: Callable[[], bool]) -> bool:
        """Returns whether it went through. If not, the cause is noted."""
        for _ in range(_ATTEMPTS):
            try:
                self.written += write()
            except ChangedMeanwhileError:
                continue
            except CannotCarryError as error:
                self.held_back[path] = str(error)
            except BadSidecarError as error:
                self.failed[error.args[0]] = error.args[1]
            except (BadFileError, OSError, ValueError) as error:  # lxml refuses odd text with ValueError
                if isinstance(error, OSError) and error.errno in _FOLDER_FAULTS:
                    path = os.path.dirname(error.filename or path)
                self.failed[path] = cause(error)
            else:
                return True
            return False
        self.failed[path] = "another program keeps changing its sidecar"
        return False


class _Job(NamedTuple):
    contents: Mapping[str, bytes | None]
    decision: Decision | None
    row: int = -1  # in the ledger
    shot: Shot | None = None


def write_tags(surveyor: Surveyor, index: Index, ledger: Ledger, changes: Changes, options: Options) -> Writes:
    catalogue, tagger = surveyor.catalogue, _Tagger(surveyor, index, ledger, changes, options)
    writes = tagger.writes
    parts, label = index.parts(keepers_first(index.families, ledger)), "Checking" if options.dry_run else "Tagging"
    for part in track(parts, label, len(index.families), "photos", family_count):
        tagger.tag(part)
        catalogue.commit()
    writes.unsettled |= set(map(family_of, index.changing | index.unreadable.keys()))
    writes.notes = tagger.copies.notes() + tagger.mender.notes()
    if options.dry_run:
        writes.pending, writes.written = writes.pending + writes.written, 0
        return writes
    tagger.mender.save()
    if not surveyor.settings.sidecar.yaml_folder:  # else the library is not ours to touch
        for leftover in index.scan.leftovers:
            with contextlib.suppress(OSError):
                os.unlink(leftover)
    return writes


class _Tagger:
    def __init__(self, surveyor: Surveyor, index: Index, ledger: Ledger, changes: Changes, options: Options) -> None:
        self._surveyor, self._ledger, self._changes, self._dry_run = surveyor, ledger, changes, options.dry_run
        self.writes, self.copies = Writes(), Copies(ledger)
        self.mender = Mender(surveyor.catalogue, index.families, options.resync)
        self._stuck: dict[int, str] = {}  # keepers that still show archive, by id
        self._latecomers = Latecomers(surveyor, changes, ledger[ledger.in_families(index.families) & ~ledger.kept])

    def tag(self, part: Index) -> None:
        surveyor, writes, stale = self._surveyor, self.writes, set[str]()
        survey = self._latecomers.survey(part)
        writer: Writer = (
            YamlWriter(surveyor.catalogue, part, survey.yaml) if survey.yaml else XmpWriter(surveyor, survey, stale)
        )
        jobs, shown = self._jobs(survey, writer, stale)
        for job in jobs + [_Job(dict([outcast]), None) for outcast in writer.outcasts(self._changes.exclude)]:
            path = next(iter(job.contents))
            write = partial(writer.write, job.contents, job.decision, self._dry_run)
            if self._may_write(job, survey) and writes.attempt(path, write):
                shown |= dict.fromkeys(job.contents, job.decision)
                self.mender.tried(stale.intersection(job.contents))
            else:
                writes.pending += 1
                writes.unsettled.add(family_of(path))
                if job.shot and job.shot.tagged == "archive" and job.decision == "keep":
                    self._stuck[self._ledger.id[job.row]] = path
        writes.unsettled |= {family_of(shot.path) for shot in survey.shots if shot.doubt}
        writes.shown |= shown if surveyor.settings.host.url else {}
        if not self._dry_run:
            writer.tidy()
            self._changes.written(part.scan)

    def _jobs(self, survey: Survey, writer: Writer, stale: set[str]) -> tuple[list[_Job], dict[str, Decision | None]]:
        """With what the files of the other shots show. Fills `stale`."""
        rows = self._ledger.present.rows_of(np.array([shot_id(pack(shot.files)) for shot in survey.shots], np.int64))
        host = self._surveyor.digikam.database if survey.shots and not survey.yaml else None
        waiting = self.copies.waiting(host, survey.shots, rows.tolist()) if host else set()
        jobs, right, shown = [], [], dict[str, Decision | None]()
        for shot, row in zip(survey.shots, rows.tolist(), strict=True):
            decision: Decision = "keep" if row >= 0 and self._ledger.kept[row] else "archive"
            job = _Job(dict(shot.files), decision, row, shot)
            is_left_bare = self._surveyor.settings.sidecar.only_archived and decision == "keep" and not shot.tagged
            if row < 0:  # it has changed since the decision
                survey.index.changing.add(shot.path)
            elif row in waiting:
                self.writes.pending += 1
                self.writes.unsettled.add(family_of(shot.path))
                jobs += [_Job(job.contents, None)] if shot.tagged == "archive" else []
            elif writer.is_due(shot, decision) and not is_left_bare:
                jobs.append(job)
            else:
                right.append((job, shot, decision))
                shown |= dict.fromkeys(job.contents, None if is_left_bare else decision)
        if host:
            stale.update(self.mender.due(host, survey, [own[1:] for own in right]))
            jobs += [job for job, _, _ in right if not stale.isdisjoint(job.contents)]
        return sorted(jobs, key=lambda job: job.decision != "keep"), shown

    def _may_write(self, job: _Job, survey: Survey) -> bool:
        if not job.shot:
            return True
        path = job.shot.path
        if waits_for := self._stuck.get(self._ledger.stand_in[job.row]):
            self.writes.held_back[path] = f"its stand-in {waits_for} is still tagged for the archive"
            return False
        # A photo that changed since it was read may have metadata that its seed lacks.
        if any(own in survey.index.changing or stamp_of(own) != survey.stamp(own) for own in job.contents):
            survey.index.changing.add(path)
            return False
        if job.decision == "archive" and self._latecomers.concern(job.shot, self._ledger.entry(job.row), survey):
            survey.index.changing.add(path)
            self.writes.overtaken.add(path)
            return False
        return True
