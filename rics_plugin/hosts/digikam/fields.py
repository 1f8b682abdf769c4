"""Reads and writes each of digiKam's values in the XMP properties that it takes them from."""

import contextlib
from datetime import UTC, datetime
from typing import Any

from rics_plugin.core.text import parse_date
from rics_plugin.hosts.digikam.records import CONTACT_FIELDS
from rics_plugin.library.xmp import opinion
from rics_plugin.library.xmp.opinion import CAPTION_PROPERTIES, CAPTURE_DATES, OTHER_DATES, TITLE_PROPERTIES
from rics_plugin.library.xmp.packet import DEFAULT_LANGUAGE, Packet, add_child, add_structure, array_of, field_of

_FALLBACKS = {"dc:description": CAPTION_PROPERTIES, "dc:title": TITLE_PROPERTIES}
_ADOBE_COLOURS = {"Red": "1", "Yellow": "3", "Green": "4", "Blue": "5", "Purple": "6"}
_CONTACT = "Iptc4xmpCore:CreatorContactInfo"


def read_field(name: str, packet: Packet, exif: dict[str, Any]) -> Any:
    """What digiKam would take from this sidecar and the photo's EXIF. Blank is falsy."""
    match name:
        case "xmp:Rating":
            return str(rating) if (rating := opinion.read_rating(packet)) else None
        case "digiKam:PickLabel":
            return packet.text(name).strip("0")
        case "digiKam:ColorLabel":
            return packet.text(name).strip("0") or _ADOBE_COLOURS.get(packet.text("xmp:Label"))
        case "tiff:Orientation":
            return packet.text(name) or str(exif.get("orientation") or 1)
        case "date":
            return next(iter(_dates(packet, CAPTURE_DATES)), exif.get("taken"))
        case "position":
            return opinion.read_position(packet) or exif.get("position")
        case "contact":
            fields = {own: field_of(info, own) for info in packet.elements(_CONTACT) for own in CONTACT_FIELDS.values()}
            return {field: text for field, text in fields.items() if text}
    return next((packet.get(source) for source in _FALLBACKS.get(name, (name,)) if packet.text(source)), None)


def same(name: str, one: Any, other: Any) -> bool:
    if name == "position" and one and other:
        return opinion.is_same_position(one, other)
    if isinstance(one, dict) and isinstance(other, dict) and one and name != "contact":
        # digiKam 7 keeps a title in the default language alone, so `other` may have more.
        return all(_texts(text) == _texts(other.get(language, _first(other))) for language, text in one.items())
    return _texts(one) == _texts(other)


def _first(texts: dict[str, str]) -> str:
    return next(iter(texts.values()), "")


def _texts(value: Any) -> set[str]:
    """Without the white space that digiKam trims."""
    texts = value.values() if isinstance(value, dict) else value if isinstance(value, list) else [value or ""]
    return {" ".join(str(text).split()) for text in texts} - {""}


def write_field(name: str, packet: Packet, value: Any) -> None:
    if not value:
        for source in _FALLBACKS.get(name, (name,)):
            packet.remove(source)
        if name == "xmp:Rating":  # or a rating in EXIF would show again
            packet.set(name, "0")
        elif name in _FALLBACKS:  # or digiKam 8 would show the one that Windows put into the EXIF
            packet.set(name, {DEFAULT_LANGUAGE: ""})
    elif name == "date":
        # digiKam counts votes among all dates, and these three outvote the camera's.
        for source in (*CAPTURE_DATES, "xmp:CreateDate"):
            packet.set(source, value)
    elif name == "position":
        opinion.write_position(packet, *value)
    elif name == "contact":
        packet.remove(_CONTACT)
        info = packet.add_structure(_CONTACT)
        for field, text in value.items():
            add_child(info, field, text)
    else:
        if isinstance(value, dict):
            present = packet.get(name)
            value = {**(present if isinstance(present, dict) else {}), DEFAULT_LANGUAGE: _first(value), **value}
        packet.set(name, value, "rdf:Seq" if name == "dc:creator" else "rdf:Bag")


def dates_from_files(packet: Packet, exif: dict[str, Any]) -> set[str]:
    """Dates that digiKam may have taken from the files themselves, so that they are no correction."""
    dates = {*_dates(packet, CAPTURE_DATES), exif.get("taken", "")}
    if not exif.get("taken") or exif["taken"] != exif.get("digitised"):  # else those two win its vote
        dates |= {*_dates(packet, OTHER_DATES), exif.get("digitised", ""), exif.get("modified", "")}
    return dates


def _dates(packet: Packet, names: tuple[str, ...]) -> list[str]:
    dates = []
    for text in map(packet.text, names):
        if wall_clock := parse_date(text):
            dates.append(wall_clock)
            with contextlib.suppress(ValueError, OverflowError, OSError):
                if (moment := datetime.fromisoformat(text)).tzinfo:  # Exiv2 converts these to its own zone
                    dates += [moment.astimezone(), moment.astimezone(UTC)]
    return [date.isoformat()[:19] for date in dates]


def add_faces(packet: Packet, faces: list[list[Any]]) -> None:
    """Adds the named faces that the sidecar lacks, as Metadata Working Group regions."""
    present = [face[:3] for face in opinion.read_faces(packet)]
    for name, x, y, width, height in faces:
        if any(name == other and abs(x - u) < width / 10 and abs(y - v) < height / 10 for other, u, v in present):
            continue
        present.append((name, x, y))
        array = next((array_of(regions) for regions in packet.descendants("mwg-rs:RegionList")), None)
        if array is None:
            packet.remove("mwg-rs:Regions")
            array = add_child(add_child(packet.add_structure("mwg-rs:Regions"), "mwg-rs:RegionList"), "rdf:Bag")
        region = add_structure(array, "rdf:li")
        add_child(region, "mwg-rs:Name", name)
        add_child(region, "mwg-rs:Type", "Face")
        area = add_structure(region, "mwg-rs:Area")
        for field, value in (("x", x), ("y", y), ("w", width), ("h", height), ("unit", "normalized")):
            add_child(area, f"stArea:{field}", str(value))
        packet.changed = True
