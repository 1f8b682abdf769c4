"""Reads what the user has said out of a packet: stars, picks, edits, tags, names, texts, dates and places."""

import contextlib
import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence

from rics_plugin.core.marks import Face, Holdings, Kind, Marks, holding, label_holdings, real_places, text_holdings
from rics_plugin.core.text import parse_date, real_dates
from rics_plugin.library.xmp.keywords import joined, users_tags
from rics_plugin.library.xmp.packet import NAMESPACES, Element, Packet, field_of, texts_of

PICKS = {"1": -1, "3": 1}  # digiKam's pick labels: rejected and accepted
CAPTION_PROPERTIES = ("dc:description", "exif:UserComment", "tiff:ImageDescription", "acdsee:notes")
TITLE_PROPERTIES = ("dc:title", "acdsee:caption")
CAPTURE_DATES = ("exif:DateTimeOriginal", "photoshop:DateCreated")
OTHER_DATES = ("xmp:CreateDate", "exif:DateTimeDigitized", "xmp:ModifyDate", "tiff:DateTime", "xmp:MetadataDate")
TEXTS = {
    Kind.TITLE: (*TITLE_PROPERTIES, "photoshop:Headline", "Iptc4xmpExt:Event"),
    Kind.CAPTION: (*CAPTION_PROPERTIES, "Iptc4xmpCore:AltTextAccessibility", "Iptc4xmpCore:ExtDescrAccessibility"),
    Kind.POSITION: ("Iptc4xmpCore:Location", "photoshop:City", "photoshop:State", "photoshop:Country"),
}
_LABEL_COLOURS = ("red", "orange", "yellow", "green", "blue", "purple", "gray", "black", "white")  # from 1
_PERCENT_FOR_STARS = (1, 13, 38, 63, 88)
DARKTABLE_COLOURS = {"0": "red", "1": "yellow", "2": "green", "3": "blue", "4": "purple"}
_NAMES_IN_REGIONS = {
    "mwg-rs:Regions": "mwg-rs:Name",
    "MP:RegionInfo": "MPReg:PersonDisplayName",
    "acdsee-rs:Regions": "acdsee-rs:Name",
    "Iptc4xmpExt:PersonInImageWDetails": "Iptc4xmpExt:PersonName",
    "Iptc4xmpExt:ImageRegion": "Iptc4xmpExt:PersonInImage",
}
_CAMERA_RAW = f"{{{NAMESPACES['crs']}}}"
_NO_SETTINGS = ("RawFileName", "Version", "HasSettings", "HasCrop", "AlreadyApplied")
_SLIDERS = re.compile(
    r"(Exposure|Vibrance|Saturation|Clarity|Texture|Dehaze|Crop(Top|Left|Angle)|\w+Corrections)(2012)?|"
    r"(Contrast|Highlights|Shadows|Whites|Blacks)2012"
)
# What darktable applies to every photo by itself.
_DARKTABLE_DEFAULTS = re.compile(
    "rawprepare|demosaic|color(in|out)|gamma|temperature|highlights|flip|basecurve|sharpen"
)


def read_marks(packet: Packet) -> Marks:
    edits, names = read_edits(packet), _names(packet)
    texts = (text_holdings(kind, (t for name in names for t in packet.texts(name))) for kind, names in TEXTS.items())
    return Marks(
        read_rating(packet),
        _pick(packet),
        bool(edits),
        frozenset(map(joined, users_tags(packet))),
        names,
        edits.union(_labels(packet), *texts),
        real_dates(parse_date(text) for name in CAPTURE_DATES if (text := packet.text(name))),
        places=real_places(read_position(packet)),
        faces=frozenset(face for face in read_faces(packet) if face.name in names) if names else frozenset(),
    )


def stars_from_percent(percent: float) -> int:
    return bisect_right(_PERCENT_FOR_STARS, percent)


def read_rating(packet: Packet) -> int | None:
    for name in ("xmp:Rating", "acdsee:rating", "MicrosoftPhoto:Rating"):
        try:
            rating = round(float(packet.text(name)))
        except (ValueError, OverflowError):
            continue
        if name.startswith("Microsoft"):
            return stars_from_percent(rating)
        # darktable gives one star to every photo that it imports.
        return None if rating == 1 and packet.get("darktable:xmp_version") else max(-1, min(rating, 5))
    return None


def read_position(packet: Packet) -> list[float] | None:
    degrees = []
    for name in ("exif:GPSLatitude", "exif:GPSLongitude"):
        text = packet.text(name)
        if not (parts := re.findall(r"\d+(?:\.\d+)?", text)):
            return None
        total = sum(float(part) / 60**power for power, part in enumerate(parts[:3]))
        negative = text.startswith("-") or text[-1] in "SW" or packet.text(name + "Ref") in ("S", "W")
        degrees.append(-total if negative else total)
    return degrees


def is_same_position(one: Sequence[float], other: Sequence[float]) -> bool:
    return all(abs(ours - theirs) < 2e-6 for ours, theirs in zip(one[:2], other[:2], strict=True))


