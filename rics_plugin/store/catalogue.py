"""The SQLite catalogue. In memory paths are absolute; on disk they are bytes, relative to their root."""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from rics_plugin.core.errors import RicsError
from rics_plugin.core.marks import Decision, marks_from_json
from rics_plugin.library.families import family_of
from rics_plugin.library.names import home_folder
from rics_plugin.library.scan import Stamp
from rics_plugin.library.shots import Facts
from rics_plugin.store.records import FileRecord, Seed, SidecarSummary, Synced

FORMAT_VERSION = 3
CATALOGUE_NAME = "catalogue.sqlite"
Families = Iterable[str] | None  # None is all
_SIDECARS = "size INTEGER, mtime_ns TEXT, ctime_ns INTEGER, marks TEXT, decision TEXT, consistent INTEGER,"
# The columns of each between its path and its family.
PATH_TABLES = {
    "files": "size INTEGER, mtime_ns TEXT, ctime_ns INTEGER, content BLOB, error TEXT,",
    "sidecars": _SIDECARS,
    "yaml_sidecars": _SIDECARS,
    "favourites": "",
    "told": "decision TEXT,",
    "synced": "content BLOB, host TEXT, unshown TEXT,",
}
_TABLES = """notes (name TEXT PRIMARY KEY, json TEXT NOT NULL);
blobs (name TEXT PRIMARY KEY, data BLOB NOT NULL);
roots (id INTEGER PRIMARY KEY, folder BLOB UNIQUE NOT NULL);
facts (
    content BLOB PRIMARY KEY, pixels INTEGER, origin INTEGER, taken REAL, exposure_bias REAL, duration REAL,
    bracketed INTEGER, brightness REAL, clarity REAL, marks TEXT) WITHOUT ROWID;
details (content BLOB PRIMARY KEY, sketch BLOB, seed BLOB, exif TEXT);
vectors (model TEXT, content BLOB, row INTEGER, PRIMARY KEY (model, content)) WITHOUT ROWID;
comparisons (pair BLOB PRIMARY KEY, outcome BLOB) WITHOUT ROWID;
inspections (content BLOB PRIMARY KEY, version INTEGER, maps BLOB, fine_sketch BLOB)"""


def create_tables(db: sqlite3.Connection) -> None:
    """Those that are missing."""
    for table in _TABLES.split(";"):
        db.execute(f"CREATE TABLE IF NOT EXISTS {table}")
    for table, own in PATH_TABLES.items():
        columns = f"root INTEGER, path BLOB, {own} family BLOB, PRIMARY KEY (root, path)"
        db.execute(f"CREATE TABLE IF NOT EXISTS {table} ({columns}) WITHOUT ROWID")
        db.execute(f"CREATE INDEX IF NOT EXISTS {table}_by_family ON {table} (root, family)")


def stored_family(path: bytes) -> bytes:
    """Of a path as it is stored. Its root plays no part, since that may be renamed."""
    return os.fsencode(family_of(os.sep + os.fsdecode(path)))


