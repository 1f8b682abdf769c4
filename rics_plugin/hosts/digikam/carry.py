"""digiKam's database, held against the files: what the user has said there, and what a sidecar must take from it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

from rics_plugin.core.errors import HeldBackError
from rics_plugin.core.marks import Face, Kind, Marks, holding, label_holdings, real_places, text_holdings
from rics_plugin.core.text import is_file_time, parse_date, real_dates
from rics_plugin.hosts.desktop import FULLY_READ
from rics_plugin.hosts.digikam import fields
from rics_plugin.hosts.digikam.database import Database
from rics_plugin.hosts.digikam.fields import dates_from_files
from rics_plugin.hosts.digikam.records import Record
from rics_plugin.hosts.digikam.setup import Setup
from rics_plugin.library.scan import split_suffix
from rics_plugin.library.xmp import keywords
from rics_plugin.library.xmp.keywords import Tag, joined
from rics_plugin.library.xmp.opinion import PICKS, TEXTS, numbered_labels
from rics_plugin.library.xmp.packet import NOT_XML_TEXT, Packet
from rics_plugin.sidecars.database import Carried, HostDatabase, Opinion, TaggedFile, Weigher
from rics_plugin.sidecars.dialect import Dialect, Dialects
from rics_plugin.store.records import Seed

_NOT_SINGLE_VALUES = {"tags", "faces", "identity"}
_REMOVABLE = ("xmp:Rating", "dc:title", "dc:description", "digiKam:PickLabel", "digiKam:ColorLabel")
_WORDS = {"xmp:Rating": "stars", "dc:description": "caption"}


class ThreeWayMerge:
    """Of one file's record, the file, and the record as it was when we last wrote. Either may have the later word."""

    def __init__(self, record: Record, setup: Setup, file: TaggedFile) -> None:
        self.record, self.file, self.has_sidecar = record, file, bool(file.sidecar)
        base = file.carried if file.sidecar else None
        self.base: dict[str, Any] | None = base if base and base["identity"] == record.values["identity"] else None
        self.scanned = record.scanned_at(file.stamp.mtime_ns)  # it has seen the files as they are, so no rescan is due
        if file.sidecar:
            # A time that is the sidecar's alone proves that digiKam reads sidecars.
            reads = not self.scanned if setup.reads_sidecars is None else setup.reads_sidecars
            self.scanned = reads and record.scanned_at(max(file.stamp.mtime_ns, file.sidecar.mtime_ns))
        self.rescans = setup.rescans is not False  # for all we know, it reads files when they change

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
        return self.scanned and split_suffix(self.file.path)[1] in FULLY_READ and not self.has_sidecar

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


def carry(packet: Packet, merges: list[ThreeWayMerge]) -> dict[str, Any]:
    """For the files that digiKam reads this sidecar for. Returns the replaced values that the photo does not hold."""
    if not packet.is_regular:
        raise HeldBackError("its sidecar repeats a property or is otherwise in a form that digiKam rejects")
    replaced, updates = {}, []
    for merge in merges:
        record, exif = merge.record, merge.file.seed().exif
        if record.obstacle or NOT_XML_TEXT.search("".join(_strings(record.values))):
            raise HeldBackError(record.obstacle or "its text in digiKam has control characters, which XMP forbids")
        for name in sorted({*record.values, *_REMOVABLE} - _NOT_SINGLE_VALUES):
            if name == "date" and not _is_corrected(merge, packet, exif):
                continue
            in_files, in_photo = (fields.read_field(name, source, exif) for source in (packet, merge.file.embedded))
            if (winner := merge.winner(name, in_files, in_photo)) is None:
                raise HeldBackError(f"digiKam and the files differ in {_in_words(name)}, and either may be newer")
            if winner == "database":
                updates.append((name, record.values.get(name)))
                if in_files and not fields.same(name, in_files, in_photo):
                    replaced[name] = in_files
    for name, value in updates:
        if any((theirs := own.record.values.get(name)) and not fields.same(name, theirs, value) for own in merges):
            raise HeldBackError(f"files that share its sidecar differ in {_in_words(name)} in digiKam")
        fields.write_field(name, packet, value)
    changes = [merge.tag_changes(keywords.shown_tags(merge.file.embedded)) for merge in merges]
    shown = [tag for tags, _ in changes for tag in tags]
    removed = [tag for _, tags in changes for tag in tags if tag not in shown]
    in_sidecar = {joined(tag).strip() for tag in keywords.shown_tags(packet)}
    keywords.edit_tags(packet, [tag for tag in shown if joined(tag).strip() not in in_sidecar], removed)
    if lost := [joined(tag) for tag in removed if joined(tag) in in_sidecar and merges[0].has_sidecar]:
        replaced["tags"] = lost
    for merge in merges:
        fields.add_faces(packet, merge.record.values.get("faces", []))
    return replaced


