"""Fills a new sidecar with the photo's own metadata, which any sidecar hides from the hosts."""

import re
from typing import Any

from PIL.ExifTags import Base

from rics_plugin.core.marks import Holdings, Marks, real_places
from rics_plugin.core.text import parse_date, real_dates
from rics_plugin.library.metadata import Metadata
from rics_plugin.library.xmp import keywords, opinion
from rics_plugin.library.xmp.opinion import CAPTION_PROPERTIES, CAPTURE_DATES, TITLE_PROPERTIES, read_marks
from rics_plugin.library.xmp.packet import DEFAULT_LANGUAGE, NAMESPACES, NOT_XML_TEXT, Packet, qualify, texts_of

_IPTC_TITLE, _IPTC_KEYWORDS, _IPTC_CREATOR, _IPTC_RIGHTS, _IPTC_CAPTION = 5, 25, 80, 116, 120
_IPTC_TEXTS = {
    40: "photoshop:Instructions",
    85: "photoshop:AuthorsPosition",
    90: "photoshop:City",
    92: "Iptc4xmpCore:Location",
    95: "photoshop:State",
    100: "Iptc4xmpCore:CountryCode",
    101: "photoshop:Country",
    103: "photoshop:TransmissionReference",
    105: "photoshop:Headline",
    110: "photoshop:Credit",
    115: "photoshop:Source",
    122: "photoshop:CaptionWriter",
}
# An editor would apply an export's edits a second time, and an export's tag is not this photo's.
_NOT_SEEDED = tuple(f"{{{NAMESPACES[prefix]}}}" for prefix in ("darktable", "crs", "rics"))
_BOILERPLATE = re.compile(r"\s*(SONY DSC|(OLYMPUS|MINOLTA) DIGITAL CAMERA)?\s*")  # digiKam hides these too
_ZONED_DATE = re.compile(r"(.+T[\d:]+)(\.\d+)?(Z|[+-]\d\d:\d\d)")
_CONTROL_BYTES = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]|&#(x0*1?[0-8bcef]|0*[0-8]);", re.IGNORECASE)


def parse_embedded(xmp: bytes) -> Packet:
    """Cameras pad their packets with junk, which other readers skip too."""
    if not xmp.strip(b"\0 \t\r\n"):
        return Packet()
    start, end = xmp.find(b"<rdf:RDF"), xmp.rfind(b"</rdf:RDF>")
    outer_start, outer_end = xmp.find(b"<x:xmpmeta"), xmp.rfind(b"</x:xmpmeta>")
    if 0 <= outer_start < outer_end:
        xmp = _CONTROL_BYTES.sub(b" ", xmp[outer_start:outer_end] + b"</x:xmpmeta>")
    elif 0 <= start < end:
        xmp = b'<x:xmpmeta xmlns:x="adobe:ns:meta/">\n%b</rdf:RDF>\n</x:xmpmeta>' % xmp[start:end]
    packet = Packet(xmp)
    return packet if packet.is_regular else packet.regular()


def make_seed(packet: Packet, metadata: Metadata) -> Packet:
    """Turns the embedded packet into a sidecar without our tag, with its gaps filled from IPTC and EXIF."""
    for tag in packet.properties():
        if tag.startswith(_NOT_SEEDED):
            packet.remove_tag(tag)
    keywords.set_decision(packet, None)
    _drop_time_zones(packet, metadata)

    def first(data_set: int, *exif_tags: int) -> str:
        texts = [*metadata.iptc.get(data_set, []), *map(metadata.text, exif_tags)]
        return next((text for text in map(_clean, texts) if not _BOILERPLATE.fullmatch(text)), "")

    for names, text in (
        (TITLE_PROPERTIES, first(_IPTC_TITLE, Base.XPTitle)),
        (CAPTION_PROPERTIES, first(_IPTC_CAPTION, Base.UserComment, Base.ImageDescription, Base.XPComment)),
        (("dc:rights",), first(_IPTC_RIGHTS, Base.Copyright)),
    ):
        if text and not any(map(packet.text, names)):
            packet.set(names[0], {DEFAULT_LANGUAGE: text})
    if (creator := first(_IPTC_CREATOR, Base.Artist)) and not packet.text("dc:creator"):
        packet.set("dc:creator", [creator], "rdf:Seq")
    for data_set, name in _IPTC_TEXTS.items():
        if (text := first(data_set)) and not packet.text(name):
            packet.set(name, text)

    words = iptc_keywords(metadata)
    if not words and not keywords.users_tags(packet):
        words = [word.strip() for word in metadata.text(Base.XPKeywords).split(";")]
    present = {text.strip() for tag in keywords.SUBJECT.read(packet) for text in tag}
    keywords.SUBJECT.add(packet, [(word,) for word in map(_clean, words) if word.strip() not in {"", *present}])

    stars, percent = metadata.number(Base.Rating), metadata.number(Base.RatingPercent)
    if opinion.read_rating(packet) is None and (stars or percent):
        packet.set("xmp:Rating", str(int(stars) if stars else opinion.stars_from_percent(percent or 0)))
    return packet


