"""Reads the sidecars and side files of some families, but only those that have changed since they were last read."""

import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import chain

from rics_plugin.core.errors import BadFileError, RicsError, UsageError, cause
from rics_plugin.library.families import family_of
from rics_plugin.library.index import Index
from rics_plugin.library.scan import Stamp, split_suffix, stamp_of
from rics_plugin.library.side_files import SideFiles
from rics_plugin.sidecars.base import SidecarFolder, Survey, formats_beside_photos
from rics_plugin.sidecars.dialect import Dialects
from rics_plugin.sidecars.names import SidecarNames
from rics_plugin.store.catalogue import Catalogue, Note
from rics_plugin.store.records import SidecarSummary, Summaries, Synced
from rics_plugin.store.repositories import PathTable

_Table = PathTable[SidecarSummary]
_Read = Callable[[str], SidecarSummary | None]
_FOLDER_IN_USE = Note("sidecar folder", "")


def survey_sidecars(catalogue: Catalogue, index: Index, folder: SidecarFolder | None, dialects: Dialects) -> Survey:
    scan, side_files, formats = index.scan, SideFiles(index.scan), formats_beside_photos()
    owners, stamps = chain(index.contents, index.unreadable, scan.links), scan.sidecars | scan.sides
    needed = {side: stamps[side] for path in owners for side in side_files.of(path)}
    stored = catalogue.sidecars.of(index.families)
    beside = _summaries(catalogue.sidecars, stored, needed, lambda path: formats[split_suffix(path)[1]].read(path))
    in_folder, sharing = _survey_folder(catalogue, index, folder) if folder else ({}, {})
    synced = catalogue.synced.of(index.families)
    return Survey(index, SidecarNames.of(scan, dialects), side_files, beside, synced, folder, in_folder, sharing)


def check_sidecar_folder(catalogue: Catalogue, folder: SidecarFolder) -> None:
    """Its favourites must not lapse, and we must not fill the mount point."""
    was_in_use = not catalogue.folder_sidecars.is_empty() and catalogue.notes[_FOLDER_IN_USE] == str(folder.path)
    if not folder.path.parent.is_dir() or (was_in_use and not any(folder.files())):
        raise RicsError(
            f"{folder.path}: the sidecar folder is gone or empty. Is its disk not mounted? Nothing was written. "
            "To start afresh there, run `rics clean` first."
        )
    catalogue.notes[_FOLDER_IN_USE] = str(folder.path)


def _survey_folder(catalogue: Catalogue, index: Index, folder: SidecarFolder) -> tuple[Summaries, dict[str, set[str]]]:
    table, sharing = catalogue.folder_sidecars, defaultdict(set)
    for photo in index.contents:
        if not (name := folder.name_of(photo)):
            raise UsageError(f"host.paths: found no folder that holds {photo}; accepted: all of the library")
        sharing[name].add(photo)
    photos = chain(index.contents, index.unreadable, stored := table.of(index.families))
    stamps = {own: stamp for own in photos if (stamp := index.scan.in_folder.get(own) or stamp_of(folder.name_of(own)))}
    return _summaries(table, stored, stamps, lambda photo: folder.format.read(folder.name_of(photo))), sharing


def _summaries(table: _Table, stored: Summaries, stamps: Mapping[str, Stamp], read: _Read) -> Summaries:
    """One for each of `stamps`. The table's other `stored` rows are dropped."""
    summaries = {path: stored[path] for path, stamp in stamps.items() if path in stored and stored[path].stamp == stamp}
    for path in stamps.keys() - summaries.keys():
        try:
            summaries[path] = read(path) or SidecarSummary(stamps[path])
            table.put(path, summaries[path])
        except (BadFileError, OSError) as error:
            summaries[path] = SidecarSummary(stamps[path], error=cause(error))
    table.forget(stored.keys() - stamps.keys())
    return summaries


def follow_sidecars(
    catalogue: Catalogue, departed: Collection[str], arrived: Mapping[str, bytes], sidecars: Mapping[str, Stamp]
) -> None:
    """`arrived` has the content of each new path."""
    if not (departed and arrived):
        return
    families = set(map(family_of, departed))
    synced, before = catalogue.synced.of(families), {n: own.stamp for n, own in catalogue.sidecars.of(families).items()}
    known: dict[object, Synced | None] = {}
    names = SidecarNames(before)
    for path in sorted(synced.keys() & departed):
        for key in _keys(path, synced[path].content, names, before):
            other = known.setdefault(key, synced[path])
            if other and other.content != synced[path].content:
                known[key] = None
    names = SidecarNames(sidecars)
    for path, content in arrived.items():
        if state := next(filter(None, map(known.get, _keys(path, content, names, sidecars))), None):
            catalogue.synced.put(path, state)
    catalogue.commit()


def _keys(path: str, content: bytes, names: SidecarNames, stamps: Mapping[str, Stamp]) -> Iterator[object]:
    """A sidecar keeps its size and time. Where clocks are coarse many share those, so the surest key comes first."""
    for sign in (content, os.path.basename(path), split_suffix(path)[1]):
        yield from ((sign, stamps[name].size, stamps[name].mtime_ns) for name in names.existing(path))
