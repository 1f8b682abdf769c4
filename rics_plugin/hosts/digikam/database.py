"""Reads what digiKam shows for each photo from its database, and never writes to it."""

import json
import os
import sqlite3
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import cache
from typing import TypeVar

import xxhash

from rics_plugin.core.marks import DECISION_TAGS
from rics_plugin.core.system import MACOS, speller
from rics_plugin.hosts.desktop import RecordReader
from rics_plugin.hosts.digikam.collections import Locator
from rics_plugin.hosts.digikam.records import COLUMNS, GROUPED, Record, make_records, tag_paths
from rics_plugin.hosts.digikam.setup import TITLE, Setup

T = TypeVar("T")
_AMONG = "IN (SELECT value FROM json_each(?))"
_LATER_TWINS = f"""SELECT id FROM Images AS own WHERE id {_AMONG} AND EXISTS (
    SELECT 1 FROM Images WHERE uniqueHash = own.uniqueHash AND fileSize = own.fileSize AND id < own.id)"""
_MEMBERS = f"""SELECT object, album, name FROM ImageRelations JOIN Images ON id = subject
    WHERE type = {GROUPED} AND status = 1 AND object {_AMONG}"""


class Database(RecordReader[Record]):
    def __init__(self, setup: Setup, locator: Locator) -> None:
        super().__init__(TITLE, setup.database)
        self._spell = speller()
        self.setup, self._folders, self._shared_at = setup, self.ask(locator.locate), object()
        self.records(())  # a table that cannot be read shows now, and not halfway through the writing

    def _viewing(self, question: Callable[[sqlite3.Connection], T]) -> T:
        """Asks again if digiKam wrote in between, since the tags and albums that we hold may then be stale."""

        def with_shared(db: sqlite3.Connection) -> T:
            if self._shared_at != version:
                self._read_shared(db)
            return question(db)

        while True:
            version = self.version()
            answer, was_fresh = self.ask(with_shared), self._shared_at != version
            self._shared_at = version if self.version() == version else object()
            if was_fresh or self._shared_at == version:
                return answer

    def _read_shared(self, db: sqlite3.Connection) -> None:
        identity = db.execute("SELECT value FROM Settings WHERE keyword = 'databaseUUID'").fetchone()
        kinds = "'unknownPerson', 'unconfirmedPerson', 'ignoredPerson'"
        suggestions = db.execute(f"SELECT tagid FROM TagProperties WHERE property IN ({kinds})")
        self._identity, ignored = identity and identity[0], {number for (number,) in suggestions}
        self._tags = tag_paths(tree := db.execute("SELECT id, pid, name FROM Tags").fetchall(), ignored)
        self._ours = {number: name for number, _, name in tree if name in DECISION_TAGS.values()}
        self._albums: dict[str, list[int]] = {}  # by folder; where two collections claim one, the surer comes last
        for collection, top in self._folders.items():
            for album, path in db.execute("SELECT id, relativePath FROM Albums WHERE albumRoot = ?", (collection,)):
                folder = self._spell(os.path.normpath(os.path.join(top, path.lstrip("/"))))
                self._albums.setdefault(folder, []).append(album)

    def _all_photos(self, db: sqlite3.Connection) -> dict[str, int]:
        query, albums = "SELECT name, id FROM Images WHERE album = ? AND status = 1", self._albums.items()
        return {
            self._spell(prefix + name): number
            for folder, numbers in albums
            for prefix in [os.path.join(folder, "")]
            for album in numbers
            for name, number in db.execute(query, (album,))
        }

    def _numbers(self, db: sqlite3.Connection, paths: Iterable[str]) -> dict[str, int]:
        query = "SELECT id FROM Images WHERE album = ? AND name = CAST(? AS TEXT) AND status = 1"
        return {
            path: number
            for path in paths
            for folder, name in [os.path.split(path)]
            for album in self._albums.get(folder, ())
            for spelling in {name, unicodedata.normalize("NFC", name) if MACOS else name}
            for (number,) in db.execute(query, (album, os.fsencode(spelling)))
        }

    def read_records(self, paths: set[str]) -> dict[str, Record]:
        def read(db: sqlite3.Connection) -> dict[str, Record]:
            numbers = self._numbers(db, paths)
            wanted, query = json.dumps(list(numbers.values())), "SELECT {} FROM {} WHERE {} " + _AMONG
            queries = {table: query.format(", ".join(columns), table, columns[0]) for table, columns in COLUMNS.items()}
            rows = {table: db.execute(own, (wanted,)).fetchall() for table, own in queries.items()}
            records = make_records(rows, self._tags, self._identity)
            for (number,) in db.execute(_LATER_TWINS, (wanted,)):
                records[number] = replace(records[number], may_be_copied=True)
            return {path: records[number] for path, number in numbers.items()}

        return self._viewing(read)

    def states(self) -> Iterator[tuple[str, int]]:
        """Each photo with a number that changes when its record or our tag does. Far quicker than the records."""
        return self._viewing(self._states)

    def _states(self, db: sqlite3.Connection) -> Iterator[tuple[str, int]]:
        @cache
        def named(numbers: bytes) -> bytes:
            return ascii([self._tags.get(own) or self._ours.get(own) for own in map(int, numbers.split(b","))]).encode()

        photos, start = self._all_photos(db), xxhash.xxh3_64_intdigest(ascii((self.setup, self._identity)).encode())
        states: dict[int, int] = {}
        for table, (key, *columns) in COLUMNS.items():
            row = "tagid" if table == "ImageTags" else " || ',' || ".join(f"quote({name})" for name in columns)
            query = f"SELECT {key}, CAST(group_concat({row}) AS BLOB) FROM {table} GROUP BY {key}"
            for number, text in db.execute(query):
                text = named(text) if table == "ImageTags" else text
                states[number] = xxhash.xxh3_64_intdigest(text, states.get(number, start))
        return ((path, states[number] + number) for path, number in photos.items())

    def our_tags(self, paths: set[str] | None = None) -> dict[str, set[str]]:
        """Those of our two tags that digiKam shows on each photo that it knows."""

        def read(db: sqlite3.Connection) -> dict[str, set[str]]:
            numbers, by_image = self._all_photos(db) if paths is None else self._numbers(db, paths), defaultdict(set)
            query = f"SELECT imageid, tagid FROM ImageTags WHERE imageid {_AMONG}"
            for image, tag in db.execute(query, (json.dumps(list(numbers.values())),)):
                if tag in self._ours:
                    by_image[image].add(self._ours[tag])
            return {path: by_image[number] for path, number in numbers.items()}

        return self._viewing(read)

    def group_members(self, paths: set[str]) -> list[tuple[str, str]]:
        """Each of these that leads a group, with each photo that it hides."""

        def read(db: sqlite3.Connection) -> list[tuple[str, str]]:
            leaders = {number: path for path, number in self._numbers(db, paths).items()}
            rows = db.execute(_MEMBERS, (json.dumps(list(leaders)),)).fetchall()
            folders = {album: folder for folder, albums in self._albums.items() for album in albums} if rows else {}
            return [(leaders[own], os.path.join(folders[album], name)) for own, album, name in rows if album in folders]

        return self._viewing(read)

    def unconfirmed_faces(self) -> int:
        query = "SELECT count(*) FROM ImageTagProperties WHERE property IN ('autodetectedFace', 'ignoredFace')"
        return int(self.ask(lambda db: db.execute(query).fetchone()[0]))
