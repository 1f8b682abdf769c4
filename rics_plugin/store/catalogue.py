"""The state's SQLite file, as a few small repositories that commit together."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, TypeVar

from rics_plugin.library.families import family_of
from rics_plugin.library.scan import Stamp
from rics_plugin.store import repositories
from rics_plugin.store.repositories import Connection, Descriptions, Measurements, PathTable, Roots

T = TypeVar("T")
FORMAT_VERSION = 6
CATALOGUE_NAME = "catalogue.sqlite"
_TABLES = """notes (name TEXT PRIMARY KEY, json TEXT NOT NULL);
blobs (name TEXT PRIMARY KEY, data BLOB NOT NULL);
roots (id INTEGER PRIMARY KEY, folder BLOB UNIQUE NOT NULL);
facts (
    content BLOB PRIMARY KEY, pixels INTEGER, origin INTEGER, taken REAL, exposure_bias REAL, duration REAL,
    bracketed INTEGER, marks TEXT) WITHOUT ROWID;
seeds (content BLOB PRIMARY KEY, xmp BLOB, exif TEXT);
vectors (model TEXT, content BLOB, row INTEGER, PRIMARY KEY (model, content)) WITHOUT ROWID;
measurements (content BLOB, rest BLOB, name TEXT, version INTEGER, value BLOB, UNIQUE (content, rest, name, version))"""


@dataclass(frozen=True)
class Note(Generic[T]):
    name: str
    default: T


LIBRARY = Note[Sequence[str]]("library", ())  # the roots of the last pass or dry run
HOST_DATABASES = Note[Mapping[str, str]]("host databases", {})  # by host, as the last pass found them
HOST_SERVER = Note[str | None]("host server", None)  # the one that has been told
RAW_SIZES_OF_FORMAT_1 = Note[Sequence[int]]("RAW sizes of format 1", ())  # it named each RAW by all its bytes


@dataclass(frozen=True)
class Notes:
    db: Connection

    def __getitem__(self, note: Note[T]) -> T:
        stored: T | None = json.loads(self.db.value("SELECT json FROM notes WHERE name = ?", note.name) or "null")
        return note.default if stored is None else stored

    def __setitem__(self, note: Note[T], value: T) -> None:
        self.db.put("notes", note.name, json.dumps(value))


class Catalogue:
    def __init__(self, folder: Path, writable: bool = False) -> None:
        self.folder, self.db = folder, (db := Connection(folder / CATALOGUE_NAME, writable))
        self.commit, self.close = db.sqlite.commit, db.sqlite.close
        self.roots, self.notes = (roots := Roots(db)), Notes(db)
        self.descriptions, self.measurements = Descriptions(db), Measurements(db)
        self.files = PathTable(db, roots, "files", repositories.FILES)
        self.sidecars = PathTable(db, roots, "sidecars", repositories.SUMMARIES)  # and side files
        self.folder_sidecars = PathTable(db, roots, "folder_sidecars", repositories.SUMMARIES)  # by their photo's path
        self.synced = PathTable(db, roots, "synced", repositories.SYNCED)
        self.server_marks = PathTable(db, roots, "server_marks", repositories.MARKS)  # as it last gave them
        self.told = PathTable(db, roots, "told", repositories.DECISIONS)  # what a server was last told

    @property
    def path_tables(self) -> list[PathTable[Any]]:
        return [own for own in vars(self).values() if isinstance(own, PathTable)]

    @property
    def format(self) -> int:
        """0 while it is blank."""
        return int(self.db.value("PRAGMA user_version"))

    def create_tables(self) -> None:
        """Those that are missing."""
        for layout in _TABLES.split(";"):
            self.db.execute(f"CREATE TABLE IF NOT EXISTS {layout}")
        for table in self.path_tables:
            table.create()

    def is_as_indexed(self, path: str, stamp: Stamp | None, content: bytes) -> bool:
        record = self.files.of([family_of(path)]).get(path)
        return bool(record and (record.stamp, record.content) == (stamp, content))
