"""darktable's library, held against the files: what the user has said there, and what a sidecar must take from it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from rics_plugin.core.errors import HeldBackError
from rics_plugin.core.marks import Kind, Marks, highest, holding, label_holdings, real_places, text_holdings
from rics_plugin.core.text import parse_date, real_dates
from rics_plugin.hosts.darktable import fields
from rics_plugin.hosts.darktable.library import TEXTS, Library, Record, Values
from rics_plugin.hosts.darktable.setup import TITLE, Setup
from rics_plugin.hosts.desktop import FULLY_READ
from rics_plugin.library.scan import split_suffix
from rics_plugin.library.xmp import keywords, opinion
from rics_plugin.library.xmp.keywords import Tag, joined
from rics_plugin.library.xmp.packet import NOT_XML_TEXT, Packet
from rics_plugin.sidecars.database import Carried, HostDatabase, Opinion, TaggedFile, Weigher
from rics_plugin.sidecars.dialect import Dialect

_LEFT_IF_BLANK = ("date", "position")  # a reload replaces these only with a value
_SAME_WRITE_SECONDS = 1
_WORDS = {"rating": "stars", "labels": "colour labels", "history": "edits"}


class ThreeWayMerge:
    """Of one photo's record, its files, and the record as it was when we last wrote."""

    def __init__(self, record: Record, setup: Setup, file: TaggedFile) -> None:
        self.values, self._setup, self.file = record.values, setup, file
        base, sidecar = file.carried if file.sidecar else None, file.sidecar
        self._base: Values | None = base if base and base["identity"] == self.values.get("identity") else None
        # It has read the files as they are, or has written the sidecar itself. Some programs put back a file's mtime.
        last = sidecar or file.stamp
        has_read = max(last.mtime_ns, last.ctime_ns) / 1e9 <= record.imported
        has_written = sidecar and abs(sidecar.mtime_ns / 1e9 - record.saved) < _SAME_WRITE_SECONDS
        self._is_later = bool(has_written or last.mtime_ns / 1e9 <= record.imported) and not self._base
        # What it lacks of a photo's own may be something that it overlooks, and that another host shows.
        reads_all = split_suffix(file.path)[1] in FULLY_READ and not file.is_shared
        self._shows_deletions = has_read and bool(sidecar or reads_all)

    @property
    def at_risk(self) -> bool:
        """It can reload a sidecar at any time."""
        return bool(self.values) and self._base != self.values

    def winner(self, name: str, in_files: Any, in_photo: Any) -> Literal["library", "files"] | None:
        """None if both sides changed it."""
        value, same, first_stars = self.values.get(name), partial(fields.same, name), self._setup.first_stars
        if name == "rating":
            in_files, in_photo = (first_stars if own is None else own for own in (in_files, in_photo))
        if same(value, in_files) or (name in _LEFT_IF_BLANK and not (value and in_files)):
            return "files"
        if self._base and (same(was := self._base.get(name), value) or same(was, in_files)):
            return "files" if same(was, value) else "library"
        if in_files and same(value, in_photo) and not (self.file.sidecar and self._shows_deletions):
            return "files"
        if not in_files or in_files == first_stars:
            return "library"
        if not value or value == first_stars:
            return "library" if self._shows_deletions and (name != "rating" or self._setup.reads_stars) else "files"
        return "library" if self._is_later or (self.file.sidecar and same(in_files, in_photo)) else None

    def _in_photo(self, name: str) -> Any:
        """What an import of the photo alone would give."""
        exif, value = self.file.seed().exif, self.values.get(name)
        if (own := fields.read_field(name, self.file.embedded)) is not None:
            return own
        if name == "date":  # it adds the fraction of a second
            return value if value and value[:19] == exif.get("taken") else None
        return exif.get("position") if name == "position" else None

    def tag_changes(self, in_files: Iterable[Tag]) -> tuple[list[Tag], list[Tag]]:
        """The tags that darktable shows, and those that the user has removed there."""
        shown = [tuple(tag) for tag in self.values.get("tags", [])]
        before = map(tuple, self._base.get("tags", [])) if self._base else ()
        if not self._base and self._shows_deletions and self._setup.reads_tags:
            before = map(tuple, in_files)
        levels = {*map(joined, shown), *(level for tag in shown for level in tag)}
        return shown, [tag for tag in before if joined(tag) not in levels]

    def marks(self, in_files: Marks, in_photo: Marks) -> Marks:
        """The user's opinion, with darktable's part in it. In doubt the kinder value counts."""
        if not self.values:
            return in_files
        own = _said(self.values, self._setup)
        winner = self.winner("rating", in_files.rating, in_photo.rating)
        rating = own.rating if winner == "library" else in_files.rating if winner else highest([own, in_files]).rating
        _, removed = self.tag_changes(() if self.file.sidecar else fields.read_tags(self.file.embedded))
        return in_files._replace(rating=rating, tags=in_files.tags - set(map(joined, removed)) | own.tags)

    def carry(self, packet: Packet) -> dict[str, Any]:
        """Returns the replaced values that the photo does not hold."""
        if self.values.get("history") and self.winner("history", fields.read_field("history", packet), None) != "files":
            raise HeldBackError("its edits are only in darktable's library, and reloading a sidecar would erase them")
        if any(NOT_XML_TEXT.search(level) for tag in self.values.get("tags", []) for level in tag):
            raise HeldBackError("a tag of its in darktable has control characters, which XMP forbids")
        replaced = {}
        for name in ("rating", "labels", *TEXTS.values(), *_LEFT_IF_BLANK):
            in_files, in_photo = fields.read_field(name, packet), self._in_photo(name)
            if (winner := self.winner(name, in_files, in_photo)) is None:
                words = _WORDS.get(name, name.rpartition(":")[2].lower())
                raise HeldBackError(f"darktable and the files differ in {words}, and either may be newer")
            if winner == "library":
                fields.write_field(name, packet, self.values.get(name))
                if in_files and not fields.same(name, in_files, in_photo):
                    replaced[name] = in_files
        shown, removed = self.tag_changes(fields.read_tags(packet if self.file.sidecar else self.file.embedded))
        keywords.complete_lists(packet)
        in_sidecar = fields.read_tags(packet)
        keywords.edit_tags(packet, [tag for tag in shown if tag not in in_sidecar], removed)
        if self.file.sidecar and (lost := [joined(tag) for tag in removed if tag in in_sidecar]):
            replaced["tags"] = lost
        return replaced


