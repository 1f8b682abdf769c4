"""Compares and inspects photos for the sampler, and remembers the outcome."""

import logging
import struct
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from rics_plugin.features.model import Model
from rics_plugin.library.scan import Stamp, stamp_of
from rics_plugin.progress import track
from rics_plugin.sampling import quality, sketches
from rics_plugin.sampling.arrays import Mask
from rics_plugin.sampling.quality import Inspection
from rics_plugin.sampling.sketches import Comparison
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.ledger import Ledger, lead_content, lead_path
from rics_plugin.workers import Lost, in_workers

log = logging.getLogger(__name__)
_PACKED = struct.Struct("<ff?ffff")
_COMMIT_EVERY = 32
_COMPARISONS_PER_COMMIT = 10_000


@dataclass
class CachedEvidence:
    catalogue: Catalogue
    model: Model
    workers: int
    shots: Ledger
    unread: list[int] = field(default_factory=list)  # changed or vanished before they could be inspected
    _new: int = 0

    def _content(self, shot: int) -> bytes:
        return lead_content(self.shots.files[shot])

    def compare(self, one: int, other: int, closely: bool = False) -> Comparison | None:
        ours = self._content(one)
        first, second = sorted((ours, self._content(other)))
        if first == second:
            return Comparison()
        key = first + second + bytes([sketches.VERSION, closely])
        if (packed := self.catalogue.comparison(key)) is None:
            pair = [self._fine_sketch(c) if closely else self.catalogue.sketch(c) for c in (first, second)]
            if not all(pair):
                return None
            self.catalogue.put_comparison(key, packed := _PACKED.pack(*sketches.compare(*pair)))
            self._new += 1
            if self._new % _COMPARISONS_PER_COMMIT == 0:
                self.catalogue.commit()
                log.info("Looking for bursts: %d pairs compared", self._new)
        found = Comparison(*_PACKED.unpack(packed))
        return found if first == ours else found.reversed()

    def _fine_sketch(self, content: bytes) -> bytes:
        return (self.catalogue.inspection(content, quality.VERSION) or (b"", b""))[1]

    def inspect(self, groups: Sequence[Sequence[int]], documents: Mask) -> Mapping[int, Inspection]:
        """Fine sketches are large, so they are kept only for groups with a document."""
        wanted = {shot: bool(documents[group].any()) for group in groups for shot in group}
        stored = {shot: self.catalogue.inspection(self._content(shot), quality.VERSION) for shot in wanted}
        missing = {
            lead_path(self.shots.files[shot]): shot
            for shot, found in stored.items()
            if not self.shots.gone[shot] and (found is None or (found[0] and wanted[shot] and not found[1]))
        }
        for done, (path, result) in enumerate(self._inspect_files(sorted(missing)), 1):
            shot = missing[path]
            stamp, maps, sketch = (stamp_of(path), b"", b"") if isinstance(result, Lost) else result
            if not self.catalogue.is_as_indexed(path, stamp, content := self._content(shot)):
                self.unread.append(shot)
            else:
                stored[shot] = found = maps, sketch if wanted[shot] else b""
                self.catalogue.put_inspection(content, quality.VERSION, *found)
            if done % _COMMIT_EVERY == 0:
                self.catalogue.commit()
        return {shot: Inspection.from_bytes(found[0]) for shot, found in stored.items() if found and found[0]}

    def _inspect_files(self, paths: list[str]) -> Iterator[tuple[str, tuple[Stamp | None, bytes, bytes] | Lost]]:
        if paths:
            from rics_plugin.steps.inspector import Inspector  # the decoders take a while to import

            inspector = Inspector(self.model.onnx_file, self.model.prepare())
            yield from track(in_workers(inspector, paths, self.workers), "Judging bursts", len(paths))
