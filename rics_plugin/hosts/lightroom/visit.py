"""One command's dealings with Lightroom. It reads a sidecar only when asked to, so nothing is carried into one."""

import time
from collections.abc import Collection, Sequence, Set
from functools import cache, cached_property
from pathlib import Path

from rics_plugin.hosts.base import Delivery, EditCheck, Guard, Host, Photos, Tags
from rics_plugin.hosts.desktop import DesktopVisit
from rics_plugin.hosts.lightroom.advice import NEVER_READ, why_unknown
from rics_plugin.hosts.lightroom.folders import Folders
from rics_plugin.hosts.lightroom.plugin import Plugin
from rics_plugin.hosts.lightroom.reading import Catalogues, Reading
from rics_plugin.library.families import Digests, digest
from rics_plugin.library.names import name_number
from rics_plugin.sidecars.database import HostDatabase
from rics_plugin.sidecars.files import Change
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.ledger import Ledger

_QUICK_SECONDS, _REST = 1.0, 4


class LightroomGuard(Guard):
    """Tells what the user has changed since the reading on which the decisions rest."""

    def __init__(self, reader: Catalogues, version: object, then: Reading, photos: Photos) -> None:
        self._reader, self._version, self._then, self._photos = reader, version, then, photos
        self._now: Reading | None = None
        self._rests_until = 0.0

    def watch(self, paths: Collection[str]) -> EditCheck:
        return self._is_edited

    def _is_edited(self, paths: list[str]) -> bool:
        start = time.monotonic()
        if start >= self._rests_until and (version := self._reader.version()) != self._version:
            self._version, self._now = version, Reading(self._reader.all_records(), self._photos)
            # Lightroom writes at every click, and a large catalogue must not be copied again for each photo.
            self._rests_until = (end := time.monotonic()) + _REST * (end - start - _QUICK_SECONDS)
        return (now := self._now) is not None and any(now.said_of(own) != self._then.said_of(own) for own in paths)


class LightroomVisit(DesktopVisit):
    def __init__(self, host: Host, state: Catalogue, files: Sequence[Path], folders: Folders, photos: Photos) -> None:
        super().__init__(host, state, files, (files, folders))
        self._files, self._photos, self._plugin = files, cache(photos), Plugin(state.folder)
        self._reader = self.closing(Catalogues(files, folders, state))
        self._version = self._reader.version()

    @cached_property
    def marks(self) -> Reading:
        return Reading(self.if_there(self._reader.all_records) or {}, self._photos)

    @cached_property
    def databases(self) -> Sequence[HostDatabase]:
        _ = self.marks  # which finds any fault
        return ()

    def digests(self) -> Digests:
        """Of unknown photos too: one that came while the catalogue was unchanged has no digest to differ from."""
        return digest((path, name_number(self.marks.said_of(path))) for path in self.marks.paths)

    def guard(self, ledger: Ledger, families: set[str], resync: bool) -> Guard:
        if families and self.marks.records:
            return LightroomGuard(self._reader, self._version, self.marks, self._photos)
        return Guard()

    def publish(self, tags: Tags) -> Delivery:
        was_there, notes = self._plugin.is_there, []
        if self.is_unchanged and was_there and not tags.families:
            return Delivery()
        if self.marks.records:
            self._plugin.show(self.marks, tags.ledger.decisions_by_file())
            notes = [] if was_there else [self._plugin.directions, NEVER_READ]
        else:
            self._plugin.show_nothing()
            notes = [] if self.host.settings.writes_metadata else [" ".join(why_unknown(self._files))]
        return super().publish(tags)._replace(notes=notes)

    def untagging(self, photos: Set[str], notes: list[str]) -> Change:
        return Change(make=self._plugin.show_nothing)
