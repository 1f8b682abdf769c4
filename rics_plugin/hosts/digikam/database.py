"""Reads what digiKam shows for each photo from its database, and never writes to it."""

import contextlib
import json
import logging
import os
import re
import sqlite3
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from rics_plugin.config import Settings
from rics_plugin.hosts.digikam.collections import locate_collections
from rics_plugin.hosts.digikam.setup import Setup, UnreadableDatabaseError, find_setup
from rics_plugin.library.scan import Stamp
from rics_plugin.marks import DECISION_TAGS
from rics_plugin.sidecars.keywords import Tag, is_users
from rics_plugin.sidecars.xmp import DEFAULT_LANGUAGE

log = logging.getLogger(__name__)

_INTERNAL = "_Digikam_Internal_Tags_"
_LABELS = {
    f"{kind} Label {name}": (f"digiKam:{kind}Label", str(number))
    for kind, names in (
        ("Pick", "Rejected Pending Accepted"),
        ("Color", "Red Orange Yellow Green Blue Magenta Gray Black White"),
    )
    for number, name in enumerate(names.split(), 1)
}
_CAPTION, _HEADLINE, _TITLE = 1, 2, 3
_TEXTS = {
    "city": "photoshop:City",
    "country": "photoshop:Country",
    "countryCode": "Iptc4xmpCore:CountryCode",
    "creatorJobTitle": "photoshop:AuthorsPosition",
    "instructions": "photoshop:Instructions",
    "intellectualGenre": "Iptc4xmpCore:IntellectualGenre",
    "jobId": "photoshop:TransmissionReference",
    "location": "Iptc4xmpCore:Location",
    "provider": "photoshop:Credit",
    "provinceState": "photoshop:State",
    "source": "photoshop:Source",
}
_BY_LANGUAGE = {"copyrightNotice": "dc:rights", "rightsUsageTerms": "xmpRights:UsageTerms"}
_ARRAYS = {"creator": "dc:creator", "scene": "Iptc4xmpCore:Scene", "subjectCode": "Iptc4xmpCore:SubjectCode"}
CONTACT_FIELDS = {
    "address": "Iptc4xmpCore:CiAdrExtadr",
    "city": "Iptc4xmpCore:CiAdrCity",
    "country": "Iptc4xmpCore:CiAdrCtry",
    "email": "Iptc4xmpCore:CiEmailWork",
    "phone": "Iptc4xmpCore:CiTelWork",
    "postalCode": "Iptc4xmpCore:CiAdrPcode",
    "provinceState": "Iptc4xmpCore:CiAdrRegion",
    "webUrl": "Iptc4xmpCore:CiUrlWork",
}


