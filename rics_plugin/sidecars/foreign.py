"""Reads the side files that are not XMP. They are never written."""

import json
import math
import os
import re
from collections.abc import Callable
from typing import Any

from rics_plugin.core.errors import BadFileError
from rics_plugin.core.marks import Kind, Marks, holding, label_holdings, real_places, text_holdings
from rics_plugin.library.scan import Stamp, split_suffix
from rics_plugin.sidecars.base import SidecarFormat
from rics_plugin.sidecars.files import MAX_SIDECAR_BYTES, read_bytes
from rics_plugin.store.records import SidecarSummary

_MEMOS = (".wav", ".m4a", ".mp3")
_PROJECTS = (".psd", ".psb", ".xcf", ".afphoto", ".kra", ".pxd")  # an editor's own file, with its layers
_START_BYTES = 256_000  # with its size, these tell one large file from another
_YEAR_3000 = 32_503_680_000
_RAWTHERAPEE_COLOURS = {b"1": "red", b"2": "yellow", b"3": "green", b"4": "blue", b"5": "purple"}
_NO_EDIT_IN_PROFILE = re.compile(rb"\[.*\]|(App)?Version=.*|(Rank|ColorLabel|InTrash)=.*|")


class Foreign(SidecarFormat):
    suffixes = (*_MEMOS, *_PROJECTS, ".aae", ".acr", ".arp", ".dop", ".json", ".on1", ".pp3", ".thm")

    def read(self, path: str) -> SidecarSummary | None:
        if (suffix := split_suffix(path)[1]) in _MEMOS + _PROJECTS:
            with open(path, "rb") as stream:
                stamp = Stamp.of(os.fstat(stream.fileno()))
                start = b"%d %b" % (stamp.size, stream.read(_START_BYTES))
                return SidecarSummary(stamp, _holding(Kind.MEMO if suffix in _MEMOS else Kind.EDIT, start))
        data, found = read_bytes(os.path.realpath(path), MAX_SIDECAR_BYTES)
        data = data.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").strip(b"\0 \t\n")
        return found and SidecarSummary(found, _READERS.get(suffix, _edit)(data) if data else Marks())


def _holding(kind: Kind, data: bytes) -> Marks:
    return Marks(edited=kind == Kind.EDIT, held=frozenset([holding(kind, data)]))


def _edit(data: bytes) -> Marks:
    return _holding(Kind.EDIT, data)


def _plain_file(data: bytes) -> Marks:
    """It is no work of the user's, but a copy without it lacks something."""
    return _holding(Kind.FILE, data)


def _stars(pattern: bytes, data: bytes) -> int | None:
    """The highest, since a file may describe several versions."""
    return max(map(int, re.findall(pattern, data)), default=0) or None


def _apple(data: bytes) -> Marks:
    """An iPhone's camera writes one by itself, as for each portrait."""
    is_cameras = re.search(rb"adjustmentEditorBundleID</key>\s*<string>com\.apple\.camera<", data)
    return _plain_file(data) if is_cameras else _edit(data)


def _rawtherapee(data: bytes) -> Marks:
    settings = b"\n".join(line for line in data.split(b"\n") if not _NO_EDIT_IN_PROFILE.fullmatch(line.strip()))
    labels = (_RAWTHERAPEE_COLOURS[number] for number in re.findall(rb"(?m)^ColorLabel=([1-5])", data))
    marks = _edit(settings) if settings else Marks()
    return marks._replace(rating=_stars(rb"(?m)^Rank ?= ?([0-5])", data), held=marks.held | label_holdings(labels))


def _dxo(data: bytes) -> Marks:
    is_picked = re.search(rb"\bShouldProcess ?= ?0\b", data)
    return _edit(data)._replace(rating=_stars(rb"\b(?:Rating|Rank) ?= ?([0-5])\b", data), pick=int(bool(is_picked)))


def _on1(data: bytes) -> Marks:
    return _edit(data)._replace(rating=_stars(rb'(?i)"rating"\s*:\s*"?([0-5])\b', data))


def _takeout(data: bytes) -> Marks:
    if not data.startswith(b"{"):
        return _plain_file(data)
    try:
        record = json.loads(data.decode(errors="replace"), strict=False)
    except RecursionError:
        raise BadFileError("is nested too deeply") from None
    except ValueError as error:
        raise BadFileError(f"not valid JSON: {error}") from error
    if record.keys().isdisjoint(("photoTakenTime", "creationTime", "favorited", "geoData", "people", "description")):
        return _plain_file(data)
    people, caption = record.get("people"), record.get("description")
    names = [_field(person, "name") for person in people] if isinstance(people, list) else []
    taken = _number(record.get("photoTakenTime"), "timestamp")
    positions = (record.get("geoData"), record.get("geoDataExif"))
    places = ([_number(own, "latitude"), _number(own, "longitude")] for own in positions)
    favourite = record.get("favorited")
    return Marks(
        pick=int(True in (favourite, _field(favourite, "value"))),
        names=frozenset(name.strip() for name in names if isinstance(name, str) and name.strip()),
        held=text_holdings(Kind.CAPTION, [caption] if isinstance(caption, str) else []),
        utc_dates=frozenset([taken] if 86400 < abs(taken) < _YEAR_3000 else []),
        places=real_places(*places),
    )


def _field(structure: Any, name: str) -> Any:
    return structure.get(name) if isinstance(structure, dict) else None


def _number(structure: Any, name: str) -> float:
    try:
        return number if math.isfinite(number := float(_field(structure, name))) else 0
    except (TypeError, ValueError, OverflowError):
        return 0


_READERS: dict[str, Callable[[bytes], Marks]] = {
    ".aae": _apple,
    ".arp": _rawtherapee,
    ".dop": _dxo,
    ".json": _takeout,
    ".on1": _on1,
    ".pp3": _rawtherapee,
    ".thm": _plain_file,
}
