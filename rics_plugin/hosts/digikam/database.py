"""Reads what digiKam shows for each photo from its database, and never writes to it."""

import contextlib
import json
import os
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from urllib.parse import unquote

import xxhash

from rics_plugin.core.marks import DECISION_TAGS
from rics_plugin.hosts.base import Photos
from rics_plugin.hosts.digikam.records import COLUMNS, Record, make_records, tag_paths
from rics_plugin.hosts.digikam.setup import Setup, UnreadableDatabaseError
from rics_plugin.library.scan import Stamp

_LATER_TWINS = """SELECT id FROM Images AS own WHERE id IN (SELECT value FROM json_each(?)) AND EXISTS (
    SELECT 1 FROM Images WHERE uniqueHash = own.uniqueHash AND fileSize = own.fileSize AND id < own.id)"""


@dataclass
class Locator:
    files: Photos  # of the library
    recognised: dict[str, str] = field(default_factory=dict)  # by collection; what is here is not looked for again

    def locate(self, db: sqlite3.Connection) -> dict[int, str]:
        """Folders by collection number. Where two claim one folder, the surer comes last."""
        declared, recognised, files = {}, {}, cache(self.files)
        rows = db.execute("SELECT id, identifier, specificPath FROM AlbumRoots").fetchall()
        options = {number: _options(identifier or "") for number, identifier, _ in rows}
        disks = {number: f"/dev/disk/by-uuid/{own.get('uuid', ['-'])[0]}" for number, own in options.items()}
        for number, identifier, specific in sorted(rows, key=lambda row: os.path.exists(disks[row[0]])):
            specific, key = (specific or "").rstrip("/"), f"{number} {identifier} {specific}"
            paths = options[number]["path"] + [mount + specific for mount in options[number]["mountpath"]]
            if folder := next((path for path in paths if os.path.isdir(path) and os.listdir(path)), None):
                declared[number] = os.path.realpath(folder)
            elif folder := self.recognised.get(key) or _recognise(db, number, "" if paths else specific, files()):
                recognised[number] = self.recognised[key] = folder
        return recognised | declared


def _options(identifier: str) -> dict[str, list[str]]:
    options = defaultdict(list)
    for option in identifier.partition("?")[2].split("&"):
        key, _, value = option.partition("=")
        options[key].append(unquote(value))
    return options


def _recognise(db: sqlite3.Connection, number: int, specific: str, files: Mapping[str, Stamp]) -> str | None:
    """digiKam names most disks by UUID, and may see them from a container or another machine.

    So find the folder under which its albums' files lie here.
    """
    known = defaultdict(set)
    query = "SELECT relativePath, name, fileSize FROM Images JOIN Albums ON album = Albums.id WHERE albumRoot = ?"
    for album, name, size in db.execute(query, (number,)):
        known[name, size].add(f"{album.rstrip('/')}/{name}".replace("/", os.sep))
    votes = Counter(
        path.removesuffix(relative)
        for path, stamp in files.items()
        for relative in known.get((os.path.basename(path), stamp.size), ())
        if path.endswith(relative)
    )
    ending = specific.replace("/", os.sep)
    return max(sorted(votes), key=lambda folder: (folder.endswith(ending), votes[folder]), default=None)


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
            problem = f"{self.setup.database}: digiKam's database cannot be read ({error})"
            raise UnreadableDatabaseError(problem) from error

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
        kinds = "'unknownPerson', 'unconfirmedPerson', 'ignoredPerson'"
        suggestions = self._db.execute(f"SELECT tagid FROM TagProperties WHERE property IN ({kinds})")
        self._identity, ignored = identity and identity[0], {number for (number,) in suggestions}
        self._tags = tag_paths(tree := self._db.execute("SELECT id, pid, name FROM Tags").fetchall(), ignored)
        self._ours = {number: name for number, _, name in tree if name in DECISION_TAGS.values()}
        self._albums: dict[str, list[int]] = {}  # by folder; where two collections claim one, the surer comes last
        for collection, top in self._folders.items():
            query = "SELECT id, relativePath FROM Albums WHERE albumRoot = ?"
            for album, path in self._db.execute(query, (collection,)):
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
            query = "SELECT {} FROM {} WHERE {} IN (SELECT value FROM json_each(?))"
            queries = {table: query.format(", ".join(columns), table, columns[0]) for table, columns in COLUMNS.items()}
            rows = {table: self._db.execute(own, (wanted,)).fetchall() for table, own in queries.items()}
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
