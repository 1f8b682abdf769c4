"""Carries what only digiKam's database holds into a sidecar, before the rescan that it triggers."""

import json
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Literal

from rics_plugin.core.marks import Marks
from rics_plugin.hosts.digikam import fields
from rics_plugin.hosts.digikam.records import Record
from rics_plugin.hosts.digikam.setup import Setup
from rics_plugin.library.metadata import is_file_time, parse_date
from rics_plugin.library.scan import Stamp, split_suffix
from rics_plugin.library.xmp import keywords
from rics_plugin.library.xmp.keywords import Tag, joined
from rics_plugin.library.xmp.opinion import PICKS
from rics_plugin.library.xmp.packet import NOT_XML_TEXT, Packet

_NOT_SINGLE_VALUES = {"tags", "faces", "identity"}
_REMOVABLE = ("xmp:Rating", "dc:title", "dc:description", "digiKam:PickLabel", "digiKam:ColorLabel")
# For other formats, a value that digiKam lacks may be one that it cannot read.
_FULLY_READ = {".jpg", ".jpeg", ".jpe", ".tif", ".tiff", ".png", ".heic", ".dng"}
_WORDS = {"xmp:Rating": "stars", "dc:description": "caption"}


class CannotCarryError(Exception):
    """The photo is held back, because tagging it could cost the user something."""


@dataclass(frozen=True)
class Standing:
    """One file's record, and the evidence on whether it or the file has the later word."""

    record: Record
    base: dict[str, Any] | None  # the record when we last wrote
    has_sidecar: bool
    scanned: bool  # digiKam has seen the files as they are, so no rescan is due
    rescans: bool  # and, for all we know, reads them when they change
    fully_read: bool

    @classmethod
    def of(
        cls, record: Record, setup: Setup, path: str, photo: Stamp, sidecar: Stamp | None, base_json: str | None
    ) -> "Standing":
        base = json.loads(base_json) if base_json and sidecar else None
        if base and base["identity"] != record.values["identity"]:
            base = None
        scanned = record.scanned_at(photo.mtime_ns)
        if sidecar:
            # A time that is the sidecar's alone proves that digiKam reads sidecars.
            reads = not scanned if setup.reads_sidecars is None else setup.reads_sidecars
            scanned = reads and record.scanned_at(max(photo.mtime_ns, sidecar.mtime_ns))
        fully_read = split_suffix(path)[1] in _FULLY_READ
        return cls(record, base, bool(sidecar), scanned, setup.rescans is not False, fully_read)

    @property
    def at_risk(self) -> bool:
        """A rescan is due, and the database has changed since we carried it."""
        return not self.scanned and self.base != self.record.values

    @property
    def is_later(self) -> bool:
        is_read = self.rescans and not (self.record.may_be_copied and self.base is None)
        return self.scanned and (is_read or not self.has_sidecar)

    @property
    def shows_deletions(self) -> bool:
        return self.scanned and self.fully_read and not self.has_sidecar

    def winner(self, name: str, in_files: Any, in_photo: Any) -> Literal["database", "files"] | None:
        """A three-way merge of one value. None if both sides changed it."""
        value = self.record.values.get(name)
        was = None if self.base is None else self.base.get(name)
        if fields.same(name, value, in_files):
            return "files"
        if not value:
            # Stars that another program put in the photo look the same as stars cleared in digiKam.
            cleared = self.shows_deletions and (name != "xmp:Rating" or (self.rescans and in_files != "-1"))
            return "database" if name in _REMOVABLE and (cleared or fields.same(name, was, in_files)) else "files"
        if not in_files or self.is_later or fields.same(name, was, in_files):
            return "database"
        if fields.same(name, was, value) or (self.has_sidecar and fields.same(name, value, in_photo)):
            return "files"
        return "database" if self.has_sidecar and fields.same(name, in_files, in_photo) else None

    def tag_changes(self, in_photo: Iterable[Tag]) -> tuple[list[Tag], list[Tag]]:
        """The tags that digiKam shows, and those that the user has removed there."""
        shown = [tuple(tag) for tag in self.record.values.get("tags", [])]
        before = in_photo if self.shows_deletions else map(tuple, (self.base or {}).get("tags", []))
        # digiKam files a face's name under People by itself.
        names = {joined(tag).strip() for tag in shown} | {face[0] for face in self.record.values.get("faces", [])}
        return shown, [tag for tag in before if joined(tag).strip(" /") not in names]

    def marks(self, in_files: Marks, in_photo: Marks) -> Marks:
        """The user's opinion, with digiKam's part in it. In doubt the kinder value counts."""
        values = self.record.values
        rating, pick = int(values.get("xmp:Rating", 0)), PICKS.get(values.get("digiKam:PickLabel", ""), 0)
        if self.winner("xmp:Rating", str(in_files.rating or ""), str(in_photo.rating or "")) != "database":
            rating = max(rating, in_files.rating or 0) if rating else in_files.rating or 0
        labels = {number: label for label, number in PICKS.items()}
        if self.winner("digiKam:PickLabel", labels.get(in_files.pick), labels.get(in_photo.pick)) != "database":
            pick = max(pick, in_files.pick) if pick and in_files.pick else pick or in_files.pick
        shown, removed = self.tag_changes((tag,) for tag in in_photo.tags)
        tags = in_files.tags - set(map(joined, removed)) | set(map(joined, shown))
        return in_files._replace(rating=rating or None, pick=pick, tags=tags)


