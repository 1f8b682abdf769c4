"""One command's dealings with digiKam, which must never show a tag that is not a photo's decision."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from enum import IntEnum
from functools import cached_property

import numpy as np

from rics_plugin.core.arrays import Ints
from rics_plugin.core.marks import DECISION_TAGS, Decision
from rics_plugin.hosts.base import EditCheck, Guard, Host, Photos
from rics_plugin.hosts.desktop import DesktopVisit
from rics_plugin.hosts.digikam.carry import Reconciler, reconcilers
from rics_plugin.hosts.digikam.collections import Locator
from rics_plugin.hosts.digikam.database import Database
from rics_plugin.hosts.digikam.setup import find_setup, look_for_setup
from rics_plugin.library.families import Digests, digest, family_of
from rics_plugin.library.index import Shot
from rics_plugin.sidecars.base import Survey
from rics_plugin.sidecars.dialect import Dialect
from rics_plugin.store.catalogue import Catalogue, Note
from rics_plugin.store.ledger import Ledger, Reason, unpack
from rics_plugin.store.register import Register

_SETUP = Note("setup at the last mending", "")
_CAN_GO = {DECISION_TAGS["archive"]}
_COLLECTIONS = Note[Mapping[str, str]]("collections", {})


class _Mending(IntEnum):
    """The numbers are stored."""

    TRIED = 1  # the sidecar was written again, and digiKam has yet to scan it
    FAILED = 2


class Mender:
    """Has a sidecar that is right written once more, where digiKam has scanned it and still shows something else."""

    def __init__(self, catalogue: Catalogue, families: set[str], resync: bool, is_new: bool, dialect: Dialect) -> None:
        self._catalogue, self._resync, self._dialect = catalogue, resync, dialect
        self._before = Register(catalogue).digests("stale tags")
        self._now = {path: own for path, own in self._before.items() if family_of(path) not in families}
        self._setup = self._setup_before = "" if is_new else catalogue.notes[_SETUP]

    def due(self, host: Database, survey: Survey, right: list[tuple[Shot, Decision]]) -> Iterator[str]:
        """From the shots whose sidecars need no change."""
        shown, setup = host.our_tags({path for shot, _ in right for path in shot.paths}), host.setup
        self._setup = ascii(setup)
        remembered = {} if self._resync or self._setup != self._setup_before else self._before
        wrong = {
            path: shot
            for shot, decision in right
            for path in shot.paths
            if path in shown and shown[path] != {DECISION_TAGS[decision]} and (shot.tagged or shown[path] >= _CAN_GO)
        }
        for path, record in host.records(wrong).items():
            sidecar = survey.index.scan.sidecars.get(survey.names.read_by(self._dialect, path))
            stamps = filter(None, (survey.index.stamp(path), sidecar))
            is_scanned = record.scanned_at(max(stamp.mtime_ns for stamp in stamps))
            is_futile = False in (setup.reads_sidecars, setup.rescans) or path in remembered
            if shown[path] if self._resync else is_scanned and not is_futile:
                yield path
            elif is_futile and (is_scanned or setup.reads_sidecars is False):
                self._now[path] = _Mending.FAILED
            elif path in remembered:
                self._now[path] = remembered[path]

    def save(self, tried: set[str]) -> None:
        now = self._now | dict.fromkeys(tried, _Mending.TRIED)
        if now != self._before or self._setup != self._setup_before:
            Register(self._catalogue).save_digests("stale tags", now)
            self._catalogue.notes[_SETUP] = self._setup

    def notes(self) -> list[str]:
        if not (failed := [path for path, own in self._now.items() if own == _Mending.FAILED]):
            return []
        return [
            f"digiKam shows a stale tag or none on {len(failed):,} files, such as {min(failed)}, and its settings keep "
            "rics from mending that. It must read sidecars, rescan modified files, and write tags to the metadata "
            "(digiKam 7: clean up as it rescans). See `rics doctor`. Until then, go by `rics list`, not by its filter."
        ]


class DigiKamGuard(Guard):
    """Sees to it that selecting by the archive tag in digiKam selects no keeper."""

    def __init__(self, open: Callable[[], Database | None], shots: Ledger, mender: Mender, reads_tags: bool) -> None:
        self._open, self._shots, self._mender, self._reads_tags = open, shots, mender, reads_tags
        self._waiting: dict[int, str] = {}  # the keeper's file, by the copy's row
        self._leading: dict[int, str] = {}  # groups' leaders, by their row

    def watch(self, paths: Collection[str]) -> EditCheck | None:
        host = self._open() if paths else None
        return host.watch(paths, lambda record: record.values) if host else None

    def stale(self, survey: Survey, right: list[tuple[Shot, Decision]]) -> set[str]:
        host = self._open() if survey.index.contents and self._reads_tags else None
        return set(self._mender.due(host, survey, right) if host else ())

    def finish(self, rewritten: set[str]) -> None:
        self._mender.save(rewritten)

    @cached_property
    def _named(self) -> Ints:
        shots = self._shots
        return np.column_stack([shots.rows_of(ids) for ids in (shots.stand_in, shots.leader, shots.related)])

    def must_wait(self, shots: Sequence[tuple[Shot, int]]) -> set[int]:
        shots = [(shot, row) for shot, row in shots if not self._shots.kept[row]]
        if not (shots and self._reads_tags and (host := self._open())):
            return set()
        return self._copies_waiting(host, shots) | self._leaders_waiting(host, shots)

    @cached_property
    def _decisions(self) -> dict[str, Decision]:
        return self._shots.decisions_by_file()

    def _leaders_waiting(self, host: Database, shots: list[tuple[Shot, int]]) -> set[int]:
        """A closed group shows its leader alone, and what is done to that can be done to all."""
        rows = {path: row for shot, row in shots for path in shot.paths}
        members = host.group_members(set(rows))
        found = {rows[leader]: leader for leader, member in members if self._decisions.get(member) == "keep"}
        self._leading |= found
        return set(found)

    def _copies_waiting(self, host: Database, shots: list[tuple[Shot, int]]) -> set[int]:
        """When digiKam meets a file identical to one it knows, it shows that one's tags and reads no sidecar."""
        relied_on = [(row, shot, *file) for shot, row in shots for file in self._relied_on(row, shot)]
        shown = host.our_tags({path for _, _, path, _ in relied_on})
        found = {
            row: path
            for row, shot, path, is_identical in relied_on
            if (is_identical and path not in shown) or (shown.get(path) == _CAN_GO and shot.tagged != "archive")
        }
        self._waiting |= found
        return set(found)

    def _relied_on(self, row: int, shot: Shot) -> Iterator[tuple[str, bool]]:
        """Its keepers' files, and whether it has an identical one."""
        contents = {content for _, content in shot.files}
        for keeper in filter(self._shots.kept.item, set(self._named[row].tolist()) - {-1}):
            for place, (path, content) in enumerate(unpack(self._shots.files[keeper])):
                if content in contents or (not place and self._shots.reason[row] == Reason.REPEAT):
                    yield path, content in contents

    def notes(self, held_back: Collection[str]) -> list[str]:
        waiting = (
            f"{len(self._waiting):,} copies wait for their archive tag until digiKam shows the photo that stays, such "
            f"as {min(self._waiting.values(), default='')}, or its filter could select every copy. Use Tools > Scan "
            "for new Items, and run rics again. If digiKam does not manage these photos, set host.name: none."
        )
        remedy = (
            "In digiKam, select the photos that are held back and use Item > Write Metadata to File "
            "(or Reread Metadata From File, if the file is right)."
        )
        leading = (
            f"{len(self._leading):,} archived photos get no tag, since each leads a group in digiKam that holds a "
            f"keeper, such as {min(self._leading.values(), default='')}. Make the keeper its leader, or ungroup it."
        )
        notes = {remedy: held_back, waiting: self._waiting, leading: self._leading}
        return [note for note, cases in notes.items() if cases] + self._mender.notes()


class DigiKamVisit(DesktopVisit):
    def __init__(self, host: Host, catalogue: Catalogue, photos: Photos, unmoved: bool) -> None:
        setup = look_for_setup(host.settings, host.roots)
        super().__init__(host, catalogue, [setup.database] if setup else [], setup)
        self._locator = Locator(photos, dict(catalogue.notes[_COLLECTIONS]) if unmoved else {})

    @cached_property
    def _database(self) -> Database | None:
        def opening() -> Database | None:
            setup = find_setup(self.host.settings, self.host.roots)
            return self.closing(Database(setup, self._locator)) if setup else None

        if database := self.if_there(opening):
            self.catalogue.notes[_COLLECTIONS] = self._locator.recognised
        return database

    @cached_property
    def databases(self) -> list[Reconciler]:
        return reconcilers(self._database, self.host.dialects) if self._database else []

    def digests(self) -> Digests:
        return digest(self._database.states() if self._database else ())

    def guard(self, ledger: Ledger, families: set[str], resync: bool) -> Guard:
        mender = Mender(self.catalogue, families, resync, self.is_new, self.host.dialects[0])
        return DigiKamGuard(lambda: self._database, ledger.present, mender, not self.host.sidecar_folder)
