"""Brings the catalogue and the feature matrix up to date with a scan."""

import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from rics_plugin.core.arrays import in_blocks
from rics_plugin.library.families import family_of, linked_families, split_scan
from rics_plugin.library.scan import Scan, Stamp, stamp_of
from rics_plugin.library.shots import possible_live_videos
from rics_plugin.models.model import Model
from rics_plugin.sidecars.renames import follow_sidecars
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.known import KnownContent
from rics_plugin.store.ledger import Ledger
from rics_plugin.store.matrix import FeatureMatrix
from rics_plugin.store.records import FileRecord

FAMILIES_AT_ONCE = 500


@dataclass
class Index:
    """Some families of the library, with their files."""

    scan: Scan
    families: set[str]
    contents: dict[str, bytes] = field(default_factory=dict)  # of the readable files
    unreadable: dict[str, str] = field(default_factory=dict)
    embedded: set[str] = field(default_factory=set)
    changing: set[str] = field(default_factory=set)  # still being written; they count as they last were
    departed: list[str] = field(default_factory=list)

    def add(self, other: "Index") -> None:
        for ours, theirs in zip(self.scan.kinds, other.scan.kinds, strict=True):
            ours |= theirs
        self.scan.links |= other.scan.links
        self.scan.symlinks |= other.scan.symlinks
        self.families |= other.families
        self.contents |= other.contents
        self.unreadable |= other.unreadable
        self.embedded |= other.embedded
        self.changing |= other.changing

    def parts(self, groups: Sequence[Sequence[str]]) -> Iterator["Index"]:
        """One for each group of families, so that memory does not grow with their number."""
        if self.scan.links:
            groups = _with_links_joined(groups, linked_families(self.scan.links))
        for families, scan in zip(groups, split_scan(self.scan, groups), strict=True):
            paths = [*scan.photos, *scan.videos]
            contents = {path: self.contents[path] for path in paths if path in self.contents}
            unreadable = {path: self.unreadable[path] for path in paths if path in self.unreadable}
            yield replace(self, scan=scan, families=set(families), contents=contents, unreadable=unreadable)


def _with_links_joined(groups: Sequence[Sequence[str]], linked: dict[str, list[str]]) -> list[list[str]]:
    """Families that a link joins go into the first group that has one of them."""
    joined: list[list[str]] = []
    placed: set[str] = set()
    for group in groups:
        joined.append([])
        for family in group:
            if family not in placed:
                placed.update(relatives := linked.get(family, [family]))
                joined[-1] += relatives
    return joined


def in_groups(families: Sequence[str]) -> list[Sequence[str]]:
    return [families[block] for block in in_blocks(len(families), FAMILIES_AT_ONCE)]


def keepers_first(families: set[str], ledger: Ledger) -> list[Sequence[str]]:
    """So that a photo and its stand-in never both show archive. Families with both decisions go together."""
    inside = ledger.in_families(families)
    keeping, archiving = (set(map(family_of, ledger[inside & (ledger.kept == kept)].paths)) for kept in (True, False))
    mixed = [sorted(keeping & archiving)] if keeping & archiving else []
    return [*in_groups(sorted(keeping - archiving)), *mixed, *in_groups(sorted(families - keeping))]


@dataclass(frozen=True)
class Indexer:
    catalogue: Catalogue
    matrix: FeatureMatrix
    model: Model
    workers: int
    settle_seconds: float

    def __call__(self, scan: Scan, families: set[str], retry: bool = False) -> Index:
        catalogue, index, records = self.catalogue, Index(scan, families), self.catalogue.files(families)
        stamps = scan.photos | {path: scan.videos[path] for path in possible_live_videos(scan)}
        index.departed = [path for path in records if path not in stamps]
        # Renaming a folder leaves its files' stamps alone, so they need not even be read.
        moved = {(os.path.basename(path), records[path].stamp): records[path] for path in index.departed}
        unknown = {}
        for path, stamp in stamps.items():
            record = records.get(path) or moved.get((os.path.basename(path), stamp))
            if record and record.stamp == stamp and (self._is_known(record) or (record.error and not retry)):
                _accept(index, path, record)
                if path not in records:
                    catalogue.put_file(path, record)
            else:
                unknown[path] = stamp
        catalogue.commit()

        scanned = time.time()
        if unknown:
            self._embed(index, unknown)
        index.changing |= _still_changing(unknown, scanned, self.settle_seconds)
        for path in index.changing:
            index.contents.pop(path, None)
            index.unreadable.pop(path, None)
            if path in records and self._is_known(records[path]):
                _accept(index, path, records[path])
                catalogue.put_file(path, records[path])
            else:
                catalogue.forget("files", [path])
        arrived = {path: content for path, content in index.contents.items() if index.departed and path not in records}
        follow_sidecars(catalogue, index.departed, arrived, scan.sidecars)
        return index

    def _is_known(self, record: FileRecord) -> bool:
        return bool(record.content and self.catalogue.knows(record.content, self.matrix.model, self.matrix.length))

    def _embed(self, index: Index, stamps: dict[str, Stamp]) -> None:
        from rics_plugin.signals.embed import embed_files, store_vectors  # the decoders take a while to import

        known = KnownContent(self.catalogue.folder, self.matrix.model, self.matrix.length)
        for batch in embed_files(self.model, sorted(stamps), known, self.workers):
            store_vectors(self.matrix, batch)
            for path, reading in batch:
                if reading.changing or (reading.stamp and reading.stamp != stamps[path]):
                    index.changing.add(path)
                else:
                    _accept(index, path, record := FileRecord(stamps[path], reading.content, reading.error))
                    if reading.stamp:
                        self.catalogue.put_file(path, record)
                if reading.content and reading.details:
                    self.catalogue.put_content(reading.content, *reading.details)
                if reading.vector is not None:
                    index.embedded.add(path)
            self.catalogue.commit()


def _accept(index: Index, path: str, record: FileRecord) -> None:
    if record.content:
        index.contents[path] = record.content
    else:
        index.unreadable[path] = record.error or ""


def _still_changing(stamps: dict[str, Stamp], scanned: float, settle_seconds: float) -> set[str]:
    """Waits until the newest file has had time to show that it is still being copied."""
    settled = {path: min(stamp.ctime_ns / 1e9, scanned) + settle_seconds for path, stamp in stamps.items()}
    time.sleep(max(0, max(settled.values(), default=0) - time.time()))
    return {path for path, moment in settled.items() if moment > scanned and stamp_of(path) != stamps[path]}