def _is_corrected(merge: ThreeWayMerge, packet: Packet, exif: dict[str, Any]) -> bool:
    date = merge.record.values["date"]
    if merge.base and merge.base.get("date") != date:
        return True
    if (moment := parse_date(date)) is None or date in fields.dates_from_files(packet, exif):
        return False
    # For a photo without a date digiKam shows the file's time, which must not become a capture time.
    is_made_up = is_file_time(moment.timestamp(), *merge.file.stamp[1:])
    return not is_made_up or bool(fields.read_field("date", packet, exif))


def _in_words(name: str) -> str:
    return _WORDS.get(name, name.rpartition(":")[2].lower())


def _strings(value: Any) -> list[str]:
    if isinstance(value, dict | list):
        return [text for part in (value.values() if isinstance(value, dict) else value) for text in _strings(part)]
    return [str(value)]


@dataclass
class Reconciler(HostDatabase):
    db: Database
    dialect: Dialect
    name: str

    def weighers(self, paths: Iterable[str]) -> Mapping[str, Weigher]:
        return {path: partial(self._opinion, record) for path, record in self.db.records(paths).items()}

    def _opinion(self, record: Record, file: TaggedFile, in_files: Marks, in_photo: Marks) -> Opinion:
        merge = ThreeWayMerge(record, self.db.setup, file)
        marks = merge.marks(in_files, in_photo)
        return Opinion(marks, record_marks(record, marks.dates, file.seed), merge.at_risk)

    def _merges(self, files: Sequence[TaggedFile]) -> list[ThreeWayMerge]:
        records = self.db.records(file.path for file in files)
        return [ThreeWayMerge(records[file.path], self.db.setup, file) for file in files if file.path in records]

    def has_read(self, files: Sequence[TaggedFile]) -> bool:
        return any(merge.scanned for merge in self._merges(files))

    def is_at_risk(self, files: Sequence[TaggedFile]) -> bool:
        return any(merge.at_risk for merge in self._merges(files))

    def carry(self, packet: Packet, files: Sequence[TaggedFile]) -> Carried | None:
        merges = self._merges(files)
        values = {own.file.path: own.record.values for own in merges}
        return Carried(carry(packet, merges), values) if merges else None


def reconcilers(db: Database, dialects: Dialects) -> list[Reconciler]:
    """One for each sidecar that this version may read."""
    return [Reconciler(db, own, f"digikam {place}".removesuffix(" 0")) for place, own in enumerate(dialects)]


def record_marks(record: Record, known_dates: frozenset[float], seed: Callable[[], Seed]) -> Marks:
    """All but stars, picks and tags, which the merge weighs."""
    values = record.values
    labels = numbered_labels(values.get("digiKam:ColorLabel", ""), values.get("digiKam:PickLabel", ""))
    texts = (text_holdings(kind, (t for n in names for t in _texts(values.get(n)))) for kind, names in TEXTS.items())
    dates = real_dates([parse_date(values.get("date", ""))]) - known_dates
    if dates and values["date"] in dates_from_files(Packet((own := seed()).xmp), own.exif):
        dates = frozenset()
    faces, places = frozenset(Face(*own) for own in values.get("faces", [])), real_places(values.get("position"))
    work = [holding(Kind.EDIT, values["identity"])] if record.is_version else []
    work += [holding(Kind.GROUP)] * record.leads_group
    names, held = frozenset(face.name for face in faces), label_holdings(labels).union(*texts, work)
    return Marks(names=names, held=held, dates=dates, places=places, faces=faces)


def _texts(value: Any) -> list[str]:
    return list(value.values()) if isinstance(value, dict) else [value] if value else []
