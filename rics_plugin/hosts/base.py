"""What a photo manager is to rics. Every method has a default that does nothing, so a host overrides what it has."""

from __future__ import annotations

import logging
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from rics_plugin.config import HostSettings
from rics_plugin.core.errors import HostError
from rics_plugin.core.marks import Decision, Marks
from rics_plugin.core.registry import Registry
from rics_plugin.library.families import Digests, digest
from rics_plugin.library.index import Shot
from rics_plugin.library.names import name_number
from rics_plugin.library.scan import Scan, Stamp
from rics_plugin.sidecars.base import Survey
from rics_plugin.sidecars.dialect import UNKNOWN_HOST, Dialects
from rics_plugin.sidecars.files import Change
from rics_plugin.store.catalogue import Catalogue

if TYPE_CHECKING:  # the daemon has a host, and must stay small
    from rics_plugin.sidecars.database import HostDatabase
    from rics_plugin.store.ledger import Ledger

log = logging.getLogger(__name__)
EditCheck = Callable[[list[str]], bool]
Photos = Callable[[], Mapping[str, Stamp]]  # of the library, which take a while to list


class Finding(NamedTuple):
    """Of `rics doctor`."""

    status: Literal["ok", "warning", "problem"]
    check: str
    message: str
    remedy: str | None = None


class Tags(NamedTuple):
    """What a pass has left in the sidecars."""

    ledger: Ledger
    families: Collection[str]  # those that it looked at
    shown: Mapping[str, Decision | None]  # by their files, where that is as it should be
    resync: bool


class Delivery(NamedTuple):
    """How telling the host went."""

    error: str | None = None
    queued: int = 0  # shots that it has not been told of, since it is down or has not indexed them
    unsettled: Set[str] = frozenset()  # their families
    notes: Sequence[str] = ()


class Guard:
    """Has a say in the writing of one pass's tags."""

    def watch(self, paths: Collection[str]) -> EditCheck | None:
        """For a host in which the user may be at work: tells later whether some of these have been edited since."""
        return None

    def must_wait(self, shots: Sequence[tuple[Shot, int]]) -> set[int]:
        """Of these shots, each with its row in the ledger, the rows that must not show archive yet."""
        return set()

    def stale(self, survey: Survey, right: list[tuple[Shot, Decision]]) -> set[str]:
        """Of these shots, the files whose sidecar is to be written although it is right."""
        return set()

    def notes(self, held_back: Collection[str]) -> list[str]:
        return []

    def finish(self, rewritten: set[str]) -> None:
        """Once the tags are written."""


class Visit:
    """One command's dealings with a host."""

    error: str | None = None  # why `marks` are only those last seen
    is_unchanged: bool = False  # it is known to say what it said at the last pass, so `digests` is spared
    database_files: Mapping[str, str] = {}  # that it reads, by host; they are kept in the note HOST_DATABASES

    @cached_property
    def marks(self) -> Mapping[str, Marks]:
        """What the user has said in the host, by file. It adds to what the files say."""
        return {}

    def digests(self) -> Digests:
        """Of all that it says."""
        return digest((path, name_number(own.to_json())) for path, own in self.marks.items())

    @cached_property
    def databases(self) -> Sequence[HostDatabase]:
        """Those that a sidecar can overwrite. Raises HostError if one cannot be read and something is at stake."""
        return ()

    def guard(self, ledger: Ledger, families: set[str], resync: bool) -> Guard:
        return Guard()

    def publish(self, tags: Tags) -> Delivery:
        return Delivery()

    def untagging(self, photos: Set[str], notes: list[str]) -> Change:
        """Makes it forget our tags, once they are out of these photos' sidecars. May raise HostError."""
        return Change()

    def close(self) -> None:
        pass


def if_readable(visit: Visit) -> Visit:
    """For a dry run, which can do without a database."""
    try:
        _ = visit.databases
    except HostError as error:
        log.warning("A real run would stop here. %s", error)
        return Visit()
    return visit


class Host(Protocol):
    """Making one reads nothing."""

    settings: HostSettings
    roots: Sequence[str]
    sidecar_folder: Path | None
    title: str = ""  # as its makers spell it
    database_names: Sequence[str] = ()  # patterns by which a host.database is known to be its own
    setup_steps: str = ""  # printed by `rics init`
    after_clean: str = ""  # what is left for the user to do

    def __init__(self, settings: HostSettings, roots: Sequence[str], sidecar_folder: Path | None) -> None:
        self.settings, self.roots, self.sidecar_folder = settings, roots, sidecar_folder

    @property
    def dialects(self) -> Dialects:
        """Several where it is not known which version reads the sidecars."""
        return UNKNOWN_HOST

    def is_installed(self) -> bool:
        """Whether this user has its settings. Asked of every host where the config names none, so it must be quick."""
        return False

    def has_library(self) -> bool | None:
        """Whether it has photos in these folders, or None if that cannot be told. It is quick, and never raises."""
        return None

    def clashes(self) -> Iterator[str]:
        """Faults of the config, each as "key: found ...; accepted: ..."."""
        if self.settings.url:
            yield "host: found a value; accepted: a url only with name: photoprism or name: immich"
        yield from self._needs_paths(bool(self.sidecar_folder))

    def _needs_paths(self, is_needed: bool) -> Iterator[str]:
        if is_needed and len(self.roots) > 1 and not self.settings.paths:
            yield "host.paths: found none; accepted: where each of the library's folders lies in PhotoPrism's originals"

    def watched_files(self) -> list[str]:
        """The daemon runs a pass when one of them changes."""
        return []

    def check(self, scan: Scan, catalogue: Catalogue | None, workers: int) -> Iterable[Finding]:
        return ()

    def visit(self, catalogue: Catalogue, photos: Photos, nothing_moved: bool) -> Visit:
        """`photos` and `nothing_moved` serve a host that knows the library under another name."""
        return Visit()


class NoHost(Host):
    title = "no photo manager in particular"


_BUILT_IN = {
    "digikam": "digikam:DigiKam",
    "darktable": "darktable:Darktable",
    "lightroom": "lightroom:Lightroom",
    "photoprism": "photoprism:PhotoPrism",
    "immich": "immich:Immich",
    "none": "base:NoHost",
}
HOSTS = Registry[Host]("rics.hosts", __package__, _BUILT_IN)