@dataclass(frozen=True)
class Record:
    image: int
    modified: str  # the file's time when digiKam last scanned it
    # By XMP property, and `tags`, `date`, `position`, `faces`, `contact` and `identity`. Blank values are left out.
    values: dict[str, Any]
    obstacle: str | None = None  # something that no sidecar can express

    def to_json(self) -> str:
        return json.dumps(self.values, sort_keys=True)

    def scanned_at(self, mtime_ns: int) -> bool:
        try:
            moment = datetime.fromisoformat(self.modified)
            # digiKam 7 stores local time and digiKam 8 UTC, both unmarked.
            times = (moment.timestamp(), moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
        except (ValueError, OverflowError, OSError):
            return False
        step = 1 if "." in self.modified else 1000
        return any(round(time * 1000) // step == mtime_ns // 10**6 // step for time in times)


class Database:
    def __init__(self, setup: Setup, files: Mapping[str, Stamp]) -> None:
        self.setup = setup
        with self._guarded():
            self._db = sqlite3.connect(f"{setup.database.as_uri()}?mode=ro", uri=True, timeout=30)
            self._db.text_factory = lambda data: data.decode(errors="replace")
            self._version = self._data_version()
            self._folders = locate_collections(self._db, files)
            self.records = self._read()

    def close(self) -> None:
        self._db.close()

    def our_tags(self) -> dict[str, set[str]]:
        """Those of our two tags that digiKam shows on each photo."""
        query = "SELECT imageid, name FROM ImageTags JOIN Tags ON tagid = Tags.id WHERE name IN (?, ?)"
        by_image = defaultdict(set)
        with self._guarded():
            for image, name in self._db.execute(query, tuple(DECISION_TAGS.values())).fetchall():
                by_image[image].add(name)
        return {path: by_image[record.image] for path, record in self.records.items() if record.image in by_image}

    def unconfirmed_faces(self) -> int:
        query = "SELECT count(*) FROM ImageTagProperties WHERE property IN ('autodetectedFace', 'ignoredFace')"
        with self._guarded():
            return int(self._db.execute(query).fetchone()[0])

    def latest(self, path: str) -> Record | None:
        """The record as it is now: the user may be at work in digiKam during a long pass."""
        with self._guarded():
            record = self.records.get(path)
            if record and self._data_version() != self._version:
                return self._read(record.image).get(path)
            return record

    @contextlib.contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise UnreadableDatabaseError(
                f"{self.setup.database}: digiKam's database cannot be read ({error})"
            ) from error

    def _data_version(self) -> int:
        return int(self._db.execute("PRAGMA data_version").fetchone()[0])

    def _read(self, image: int | None = None) -> dict[str, Record]:
        def rows(query: str, key: str = "imageid") -> list[Any]:
            return self._db.execute(f"{query} {'' if image is None else f'WHERE {key} = {image}'}").fetchall()

        self._db.execute("BEGIN")  # one consistent view, held only while rows are fetched
        try:
            identity = self._db.execute("SELECT value FROM Settings WHERE keyword = 'databaseUUID'").fetchone()
            tree = self._db.execute("SELECT id, pid, name FROM Tags").fetchall()
            suggestions = self._db.execute(
                "SELECT tagid FROM TagProperties "
                "WHERE property IN ('unknownPerson', 'unconfirmedPerson', 'ignoredPerson')"
            ).fetchall()
            images = rows(
                "SELECT albumRoot, relativePath, name, Images.id, Images.modificationDate, "
                "rating, creationDate, orientation, width, height FROM Images "
                "JOIN Albums ON album = Albums.id AND status = 1 LEFT JOIN ImageInformation ON imageid = Images.id",
                "Images.id",
            )
            tagged = rows("SELECT imageid, tagid FROM ImageTags")
            regions = rows("SELECT imageid, tagid, property, value FROM ImageTagProperties")
            comments = rows("SELECT imageid, type, language, author, date, comment FROM ImageComments")
            positions = rows("SELECT imageid, latitudeNumber, longitudeNumber, altitude FROM ImagePositions")
            credit = rows("SELECT imageid, property, value, extraValue FROM ImageCopyright")
            credit += rows("SELECT imageid, property, value, NULL FROM ImageProperties")
        finally:
            self._db.rollback()

        values: defaultdict[int, dict[str, Any]] = defaultdict(dict)
        obstacles: dict[int, str] = {}
        tags = _tag_paths(tree, ignored={number for (number,) in suggestions})
        _add_tags(values, obstacles, tagged, tags)
        _add_comments(values, obstacles, comments)
        _add_credit(values, credit)
        for number, latitude, longitude, altitude in positions:
            if latitude is not None and longitude is not None:
                values[number]["position"] = [latitude, longitude, altitude]
        faces = defaultdict(list)
        for number, tag, kind, rectangle in regions:
            if kind == "tagRegion" and tag in tags:
                faces[number].append((tags[tag][-1], rectangle or ""))

        records = {}
        sureness = {collection: place for place, collection in enumerate(self._folders)}
        for collection, album, name, number, modified, *information in sorted(
            (row for row in images if row[0] in sureness), key=lambda row: sureness[row[0]]
        ):
            own = values[number] | _information(faces.get(number, []), *information)
            own["identity"] = f"{identity and identity[0]}/{number}"
            path = os.path.normpath(f"{self._folders[collection].rstrip('/')}/{album}/{name}")
            records[path] = Record(number, modified or "", own, obstacles.get(number))
        return records


@contextlib.contextmanager
def open_database(
    settings: Settings, files: Callable[[], Mapping[str, Stamp]], dry_run: bool, last_seen: str | None
) -> Iterator[Database | None]:
    """None where digiKam is not in use. One that cannot be read stops the pass, unless nothing is at stake."""
    database = None
    try:
        if setup := find_setup(settings.host, settings.roots):
            database = Database(setup, files())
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


def _tag_paths(tree: list[Any], ignored: set[int]) -> dict[int, Tag]:
    children = defaultdict(list)
    for number, parent, name in tree:
        children[parent].append((number, name))
    paths: dict[int, Tag] = {}
    waiting: list[tuple[int, Tag]] = [(0, ())]
    while waiting:
        parent, path = waiting.pop()
        for number, name in children.pop(parent, []):
            paths[number] = (*path, name)
            waiting.append((number, paths[number]))
    return {number: path for number, path in paths.items() if number not in ignored and is_users(path)}


def _add_tags(
    values: Mapping[int, dict[str, Any]], obstacles: dict[int, str], rows: list[Any], tags: dict[int, Tag]
) -> None:
    for number, tag in sorted((number, tags[tag]) for number, tag in rows if tag in tags):
        if tag[0] != _INTERNAL:
            values[number].setdefault("tags", []).append(list(tag))
            if any("/" in level for level in tag):
                obstacles[number] = f"the tag '{tag[-1]}' has a / in its path, which a sidecar reads as a new level"
        elif tag[-1] in _LABELS:
            values[number].update([_LABELS[tag[-1]]])


def _add_comments(values: Mapping[int, dict[str, Any]], obstacles: dict[int, str], rows: list[Any]) -> None:
    for number, kind, language, author, date, text in rows:
        if not (text and text.strip()):
            continue
        language = language or DEFAULT_LANGUAGE
        if kind == _HEADLINE:
            values[number]["photoshop:Headline"] = text
        elif kind in (_CAPTION, _TITLE):
            texts = values[number].setdefault("dc:title" if kind == _TITLE else "dc:description", {})
            if texts.setdefault(language, text) != text:
                obstacles[number] = "it has several captions or titles in one language"
        if kind == _CAPTION:
            for name, value in (("digiKam:CaptionsAuthorNames", author), ("digiKam:CaptionsDateTimeStamps", date)):
                if value:
                    values[number].setdefault(name, {})[language] = value


def _add_credit(values: Mapping[int, dict[str, Any]], rows: list[Any]) -> None:
    for number, name, text, language in rows:
        if not (text and text.strip()):
            continue
        if name in _TEXTS:
            values[number][_TEXTS[name]] = text
        elif name in _BY_LANGUAGE:
            values[number].setdefault(_BY_LANGUAGE[name], {})[language or DEFAULT_LANGUAGE] = text
        elif name in _ARRAYS:
            values[number].setdefault(_ARRAYS[name], []).extend([text] if name == "creator" else text.split(";"))
        elif name.startswith("creatorContactInfo.") and (field := CONTACT_FIELDS.get(name.partition(".")[2])):
            values[number].setdefault("contact", {})[field] = text


def _information(
    faces: list[tuple[str, str]], rating: int | None, date: str | None, orientation: int | None, width: int, height: int
) -> dict[str, Any]:
    values = {
        "xmp:Rating": str(rating) if rating and rating > 0 else None,
        "date": date and date[:19].replace(" ", "T"),
        "tiff:Orientation": str(orientation) if orientation else None,
        "faces": sorted(
            [name, *area] for name, rectangle in faces if (area := _area(rectangle, orientation or 1, width, height))
        ),
    }
    return {name: value for name, value in values.items() if value}


def _area(rectangle: str, orientation: int, width: int | None, height: int | None) -> list[float] | None:
    """From pixels of the upright photo to centre and size as shares of the stored one, as XMP has them."""
    box = {name: int(number) for name, number in re.findall(r'\b(x|y|width|height)="(-?\d+)"', rectangle)}
    if len(box) < 4 or not width or not height:
        return None
    if orientation >= 5:
        width, height = height, width
    w, h = box["width"] / width, box["height"] / height
    x, y = box["x"] / width + w / 2, box["y"] / height + h / 2
    if orientation >= 5:
        x, y, w, h = y, x, h, w
    x, y = 1 - x if orientation in (2, 3, 7, 8) else x, 1 - y if orientation in (3, 4, 6, 7) else y
    return [round(share, 6) for share in (x, y, w, h)]
