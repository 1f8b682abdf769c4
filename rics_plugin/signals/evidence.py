"""Has photos compared and looked at closely, and remembers the outcome."""

import logging
import struct
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from rics_plugin.core.arrays import Mask
from rics_plugin.core.progress import track
from rics_plugin.core.workers import Lost, Pool
from rics_plugin.grouping.frames import PendingError
from rics_plugin.library.scan import VIDEO_SUFFIXES, split_suffix, stamp_of
from rics_plugin.models.model import Model
from rics_plugin.signals import findings, quality, sketches
from rics_plugin.signals.findings import Examination, Look, Overlay, Request, Sight
from rics_plugin.signals.quality import Inspection
from rics_plugin.signals.sketches import Comparison
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.ledger import Files, Ledger, lead_content, unpack

log = logging.getLogger(__name__)
_PACKED = struct.Struct("<ff?ffff")
_COMMIT_EVERY = 32
_COMPARISONS_PER_COMMIT = 10_000


def finding_key(look: Look, contents: Iterable[bytes], raw_stamp: int = 0) -> bytes:
    return b"".join([*contents, raw_stamp.to_bytes(8, signed=True), bytes([look, findings.VERSION])])


@dataclass
class CachedEvidence:
    catalogue: Catalogue
    model: Model
    workers: int
    shots: Ledger
    unread: list[int] = field(default_factory=list)  # changed or vanished before they could be looked at
    _asked: dict[bytes, tuple[Look, Files, list[int]]] = field(default_factory=dict)
    _failed: set[bytes] = field(default_factory=set)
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
                log.info("Looking for takes: %d pairs compared", self._new)
        found = Comparison(*_PACKED.unpack(packed))
        return found if first == ours else found.reversed()

    def levels_apart(self, one: int, other: int) -> float:
        return sketches.levels_apart(*(self.catalogue.sketch(self._content(shot)) for shot in (one, other)))

    def _fine_sketch(self, content: bytes) -> bytes:
        return (self.catalogue.inspection(content, quality.VERSION) or (b"", b""))[1]

    def inspect(self, groups: Sequence[Sequence[int]], documents: Mask) -> Mapping[int, Inspection]:
        """Fine sketches are large, so they are kept only for groups with a document."""
        wanted = {shot: has_document for group in groups for has_document in [documents[group].any()] for shot in group}
        stored = {shot: self.catalogue.inspection(self._content(shot), quality.VERSION) for shot in wanted}
        missing = [
            (Look.SHARPNESS, unpack(self.shots.files[shot])[:1], [shot])
            for shot, found in stored.items()
            if not self.shots.gone[shot] and (found is None or (found[0] and wanted[shot] and not found[1]))
        ]
        for place, sight in self._look_at(missing, "Judging takes"):
            (shot,) = missing[place][2]
            stored[shot] = found = sight.finding, sight.fine_sketch if wanted[shot] else b""
            self.catalogue.put_inspection(self._content(shot), quality.VERSION, *found)
        return {shot: Inspection.from_bytes(found[0]) for shot, found in stored.items() if found and found[0]}

    def examination(self, shot: int) -> Examination | None:
        files = tuple(file for file in unpack(self.shots.files[shot]) if split_suffix(file[0])[1] not in VIDEO_SUFFIXES)
        found = self._finding(
            Look.EXAMINATION, files, [shot], int(self.shots.raw_stamp[shot] * bool(self.shots.raw[shot]))
        )
        return Examination.from_bytes(found) if found else None

    def overlay(self, one: int, other: int) -> Overlay | None:
        if not (found := self._of_pair(Look.OVERLAY, one, other)):
            return None
        overlay = Overlay.from_bytes(found)
        return overlay if self._content(one) <= self._content(other) else overlay.reversed()

    def show_same_people(self, one: int, other: int) -> bool:
        return any(self._of_pair(Look.PEOPLE, one, other))

    def _of_pair(self, look: Look, one: int, other: int) -> bytes:
        files = sorted((unpack(self.shots.files[shot])[0] for shot in (one, other)), key=lambda file: file[1])
        return self._finding(look, tuple(files), [one, other])

    def _finding(self, look: Look, files: Files, shots: list[int], raw_stamp: int = 0) -> bytes:
        """Empty where it cannot be had."""
        key = finding_key(look, (content for _, content in files), raw_stamp)
        if (found := self.catalogue.comparison(key)) is not None:
            return found
        if key in self._failed or self.shots.gone[shots].any():
            return b""
        self._asked.setdefault(key, (look, files, shots))
        raise PendingError

    def fetch(self) -> None:
        asked, self._asked = self._asked, {}
        keys = list(asked)
        self._failed.update(keys)
        for place, sight in self._look_at(list(asked.values()), "Comparing look-alikes"):
            self.catalogue.put_comparison(keys[place], sight.finding)
            self._failed.remove(keys[place])

    def _look_at(self, asked: Sequence[tuple[Look, Files, list[int]]], label: str) -> Iterator[tuple[int, Sight]]:
        """Yields places in `asked`, for the files that are still as they were indexed."""
        if not asked:
            return
        places = {
            Request(look, tuple(path for path, _ in files)): place for place, (look, files, _) in enumerate(asked)
        }
        for done, (request, sight) in enumerate(track(self._pool.map(places), label, len(places), "looks"), 1):
            _, files, shots = asked[places[request]]
            if isinstance(sight, Lost):
                sight = Sight(list(map(stamp_of, request.paths)))
            if sight.stamps and all(
                self.catalogue.is_as_indexed(path, stamp, content)
                for (path, content), stamp in zip(files, sight.stamps, strict=True)
            ):
                yield places[request], sight
            else:
                self.unread += shots
            if done % _COMMIT_EVERY == 0:
                self.catalogue.commit()

    @cached_property
    def _pool(self) -> Pool[Request, Sight]:
        from rics_plugin.signals.closeup.inspector import Inspector  # the decoders take a while to import

        return Pool(Inspector(self.model.onnx_file, self.model.prepare()), self.workers)

    def close(self) -> None:
        if pool := self.__dict__.pop("_pool", None):
            pool.close()
