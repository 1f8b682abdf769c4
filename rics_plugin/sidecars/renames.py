"""Follows sidecars to their new names, so that a change inside a photo is carried over even if it moved as well."""

import os
from collections.abc import Iterator, Mapping, Sequence

from rics_plugin.library.families import family_of
from rics_plugin.library.scan import Stamp, split_suffix
from rics_plugin.sidecars.files import SidecarNames
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.records import Synced


def follow_sidecars(
    catalogue: Catalogue, departed: Sequence[str], arrived: Mapping[str, bytes], sidecars: Mapping[str, Stamp]
) -> None:
    """`arrived` has the content of each new path."""
    if not (departed and arrived):
        return
    families = set(map(family_of, departed))
    synced, before = catalogue.synced(families), {n: own.stamp for n, own in catalogue.sidecars(families).items()}
    known: dict[object, Synced | None] = {}
    names = SidecarNames(before)
    for path in filter(synced.__contains__, departed):
        for key in _keys(path, synced[path].content, names, before):
            other = known.setdefault(key, synced[path])
            if other and other.content != synced[path].content:
                known[key] = None
    names = SidecarNames(sidecars)
    for path, content in arrived.items():
        if state := next(filter(None, map(known.get, _keys(path, content, names, sidecars))), None):
            catalogue.put_synced(path, state)
    catalogue.commit()


def _keys(path: str, content: bytes, names: SidecarNames, stamps: Mapping[str, Stamp]) -> Iterator[object]:
    """A sidecar keeps its size and time. Where clocks are coarse many share those, so the surest key comes first."""
    for sign in (content, os.path.basename(path), split_suffix(path)[1]):
        yield from ((sign, stamps[name].size, stamps[name].mtime_ns) for name in names.existing(path))