def write_position(packet: Packet, latitude: float, longitude: float, altitude: float | None) -> None:
    for name, degrees, sides in (("exif:GPSLatitude", latitude, "NS"), ("exif:GPSLongitude", longitude, "EW")):
        whole, minutes = divmod(abs(degrees) * 60, 60)
        packet.set(name, f"{whole:.0f},{minutes:.8f}{sides[degrees < 0]}")
        packet.remove(name + "Ref")
    if altitude is not None:
        packet.set("exif:GPSAltitude", f"{abs(altitude) * 1000:.0f}/1000")
        packet.set("exif:GPSAltitudeRef", str(int(altitude < 0)))


def _pick(packet: Packet) -> int:
    picks = (
        int(packet.text("fstop:favorite") == "1"),
        PICKS.get(packet.text("digiKam:PickLabel"), 0),
        {"1": 1, "-1": -1}.get(packet.text("xmpDM:pick"), 0),
        int(packet.text("xmpDM:good").lower() in ("true", "1")),
    )
    return max(filter(None, picks), default=0)


def numbered_labels(colour: str, pick: str) -> list[str]:
    colours = [name for number, name in enumerate(_LABEL_COLOURS, 1) if colour == str(number)]
    return colours + ["pending"] * (pick == "2")


def _labels(packet: Packet) -> Holdings:
    return label_holdings([
        packet.text("xmp:Label"),
        *numbered_labels(packet.text("digiKam:ColorLabel"), packet.text("digiKam:PickLabel")),
        *(DARKTABLE_COLOURS.get(number, "") for number in packet.texts("darktable:colorlabels")),
    ])  # fmt: skip


def _names(packet: Packet) -> frozenset[str]:
    names = packet.texts("Iptc4xmpExt:PersonInImage")
    for container, field in _NAMES_IN_REGIONS.items():
        names += packet.fields(container, field)
    return frozenset(name for name in names if name.lower() not in ("unknown", "ignored"))


def read_faces(packet: Packet) -> Iterator[Face]:
    for container in ("mwg-rs:Regions", "MP:RegionInfo"):
        for region in (item for element in packet.elements(container) for item in element.iter("{*}li")):
            with contextlib.suppress(ValueError):
                if (face := _face(region)).name and all(0 <= share <= 1 for share in face[1:5]):
                    yield face


def _face(region: Element) -> Face:
    if name := field_of(region, "mwg-rs:Name"):
        x, y, width, height = (float(field_of(region, f"stArea:{field}")) for field in "xywh")
        return Face(name, x, y, width, height)
    left, top, width, height = map(float, field_of(region, "MPReg:Rectangle").split(","))
    return Face(field_of(region, "MPReg:PersonDisplayName"), left + width / 2, top + height / 2, width, height)


def read_edits(packet: Packet, is_developed: bool = False) -> Holdings:
    """A holding for each editor's settings, which differs when they do.

    Inside a developed picture they only record how it was made, unless Lightroom has yet to apply them.
    """
    edits = ["" if is_developed else _darktable_edit(packet)]
    edits += [] if is_developed and is_applied(packet) else [_camera_raw_edit(packet)]
    return frozenset(holding(Kind.EDIT, edit) for edit in edits if edit)


def is_applied(packet: Packet) -> bool:
    return packet.text("crs:AlreadyApplied").lower() == "true"


def _darktable_edit(packet: Packet) -> str:
    current = packet.text("darktable:history_current_hash")
    if current and any(current == packet.text(f"darktable:history_{kind}_hash") for kind in ("basic", "auto")):
        return ""
    # Before 3.2 it wrote no hashes, and before 2.2 a list for each field of the history.
    operations = packet.fields("darktable:history", "darktable:operation") + packet.texts("darktable:history_operation")
    is_default = all(map(_DARKTABLE_DEFAULTS.fullmatch, operations))
    if not current and (is_default or packet.text("darktable:history_end") == "0"):
        return ""
    steps = packet.fields("darktable:history", "darktable:params") + packet.texts("darktable:history_params")
    return ascii((current or steps, packet.fields("darktable:masks_history", "darktable:mask_points")))


def _camera_raw_edit(packet: Packet) -> str:
    if not packet.has_namespace("crs"):
        return ""
    own = ((tag.removeprefix(_CAMERA_RAW), value) for tag, value in packet.properties().items() if _CAMERA_RAW in tag)
    settings = sorted((name, texts_of(value)) for name, value in own if name not in _NO_SETTINGS)
    has_settings, has_crop = (packet.text(name).lower() for name in ("crs:HasSettings", "crs:HasCrop"))
    # Cameras too write a few settings, such as a profile, but leave these sliders at zero.
    moved = any(_SLIDERS.fullmatch(name) and "".join(texts).strip("+-0.") for name, texts in settings)
    return ascii(settings) if "true" in (has_settings, has_crop) or (moved and not has_settings) else ""
