"""Reads each of darktable's values as it would from a reloaded sidecar, and writes one so that it does."""

import re
from typing import Any

from rics_plugin.library.xmp import keywords, opinion
from rics_plugin.library.xmp.keywords import Tag
from rics_plugin.library.xmp.opinion import CAPTURE_DATES, DARKTABLE_COLOURS
from rics_plugin.library.xmp.packet import DEFAULT_LANGUAGE, Packet

_LABELS = {colour.title(): number for number, colour in DARKTABLE_COLOURS.items()}
_BY_LANGUAGE, _ARRAYS = (
    ("dc:title", "dc:description", "dc:rights"),
    {"dc:creator": "rdf:Seq", "dc:publisher": "rdf:Bag"},
)
_MOMENT = re.compile(r"(\d{4})[-:](\d\d)[-:](\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d)(?:\.(\d{1,3}))?)?)?")
_UNKNOWN_HISTORY = "from before 3.2"  # which wrote no hash


def read_field(name: str, packet: Packet) -> Any:
    """Blank is falsy, but for no stars, which is 0."""
    match name:
        case "rating":
            stars = re.match(r"-?\d{1,9}", packet.text("xmp:Rating"))
            return stars and int(stars[0])
        case "labels":
            if label := packet.text("xmp:Label"):
                return [_LABELS[label]] if label in _LABELS else []
            return sorted(set(packet.texts("darktable:colorlabels")))
        case "date":
            moment = _MOMENT.match(next(filter(None, map(packet.text, CAPTURE_DATES)), ""))
            return moment and "{}-{}-{}T{}:{}:{}.{:0<3}".format(*moment.groups("00"))
        case "position":
            return opinion.read_position(packet)
        case "history":
            is_old = packet.get("darktable:xmp_version") and opinion.read_edits(packet)
            return packet.text("darktable:history_current_hash") or _UNKNOWN_HISTORY * bool(is_old)
    return packet.text(name) if name in _BY_LANGUAGE else ", ".join(packet.texts(name))


def same(name: str, one: Any, other: Any) -> bool:
    if name == "rating":
        return bool(one == other)
    if not (one and other):
        return not (one or other)
    if name == "position":
        return opinion.is_same_position(one, other)
    if name in _BY_LANGUAGE:  # it runs all the languages together
        one, other = (text.partition(', lang="')[0].split() for text in (one, other))
    return one == other or (name == "history" and _UNKNOWN_HISTORY in (one, other))


def write_field(name: str, packet: Packet, value: Any) -> None:
    if name == "rating":
        packet.set("xmp:Rating", str(value))
    elif name == "labels":
        _write_labels(packet, value or [])
    elif name == "date":
        packet.set(CAPTURE_DATES[0], value.removesuffix(".000"))
    elif name == "position":
        opinion.write_position(packet, *value)
    elif not value:
        packet.remove(name)
    elif name in _BY_LANGUAGE:
        present = packet.get(name)
        packet.set(name, {**(present if isinstance(present, dict) else {}), DEFAULT_LANGUAGE: value})
    else:
        packet.set(name, [value] if name in _ARRAYS else value, _ARRAYS.get(name, ""))


def _write_labels(packet: Packet, numbers: list[str]) -> None:
    """Other programs read the first form, which holds one label and hides the second."""
    packet.remove("xmp:Label")
    packet.remove("darktable:colorlabels")
    if len(numbers) == 1 and numbers[0] in DARKTABLE_COLOURS:
        packet.set("xmp:Label", DARKTABLE_COLOURS[numbers[0]].title())
    elif numbers:
        packet.set("darktable:colorlabels", numbers, "rdf:Seq")


def read_tags(packet: Packet) -> list[Tag]:
    tags = keywords.HIERARCHY.read(packet) or keywords.SUBJECT.read(packet)
    # It ends a tag at a comma.
    parts = (part.lstrip() for tag in tags for part in "|".join(tag).split(","))
    return list(filter(keywords.is_users, (tuple(part.split("|")) for part in parts)))
