"""Writes the sidecars that do not yet show their shot's decision."""

import contextlib
import errno
import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from rics_plugin.errors import BadFileError, cause
from rics_plugin.hosts.digikam.carry import CannotCarryError
from rics_plugin.hosts.digikam.database import Database
from rics_plugin.library.families import family_of
from rics_plugin.library.patterns import Patterns
from rics_plugin.library.scan import stamp_of
from rics_plugin.marks import DECISION_TAGS, Decision
from rics_plugin.progress import track
from rics_plugin.sidecars.files import ChangedMeanwhileError
from rics_plugin.steps.changes import Changes
from rics_plugin.steps.gather import Shot, Survey
from rics_plugin.steps.index import Index, keepers_first
from rics_plugin.steps.merge import BadSidecarError
from rics_plugin.steps.options import Options
from rics_plugin.steps.survey import Surveyor, family_count
from rics_plugin.steps.write_xmp import XmpWriter
from rics_plugin.steps.write_yaml import YamlWriter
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
    shows_archive: bool = False


def stale_in_digikam(host: Database, ledger: Ledger) -> set[str]:
    """The photos on which it shows a tag of ours that is not their decision."""
    wanted = ledger.decisions_by_file()
    return {path for path, tags in host.our_tags().items() if path in wanted and tags != {DECISION_TAGS[wanted[path]]}}


def write_tags(surveyor: Surveyor, index: Index, ledger: Ledger, changes: Changes, options: Options) -> Writes:
    catalogue, writes, stuck = surveyor.catalogue, Writes(), dict[int, str]()
    host = surveyor.digikam.database if options.resync else None
    stale = stale_in_digikam(host, ledger) if host else set()
    parts, label = index.parts(keepers_first(index.families, ledger)), "Checking" if options.dry_run else "Tagging"
    for part in track(parts, label, len(index.families), "photos", family_count):
        survey = surveyor.survey(part)
        writer: Writer = YamlWriter(catalogue, part, survey.yaml) if survey.yaml else XmpWriter(surveyor, survey, stale)
        jobs, shown = _jobs(survey, writer, ledger, surveyor.settings.sidecar.only_archived)
        for job in jobs + [_Job(dict([outcast]), None) for outcast in writer.outcasts(changes.exclude)]:
            path = next(iter(job.contents))
            if waits_for := job.decision and stuck.get(ledger.stand_in[job.row]):
                writes.held_back[path] = f"its stand-in {waits_for} is still tagged for the archive"
            write = partial(writer.write, job.contents, job.decision, options.dry_run)
            if not waits_for and _holds_still(job, survey) and writes.attempt(path, write):
                shown |= dict.fromkeys(job.contents, job.decision)
            else:
                writes.pending += 1
                writes.unsettled.add(family_of(path))
                if job.shows_archive and job.decision == "keep":
                    stuck[ledger.id[job.row]] = path
        writes.unsettled |= {family_of(shot.path) for shot in survey.shots if shot.doubt}
        writes.shown |= shown if surveyor.settings.host.url else {}
        if not options.dry_run:
            writer.tidy()
            changes.written(part.scan)
        catalogue.commit()
    writes.unsettled |= set(map(family_of, index.changing | index.unreadable.keys()))
    if options.dry_run:
        writes.pending, writes.written = writes.pending + writes.written, 0
    elif not surveyor.settings.sidecar.yaml_folder:  # else the library is not ours to touch
        for leftover in index.scan.leftovers:
            with contextlib.suppress(OSError):
                os.unlink(leftover)
    return writes


def _jobs(
    survey: Survey, writer: Writer, ledger: Ledger, only_archived: bool
) -> tuple[list[_Job], dict[str, Decision | None]]:
    """With what the files of the other shots show."""
    jobs, shown = [], dict[str, Decision | None]()
    rows = ledger.present.rows_of(np.array([shot_id(pack(shot.files)) for shot in survey.shots], np.int64))
    for shot, row in zip(survey.shots, rows.tolist(), strict=True):
        decision: Decision = "keep" if ledger.kept[row] else "archive"
        if row < 0:  # it has changed since the decision
            survey.index.changing.add(shot.path)
        elif only_archived and decision == "keep" and not shot.tagged:
            shown |= {path: None for path, _ in shot.files}
        elif writer.is_due(shot, decision):
            jobs.append(_Job(dict(shot.files), decision, row, shot.tagged == "archive"))
        else:
            shown |= {path: decision for path, _ in shot.files}
    return sorted(jobs, key=lambda job: job.decision != "keep"), shown


def _holds_still(job: _Job, survey: Survey) -> bool:
    """A photo that changed since it was read may have metadata that its seed lacks."""
    if job.decision and any(p in survey.index.changing or stamp_of(p) != survey.stamp(p) for p in job.contents):
        survey.index.changing.add(next(iter(job.contents)))
        return False
    return True
