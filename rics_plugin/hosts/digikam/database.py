"""Reads what digiKam shows for each photo from its database, and never writes to it."""

import contextlib
import json
import logging
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache

import xxhash

from rics_plugin.config import Settings
from rics_plugin.core.marks import DECISION_TAGS
from rics_plugin.hosts.digikam.collections import Locator
from rics_plugin.hosts.digikam.records import COLUMNS, Record, make_records, tag_paths
from rics_plugin.hosts.digikam.setup import Setup, UnreadableDatabaseError, find_setup

log = logging.getLogger(__name__)
_LATER_TWINS = """SELECT id FROM Images AS own WHERE id IN (SELECT value FROM json_each(?)) AND EXISTS (
    SELECT 1 FROM Images WHERE uniqueHash = own.uniqueHash AND fileSize = own.fileSize AND id < own.id)"""


class Database:
    """Every answer is as of its moment: the user may be at work in digiKam during a long pass."""

    def __init__(self, setup: Setup, locator: Locator) -> None:
        self.setup, self._version = setup, -1
        with self._guarded():
            self._db = sqlite3.connect(f"{setup.database.as_uri()}?mode=ro", uri=True, timeout=30)
            self._db.text_factory = lambda data: data.decode(errors="replace")
            self._folders = locator.locate(self._db)
        self.records(())  # a table that cannot be read shows now, and not halfway through the writing

    def close(self) -> None:
        self._db.close()

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise UnreadableDatabaseError(
                f"{self.setup.database}: digiKam's database cannot be read ({error})"
            ) from error

    @contextlib.contextmanager
    def _one_view(self) -> Iterator[None]:
        """Held only while rows are fetched, since it can keep digiKam from writing."""
        with self._guarded():
            self._db.execute("BEGIN")
            try:
                if (version := self.version()) != self._version:
                    self._read_shared()
                    self._version = version
                yield
            finally:
                self._db.rollback()

    def _read_shared(self) -> None:
        identity = self._db.execute("SELECT value FROM Settings WHERE keyword = 'databaseUUID'").fetchone()
        suggestions = self._db.execute(
            "SELECT tagid FROM TagProperties WHERE property IN ('unknownPerson', 'unconfirmedPerson', 'ignoredPerson')"
        )
        self._identity, ignored = identity and identity[0], {number for (number,) in suggestions}
        self._tags = tag_paths(tree := self._db.execute("SELECT id, pid, name FROM Tags").fetchall(), ignored)
        self._ours = {number: name for number, _, name in tree if name in DECISION_TAGS.values()}
        self._albums: dict[str, list[int]] = {}  # by folder; where two collections claim one, the surer comes last
        for collection, top in self._folders.items():
            for album, path in self._db.execute(
                "SELECT id, relativePath FROM Albums WHERE albumRoot = ?", (collection,)
            ):
                self._albums.setdefault(os.path.normpath(f"{top.rstrip('/')}/{path.lstrip('/')}"), []).append(album)

    def _all_photos(self) -> dict[str, int]:
        query, albums = "SELECT name, id FROM Images WHERE album = ? AND status = 1", self._albums.items()
        return {
            prefix + name: number
            for folder, numbers in albums
            for prefix in [os.path.join(folder, "")]
            for album in numbers
            for name, number in self._db.execute(query, (album,))
        }

    def _numbers(self, paths: Iterable[str]) -> dict[str, int]:
        query = "SELECT id FROM Images WHERE album = ? AND name = CAST(? AS TEXT) AND status = 1"
        return {
            path: number
            for path in paths
            for folder, name in [os.path.split(path)]
            for album in self._albums.get(folder, ())
            for (number,) in self._db.execute(query, (album, os.fsencode(name)))
        }

    def version(self) -> int:
        """Changes whenever digiKam writes."""
        with self._guarded():
            return int(self._db.execute("PRAGMA data_version").fetchone()[0])

    def records(self, paths: Iterable[str]) -> dict[str, Record]:
        with self._one_view():
            numbers = self._numbers(paths)
            wanted = json.dumps(list(numbers.values()))
            rows = {
                table: self._db.execute(
                    f"SELECT {', '.join(columns)} FROM {table} WHERE {columns[0]} IN (SELECT value FROM json_each(?))",
                    (wanted,),
                ).fetchall()
                for table, columns in COLUMNS.items()
            }
            twins = {number for (number,) in self._db.execute(_LATER_TWINS, (wanted,))}
        records = make_records(rows, self._tags, self._identity)
        records |= {number: replace(records[number], may_be_copied=True) for number in twins}
        return {path: records[number] for path, number in numbers.items()}

    def states(self) -> Iterator[tuple[str, int]]:
        """Each photo with a number that changes when its record or our tag does. Far quicker than the records."""

        @cache
        def named(numbers: bytes) -> bytes:
            return ascii([self._tags.get(own) or self._ours.get(own) for own in map(int, numbers.split(b","))]).encode()

        with self._one_view():
            photos, start = self._all_photos(), xxhash.xxh3_64_intdigest(ascii((self.setup, self._identity)).encode())
            states: dict[int, int] = {}
            for table, (key, *columns) in COLUMNS.items():
                row = "tagid" if table == "ImageTags" else " || ',' || ".join(f"quote({name})" for name in columns)
                query = f"SELECT {key}, CAST(group_concat({row}) AS BLOB) FROM {table} GROUP BY {key}"
                for number, text in self._db.execute(query):
                    text = named(text) if table == "ImageTags" else text
                    states[number] = xxhash.xxh3_64_intdigest(text, states.get(number, start))
        return ((path, states[number] + number) for path, number in photos.items())

    def our_tags(self, paths: Iterable[str] | None = None) -> dict[str, set[str]]:
        """Those of our two tags that digiKam shows on each photo that it knows."""
        query = "SELECT imageid, tagid FROM ImageTags WHERE imageid IN (SELECT value FROM json_each(?))"
        by_image = defaultdict(set)
        with self._one_view():
            numbers = self._all_photos() if paths is None else self._numbers(paths)
            for image, tag in self._db.execute(query, (json.dumps(list(numbers.values())),)):
                if tag in self._ours:
                    by_image[image].add(self._ours[tag])
        return {path: by_image[number] for path, number in numbers.items()}

    def unconfirmed_faces(self) -> int:
        query = "SELECT count(*) FROM ImageTagProperties WHERE property IN ('autodetectedFace', 'ignoredFace')"
        with self._guarded():
            return int(self._db.execute(query).fetchone()[0])


@contextlib.contextmanager
def open_database(
    settings: Settings, locator: Locator, dry_run: bool, last_seen: str | None
) -> Iterator[Database | None]:
    """None where digiKam is not in use. One that cannot be read stops the pass, unless nothing is at stake."""
    database = None
    try:
        if setup := find_setup(settings.host, settings.roots):
            database = Database(setup, locator)
        elif last_seen and settings.host.name == "digikam":  # its stars must not simply lapse
            raise UnreadableDatabaseError(f"{last_seen}: digiKam's database was here last time, and is gone")
    except UnreadableDatabaseError as error:
        if not settings.host.writes_metadata:
            if not dry_run:
                raise
            log.warning("A real run would stop here. %s", error)
    try:
        yield database
    finally:
        if database:
            database.close()
