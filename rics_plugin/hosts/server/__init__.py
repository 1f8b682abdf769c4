"""What photo servers have in common: a JSON API, from which the user's marks come and which is told what changed."""

import os
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from functools import cached_property
from typing import NamedTuple

from rics_plugin.core.errors import HostError
from rics_plugin.core.marks import Decision, Marks
from rics_plugin.core.progress import track
from rics_plugin.hosts.base import Delivery, Finding, Host, Photos, Tags, Visit
from rics_plugin.hosts.server.listings import Listing, Listings
from rics_plugin.library.families import family_of
from rics_plugin.library.scan import Scan
from rics_plugin.sidecars.files import Change
from rics_plugin.store.catalogue import HOST_SERVER, Catalogue, Note

FEW = 200  # files, which are looked up one by one. For more, all that the server has is listed
_PUBLISHED = Note("server state", "")  # of the listings, at the end of the last pass
_MISSED = Note[list[str]]("server rights", [])  # those of which the user has been told


class News(NamedTuple):
    """All by local path."""

    decisions: Mapping[str, Decision]  # of every file that shows a tag
    due: Collection[str]  # the files that the server must be told of; one without a decision has lost its tag
    is_urgent: bool  # the user has asked for it


class Server(Host):
    rights: Mapping[str, str] = {}  # what is missed without each kind of listing, and the remedy

    @abstractmethod
    def photos(self) -> Collection[str]:
        """The files that it has, by local path."""

    @abstractmethod
    def listings(self, missed: set[str]) -> Iterator[Listing]:
        """Adds the kinds that the token may not read to `missed`."""

    @abstractmethod
    def connect(self, catalogue: Catalogue, nothing_moved: bool) -> "ServerVisit": ...

    def visit(self, catalogue: Catalogue, photos: Photos, nothing_moved: bool) -> Visit:
        return self.connect(catalogue, nothing_moved) if self.settings.url else Visit()

    def check(self, scan: Scan, catalogue: Catalogue | None, workers: int) -> Iterable[Finding]:
        name, url, missed = self.settings.name, self.settings.url, set[str]()
        if not url:
            remedy = "Set host.url, and put the token into the environment or host.token_file."
            message = "With no url, its favourites are no pins, and flips may not show."
            return [Finding("warning", name, message, remedy)]
        try:
            known = len(scan.photos.keys() & self.photos())
            list(self.listings(missed))
        except HostError as error:
            return [Finding("problem", name, str(error), "Check that it runs, and host.url and the token.")]
        message = f"{url} answers, and has {known:,} of the {len(scan.photos):,} photo files."
        lacking = [Finding("warning", name, self.rights[kind]) for kind in sorted(missed)]
        if known >= len(scan.photos) / 2:
            return [Finding("ok", name, message), *lacking]
        remedy = "Let it index the library, or set host.paths to the folders' names on the server."
        return [Finding("warning" if known else "problem", name, message, remedy), *lacking]


class ServerVisit(Visit):
    def __init__(self, server: Server, catalogue: Catalogue, nothing_moved: bool) -> None:
        self._server, self._catalogue, self._nothing_moved = server, catalogue, nothing_moved
        self._missed: set[str] = set()
        self._waiting: set[str] = set()  # files that the server has, and of which `_tell` has not told it
        self._rewritten: set[str] = set()  # files of which it must be told even if their tag is the same

    @abstractmethod
    def _tell(self, news: News, notes: list[str]) -> Iterator[str]:
        """Yields each file once the server has been told. The others stay due."""

    @abstractmethod
    def _untagging(self, photos: Set[str], notes: list[str]) -> Change: ...

    @cached_property
    def _listings(self) -> Listings:
        server = self._server
        listings = Listings(self._catalogue, ascii((server.settings.url, server.settings.paths, server.roots)))
        try:
            listings.update(server.listings(self._missed), self._missed)
        except HostError as error:
            self.error = str(error)
        return listings

    @cached_property
    def is_unchanged(self) -> bool:  # type: ignore[override]
        return self._listings.state == self._catalogue.notes[_PUBLISHED] and self._nothing_moved and not self.error

    @cached_property
    def marks(self) -> Mapping[str, Marks]:
        return self._listings.marks

    def publish(self, tags: Tags) -> Delivery:
        """What is due is the difference from what the server was last told, so no crash can lose a change."""
        catalogue, table, ledger, listings = self._catalogue, self._catalogue.told, tags.ledger, self._listings
        error, notes = self.error, self._notes_on_rights()
        if tags.resync or catalogue.notes[HOST_SERVER] != self._server.settings.url:
            table.forget(table.all())
            catalogue.notes[HOST_SERVER] = self._server.settings.url
        if tags.resync:
            listings.expire()
        table.forget(path for path in self._rewritten if tags.shown.get(path))
        told, shots = table.of(tags.families), ledger[ledger.in_families(tags.families)].paths_by_file()
        # A photo that was excluded while the server was down must still lose its tag there.
        shown = {own: None for own in told.keys() - shots.keys() if told[own] and os.path.exists(own)} | {**tags.shown}
        due = {path for path, decision in shown.items() if told.get(path) != decision}
        if due and not error:
            decisions = {path: decision for path, decision in (ledger.decisions_by_file() | shown).items() if decision}
            telling = self._tell(News(decisions, frozenset(due), tags.resync), notes)
            try:
                for done, path in enumerate(track(telling, f"Telling {self._server.settings.name}", len(due)), 1):
                    # A server may hide a Live Photo's video, so a shot counts as told with any of its files.
                    for own in due.intersection(shots.get(path, [path])) - self._waiting:
                        table.put(own, shown[own])
                        due.remove(own)
                    if done % 100 == 0:
                        catalogue.commit()
                # What has lost its tag and is unknown to the server needs no telling.
                table.forget(untagged := {path for path in due if not shown[path]} - self._waiting)
                due -= untagged
            except HostError as failure:
                error = str(failure)
        table.forget([path for path in told if path not in shown and path not in shots])
        catalogue.commit()
        catalogue.notes[_PUBLISHED] = listings.state  # is committed with the digests for which it vouches
        return Delivery(error, len({shots.get(path, [path])[0] for path in due}), set(map(family_of, due)), notes)

    def _notes_on_rights(self) -> list[str]:
        known = self._catalogue.notes[_MISSED]
        self._catalogue.notes[_MISSED] = sorted(self._missed.union(known))
        return [self._server.rights[kind] for kind in sorted(self._missed.difference(known))]

    def untagging(self, photos: Set[str], notes: list[str]) -> Change:
        """After a run in which the server was down, the sidecars no longer tell which photos were tagged."""
        return self._untagging(self._catalogue.told.all().keys() | photos, notes)
