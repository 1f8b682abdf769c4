"""The catalogue's tables, by path and by content. On disk a path is bytes, relative to its root."""

import json
import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar, cast

from rics_plugin.core.marks import Decision, Marks, marks_from_json
from rics_plugin.core.sqlite import connect
from rics_plugin.library.families import family_of
from rics_plugin.library.names import home_folder
from rics_plugin.library.scan import Stamp
from rics_plugin.library.shots import Facts
from rics_plugin.store.records import FileRecord, Seed, SidecarSummary, Synced

T = TypeVar("T")
_CONTENT_BYTES = 16


class Connection:
    def __init__(self, file: Path, is_writable: bool) -> None:
        self.is_writable = is_writable
        self.sqlite = connect(file, "mode=rwc" if is_writable else "mode=ro")
        self.execute = self.sqlite.execute

    def value(self, query: str, *values: object) -> Any:
        """The first, or None."""
        row = self.execute(query, values).fetchone()
        return row and row[0]

    def columns(self, table: str) -> list[str]:
        return [name for (name,) in self.execute("SELECT name FROM pragma_table_info(?)", (table,))]

    def put(self, table: str, *values: object) -> None:
        if self.is_writable:  # what a reader works out on the way is not kept
            self.execute(f"INSERT OR REPLACE INTO {table} VALUES ({','.join('?' * len(values))})", values)


class Roots:
    """Each has a number. Rows of those that are not in use stay as they are, for when they return."""

    def __init__(self, db: Connection) -> None:
        self._db = db
        self.prefixes: dict[int, str] = {}  # of those in use

    def known(self) -> dict[str, int]:
        return {os.fsdecode(folder): number for number, folder in self._db.execute("SELECT id, folder FROM roots")}

    def put(self, folder: str, number: int | None = None) -> None:
        self._db.put("roots", number, os.fsencode(folder))

    def use(self, roots: Iterable[str]) -> None:
        known = self.known()
        self.prefixes = {known[root]: os.path.join(root, "") for root in roots if root in known}

    def key(self, path: str) -> tuple[int, bytes]:
        for root, prefix in self.prefixes.items():
            if path.startswith(prefix):
                return root, os.fsencode(path[len(prefix) :])
        raise KeyError(path)

    def family_keys(self, family: str) -> Iterator[tuple[int, bytes]]:
        folder, name = os.path.split(family)
        for root, prefix in self.prefixes.items():
            if family.startswith(prefix):
                yield root, os.fsencode(family[len(prefix) - 1 :])
            elif home_folder(os.path.dirname(prefix)) == folder:  # a root such as "RAW"
                yield root, os.fsencode(os.sep + name)


def stored_family(path: bytes) -> bytes:
    """Of a path as it is stored. Its root plays no part, since that may be renamed."""
    return os.fsencode(family_of(os.sep + os.fsdecode(path)))


@dataclass(frozen=True)
class Layout(Generic[T]):
    columns: str  # between the path and the family
    decode: Callable[..., T]
    encode: Callable[[T], Sequence[object]]


def _stamped(stamp: Stamp, *values: object) -> Sequence[object]:
    """Cameras with a flat battery leave mtimes that overflow SQLite's integers."""
    return stamp.size, str(stamp.mtime_ns), stamp.ctime_ns, *values


def _summary(size: int, mtime: str, ctime: int, marks: str, tag: Decision | None, *flags: int) -> SidecarSummary:
    consistent, is_ours = map(bool, flags)
    return SidecarSummary(Stamp(size, int(mtime), ctime), marks_from_json(marks), tag, consistent, is_ours)


FILES = Layout[FileRecord](
    "size INTEGER, mtime_ns TEXT, ctime_ns INTEGER, content BLOB, error TEXT,",
    lambda size, mtime, ctime, content, error: FileRecord(Stamp(size, int(mtime), ctime), content, error),
    lambda record: _stamped(*record),
)
SUMMARIES = Layout[SidecarSummary](
    "size INTEGER, mtime_ns TEXT, ctime_ns INTEGER, marks TEXT, decision TEXT, consistent INTEGER, is_ours INTEGER,",
    _summary,
    lambda own: _stamped(own.stamp, own.marks.to_json(), own.decision, own.consistent, own.is_ours),
)
SYNCED = Layout[Synced](
    "content BLOB, carried TEXT, unshown TEXT, form TEXT,",
    lambda content, carried, unshown, form: Synced(content, json.loads(carried), marks_from_json(unshown), form),
    lambda own: (own.content, json.dumps(own.carried), own.unshown.to_json(), own.form),
)
DECISIONS = Layout[Decision | None]("decision TEXT,", lambda decision: decision, lambda decision: [decision])
MARKS = Layout[Marks]("marks TEXT,", marks_from_json, lambda marks: [marks.to_json()])


