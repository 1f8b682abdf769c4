"""One command's dealings with digiKam, which must never show a tag that is not a photo's decision."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from enum import IntEnum
from functools import cached_property

import numpy as np

from rics_plugin.core.arrays import Ints
from rics_plugin.core.marks import DECISION_TAGS, Decision
from rics_plugin.hosts.base import Delivery, EditCheck, Guard, Host, Photos, Tags, Visit
from rics_plugin.hosts.digikam.carry import Reconciler
from rics_plugin.hosts.digikam.database import Database, Locator
from rics_plugin.hosts.digikam.setup import UnreadableDatabaseError, find_setup, look_for_setup
from rics_plugin.library.families import Digests, digest, family_of
from rics_plugin.library.index import Shot
from rics_plugin.library.scan import database_stamps
from rics_plugin.sidecars.base import Survey
from rics_plugin.store.catalogue import HOST_DATABASE, Catalogue, Note
from rics_plugin.store.ledger import Ledger, Reason, unpack
from rics_plugin.store.register import Register

_SETUP = Note("setup at the last mending", "")
_CAN_GO = {DECISION_TAGS["archive"]}
_STATE = Note("digikam state", "")  # of its settings and files, when a pass last went through
_COLLECTIONS = Note[Mapping[str, str]]("collections", {})


class _Mending(IntEnum):
    """The numbers are stored."""

    TRIED = 1  # the sidecar was written again, and digiKam has yet to scan it
    FAILED = 2


class Mender:
    """Has a sidecar that is right written once more, where digiKam has scanned it and still shows something else."""

    def __init__(self, catalogue: Catalogue, families: set[str], resync: bool, is_new: bool) -> None:
        self._catalogue, self._resync = catalogue, resync
        self._before = Register(catalogue).digests("stale tags")
        self._now = {path: own for path, own in self._before.items() if family_of(path) not in families}
        self._setup = self._setup_before = "" if is_new else catalogue.notes[_SETUP]

    def due(self, host: Database, survey: Survey, right: list[tuple[Shot, Decision]]) -> Iterator[str]:
        """From the shots whose sidecars need no change."""
        shown, setup = host.our_tags(path for shot, _ in right for path in shot.paths), host.setup
        self._setup = ascii(setup)
        remembered = {} if self._resync or self._setup != self._setup_before else self._before
        wrong = {
            path: shot
            for shot, decision in right
            for path in shot.paths
            if path in shown and shown[path] != {DECISION_TAGS[decision]} and (shot.tagged or shown[path] >= _CAN_GO)
        }
        for path, record in host.records(wrong).items():
            stamps = filter(None, (survey.index.stamp(path), survey.index.scan.sidecars.get(survey.names.main(path))))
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
            "rics from mending that. It must read sidecars, rescan modified files, and clean up as it does so (digiKam "
            "8: write tags to the metadata). See `rics doctor`. Until then, go by `rics list`, not by its filter."
        ]


class DigiKamGuard(Guard):
    """When digiKam meets a file that is identical to one it knows, it shows that one's tags and reads no sidecar."""

    def __init__(self, open: Callable[[], Database | None], shots: Ledger, mender: Mender, reads_tags: bool) -> None:
        self._open, self._shots, self._mender, self._reads_tags = open, shots, mender, reads_tags
        self._waiting: dict[int, str] = {}  # the keeper's file, by the copy's row

    def watch(self, paths: Collection[str]) -> EditCheck | None:
        if not (paths and (host := self._open())):
            return None
        version, then = host.version(), host.records(paths)
        return lambda some: (
            host.version() != version
            and any(path not in then or then[path].values != now.values for path, now in host.records(some).items())
        )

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
        """A copy waits for its archive tag while digiKam could show that tag on its keeper as well."""
        if not (shots and self._reads_tags and (host := self._open())):
            return set()
        relied_on = [
            (row, shot, *file)
            for shot, row in shots
            if not self._shots.kept[row]
            for file in self._relied_on(row, shot)
        ]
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
        return [remedy] * bool(held_back) + [waiting] * bool(self._waiting) + self._mender.notes()


class DigiKamVisit(Visit):
    def __init__(self, host: Host, catalogue: Catalogue, photos: Photos, unmoved: bool) -> None:
        self._host, self._catalogue, self._last_seen = host, catalogue, catalogue.notes[HOST_DATABASE]
        self._locator = Locator(photos, dict(catalogue.notes[_COLLECTIONS]) if unmoved else {})
        setup = look_for_setup(host.settings, host.roots)
        self._state = ascii((setup, database_stamps(setup.files))) if setup else ""
        self._is_new = bool(setup and str(setup.database) != self._last_seen)

    @cached_property
    def database(self) -> Reconciler | None:
        try:
            if setup := find_setup(self._host.settings, self._host.roots):
                database = Database(setup, self._locator)
                self._catalogue.notes[_COLLECTIONS] = self._locator.recognised
                return Reconciler(database)
            if self._last_seen:  # its stars must not simply lapse
                raise UnreadableDatabaseError(f"{self._last_seen}: digiKam's database was here last time, and is gone")
        except UnreadableDatabaseError:
            if not self._host.settings.writes_metadata:
                raise
        return None

    def _opened(self) -> Database | None:
        return self.database.db if self.database else None

    @property
    def database_file(self) -> str | None:
        if "database" not in vars(self):
            return self._last_seen
        return str(db.setup.database) if (db := self._opened()) else None

    def digests(self) -> Digests | None:
        if self._state and self._state == self._catalogue.notes[_STATE] and not self._is_new:
            return None
        return digest(db.states() if (db := self._opened()) else ())

    def guard(self, ledger: Ledger, families: set[str], resync: bool) -> Guard:
        mender = Mender(self._catalogue, families, resync, self._is_new)
        return DigiKamGuard(self._opened, ledger.present, mender, not self._host.sidecar_folder)

    def publish(self, tags: Tags) -> Delivery:
        self._catalogue.notes[_STATE] = self._state if self.database_file else ""
        return Delivery()

    def close(self) -> None:
        if opened := vars(self).get("database"):
            opened.db.close()
