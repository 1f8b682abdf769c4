"""Turns rows of digiKam's database into what it shows for each photo."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from rics_plugin.library.xmp.keywords import Tag, is_users
from rics_plugin.library.xmp.packet import DEFAULT_LANGUAGE

_DERIVED, GROUPED = 1, 2  # kinds of relation
# Versions, and leaders of groups that are more than one photo's RAW and JPEG.
_MADE = f"""(SELECT subject AS imageid, type FROM ImageRelations WHERE type = {_DERIVED} UNION ALL
    SELECT object, type FROM ImageRelations JOIN Images AS own ON own.id = subject JOIN Images AS top ON top.id = object
    WHERE type = {GROUPED} AND own.status = 1
    AND substr(own.name, 1, instr(own.name, '.')) != substr(top.name, 1, instr(top.name, '.')))"""
# All that is read of a photo, by table. The first column of each is the photo's number.
COLUMNS = {
    "Images": ("id", "modificationDate"),
    "ImageInformation": ("imageid", "rating", "creationDate", "orientation", "width", "height"),
    "ImageTags": ("imageid", "tagid"),
    "ImageTagProperties": ("imageid", "tagid", "property", "value"),
    "ImageComments": ("imageid", "type", "language", "author", "date", "comment"),
    "ImagePositions": ("imageid", "latitudeNumber", "longitudeNumber", "altitude"),
    "ImageCopyright": ("imageid", "property", "value", "extraValue"),
    "ImageProperties": ("imageid", "property", "value", "NULL"),
    _MADE: ("imageid", "type"),
}
_Values = Mapping[int, dict[str, Any]]  # by the photo's number
_INTERNAL = "_Digikam_Internal_Tags_"
_PICKS, _COLOURS = "Rejected Pending Accepted", "Red Orange Yellow Green Blue Magenta Gray Black White"
_LABELS = {
    f"{kind} Label {name}": (f"digiKam:{kind}Label", str(number))
    for kind, names in (("Pick", _PICKS), ("Color", _COLOURS))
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
    modified: str  # the file's time when digiKam last scanned it
    # By XMP property, and `tags`, `date`, `position`, `faces`, `contact` and `identity`. Blank values are left out.
    values: dict[str, Any]
    obstacle: str | None = None  # something that no sidecar can express
    may_be_copied: bool = False  # from an identical file that digiKam knew, in place of reading this one's sidecar
    is_version: bool = False
    leads_group: bool = False

    def scanned_at(self, mtime_ns: int) -> bool:
        try:
            moment = datetime.fromisoformat(self.modified)
            # digiKam 7 stores local time and digiKam 8 UTC, both unmarked.
            times = (moment.timestamp(), moment.replace(tzinfo=moment.tzinfo or UTC).timestamp())
        except (ValueError, OverflowError, OSError):
            return False
        step = 1 if "." in self.modified else 1000
        return any(round(time * 1000) // step == mtime_ns // 10**6 // step for time in times)


def make_records(rows: Mapping[str, list[Any]], tags: dict[int, Tag], identity: str | None) -> dict[int, Record]:
    """From rows of COLUMNS. `identity` is the database's."""
    values: defaultdict[int, dict[str, Any]] = defaultdict(dict)
    obstacles: dict[int, str] = {}
    _add_tags(values, obstacles, rows["ImageTags"], tags)
    _add_comments(values, obstacles, rows["ImageComments"])
    _add_credit(values, rows["ImageCopyright"] + rows["ImageProperties"])
    for number, latitude, longitude, altitude in rows["ImagePositions"]:
        if latitude is not None and longitude is not None:
            values[number]["position"] = [latitude, longitude, altitude]
    faces = defaultdict(list)
    for number, tag, kind, rectangle in rows["ImageTagProperties"]:
        if kind == "tagRegion" and tag in tags:
            faces[number].append((tags[tag][-1], rectangle or ""))
    for number, *information in rows["ImageInformation"]:
        values[number] |= _information(faces[number], *information)
    made = set(rows[_MADE])
    return {
        number: Record(
            modified or "",
            values[number] | {"identity": f"{identity}/{number}"},
            obstacles.get(number),
            is_version=(number, _DERIVED) in made,
            leads_group=(number, GROUPED) in made,
        )
        for number, modified in rows["Images"]
    }


def tag_paths(tree: list[Any], ignored: set[int]) -> dict[int, Tag]:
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


def _add_tags(values: _Values, obstacles: dict[int, str], rows: list[Any], tags: dict[int, Tag]) -> None:
    for number, tag in sorted((number, tags[tag]) for number, tag in rows if tag in tags):
        if tag[0] != _INTERNAL:
            values[number].setdefault("tags", []).append(list(tag))
            if any("/" in level for level in tag):
                obstacles[number] = f"the tag '{tag[-1]}' has a / in its path, which a sidecar reads as a new level"
        elif tag[-1] in _LABELS:
            values[number].update([_LABELS[tag[-1]]])


def _add_comments(values: _Values, obstacles: dict[int, str], rows: list[Any]) -> None:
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


def _add_credit(values: _Values, rows: list[Any]) -> None:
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
    areas = ((name, _area(rectangle, orientation or 1, width, height)) for name, rectangle in faces)
    values = {
        "xmp:Rating": str(rating) if rating and rating > 0 else None,
        "date": date and date[:19].replace(" ", "T"),
        "tiff:Orientation": str(orientation) if orientation else None,
        "faces": sorted([name, *area] for name, area in areas if area),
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
