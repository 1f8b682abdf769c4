"""Reads from a catalogue's tables what the user has said of each photo."""

import html
import os
import re
import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Any, NamedTuple

from rics_plugin.core.marks import (
    DECISION_TAGS,
    Face,
    Kind,
    Marks,
    highest,
    holding,
    label_holdings,
    real_places,
    text_holdings,
)
from rics_plugin.core.text import parse_date, real_dates
from rics_plugin.library.scan import MEDIA_SUFFIXES
from rics_plugin.library.xmp.keywords import is_users, joined

# Most columns have no type, and hold a number now as text, now as a float.
_IMAGES = """SELECT image.id_local, rootFile, masterImage IS NOT NULL, CAST(image.id_global AS TEXT),
    CAST(rating AS INTEGER), CAST(pick AS INTEGER), CAST(colorLabels AS TEXT), CAST(touchTime AS REAL),
    CASE WHEN originalCaptureTime != captureTime THEN CAST(captureTime AS TEXT) END
    FROM Adobe_images AS image ORDER BY 3, 1"""
_FILES = """SELECT id_local, folder, CAST(baseName AS TEXT), CAST(extension AS TEXT), CAST(sidecarExtensions AS TEXT)
    FROM AgLibraryFile"""
_KEYWORDS = "SELECT id_local, parent, CAST(name AS TEXT), keywordType = 'person' FROM AgLibraryKeyword"
_COLLECTIONS = """SELECT id_local, parent, CAST(name AS TEXT),
    NOT CAST(systemOnly AS REAL) AND creationId != 'com.adobe.ag.library.smart_collection' FROM AgLibraryCollection"""
# The first column of each of the rest is the image's number.
_KEYWORDED = "SELECT image, tag FROM AgLibraryKeywordImage"
_COLLECTED = "SELECT image, collection FROM AgLibraryCollectionImage"
_FACES = """SELECT image, tag, CAST(tl_x AS REAL), CAST(tl_y AS REAL), CAST(br_x AS REAL), CAST(br_y AS REAL)
    FROM AgLibraryFace JOIN AgLibraryKeywordFace ON face = AgLibraryFace.id_local
    WHERE userPick = 1 AND userReject IS NOT 1"""
# A crop is no adjustment to Lightroom, and a snapshot outlives a reset.
_EDITS = """SELECT image, CAST(text AS BLOB) FROM Adobe_imageDevelopSettings
    WHERE CAST(hasDevelopAdjustmentsEx AS REAL) > 0 OR hasDevelopAdjustments > 0 OR CAST(croppedWidth AS REAL) > 0
    UNION ALL SELECT image, CAST(text AS BLOB) FROM Adobe_libraryImageDevelopSnapshot
    WHERE CAST(hasDevelopAdjustments AS REAL) > 0"""
_CAPTIONS = "SELECT image, CAST(caption AS TEXT) FROM AgLibraryIPTC WHERE caption != ''"
_PACKETS = "SELECT image, CAST(xmp AS BLOB) FROM Adobe_AdditionalMetadata WHERE xmp != ''"
_PLACES = """SELECT image, CAST(gpsLatitude AS REAL), CAST(gpsLongitude AS REAL) FROM AgHarvestedExifMetadata
    WHERE hasGPS AND gpsLatitude IS NOT NULL AND gpsLongitude IS NOT NULL"""
# Of stacks that are more than one photo's files and virtual copies.
_STACK_TOPS = """SELECT image, min(CAST(position AS REAL)) FROM AgLibraryFolderStackImage
    JOIN Adobe_images ON Adobe_images.id_local = image JOIN AgLibraryFile ON AgLibraryFile.id_local = rootFile
    GROUP BY stack HAVING count(DISTINCT baseName) > 1"""
_TITLE = re.compile(rb"<dc:title>(.*?)</dc:title>", re.DOTALL)
_MAX_PACKET_BYTES = 32_000_000
_NOTHING = Marks()


class Photo(NamedTuple):
    """A master, with its virtual copies."""

    uuid: str
    touched: float  # when one of them last changed, by Lightroom's clock
    marks: Marks


