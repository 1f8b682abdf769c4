"""A server's favourites, albums and people, kept in the catalogue so that only those that changed are read again."""

import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Set
from functools import cached_property
from typing import NamedTuple

import xxhash

from rics_plugin.core.marks import Marks, highest, marks_from_json
from rics_plugin.store.catalogue import Catalogue, Note

FAVOURITES, ALBUMS, PEOPLE = "favourites", "albums", "people"
TRUSTED_SECONDS = 6 * 3600.0  # not every change shows in a signature
_RENEWING_SECONDS = 2.0  # after so long, what is merely old waits for another pass
_INDEX = Note[Mapping[str, tuple[str, float, str]]]("server listings", {})
Members = Mapping[str, Marks]  # by local path


class Listing(NamedTuple):
    """The files of one album, say."""

    kind: str
    id: str
    signature: str | None  # changes when it does. Without one, it is read every time
    read: Callable[[Members], Members]  # from what it gave last time


class _Entry(NamedTuple):
    signature: str
    read_at: float
    digest: str


def _digest(text: str) -> str:
    return xxhash.xxh3_128_hexdigest(text.encode(errors="surrogatepass"))


class Listings:
    """With a read-only catalogue, what is read lasts for this command alone."""

    def __init__(self, catalogue: Catalogue, view: str) -> None:
        """`view` changes when the same answers would mean other files."""
        self._catalogue, self._view = catalogue, _digest(view)
        self._stored = {key: _Entry(*entry) for key, entry in catalogue.notes[_INDEX].items()}
        self._index, self._fresh = self._stored, dict[str, str]()

    @property
    def state(self) -> str:
        """Changes when `marks` do."""
        return _state(self._index)

    def update(self, listings: Iterable[Listing], missed: Set[str]) -> None:
        """All or nothing. The kinds that were `missed` stay as last seen."""
        wanted, now = {f"{own.kind} {own.id}": own for own in listings}, time.time()
        index = {key: own for key, own in self._stored.items() if key in wanted or key.split()[0] in missed}
        fresh, deadline = {}, time.monotonic() + _RENEWING_SECONDS
        for key in sorted(wanted, key=lambda key: index[key].read_at if key in index else 0):
            listing, entry = wanted[key], index.get(key)
            signature = f"{self._view} {listing.signature}"
            stands = entry and listing.signature is not None and entry.signature == signature
            if stands and entry and (0 <= now - entry.read_at < TRUSTED_SECONDS or time.monotonic() > deadline):
                continue
            members = listing.read(self._members(key))
            text = json.dumps({path: members[path].to_json() for path in sorted(members)})
            index[key] = _Entry(signature, now, _digest(self._view + text))
            if not entry or entry.digest != index[key].digest:
                fresh[key] = text
        self._index, self._fresh = index, fresh
        if self._catalogue.db.is_writable:
            self._save()

    def expire(self) -> None:
        """The next command reads them all again."""
        self._catalogue.notes[_INDEX] = {key: own._replace(signature="") for key, own in self._index.items()}

    @cached_property
    def marks(self) -> Members:
        if self.state == _state(self._stored):
            return self._catalogue.server_marks.all()
        inside, parts = tuple(self._catalogue.roots.prefixes.values()), defaultdict(list)
        for key in self._index:
            for path, own in self._members(key).items():
                parts[path].append(own)
        return {path: highest(own) for path, own in parts.items() if path.startswith(inside)}

    def _members(self, key: str) -> Members:
        text = self._fresh.get(key) or self._catalogue.db.value("SELECT data FROM blobs WHERE name = ?", _blob(key))
        return {path: marks_from_json(own) for path, own in json.loads(text or "{}").items()}

    def _save(self) -> None:
        catalogue, table = self._catalogue, self._catalogue.server_marks
        if self.state != _state(self._stored):
            old = table.all()
            table.forget(old.keys() - self.marks.keys())
            for path, own in self.marks.items():
                if old.get(path) != own:
                    table.put(path, own)
        for key, text in self._fresh.items():
            catalogue.db.put("blobs", _blob(key), text.encode())
        for key in self._stored.keys() - self._index.keys():
            catalogue.db.execute("DELETE FROM blobs WHERE name = ?", (_blob(key),))
        catalogue.notes[_INDEX] = self._index


def _blob(key: str) -> str:
    return f"server listing {key}"


def _state(index: Mapping[str, _Entry]) -> str:
    return _digest(ascii(sorted((key, own.digest) for key, own in index.items())))
