"""One command's dealings with darktable."""

import contextlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cached_property

from rics_plugin.hosts.base import EditCheck, Finding, Guard, Host
from rics_plugin.hosts.darktable.carry import Reconciler
from rics_plugin.hosts.darktable.library import Library
from rics_plugin.hosts.darktable.setup import TITLE, Setup
from rics_plugin.hosts.desktop import DesktopVisit, UnreadableDatabaseError, count_known
from rics_plugin.library.families import Digests, digest
from rics_plugin.library.scan import Scan
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.ledger import Ledger

_REMEDY = (
    'In darktable, select the photos that are held back and use "write sidecar files" under history stack '
    "(or import them again, if the file is right)."
)


@dataclass(frozen=True)
class _DarktableGuard(Guard):
    open: Callable[[], Library | None]

    def watch(self, paths: Collection[str]) -> EditCheck | None:
        library = self.open() if paths else None
        return library.watch(paths, lambda record: (record.values, record.duplicates)) if library else None

    def notes(self, held_back: Collection[str]) -> list[str]:
        return [_REMEDY] if held_back else []


class DarktableVisit(DesktopVisit):
    def __init__(self, host: Host, catalogue: Catalogue, setup: Setup | None) -> None:
        super().__init__(host, catalogue, [setup.library, setup.tags] if setup else [], setup)
        self._setup = setup

    @cached_property
    def _library(self) -> Library | None:
        return self.if_there(lambda: self.closing(Library(self._setup)) if self._setup else None)

    @cached_property
    def databases(self) -> list[Reconciler]:
        return [Reconciler(self._library, self.host.dialects[0])] if self._library else []

    def digests(self) -> Digests:
        return digest(self._library.states() if self._library else ())

    def guard(self, ledger: Ledger, families: set[str], resync: bool) -> Guard:
        return _DarktableGuard(lambda: self._library)


def check_darktable(host: Host, setup: Setup | None, scan: Scan) -> Iterator[Finding]:
    if not setup:
        message = "No library of darktable's was found on this machine."
        yield Finding("warning", TITLE, message, "Set host.database, or stars that only it holds pin nothing.")
        return
    try:
        with contextlib.closing(Library(setup)) as library:
            known = {path for path, _ in library.states() if path in scan.photos}
        yield count_known(TITLE, setup.library, len(known), scan, "Import the library, or set host.database.")
    except UnreadableDatabaseError as error:
        yield error.finding(host)
    if not setup.reads_tags:
        remedy = (
            'Under preferences > storage, have it write XMP files, or under import, turn on "import tags from XMP".'
        )
        yield Finding("warning", TITLE, "It reads no tags from sidecars, so ours never appear.", remedy)