def _said(values: Values, setup: Setup) -> Marks:
    rating, tags = values.get("rating"), frozenset(joined(tag) for tag in values.get("tags", []))
    return Marks(None if rating in (0, setup.first_stars) else rating, tags=tags)


def _work(values: Values, in_files: Marks) -> Marks:
    """All but stars and tags, which the merge weighs."""
    held = label_holdings(opinion.DARKTABLE_COLOURS.get(number, "") for number in values.get("labels", []))
    for kind, names in opinion.TEXTS.items():
        held |= text_holdings(kind, (values[name] for name in names if name in values))
    if edit := not in_files.edited and values.get("history"):
        held |= {holding(Kind.EDIT, edit)}
    dates, places = real_dates([parse_date(values.get("date", ""))]), real_places(values.get("position"))
    return Marks(edited=bool(edit), held=held, dates=dates, places=places)


@dataclass
class Reconciler(HostDatabase):
    library: Library
    dialect: Dialect
    name: str = TITLE

    def weighers(self, paths: Iterable[str]) -> Mapping[str, Weigher]:
        return {path: partial(self._opinion, record) for path, record in self.library.records(paths).items()}

    def _opinion(self, record: Record, file: TaggedFile, in_files: Marks, in_photo: Marks) -> Opinion:
        merge, setup = ThreeWayMerge(record, self.library.setup, file), self.library.setup
        duplicates = [own for values in record.duplicates for own in (_said(values, setup), _work(values, Marks()))]
        added = highest([_work(record.values, in_files), *(own.in_favour() for own in duplicates)])
        return Opinion(merge.marks(in_files, in_photo), added, merge.at_risk)

    def _merges(self, files: Sequence[TaggedFile]) -> list[ThreeWayMerge]:
        records = self.library.records(file.path for file in files)
        known = (file for file in files if file.path in records and records[file.path].values)
        return [ThreeWayMerge(records[file.path], self.library.setup, file) for file in known]

    def has_read(self, files: Sequence[TaggedFile]) -> bool:
        return bool(self._merges(files))  # what it lacks of the photo's tags need not come back

    def is_at_risk(self, files: Sequence[TaggedFile]) -> bool:
        return any(merge.at_risk for merge in self._merges(files))

    def carry(self, packet: Packet, files: Sequence[TaggedFile]) -> Carried | None:
        """It reads the long name, which is one photo's."""
        merge = next(iter(self._merges(files)), None)
        return Carried(merge.carry(packet), {merge.file.path: merge.values}) if merge else None
