"""What a refresh replaces with the files' values, and how that is put into a sidecar first."""

import re
from collections.abc import Callable, Iterable, Sequence, Set
from datetime import UTC, datetime, timedelta, timezone, tzinfo
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from rics_plugin.core.errors import HeldBackError
from rics_plugin.core.marks import Kind, Marks, Place, kind_of, real_places, text_holdings
from rics_plugin.core.text import is_file_time, parse_date, real_dates
from rics_plugin.hosts.immich.api import Asset, Exif
from rics_plugin.library.scan import is_video
from rics_plugin.library.xmp import keywords
from rics_plugin.library.xmp.opinion import read_marks
from rics_plugin.library.xmp.packet import DEFAULT_LANGUAGE, NOT_XML_TEXT, Packet
from rics_plugin.sidecars.database import TaggedFile

_SAME_SECONDS, _SAME_DEGREES = 2, 1e-4
# The values that a photo has one of, as marks hold them.
_SINGLES: dict[str, Callable[[Marks], Set[Any]]] = {
    "stars": lambda marks: {marks.rating} - {None, 0},
    "description": lambda marks: {own for own in marks.held if kind_of(own) is Kind.CAPTION},
    "date": lambda marks: marks.dates,
    "place": lambda marks: marks.places,
}


class Values(NamedTuple):
    assets: str = ""  # their ids. What was seen of other assets says nothing of these
    tags: frozenset[str] = frozenset()  # the user's
    stars: int | None = None
    description: str | None = None
    date: str | None = None  # with its zone
    place: Place | None = None

    @classmethod
    def of(cls, asset: Asset) -> "Values":
        exif = asset.exifInfo or Exif()
        description = NOT_XML_TEXT.sub(" ", exif.description or "").strip() or None
        position = None if exif.latitude is None or exif.longitude is None else (exif.latitude, exif.longitude)
        place = next(iter(real_places(position)), None)
        return cls(asset.id, frozenset(), exif.rating or None, description, _date(asset, exif), place)

    def stored(self) -> list[Any]:
        return [self.assets, sorted(self.tags), *self[2:]]

    @classmethod
    def from_stored(cls, stored: list[Any]) -> "Values":
        assets, tags, stars, description, date, place = stored
        return cls(assets, frozenset(tags), stars, description, date, (place[0], place[1]) if place else None)

    @property
    def marks(self) -> Marks:
        held, dates = text_holdings(Kind.CAPTION, [self.description or ""]), real_dates([parse_date(self.date or "")])
        return Marks(self.stars, tags=self.tags, held=held, dates=dates, places=real_places(self.place))

    def beyond(self, seen: "Values", in_files: Iterable[Marks], file: TaggedFile) -> "Values":
        """Those that are new since they were `seen`, and that no file accounts for."""
        marks, known = self.marks, [seen.marks, *in_files]
        dropped: dict[str, Any] = {name: None for name, of in _SINGLES.items() if _among(of(marks), map(of, known))}
        if self.date:  # a video's date is in UTC, and without any Immich shows the file's time
            instant = datetime.fromisoformat(self.date).timestamp()
            is_in_utc = is_video(file.path) and _among({instant}, (own.dates for own in known))
            if is_in_utc or is_file_time(instant, file.stamp.mtime_ns):
                dropped["date"] = None
        return self._replace(tags=self.tags - seen.tags, **dropped)

    def is_typed_beyond(self, in_files: Sequence[Marks]) -> bool:
        """Whether it has tags, stars or a description that they lack. Dates and places Immich also works out itself."""
        marks, singles = self.marks, (_SINGLES["stars"], _SINGLES["description"])
        has_more_tags = bool(self.tags.difference(*(own.tags for own in in_files)))
        return has_more_tags or not all(_among(of(marks), map(of, in_files)) for of in singles)


def _date(asset: Asset, exif: Exif) -> str | None:
    taken = exif.dateTimeOriginal
    is_real = taken and 1 < taken.year < 9999
    return taken.astimezone(_zone(asset, exif)).isoformat(timespec="seconds") if taken and is_real else None


def _zone(asset: Asset, exif: Exif) -> tzinfo:
    if offset := re.fullmatch(r"UTC([+-])(1?\d|0\d)(?::(\d\d))?", exif.timeZone or ""):
        return timezone(int(f"{offset[1]}1") * timedelta(hours=int(offset[2]), minutes=int(offset[3] or 0)))
    try:
        return ZoneInfo(exif.timeZone) if exif.timeZone else UTC
    except (KeyError, ValueError, OSError):  # this machine does not know it, but the wall clock tells
        ahead = asset.localDateTime - (exif.dateTimeOriginal or asset.localDateTime)
        return timezone(ahead) if abs(ahead) < timedelta(hours=15) and not ahead % timedelta(minutes=15) else UTC


def _among(values: Set[Any], groups: Iterable[Set[Any]]) -> bool:
    others = [other for group in groups for other in group]
    return all(any(_is_same(value, other) for other in others) for value in values)


def _is_same(one: Any, other: Any) -> bool:
    if isinstance(one, tuple):
        return all(abs(ours - theirs) < _SAME_DEGREES for ours, theirs in zip(one, other, strict=True))
    return bool(abs(one - other) <= _SAME_SECONDS if isinstance(one, float) else one == other)


def carry_values(packet: Packet, new: Values, removed: Set[str], replaceable: list[Marks]) -> bool:
    """Whether it added anything. A value of the sidecar's is replaced only if it is among the `replaceable`."""
    own = read_marks(packet)
    for name, of in _SINGLES.items():
        if getattr(new, name) and not _among(of(own), map(of, replaceable)):
            raise HeldBackError(
                f"Immich and its sidecar differ on its {name}. Refresh its metadata in Immich, and edit it there"
            )
    keywords.edit_tags(packet, [], (tuple(tag.split("/")) for tag in removed))
    tags = sorted(new.tags.difference(map(keywords.joined, keywords.TAGS_LIST.read(packet))))
    keywords.TAGS_LIST.add(packet, (tuple(tag.split("/")) for tag in tags))
    if new.stars:
        packet.set("xmp:Rating", str(new.stars))
    for name in ("dc:description", "tiff:ImageDescription"):  # the second overrules the EXIF's
        if new.description:
            packet.set(name, {DEFAULT_LANGUAGE: new.description})
    if new.date:
        packet.set("exif:DateTimeOriginal", new.date)
    for name, degrees, signs in zip(
        ("exif:GPSLatitude", "exif:GPSLongitude"), new.place or (), ("NS", "EW"), strict=False
    ):
        packet.set(name, f"{int(abs(degrees))},{abs(degrees) % 1 * 60:.6f}{signs[degrees < 0]}")
    return bool(tags or any(new[2:]))
