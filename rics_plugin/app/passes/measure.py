"""Measure: brings the catalogue and the feature matrix up to date with a scan."""

import os
import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from rics_plugin.app.passes.scan import Scanned, Scanner
from rics_plugin.library.index import Index
from rics_plugin.library.scan import Scan, Stamp, stamp_of
from rics_plugin.library.shots import possible_live_videos
from rics_plugin.sidecars.survey import follow_sidecars
from rics_plugin.signals.base import Signal, Workbench
from rics_plugin.store.catalogue import RAW_SIZES_OF_FORMAT_1
from rics_plugin.store.records import FileRecord

_SCAN_IS_STALE_AFTER_SECONDS = 60


class Measured(NamedTuple):
    scanned: Scanned
    files: Index


@dataclass(frozen=True)
class Indexer:
    bench: Workbench
    scanner: Scanner
    signals: Sequence[Signal]
    settle_seconds: float

    def measure(self, scanned: Scanned, retry: bool) -> Measured:
        """Scans once more if that took long, or if files were still being written."""
        started = time.time()
        index = self.index(scanned.files, scanned.families, retry)
        if (is_late := time.time() - started > _SCAN_IS_STALE_AFTER_SECONDS) or index.changing:
            embedded = index.embedded
            del index
            scanned = self.scanner.scan(None if is_late else scanned.hints)
            index = self.index(scanned.files, scanned.families)
            index.embedded.update(embedded)
        return Measured(scanned, index)

    def widened(self, index: Index, scanned: Scanned, families: set[str]) -> Index:
        """With those of `families` that are still as they were scanned."""
        return index.joined(self.index(*self.scanner.look_again(scanned, families - index.families)))

    def index(self, scan: Scan, families: set[str], retry: bool = False) -> Index:
        catalogue, records = self.bench.catalogue, self.bench.catalogue.files.of(families)
        stamps = scan.photos | {path: scan.videos[path] for path in possible_live_videos(scan)}
        index = Index(scan, families, departed=records.keys() - stamps.keys())
        # Renaming a folder leaves its files' stamps alone, so they need not even be read.
        moved = {(os.path.basename(path), records[path].stamp): records[path] for path in index.departed}
        unknown = {}
        for path, stamp in stamps.items():
            record = records.get(path) or moved.get((os.path.basename(path), stamp))
            if record and record.stamp == stamp and (self._is_known(record) or (record.error and not retry)):
                _accept(index, path, record)
                if path not in records:
                    catalogue.files.put(path, record)
            else:
                unknown[path] = stamp
        catalogue.commit()

        scanned = time.time()
        if unknown:
            self._embed(index, unknown)
        index.changing.update(_still_changing(unknown, scanned, self.settle_seconds))
        for path in index.changing:
            index.contents.pop(path, None)
            index.unreadable.pop(path, None)
            if path in records and self._is_known(records[path]):
                _accept(index, path, records[path])
                catalogue.files.put(path, records[path])
            else:
                catalogue.files.forget([path])
        arrived = {path: content for path, content in index.contents.items() if index.departed and path not in records}
        follow_sidecars(catalogue, index.departed, arrived, scan.sidecars)
        return index

    def _is_known(self, record: FileRecord) -> bool:
        stored, wanted = self.bench.catalogue.measurements, (self.bench.matrix.model, self.bench.matrix.length)
        return bool(record.content and not any(stored.lacking(record.content, *wanted, self.signals)))

    def _embed(self, index: Index, stamps: dict[str, Stamp]) -> None:
        from rics_plugin.signals.reader import KnownContent, embed_files  # the decoders take a while to import

        catalogue, matrix, model, workers = self.bench
        in_full = frozenset(catalogue.notes[RAW_SIZES_OF_FORMAT_1])
        known = KnownContent(catalogue.folder, matrix.model, matrix.length, self.signals, in_full)
        for batch in embed_files(model, sorted(stamps), known, workers):
            self.bench.add({own.content: own.vector for _, own in batch if own.content and own.vector is not None})
            for path, reading in batch:
                if reading.changing or (reading.stamp and reading.stamp != stamps[path]):
                    index.changing.add(path)
                else:
                    _accept(index, path, record := FileRecord(stamps[path], reading.content, reading.error))
                    if reading.stamp:
                        catalogue.files.put(path, record)
                if reading.content and reading.description:
                    catalogue.descriptions.put(reading.content, *reading.description)
                    for signal, value in reading.measured.items():
                        catalogue.measurements.put(signal, reading.content, value)
                if reading.vector is not None:
                    index.embedded.add(path)
            catalogue.commit()


def _accept(index: Index, path: str, record: FileRecord) -> None:
    if record.content:
        index.contents[path] = record.content
    else:
        index.unreadable[path] = record.error or ""


def _still_changing(stamps: dict[str, Stamp], scanned: float, settle_seconds: float) -> set[str]:
    """Waits until the newest file has had time to show that it is still being copied."""
    settled = {path: stamp.last_change(scanned) + settle_seconds for path, stamp in stamps.items()}
    time.sleep(max(0, max(settled.values(), default=0) - time.time()))
    return {path for path, moment in settled.items() if moment > scanned and stamp_of(path) != stamps[path]}
