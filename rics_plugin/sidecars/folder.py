"""The formats whose sidecars lie in a folder of their own, and hold nothing that a photo could lose."""

import contextlib
import os
from abc import abstractmethod
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from rics_plugin.core.errors import BadFileError, BadSidecarError, cause
from rics_plugin.core.marks import Decision, Marks
from rics_plugin.library.index import Shot
from rics_plugin.library.paths import Patterns
from rics_plugin.library.scan import stamp_of
from rics_plugin.sidecars import files
from rics_plugin.sidecars.base import SidecarFolder, SidecarFormat, Survey, Writer
from rics_plugin.sidecars.files import MAX_SIDECAR_BYTES, Change
from rics_plugin.store.catalogue import Catalogue, Note
from rics_plugin.store.records import SidecarSummary
from rics_plugin.store.repositories import PathTable

_VERSION = Note("sidecar folder version", 1)


class FolderFormat(SidecarFormat):
    limit: int = MAX_SIDECAR_BYTES
    version: int = 1  # raising it has the files that are already tagged looked at again

    @abstractmethod
    def parse(self, data: bytes) -> tuple[Marks, list[Decision]]:
        """What the user says in it, and which of our tags it has. Raises BadFileError."""

    @abstractmethod
    def with_decision(self, data: bytes, decision: Decision | None) -> bytes:
        """`data` is empty for a new file. If the result is, the file is deleted."""

    def read(self, path: str) -> SidecarSummary | None:
        data, stamp = files.read_bytes(path, self.limit)
        marks, decisions = self.parse(data)
        return stamp and SidecarSummary(stamp, marks, next(iter(decisions), None), self._is_right(data, decisions))

    def _is_right(self, data: bytes, decisions: list[Decision]) -> bool:
        with contextlib.suppress(BadFileError):  # it is reported when it is written
            return len(decisions) == 1 and self.with_decision(data, decisions[0]) == data
        return False

    def change(self, path: str, decision: Decision | None, photos: Sequence[str] = ()) -> Change:
        old, stamp = files.read_bytes(path, self.limit)
        if (new := self.with_decision(old, decision)) == old:
            return Change()

        def write() -> None:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            files.write_sidecar(path, new, stamp, photos)

        return Change(1, write if new else partial(files.delete_sidecar, path, stamp), deletes=not new)

    def writer(self, catalogue: Catalogue, survey: Survey, hosts: object) -> Writer:
        assert survey.folder
        if catalogue.notes[_VERSION] != self.version:
            for photo, summary in catalogue.folder_sidecars.all().items():
                catalogue.folder_sidecars.put(photo, summary._replace(consistent=False))
            survey.in_folder.update({photo: own._replace(consistent=False) for photo, own in survey.in_folder.items()})
            catalogue.notes[_VERSION] = self.version
        return _FolderWriter(self, survey.folder, catalogue.folder_sidecars, survey)


@dataclass
class _FolderWriter(Writer):
    format: FolderFormat
    folder: SidecarFolder
    table: PathTable[SidecarSummary]
    survey: Survey

    def is_due(self, shot: Shot, decision: Decision) -> bool:
        summaries = map(self.survey.in_folder.get, shot.paths)
        return not all(summary and summary.decision == decision and summary.consistent for summary in summaries)

    def tagging(self, shot: Shot, decision: Decision | None, even_if_right: Container[str]) -> Change:
        names = dict.fromkeys(map(self.folder.name_of, shot.paths))
        photos = ([own for own in shot.paths if self.folder.name_of(own) == name] for name in names)
        changes = [self._change(own, decision) for own in photos]
        return Change(any(own.altered for own in changes), lambda: [own.make() for own in changes])

    def untagging(self, exclude: Patterns) -> Iterator[tuple[str, Callable[[], Change]]]:
        for photo, summary in sorted(self.survey.in_folder.items()):
            is_out = photo in self.survey.index.unreadable or (exclude.matches(photo) and os.path.exists(photo))
            if summary.decision and is_out and not self.survey.sharers(photo):
                yield photo, partial(self._change, [photo], None)

    def _change(self, photos: list[str], decision: Decision | None) -> Change:
        name, stamps = self.folder.name_of(photos[0]), self.survey.index.scan.in_folder
        is_as_scanned = stamp_of(name) == stamps.get(photos[0])
        with _blaming(name):
            change = self.format.change(name, decision, photos)

        def make() -> None:
            with _blaming(name):
                change.make()
                summary = self.format.read(name)
            self.table.forget(() if summary else photos)
            for photo in photos:
                if summary:
                    self.table.put(photo, summary)
                if summary and is_as_scanned and decision:
                    stamps[photo] = summary.stamp

        return Change(change.altered, make)


@contextlib.contextmanager
def _blaming(sidecar: str) -> Iterator[None]:
    try:
        yield
    except BadFileError as error:
        raise BadSidecarError(sidecar, cause(error)) from error
    except OSError as error:
        error.filename = sidecar
        raise
