"""Reads what darktable shows for each photo from its library, and never writes to it."""

import json
import os
import sqlite3
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cache
from typing import Any

import xxhash

from rics_plugin.core.system import real_path
from rics_plugin.hosts.darktable.setup import TITLE, Setup
from rics_plugin.hosts.desktop import RecordReader
from rics_plugin.library.xmp.keywords import Tag, is_users
from rics_plugin.library.xmp.packet import NOT_XML_TEXT

TEXTS = {
    0: "dc:creator",
    1: "dc:publisher",
    2: "dc:title",
    3: "dc:description",
    4: "dc:rights",
    5: "acdsee:notes",
    6: "darktable:version_name",
    8: "xmpMM:PreservedFileName",
}
_REJECTED, _STARS, _REJECTED_BEFORE_3 = 8, 7, 6  # in a photo's flags
_YEAR_1970_SECONDS = 62_135_596_800  # its times are microseconds from the year 1
_AMONG = "IN (SELECT value FROM json_each(?))"
# All that the user has said of a photo. The first column of each is its number.
_SAID = {
    "image": f"""SELECT id, iif(flags & {_REJECTED} OR flags & {_STARS} = {_REJECTED_BEFORE_3}, -1, flags & {_STARS}),
        datetime_taken, latitude, longitude, altitude FROM images WHERE id {{}}""",
    "texts": "SELECT id, key, value FROM meta_data WHERE id {}",
    "labels": "SELECT imgid, color FROM color_labels WHERE imgid {}",
    "tags": "SELECT imgid, tagid FROM tagged_images WHERE imgid {}",
    "history": """SELECT imgid, lower(hex(current_hash)) FROM history_hash
        WHERE current_hash IS NOT basic_hash AND current_hash IS NOT auto_hash AND length(current_hash) AND imgid {}""",
}
Values = dict[str, Any]  # by XMP property, and `rating`, `labels`, `tags`, `date`, `position` and `history`


@dataclass
class Record:
    values: Values = field(default_factory=dict)  # blank ones are left out, and all where only duplicates are left
    duplicates: list[Values] = field(default_factory=list)
    imported: float = 0  # seconds since 1970, as is the next
    saved: float = 0  # when it last wrote a sidecar, or found no need to


class Library(RecordReader[Record]):
    def __init__(self, setup: Setup) -> None:
        super().__init__(TITLE, setup.library, setup.tags)
        self.setup, self._real = setup, cache(real_path)
        self.records(())  # a table that cannot be read shows now, and not halfway through the writing

    def _tag_names(self) -> dict[int, Tag]:
        """Asked after the library, so that none of its tags is missing here."""
        rows = self.ask(lambda db: db.execute("SELECT id, name FROM tags").fetchall(), file=1)
        tags = ((number, tuple(name.split("|"))) for number, name in rows if name)
        return {number: tag for number, tag in tags if is_users(tag) and tag[0] != TITLE}

    def _rolls(self, db: sqlite3.Connection) -> dict[int, str]:
        return {number: self._real(folder) for number, folder in db.execute("SELECT id, folder FROM film_rolls")}

    def read_records(self, paths: set[str]) -> dict[str, Record]:
        def read(db: sqlite3.Connection) -> tuple[list[Any], dict[str, list[Any]]]:
            rolls, names = self._rolls(db), json.dumps(list({os.path.basename(path) for path in paths}))
            query = f"""SELECT film_id, filename, id, version, import_timestamp, write_timestamp FROM images
                WHERE filename {_AMONG} ORDER BY version"""
            rows = (
                (os.path.join(rolls.get(roll, ""), name), *rest) for roll, name, *rest in db.execute(query, (names,))
            )
            images = [row for row in rows if row[0] in paths]
            wanted = json.dumps([row[1] for row in images])
            return images, {kind: db.execute(own.format(_AMONG), (wanted,)).fetchall() for kind, own in _SAID.items()}

        images, said = self.ask(read)
        values, records = _values(said, self._tag_names()), defaultdict[str, Record](Record)
        for path, number, version, imported, saved in images:
            if version or (record := records[path]).values:
                records[path].duplicates.append(values[number])
            else:
                record.values, record.imported, record.saved = values[number], _seconds(imported), saved or 0
        return dict(records)

    def states(self) -> Iterator[tuple[str, int]]:
        """Each photo with a number that changes when its record does. Far quicker than the records."""

        def read(db: sqlite3.Connection) -> tuple[list[tuple[str, int]], dict[str, list[Any]]]:
            rolls, query = self._rolls(db), "SELECT film_id, filename, id FROM images WHERE filename NOT NULL"
            photos = [(os.path.join(rolls.get(roll, ""), name), number) for roll, name, number in db.execute(query)]
            return photos, {kind: db.execute(own.format("NOT NULL")).fetchall() for kind, own in _SAID.items()}

        photos, said = self.ask(read)
        tags, states = self._tag_names(), defaultdict[int, int](int)
        said["tags"] = [(number, tags[tag]) for number, tag in said["tags"] if tag in tags]
        start = xxhash.xxh3_64_intdigest(ascii(self.setup).encode())
        for rows in said.values():
            for row in rows:
                states[row[0]] += xxhash.xxh3_64_intdigest(ascii(row).encode(), start)
        return ((path, states[number]) for path, number in photos)


def _seconds(time: int | None) -> float:
    """Before 4.0 it counted seconds from 1970."""
    return time / 1e6 - _YEAR_1970_SECONDS if time and time > _YEAR_1970_SECONDS else time or 0


def _values(said: dict[str, list[Any]], tags: dict[int, Tag]) -> defaultdict[int, Values]:
    values = defaultdict[int, Values](dict)
    for number, rating, taken, latitude, longitude, altitude in said["image"]:
        values[number] = {"identity": number, "rating": rating or 0}
        if isinstance(taken, int) and 0 < taken < 5 * 10**6 * _YEAR_1970_SECONDS:
            values[number]["date"] = (datetime.min + timedelta(microseconds=taken)).isoformat(timespec="milliseconds")
        if latitude is not None and longitude is not None:
            values[number]["position"] = [latitude, longitude, altitude]
    for number, key, text in said["texts"]:
        if key in TEXTS and (text := NOT_XML_TEXT.sub(" ", str(text or "")).strip()):
            values[number][TEXTS[key]] = text
    _add_lists(values, "labels", ((number, str(colour)) for number, colour in said["labels"]))
    _add_lists(values, "tags", ((number, list(tags[tag])) for number, tag in said["tags"] if tag in tags))
    for number, history in said["history"]:
        values[number]["history"] = history
    return values


def _add_lists(values: defaultdict[int, Values], name: str, items: Iterable[tuple[int, Any]]) -> None:
    for number, item in sorted(items):
        values[number].setdefault(name, []).append(item)