class Catalogue:
    """Rows of folders that are not in use stay as they are, for when those return."""

    def __init__(self, folder: Path, writable: bool = False) -> None:
        self.folder, self.is_writable = folder, writable
        file = folder / CATALOGUE_NAME
        self._db = sqlite3.connect(f"{file.as_uri()}?mode={'rwc' if writable else 'ro'}", uri=True, timeout=30)
        self.prefixes: dict[int, str] = {}
        version = self._db.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            self.close()
            raise RicsError(f"{file}: made by a newer rics (format {version}); upgrade rics to use it")
        self.is_blank, self.is_outdated = not version, 0 < version < FORMAT_VERSION
        if writable:
            self._db.execute("PRAGMA journal_mode = WAL")  # lets `status` read during a pass
            if version < FORMAT_VERSION:
                self._bring_up_to_date(version)
            self.is_blank = self.is_outdated = False

    def _bring_up_to_date(self, version: int) -> None:
        self._db.execute("BEGIN IMMEDIATE")
        if version:
            from rics_plugin.store.migration import migrate

            migrate(self, self._db, version)
        else:
            create_tables(self._db)
        self._db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
        self.commit()

    @property
    def connection(self) -> sqlite3.Connection:
        """For copying whole tables."""
        return self._db

    def hold_still(self) -> None:
        """From here on, a reader sees nothing of what a pass commits."""
        self._db.execute("BEGIN")

    def commit(self) -> None:
        self._db.commit()

    def close(self) -> None:
        self._db.close()

    def _put(self, table: str, *values: object) -> None:
        if self.is_writable:  # what a reader works out on the way is not kept
            self._db.execute(f"INSERT OR REPLACE INTO {table} VALUES ({','.join('?' * len(values))})", values)

    def note(self, name: str, default: Any = None) -> Any:
        row = self._db.execute("SELECT json FROM notes WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else default

    def put_note(self, name: str, value: Any) -> None:
        self._put("notes", name, json.dumps(value))

    def blob(self, name: str) -> bytes:
        row = self._db.execute("SELECT data FROM blobs WHERE name = ?", (name,)).fetchone()
        return bytes(row[0]) if row else b""

    def put_blob(self, name: str, data: bytes | memoryview) -> None:
        self._put("blobs", name, data)

    def known_roots(self) -> dict[str, int]:
        return {os.fsdecode(folder): number for number, folder in self._db.execute("SELECT id, folder FROM roots")}

    def put_root(self, folder: str, number: int | None = None) -> None:
        self._put("roots", number, os.fsencode(folder))

    def use_roots(self, roots: Iterable[str]) -> None:
        known = self.known_roots()
        self.prefixes = {known[root]: os.path.join(root, "") for root in roots if root in known}

    def shuffled_files(self, root: int) -> Iterator[tuple[str, int]]:
        """Relative paths and sizes."""
        rows = self._db.execute("SELECT path, size FROM files WHERE root = ? ORDER BY content", (root,))
        return ((os.fsdecode(path), size) for path, size in rows)

    def _key(self, path: str) -> tuple[int, bytes]:
        for root, prefix in self.prefixes.items():
            if path.startswith(prefix):
                return root, os.fsencode(path[len(prefix) :])
        raise KeyError(path)

    def _put_path(self, table: str, path: str, *values: object) -> None:
        root, name = self._key(path)
        self._put(table, root, name, *values, stored_family(name))

    def _family_keys(self, family: str) -> Iterator[tuple[int, bytes]]:
        folder, name = os.path.split(family)
        for root, prefix in self.prefixes.items():
            if family.startswith(prefix):
                yield root, os.fsencode(family[len(prefix) - 1 :])
            elif home_folder(os.path.dirname(prefix)) == folder:  # a root such as "RAW"
                yield root, os.fsencode(os.sep + name)

    def may_hold(self, family: str) -> bool:
        return any(self._family_keys(family))

    def _by_path(self, table: str, families: Families = None) -> Iterator[tuple[str, list[Any]]]:
        if families is None:
            for root, path, *values, _ in self._db.execute(f"SELECT * FROM {table}"):
                if root in self.prefixes:
                    yield self.prefixes[root] + os.fsdecode(path), values
        elif self.has_rows(table):
            query = f"SELECT * FROM {table} INDEXED BY {table}_by_family WHERE root = ? AND family = ?"
            for family in families:
                for key in self._family_keys(family):
                    for root, name, *values, _ in self._db.execute(query, key).fetchall():
                        if family_of(path := self.prefixes[root] + os.fsdecode(name)) == family:
                            yield path, values

    def has_rows(self, table: str) -> bool:
        return bool(self._db.execute(f"SELECT 1 FROM {table} LIMIT 1").fetchone())

    def forget(self, table: str, paths: Iterable[str]) -> None:
        if self.is_writable:
            self._db.executemany(f"DELETE FROM {table} WHERE root = ? AND path = ?", map(self._key, paths))

    def files(self, families: Families = None) -> dict[str, FileRecord]:
        return {
            path: FileRecord(Stamp(size, int(mtime), ctime), content, error)
            for path, (size, mtime, ctime, content, error) in self._by_path("files", families)
        }

    def is_as_indexed(self, path: str, stamp: Stamp | None, content: bytes) -> bool:
        record = self.files([family_of(path)]).get(path)
        return bool(record and (record.stamp, record.content) == (stamp, content))

    def count_files(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM files").fetchone()[0])

    def put_file(self, path: str, record: FileRecord) -> None:
        self._put_path("files", path, *_stored(record.stamp), record.content, record.error)

    def facts(self, content: bytes) -> Facts:
        *values, marks = self._db.execute("SELECT * FROM facts WHERE content = ?", (content,)).fetchone()
        return Facts._make((*values[1:], marks_from_json(marks)))

    def knows(self, content: bytes, model: str, vectors: int) -> bool:
        """Whether it is described, and is a video or has one of the model's first `vectors`."""
        query = """SELECT 1 FROM facts LEFT JOIN vectors ON model = ?2 AND vectors.content = ?1
            WHERE facts.content = ?1 AND (NOT pixels OR row < ?3)"""
        return bool(self._db.execute(query, (content, model, vectors)).fetchone())

    def put_content(self, content: bytes, facts: Facts, sketch: bytes, seed: Seed) -> None:
        self._put("facts", content, *facts[:-1], facts.marks.to_json())
        self._put("details", content, sketch, zlib.compress(seed.xmp), json.dumps(seed.exif))

    def sketch(self, content: bytes) -> bytes:
        return bytes(self._db.execute("SELECT sketch FROM details WHERE content = ?", (content,)).fetchone()[0])

    def seed(self, content: bytes) -> Seed:
        xmp, exif = self._db.execute("SELECT seed, exif FROM details WHERE content = ?", (content,)).fetchone()
        return Seed(zlib.decompress(xmp), json.loads(exif))

    def count_vectors(self, model: str) -> int:
        return int(self._db.execute("SELECT count(*) FROM vectors WHERE model = ?", (model,)).fetchone()[0])

    def vector_row(self, model: str, content: bytes) -> int:
        row = self._db.execute("SELECT row FROM vectors WHERE model = ? AND content = ?", (model, content)).fetchone()
        return int(row[0]) if row else -1

    def put_vector_row(self, model: str, content: bytes, row: int) -> None:
        self._put("vectors", model, content, row)

    def forget_vector_rows(self, model: str, first: int) -> None:
        self._db.execute("DELETE FROM vectors WHERE model = ? AND row >= ?", (model, first))

    def comparison(self, pair: bytes) -> bytes | None:
        row = self._db.execute("SELECT outcome FROM comparisons WHERE pair = ?", (pair,)).fetchone()
        return row[0] if row else None

    def put_comparison(self, pair: bytes, outcome: bytes) -> None:
        self._put("comparisons", pair, outcome)

    def inspection(self, content: bytes, version: int) -> tuple[bytes, bytes] | None:
        query = "SELECT maps, fine_sketch FROM inspections WHERE content = ? AND version = ?"
        row = self._db.execute(query, (content, version)).fetchone()
        return (row[0], row[1]) if row else None

    def put_inspection(self, content: bytes, version: int, maps: bytes, fine_sketch: bytes) -> None:
        self._put("inspections", content, version, maps, fine_sketch)

    def sidecars(self, families: Families = None, table: str = "sidecars") -> dict[str, SidecarSummary]:
        """`yaml_sidecars` lie outside the library, so they go by their photo's path."""
        return {
            path: SidecarSummary(Stamp(size, int(mtime), ctime), marks_from_json(marks), decision, bool(consistent))
            for path, (size, mtime, ctime, marks, decision, consistent) in self._by_path(table, families)
        }

    def put_sidecar(self, path: str, summary: SidecarSummary, table: str = "sidecars") -> None:
        marks = summary.marks.to_json()
        self._put_path(table, path, *_stored(summary.stamp), marks, summary.decision, summary.consistent)

    def synced(self, families: Families = None) -> dict[str, Synced]:
        rows = self._by_path("synced", families)
        return {path: Synced(content, host, marks_from_json(unshown)) for path, (content, host, unshown) in rows}

    def put_synced(self, path: str, synced: Synced) -> None:
        self._put_path("synced", path, synced.content, synced.host, synced.unshown.to_json())

    def favourites(self) -> frozenset[str]:
        return frozenset(path for path, _ in self._by_path("favourites"))

    def replace_favourites(self, paths: Iterable[str]) -> None:
        old, new = self.favourites(), {path for path in paths if path.startswith(tuple(self.prefixes.values()))}
        self.forget("favourites", old - new)
        for path in new - old:
            self._put_path("favourites", path)

    def told(self, families: Families = None) -> dict[str, Decision | None]:
        """What the server was last told of each file."""
        return {path: decision for path, (decision,) in self._by_path("told", families)}

    def put_told(self, path: str, decision: Decision | None) -> None:
        self._put_path("told", path, decision)


def _stored(stamp: Stamp) -> tuple[int, str, int]:
    """Cameras with a flat battery leave mtimes that overflow SQLite's integers."""
    return stamp.size, str(stamp.mtime_ns), stamp.ctime_ns
