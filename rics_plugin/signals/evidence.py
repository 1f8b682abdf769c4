"""Has photos compared and looked at closely, and remembers the outcome."""

import logging
import math
import struct
from collections.abc import Callable, Iterable, Iterator, Sequence

from rics_plugin.core.arrays import Mask
from rics_plugin.signals import findings, sketches
from rics_plugin.signals.base import Workbench
from rics_plugin.signals.face_model import FaceModel
from rics_plugin.signals.faces import Faces
from rics_plugin.signals.findings import Examination, FaceHints, Inspection, Inspections, Look, Overlay, Request, Sight
from rics_plugin.signals.sketches import Comparison, Sketch
from rics_plugin.signals.viewing import Question, Viewing
from rics_plugin.store.ledger import Ledger, lead_content, pictures_of, unpack

log = logging.getLogger(__name__)
_PACKED = struct.Struct("<ff?ffff")
_COMMIT_EVERY = 32
_COMPARISONS_PER_COMMIT = 10_000


class PendingError(Exception):
    """The look has been asked for, and will be there after `Evidence.fetch`."""


def subject_of(contents: Iterable[bytes], raw_stamp: int = 0) -> bytes:
    return b"".join([*contents, raw_stamp.to_bytes(8, signed=True)])


class Evidence:
    """Shots are rows of the ledger. None is the answer where a file cannot be read."""

    def __init__(self, bench: Workbench, shots: Ledger, face_model: FaceModel) -> None:
        self._catalogue, self._model, self._face_model = bench.catalogue, bench.model, face_model
        self._viewing = Viewing(bench.catalogue, self._inspector, bench.workers)
        self._stored, self._shots, self._sketch, self._new = bench.catalogue.measurements, shots, Sketch(), 0
        self._asked: dict[tuple[Look, bytes], Question] = {}
        self._failed: set[tuple[Look, bytes]] = set()
        self.unread, self.close = self._viewing.unread, self._viewing.close

    @property
    def versions(self) -> str:
        return f"{self._model.identity} {findings.LOOKS} {self._face_model.is_at_hand}"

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
            Question(findings.SHARPNESS, unpack(self._shots.files[shot])[:1], [shot])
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

    def faces(self, shots: Iterable[int]) -> dict[int, Faces]:
        """Leaves out those in which none could be looked for."""
        found, missing = {}, []
        for shot in shots:
            hints = FaceHints(self._face_model.file, self._shots.boxes[shot])
            subject = self._content(shot) + ascii((self._model.name, bool(hints.detector), hints.boxes)).encode()
            if (stored := self._stored.get(findings.FACES, subject)) is not None:
                found[shot] = Faces.from_bytes(stored)
            elif any(hints) and not self._shots.gone[shot]:
                missing.append((subject, Question(findings.FACES, unpack(self._shots.files[shot])[:1], [shot], hints)))
        for place, sight in self._look_at([question for _, question in missing], "Judging faces"):
            subject, question = missing[place]
            self._stored.put(findings.FACES, subject, sight.finding)
            found[question.shots[0]] = Faces.from_bytes(sight.finding)
        return found

    def examination(self, shot: int) -> Examination | None:
        """This and the next two raise PendingError at first."""
        # With its id, since two files that were written in one tick of the clock have the same stamp.
        raw_stamp = int(self._shots.raw_stamp[shot] ^ self._shots.id[shot]) if self._shots.raw[shot] else 0
        found = self._finding(Question(findings.EXAMINATION, pictures_of(self._shots.files[shot]), [shot]), raw_stamp)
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
        return self._finding(Question(look, tuple(files), [one, other]))

    def _finding(self, question: Question, raw_stamp: int = 0) -> bytes:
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

    def _look_at(self, asked: Sequence[Question], label: str) -> Iterator[tuple[int, Sight]]:
        for done, seen in enumerate(self._viewing.look_at(asked, label), 1):
            yield seen
            if done % _COMMIT_EVERY == 0:
                self._catalogue.commit()

    def _inspector(self) -> Callable[[Request], Sight]:
        from rics_plugin.signals.closeup.inspector import Inspector  # the decoders take a while to import

        return Inspector(self._model, self._model.prepare())