@dataclass(frozen=True)
class PathTable(Generic[T]):
    db: Connection
    roots: Roots
    name: str
    layout: Layout[T]

    def create(self) -> None:
        columns = f"root INTEGER, path BLOB, {self.layout.columns} family BLOB, PRIMARY KEY (root, path)"
        self.db.execute(f"CREATE TABLE IF NOT EXISTS {self.name} ({columns}) WITHOUT ROWID")
        self.db.execute(f"CREATE INDEX IF NOT EXISTS {self.name}_by_family ON {self.name} (root, family)")

    def all(self) -> dict[str, T]:
        return dict(self._decoded(self.db.execute(f"SELECT * FROM {self.name}")))

    def of(self, families: Iterable[str]) -> dict[str, T]:
        query = f"SELECT * FROM {self.name} INDEXED BY {self.name}_by_family WHERE root = ? AND family = ?"
        return {
            path: value
            for family in (() if self.is_empty() else families)
            for key in self.roots.family_keys(family)
            for path, value in self._decoded(self.db.execute(query, key).fetchall())
            if family_of(path) == family
        }

    def _decoded(self, rows: Iterable[Any]) -> Iterator[tuple[str, T]]:
        for root, path, *values, _ in rows:
            if prefix := self.roots.prefixes.get(root):
                yield prefix + os.fsdecode(path), self.layout.decode(*values)

    def is_empty(self) -> bool:
        return not self.db.value(f"SELECT 1 FROM {self.name} LIMIT 1")

    def count(self) -> int:
        return int(self.db.value(f"SELECT count(*) FROM {self.name}"))

    def put(self, path: str, value: T) -> None:
        root, name = self.roots.key(path)
        self.db.put(self.name, root, name, *self.layout.encode(value), stored_family(name))

    def forget(self, paths: Iterable[str]) -> None:
        if self.db.is_writable:
            query = f"DELETE FROM {self.name} WHERE root = ? AND path = ?"
            self.db.sqlite.executemany(query, map(self.roots.key, paths))

    def forget_roots(self, roots: Iterable[str]) -> None:
        for number in filter(None, map(self.roots.known().get, roots)):
            self.db.execute(f"DELETE FROM {self.name} WHERE root = ?", (number,))


class Measure(Protocol):
    """A signal or a close look. Raising its version has it worked out again."""

    name: str
    version: int


M = TypeVar("M", bound=Measure)


@dataclass(frozen=True)
class Descriptions:
    """What a file's own metadata says."""

    db: Connection

    def facts(self, content: bytes) -> Facts:
        _, *values, marks = self.db.execute("SELECT * FROM facts WHERE content = ?", (content,)).fetchone()
        return Facts._make((*values, marks_from_json(marks)))

    def seed(self, content: bytes) -> Seed:
        xmp, exif = self.db.execute("SELECT xmp, exif FROM seeds WHERE content = ?", (content,)).fetchone()
        return Seed(zlib.decompress(xmp), json.loads(exif))

    def put(self, content: bytes, facts: Facts, seed: Seed) -> None:
        self.db.put("facts", content, *facts[:-1], facts.marks.to_json())
        self.db.put("seeds", content, zlib.compress(seed.xmp), json.dumps(seed.exif))


@dataclass(frozen=True)
class Measurements:
    """A `subject` is a content, followed by whatever else the value depends on, such as a second content."""

    db: Connection

    def get(self, measure: Measure, subject: bytes) -> bytes | None:
        query = "SELECT value FROM measurements WHERE content = ? AND rest = ? AND name = ? AND version = ?"
        return cast(bytes | None, self.db.value(query, *_key(measure, subject)))

    def put(self, measure: Measure, subject: bytes, value: bytes) -> None:
        self.db.put("measurements", *_key(measure, subject), value)

    def lacking(self, content: bytes, model: str, vectors: int, signals: Sequence[M]) -> tuple[bool, Sequence[M]]:
        """Whether it lacks its description or one of the model's first `vectors`, and which `signals` it lacks."""
        query = """SELECT pixels, row < ?3 FROM facts LEFT JOIN vectors ON model = ?2 AND vectors.content = ?1
            WHERE facts.content = ?1"""
        pixels, has_vector = self.db.execute(query, (content, model, vectors)).fetchone() or (1, False)
        if not pixels:  # a video is only described
            return False, []
        query = "SELECT name, version FROM measurements WHERE content = ? AND rest = x''"
        have = set(self.db.execute(query, (content,)))
        return not has_vector, [signal for signal in signals if (signal.name, signal.version) not in have]


def _key(measure: Measure, subject: bytes) -> tuple[object, ...]:
    return subject[:_CONTENT_BYTES], subject[_CONTENT_BYTES:], measure.name, measure.version
