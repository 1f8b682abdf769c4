"""Shapes a sidecar for the hosts that read it: how much of its photo's own metadata it repeats."""

from collections.abc import Iterator

from rics_plugin.core.text import parse_date
from rics_plugin.library.xmp import keywords
from rics_plugin.library.xmp.opinion import CAPTURE_DATES, OTHER_DATES, is_same_position, read_position
from rics_plugin.library.xmp.packet import DEFAULT_LANGUAGE, Packet
from rics_plugin.library.xmp.seed import carry_photo_edit
from rics_plugin.sidecars.dialect import Dialects, Trim
from rics_plugin.store.records import Seed

# Marks a sidecar that did not exist before us, so that it can be told from the user's own later.
CREATED_PROPERTY = "rics:Created"
TRIMS_PROPERTY = "rics:Omits"


def trimmed(seed: Seed, trims: frozenset[Trim]) -> Packet:
    packet = Packet(seed.xmp)
    if Trim.ALL in trims:
        for tag in packet.properties().keys() - keywords.LIST_TAGS:
            packet.remove_tag(tag)
    for name in _repeated_from_exif(packet, seed) if Trim.DATES in trims else ():
        packet.remove(name)
    if Trim.CAPTION in trims and (caption := packet.get("dc:description")):
        packet.remove("dc:description")
        packet.set("exif:UserComment", caption)
    return packet


def spell_out(packet: Packet, seed: Seed, dialects: Dialects) -> None:
    """For the hosts that read fewer places in a sidecar than in a photo."""
    comment = "" if all(own.reads_comment for own in dialects) else packet.text("exif:UserComment")
    if comment and not packet.text("dc:description"):
        packet.set("dc:description", {DEFAULT_LANGUAGE: comment})
    if any(own.adds_iptc_keywords for own in dialects):
        keywords.complete_lists(packet)
        keywords.HIERARCHY.add(packet, filter(keywords.is_users, ((word,) for word in seed.exif.get("keywords", ()))))


def _repeated_from_exif(packet: Packet, seed: Seed) -> Iterator[str]:
    """A server takes the time zone from the position, so that goes with the dates."""
    taken, position = parse_date(seed.exif.get("taken", "")), seed.exif.get("position")
    if taken and all(parse_date(packet.text(name)) in (None, taken) for name in CAPTURE_DATES):
        yield from (*CAPTURE_DATES, *OTHER_DATES)
    if position and is_same_position(position, read_position(packet) or position):
        yield from ("exif:GPSLatitude", "exif:GPSLongitude", "exif:GPSTimeStamp")


def trims_of(packet: Packet) -> frozenset[Trim]:
    return frozenset(trim for trim in Trim if trim in packet.text(TRIMS_PROPERTY).split())


def mark_as_ours(packet: Packet, trims: frozenset[Trim]) -> None:
    packet.set(CREATED_PROPERTY, "True")
    if trims:
        packet.set(TRIMS_PROPERTY, " ".join(sorted(trims)))
    else:
        packet.remove(TRIMS_PROPERTY)


def reshape(packet: Packet, seed: Seed, dialects: Dialects) -> None:
    """Of a sidecar that we made for other hosts. A value that is no longer as it was seeded is the user's."""
    was, now = trims_of(packet), dialects.trims
    if packet.get(CREATED_PROPERTY) and was != now:
        before, after = trimmed(seed, was), trimmed(seed, now)
        if before.to_bytes() != after.to_bytes():  # else no host need read it again
            carry_photo_edit(packet, before, after)
            mark_as_ours(packet, now)