def read_photos(db: sqlite3.Connection, folders: Mapping[int, str]) -> dict[str, Photo]:
    """Those in `folders`, by path. A JPEG that Lightroom shows as one with its RAW has the RAW's."""
    files = {number: _paths(folders[own], *names) for number, own, *names in db.execute(_FILES) if own in folders}
    images = {number: row for number, *row in db.execute(_IMAGES) if row[0] in files}
    sets: dict[int, dict[str, set[Any]]] = defaultdict(lambda: defaultdict(set))
    for number, field, values in _details(db, images):
        sets[number][field].update(values)
    photos: dict[int, Photo] = {}
    for number, (file, is_copy, uuid, rating, pick, label, touched, date) in images.items():  # masters come first
        own = sets.pop(number, defaultdict(set))
        is_edited = bool(edits := own.pop("edits", ()))
        own["held"].update(edits, label_holdings([label]) if label else ())
        own["dates"].update(real_dates([parse_date(date)]) if date else ())
        values_by_field: dict[str, Any] = {field: frozenset(values) for field, values in own.items()}
        marks = Marks(rating or None, pick or 0, is_edited, **values_by_field)
        master = photos.setdefault(file, Photo(uuid, touched or 0, _NOTHING if is_copy else marks))
        if is_copy:
            photos[file] = Photo(
                master.uuid, max(master.touched, touched or 0), highest([master.marks, marks.in_favour()])
            )
    return {path: photo for file, photo in photos.items() for path in files[file]}


def _paths(folder: str, stem: str, extension: str, others: str | None) -> list[str]:
    beside = (own for own in map(str.strip, (others or "").split(",")) if f".{own.lower()}" in MEDIA_SUFFIXES)
    return [os.path.join(folder, f"{stem}.{own}") for own in (extension, *beside)]


def _details(db: sqlite3.Connection, images: Mapping[int, object]) -> Iterator[tuple[int, str, Iterable[object]]]:
    """An image, a field of its marks or "edits", and values for that."""

    def rows(query: str) -> Iterator[Any]:
        return (row for row in db.execute(query) if row[0] in images)

    keywords, people = _tree(db.execute(_KEYWORDS).fetchall())
    tags = {number: [joined(own)] for number, own in keywords.items() if is_users(own)}
    for image, tag in rows(_KEYWORDED):
        yield image, "tags", tags.get(tag, ())
        if tag in people:
            yield image, "names", keywords[tag][-1:]
    for image, tag, *corners in rows(_FACES):
        for name in keywords.get(tag, ())[-1:]:
            yield image, "names", [name]
            yield image, "faces", _faces(name, corners)
    collections, by_hand = _tree(db.execute(_COLLECTIONS).fetchall())
    albums = {own: [joined(collections[own])] for own in by_hand if collections[own][-1] not in DECISION_TAGS.values()}
    yield from ((image, "albums", albums.get(own, ())) for image, own in rows(_COLLECTED))
    yield from ((image, "edits", [holding(Kind.EDIT, text or "")]) for image, text in rows(_EDITS))
    yield from ((image, "places", real_places(place)) for image, *place in rows(_PLACES))
    yield from ((image, "held", [holding(Kind.GROUP)]) for image, _ in rows(_STACK_TOPS))
    held = cache(text_holdings)  # a whole series often has one text
    yield from ((image, "held", held(Kind.CAPTION, (text,))) for image, text in rows(_CAPTIONS))
    yield from ((image, "held", held(Kind.TITLE, own)) for image, xmp in rows(_PACKETS) if (own := _titles(xmp)))


def _tree(rows: list[Any]) -> tuple[dict[int, tuple[str, ...]], set[int]]:
    """The levels of each keyword or collection, and those of which the last column holds."""
    nodes, levels = {number: (parent, name) for number, parent, name, _ in rows}, {}
    for number in nodes:
        line, own = {}, number
        while own in nodes and own not in line:
            line[own], own = nodes[own][1], nodes[own][0]
        levels[number] = tuple(filter(None, reversed(line.values())))  # the root keyword has no name
    return levels, {number for number, _, name, is_so in rows if name and is_so}


def _faces(name: str, corners: list[float]) -> Iterator[Face]:
    """None where the box is missing."""
    if all(own is not None for own in corners):
        left, top, right, bottom = (min(max(own, 0), 1) for own in corners)
        box = ((left + right) / 2, (top + bottom) / 2, abs(right - left), abs(bottom - top))
        x, y, width, height = (round(own, 5) for own in box)  # as in Lightroom's sidecars
        if width and height:
            yield Face(name, x, y, width, height)


def _titles(packet: bytes) -> tuple[str, ...]:
    """They have no column. Parsing every packet in full would take longer than all the rest."""
    if not packet.lstrip().startswith((b"<", b"\xef\xbb\xbf")):  # its length in four bytes, and then deflated
        try:
            packet = zlib.decompressobj().decompress(packet[4:], _MAX_PACKET_BYTES)
        except zlib.error:
            return ()
    title = _TITLE.search(packet)
    return (
        tuple(map(html.unescape, re.findall(">([^<]+)</rdf:li>", title[1].decode(errors="replace")))) if title else ()
    )
