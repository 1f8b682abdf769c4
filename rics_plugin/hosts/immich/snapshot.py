"""What Immich holds for some files just now, asked for in the way that takes the fewest calls."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

from rics_plugin.core.marks import DECISION_TAGS, TAG_ROOT
from rics_plugin.hosts.immich.api import Api, Asset
from rics_plugin.hosts.immich.values import Values
from rics_plugin.hosts.server import FEW
from rics_plugin.library.xmp import keywords
from rics_plugin.library.xmp.packet import NOT_XML_TEXT

_OURS = {f"{TAG_ROOT}/{tag}" for tag in DECISION_TAGS.values()}


class Record(NamedTuple):
    """An asset, less what need not be held for a whole library."""

    id: str
    owner: str
    is_offline: bool
    values: Values  # without the tags


def _users(tags: Iterable[str]) -> frozenset[str]:
    return frozenset(tag for tag in tags if keywords.is_users((tag,)) and not NOT_XML_TEXT.search(tag))


def _with_parents(tags: Iterable[str]) -> frozenset[str]:
    return _users(name for tag in tags for name in accumulate(tag.split("/"), "{}/{}".format))


class Snapshot:
    def __init__(self, api: Api) -> None:
        self._api, self.taken = api, time.monotonic()
        self._records: dict[str, list[Record]] = {}
        self._tags: dict[str, list[str]] = {}  # by asset, as it gave them itself
        self._is_whole = False

    def expect(self, paths: Collection[str]) -> None:
        if not self._is_whole and len(self._records.keys() | paths) > FEW:
            self._records, self._is_whole = self._by_path(self._api.search("withExif")), True

    def records(self, path: str) -> list[Record]:
        """Several users may have the file. Where it is known which asset is the key's owner's, that one alone."""
        if path not in self._records:
            self.expect([path])
        if path not in self._records and not self._is_whole:
            name = self._api.paths.to_server(path) or ""
            found = self._by_path(self._api.search("withExif", originalPath=name)) if name and _is_text(name) else {}
            self._records[path] = found.get(path, [])
        records = self._records.get(path, [])
        return [own for own in records if len(records) > 1 and own.owner == self._api.user] or records

    @staticmethod
    def _by_path(assets: Iterable[tuple[str, Asset]]) -> dict[str, list[Record]]:
        found = defaultdict(list)
        for path, asset in assets:
            found[path].append(Record(asset.id, asset.ownerId, asset.isOffline, Values.of(asset)))
        return {path: sorted(set(records), key=lambda own: own.id) for path, records in found.items()}

    def values(self, path: str, seen: Values, is_final: bool) -> Values | None:
        """Unless it `is_final`, the tags `seen` stand where checking them would take a call for each of many assets."""
        if not (records := self.records(path)):
            return None
        tags = frozenset[str]().union(*(self._users_tags(own, seen.tags, is_final) for own in records))
        singles = (next(filter(None, own), None) for own in zip(*(own.values[2:] for own in records), strict=True))
        return Values._make((" ".join(own.id for own in records), tags, *singles))

    def shows_ours(self, path: str) -> bool:
        """Then it has linked the sidecar, and read it."""
        return all(map(self._shows_ours, self.records(path)))

    def _shows_ours(self, record: Record) -> bool:
        if self._is_searched(record):
            return record.id in self._with_ours
        return not _OURS.isdisjoint(self._own_tags(record))

    def _users_tags(self, record: Record, seen: frozenset[str], is_final: bool) -> frozenset[str]:
        if self._is_searched(record):
            # A search for a tag finds those below it too, so only the asset can tell which it really has.
            found = self._under_tags.get(record.id, set())
            if found == _with_parents(seen) and not (is_final and found):
                return seen
        elif self._is_whole and not is_final and record.id not in self._tags:
            return seen
        return _users(self._own_tags(record))

    def _is_searched(self, record: Record) -> bool:
        """Tags are each user's own, so a search tells nothing of a partner's."""
        is_unasked = self._is_whole and record.id not in self._tags
        return is_unasked and self._api.tags is not None and record.owner == self._owner

    @cached_property
    def _owner(self) -> str | None:
        """Without the right to ask, a single owner is the key's if a search for its tags finds anything."""
        owners = {own.owner for records in self._records.values() for own in records}
        return self._api.user or (owners.pop() if len(owners) == 1 and (self._under_tags or self._with_ours) else None)

    def _own_tags(self, record: Record) -> list[str]:
        if record.id not in self._tags:
            self._tags[record.id] = self._api.tags_of(record.id)
        return self._tags[record.id]

    @cached_property
    def _under_tags(self) -> dict[str, set[str]]:
        found = defaultdict(set)
        for tag in self._api.tags or ():
            for _, asset in self._api.search(tagIds=[tag.id]) if _users([tag.value]) else ():
                found[asset.id].add(tag.value)
        return found

    @cached_property
    def _with_ours(self) -> set[str]:
        ours = (tag.id for tag in self._api.tags or () if tag.value in _OURS)
        return {asset.id for tag in ours for _, asset in self._api.search(tagIds=[tag])}


def _is_text(name: str) -> bool:
    """Immich cannot have a file whose name is not UTF-8, and JSON cannot ask for one."""
    return name.encode(errors="replace").decode() == name