@dataclass(frozen=True)
class Reader:
    """A file that digiKam reads this sidecar for."""

    standing: Standing
    embedded: Packet
    exif: dict[str, Any]
    mtime_ns: int


def carry(packet: Packet, readers: list[Reader]) -> dict[str, Any]:
    """Returns the values that were replaced and that the photo itself does not hold."""
    if not packet.is_regular:
        raise CannotCarryError("its sidecar repeats a property or is otherwise in a form that digiKam rejects")
    replaced = {}
    updates = []
    for reader in readers:
        record = reader.standing.record
        if record.obstacle or NOT_XML_TEXT.search("".join(_strings(record.values))):
            raise CannotCarryError(record.obstacle or "its text in digiKam has control characters, which XMP forbids")
        for name in sorted({*record.values, *_REMOVABLE} - _NOT_SINGLE_VALUES):
            if _needs_carrying(name, packet, reader):
                updates.append((name, record.values.get(name)))
                old = fields.read_field(name, packet, reader.exif)
                if old and not fields.same(name, old, fields.read_field(name, reader.embedded, reader.exif)):
                    replaced[name] = old
    for name, value in updates:
        if any(
            (theirs := reader.standing.record.values.get(name)) and not fields.same(name, theirs, value)
            for reader in readers
        ):
            raise CannotCarryError(f"files that share its sidecar differ in {_in_words(name)} in digiKam")
        fields.write_field(name, packet, value)

    changes = [reader.standing.tag_changes(keywords.shown_tags(reader.embedded)) for reader in readers]
    shown = [tag for tags, _ in changes for tag in tags]
    removed = [tag for _, tags in changes for tag in tags if tag not in shown]
    in_sidecar = {joined(tag).strip() for tag in keywords.shown_tags(packet)}
    keywords.edit_tags(packet, [tag for tag in shown if joined(tag).strip() not in in_sidecar], removed)
    if lost := [joined(tag) for tag in removed if joined(tag) in in_sidecar and readers[0].standing.has_sidecar]:
        replaced["tags"] = lost
    for reader in readers:
        fields.add_faces(packet, reader.standing.record.values.get("faces", []))
    return replaced


def _needs_carrying(name: str, packet: Packet, reader: Reader) -> bool:
    standing = reader.standing
    if name == "date" and not _is_corrected(standing, packet, reader):
        return False
    in_files, in_photo = (fields.read_field(name, source, reader.exif) for source in (packet, reader.embedded))
    winner = standing.winner(name, in_files, in_photo)
    if winner is None:
        raise CannotCarryError(f"digiKam and the files differ in {_in_words(name)}, and either may be newer")
    return winner == "database"


def _is_corrected(standing: Standing, packet: Packet, reader: Reader) -> bool:
    date = standing.record.values["date"]
    if standing.base and standing.base.get("date") != date:
        return True
    if (moment := parse_date(date)) is None or date in fields.dates_from_files(packet, reader.exif):
        return False
    # For a photo without a date digiKam shows the file's time, which must not become a capture time.
    return not is_file_time(moment.timestamp(), reader.mtime_ns) or bool(fields.read_field("date", packet, reader.exif))


def _in_words(name: str) -> str:
    return _WORDS.get(name, name.rpartition(":")[2].lower())


def _strings(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        return [text for part in (value.values() if isinstance(value, dict) else value) for text in _strings(part)]
    return [str(value)]
