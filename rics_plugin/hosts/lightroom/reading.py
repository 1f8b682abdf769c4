"""What the catalogues say of the library. It is kept in the state, since they can be gigabytes."""

import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from pathlib import Path

from rics_plugin import __version__
from rics_plugin.core.marks import Marks, highest, marks_from_json
from rics_plugin.core.text import fold
from rics_plugin.hosts.base import Photos
from rics_plugin.hosts.desktop import RecordReader, UnreadableDatabaseError
from rics_plugin.hosts.lightroom.folders import Folders
from rics_plugin.hosts.lightroom.setup import TITLE
from rics_plugin.hosts.lightroom.tables import Photo, read_photos
from rics_plugin.store.catalogue import Catalogue, Note

# A photo's marks as JSON, and when it was last touched, by its UUID in each catalogue that has it.
Record = tuple[str, dict[str, float]]
IN_USE = Note[Sequence[str]]("lightroom catalogues", ())  # those that had photos of the library
_RECORDS = Note[Mapping[str, Record]]("lightroom records", {})
_READ_AT = Note("lightroom records' version", "")


class Reading(Mapping[str, Marks]):
    """By the paths of the library's files, which a catalogue may spell in another case or with other accents."""

    def __init__(self, records: Mapping[str, Record], photos: Photos) -> None:
        self.records, self._photos = records, photos

    @cached_property
    def _by_folded(self) -> dict[str, str]:
        return {fold(path): path for path in self.records}

    def spelling(self, path: str) -> str | None:
        """The catalogue's, if it knows this file."""
        if path in self.records:
            return path
        other = self._by_folded.get(fold(path))
        is_another_file = other and os.path.exists(other) and os.path.exists(path) and not os.path.samefile(other, path)
        return None if is_another_file else other

    def said_of(self, path: str) -> str:
        """Its marks as JSON, or nothing."""
        return self.records[own][0] if (own := self.spelling(path)) else ""

    @cached_property
    def paths(self) -> set[str]:
        """Of the library and of the catalogues."""
        return self.records.keys() | self._photos().keys()

    def __getitem__(self, path: str) -> Marks:
        if not (said := self.said_of(path)):
            raise KeyError(path)
        return marks_from_json(said)

    def __iter__(self) -> Iterator[str]:
        return filter(self.spelling, self.paths)

    def __len__(self) -> int:
        return sum(1 for _ in self)


class Catalogues(RecordReader[Record]):
    """Where several have a photo, the first speaks for it, and the others count in its favour."""

    def __init__(self, files: Sequence[Path], folders: Folders, state: Catalogue | None) -> None:
        super().__init__(TITLE, *files)
        self._paths, self._folders, self._state = files, folders, state

    def all_records(self) -> Mapping[str, Record]:
        if not self._state:
            return self._read(())[0]
        notes, version = self._state.notes, ascii((__version__, self._paths, self._folders, self.version()))
        stored = notes[_RECORDS]
        if notes[_READ_AT] == version:
            return stored
        records, notes[IN_USE] = self._read(notes[IN_USE])
        if records != {path: tuple(own) for path, own in stored.items()}:  # Lightroom writes often, and little of this
            notes[_RECORDS] = records
        notes[_READ_AT] = version
        return records

    def _read(self, used_before: Sequence[str]) -> tuple[dict[str, Record], list[str]]:
        """With the catalogues that have photos of the library."""
        marks: dict[str, Marks] = {}
        touches: dict[str, dict[str, float]] = {}
        in_use = []
        for place, file in enumerate(self._paths):
            if photos := self.ask(partial(self._photos_in, file), place):
                in_use.append(str(file))
            elif str(file) in used_before:  # its stars must not lapse with a new drive letter
                raise UnreadableDatabaseError(
                    TITLE,
                    f"{file}: this catalogue had photos of the library last time, and now has none (if their folder "
                    "has moved, use Find Missing Folder in Lightroom, or set host.paths)",
                )
            for path, photo in photos.items():
                marks[path] = highest([marks[path], photo.marks.in_favour()]) if path in marks else photo.marks
                touches.setdefault(path, {}).setdefault(photo.uuid, photo.touched)
        return {path: (own.to_json(), touches[path]) for path, own in marks.items()}, in_use

    def _photos_in(self, file: Path, db: sqlite3.Connection) -> dict[str, Photo]:
        folders = self._folders.in_library(db, file)
        return read_photos(db, folders) if folders else {}