def iptc_keywords(metadata: Metadata) -> list[str]:
    return list(map(_clean, metadata.iptc.get(_IPTC_KEYWORDS, [])))


def read_seed(seed: Packet, exif: dict[str, Any], edits: Holdings) -> tuple[float | None, Marks]:
    """The capture time and the marks of the photo itself. A seed leaves its `edits` out."""
    taken = parse_date(exif.get("taken") or next(filter(None, map(seed.text, CAPTURE_DATES)), ""))
    marks = read_marks(seed)
    dates, places = marks.dates | real_dates([taken]), real_places(exif.get("position")) or marks.places
    marks = marks._replace(edited=bool(edits), held=marks.held | edits, dates=dates, places=places)
    # Clocks that were never set say 1970. This is stored, so it must not depend on the machine's own clock.
    return taken.timestamp() if taken and 1970 < taken.year < 2100 else None, marks


def _clean(text: str) -> str:
    return NOT_XML_TEXT.sub(" ", text)


def _drop_time_zones(packet: Packet, metadata: Metadata) -> None:
    """Exiv2 turns a sidecar's zoned dates into local EXIF times, which moves the photo by hours in digiKam.

    So dates that only repeat the EXIF lose their zone, and the capture time's goes where Exiv2 leaves it alone.
    """
    in_exif = [parse_date(metadata.text(tag)) for tag in (Base.DateTimeOriginal, Base.DateTimeDigitized, Base.DateTime)]
    for name in ("photoshop:DateCreated", "xmp:CreateDate", "xmp:ModifyDate", "xmp:MetadataDate"):
        if (zoned := _ZONED_DATE.fullmatch(packet.text(name))) and parse_date(zoned[1]) in set(in_exif) - {None}:
            if name == "photoshop:DateCreated" and not packet.text("exif:DateTimeOriginal"):
                packet.set("exif:DateTimeOriginal", zoned[0])
            packet.set(name, zoned[1])


def single_values(packet: Packet) -> set[tuple[str, tuple[str, ...]]]:
    """The properties of which a sidecar can hold one opinion only, each with its texts."""
    lists = {*keywords.LIST_TAGS, qualify("mwg-rs:Regions"), qualify(keywords.LISTED_PROPERTY)}
    return {(tag, tuple(texts_of(value))) for tag, value in packet.properties().items() if tag not in lists}


def fill_gaps(packet: Packet, seed: Packet) -> None:
    """For a sidecar that hosts ignored until now, and that is about to hide the photo's metadata."""
    carry_photo_edit(packet, Packet(), seed)


def carry_photo_edit(packet: Packet, before: Packet, after: Packet) -> None:
    """Carries over what changed inside the photo, unless the sidecar has a value of its own."""
    ours, old, new = packet.properties(), before.properties(), after.properties()
    for tag in sorted((old.keys() | new.keys()) - keywords.LIST_TAGS):
        was = texts_of(old.get(tag))
        is_changed = (tag in old, was) != (tag in new, texts_of(new.get(tag)))
        if is_changed and texts_of(ours.get(tag)) in (was, []):
            if tag in new:
                packet.copy_property(tag, new[tag], after)
            else:
                packet.remove_tag(tag)
    old_tags, new_tags = keywords.users_tags(before), keywords.users_tags(after)
    added, removed = (tag for tag in new_tags if tag not in old_tags), (tag for tag in old_tags if tag not in new_tags)
    keywords.edit_tags(packet, added, removed)
