"""Has photos compared and looked at closely, and remembers the outcome."""

import logging
import math
import struct
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from rics_plugin.core.arrays import Mask
from rics_plugin.core.progress import track
from rics_plugin.core.workers import Lost, Pool
from rics_plugin.library.index import Files
from rics_plugin.library.scan import stamp_of
from rics_plugin.signals import findings, sketches
from rics_plugin.signals.base import Workbench
from rics_plugin.signals.findings import Examination, Inspection, Inspections, Look, Overlay, Request, Sight
from rics_plugin.signals.sketches import Comparison, Sketch
from rics_plugin.store.ledger import Ledger, lead_content, pictures_of, unpack

log = logging.getLogger(__name__)
_PACKED = struct.Struct("<ff?ffff")
_COMMIT_EVERY = 32
_COMPARISONS_PER_COMMIT = 10_000


class PendingError(Exception):
    """The look has been asked for, and will be there after `Evidence.fetch`."""


class _Question(NamedTuple):
    look: Look
    files: Files
    shots: list[int]


def subject_of(contents: Iterable[bytes], raw_stamp: int = 0) -> bytes:
    return b"".join([*contents, raw_stamp.to_bytes(8, signed=True)])


class Evidence:
    """Shots are rows of the ledger. None is the answer where a file cannot be read."""

    def __init__(self, bench: Workbench, shots: Ledger) -> None:
        self._catalogue, _, self._model, self._workers = bench
        self._stored, self._shots, self._sketch, self._new = bench.catalogue.measurements, shots, Sketch(), 0
        self._asked: dict[tuple[Look, bytes], _Question] = {}
        self._failed: set[tuple[Look, bytes]] = set()
        self.unread: list[int] = []  # changed or vanished before they could be looked at
        self.versions = f"{bench.model.identity} {findings.LOOKS}"

    def _content(self, shot: int) -> bytes:
        return lead_content(self._shots.files[shot])

    def compare(self, one: int, other: int, closely: bool = False) -> Comparison | None:
        """A close comparison needs both to have been inspected."""
        first, second = sorted((ours := self._content(one), self._content(other)))
        if first == second:
            return Comparison()
        look = findings.CLOSE_COMPARISON if closely else findings.COMPARISON
        if (packed := self._stored.get(look, first + second)) is None:
            left, right = (
                self._stored.get(findings.FINE_SKETCH if closely else self._sketch, own) for own in (first, second)
            )
            if not (left and right):
                return None
            self._stored.put(look, first + second, packed := _PACKED.pack(*sketches.compare(left, right)))
            self._new += 1
            if self._new % _COMPARISONS_PER_COMMIT == 0:
                self._catalogue.commit()
                log.info("Looking for takes: %d pairs compared", self._new)
        found = Comparison(*_PACKED.unpack(packed))
        return found if first == ours else found.reversed()

    def levels_apart(self, one: int, other: int) -> float:
        """Between their sketches, turned so that they agree best."""
        left, right = (self._stored.get(self._sketch, self._content(shot)) for shot in (one, other))
        return sketches.levels_apart(left, right) if left and right else math.inf

    def inspect(self, groups: Sequence[Sequence[int]], documents: Mask) -> Inspections:
        """Leaves out those that cannot be read. Fine sketches are large, so only groups with a document keep them."""
        wanted = {shot: has_document for group in groups for has_document in [documents[group].any()] for shot in group}
        stored = {shot: self._stored.get(findings.SHARPNESS, self._content(shot)) for shot in wanted}
        missing = [
            _Question(findings.SHARPNESS, unpack(self._shots.files[shot])[:1], [shot])
            for shot, found in stored.items()
            if not self._shots.gone[shot]
            if found is None
            or (found and wanted[shot] and not self._stored.get(findings.FINE_SKETCH, self._content(shot)))
        ]
        for place, sight in self._look_at(missing, "Judging takes"):
            (shot,) = missing[place].shots
            stored[shot] = sight.finding
            self._stored.put(findings.SHARPNESS, self._content(shot), sight.finding)
            self._stored.put(findings.FINE_SKETCH, self._content(shot), sight.fine_sketch if wanted[shot] else b"")
        return {shot: Inspection.from_bytes(found) for shot, found in stored.items() if found}

    def examination(self, shot: int) -> Examination | None:
        """This and the next two raise PendingError at first."""
        # With its id, since two files that were written in one tick of the clock have the same stamp.
        raw_stamp = int(self._shots.raw_stamp[shot] ^ self._shots.id[shot]) if self._shots.raw[shot] else 0
        found = self._finding(_Question(findings.EXAMINATION, pictures_of(self._shots.files[shot]), [shot]), raw_stamp)
        return Examination.from_bytes(found) if found else None

    def overlay(self, one: int, other: int) -> Overlay | None:
        if not (found := self._of_pair(findings.OVERLAY, one, other)):
            return None
        overlay = Overlay.from_bytes(found)
        return overlay if self._content(one) <= self._content(other) else overlay.reversed()

    def show_same_people(self, one: int, other: int) -> bool:
        return any(self._of_pair(findings.PEOPLE, one, other))

    def _of_pair(self, look: Look, one: int, other: int) -> bytes:
        files = sorted((unpack(self._shots.files[shot])[0] for shot in (one, other)), key=lambda file: file[1])
        return self._finding(_Question(look, tuple(files), [one, other]))

    def _finding(self, question: _Question, raw_stamp: int = 0) -> bytes:
        """Empty where it cannot be had."""
        key = question.look, subject_of((content for _, content in question.files), raw_stamp)
        if (found := self._stored.get(*key)) is not None:
            return found
        if key in self._failed or self._shots.gone[question.shots].any():
            return b""
        self._asked.setdefault(key, question)
        raise PendingError

    def fetch(self) -> None:
        keys, questions, self._asked = list(self._asked), list(self._asked.values()), {}
        self._failed.update(keys)
        for place, sight in self._look_at(questions, "Comparing look-alikes"):
            self._stored.put(*keys[place], sight.finding)
            self._failed.remove(keys[place])

    def _look_at(self, asked: Sequence[_Question], label: str) -> Iterator[tuple[int, Sight]]:
        """Yields places in `asked`, for the files that are still as they were indexed."""
        places = {Request(own.look, tuple(path for path, _ in own.files)): place for place, own in enumerate(asked)}
        sights = self._pool.map(places) if places else ()
        for done, (request, sight) in enumerate(track(sights, label, len(places), "looks"), 1):
            _, files, shots = asked[places[request]]
            if isinstance(sight, Lost):
                sight = Sight(list(map(stamp_of, request.paths)))
            if sight.stamps and all(
                self._catalogue.is_as_indexed(path, stamp, content)
                for (path, content), stamp in zip(files, sight.stamps, strict=True)
            ):
                yield places[request], sight
            else:
                self.unread += shots
            if done % _COMMIT_EVERY == 0:
                self._catalogue.commit()

    @cached_property
    def _pool(self) -> Pool[Request, Sight]:
        from rics_plugin.signals.closeup.inspector import Inspector  # the decoders take a while to import

        return Pool(Inspector(self._model.onnx_file, self._model.prepare()), self._workers)

    def close(self) -> None:
        if pool := self.__dict__.pop("_pool", None):
            pool.close()
