"""Finds the EXIF, IPTC and XMP inside a file, and reads the containers that they lie in."""

import io
import math
import re
import struct
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, BinaryIO

import exifread
from PIL import ExifTags, Image
from PIL.ExifTags import Base

_TIFF_MAGIC = (b"II*\0", b"MM\0*")
_XMP_PACKET = re.compile(rb"<(x:x[am]pmeta)[\s>].*?</\1>", re.DOTALL)
_PHOTOSHOP_IPTC = 0x0404
_LARGEST_HEADER = 64_000_000
JPEG_XL_SIGNATURES = (b"\xff\x0a", b"\0\0\0\x0cJXL ")
_JPEG_XL_RATIOS = (1, 12 / 10, 4 / 3, 3 / 2, 16 / 9, 5 / 4, 2)


@dataclass
class Metadata:
    exif: dict[int, Any] = field(default_factory=dict)  # the main and Exif directories, by tag number
    gps: dict[int, Any] = field(default_factory=dict)
    iptc: dict[int, list[str]] = field(default_factory=dict)  # the application record, by data set
    xmp: bytes = b""
    duration: float | None = None

    def text(self, tag: int) -> str:
        value = self.exif.get(tag)
        if isinstance(value, str):  # Pillow reads text as Latin-1, whatever it is
            value = value.encode("latin-1" if max(value, default="") <= "\xff" else "utf-8")
        elif isinstance(value, tuple | list) and all(byte in range(256) for byte in value):
            value = bytes(value)
        if not isinstance(value, bytes):
            return ""
        if tag in (Base.XPKeywords, Base.XPTitle, Base.XPComment):
            text = value.decode("utf-16-le", "ignore")
        elif tag == Base.UserComment and value.startswith(b"UNICODE"):
            # The byte order is not recorded, but the high bytes of any script are the less varied.
            little = len(set(value[9::2])) <= len(set(value[8::2])) and value[8:9] not in (b"\0", b"\xfe")
            text = value[8:].decode("utf-16-le" if little else "utf-16-be", "ignore").lstrip("\ufeff")
        elif tag == Base.UserComment and value.startswith((b"ASCII", bytes(8))):
            text = _legacy_text(value[8:])
        else:
            text = _legacy_text(value)
        text = text.partition("\0")[0]
        return text if text.strip() else ""

    def number(self, tag: int) -> float | None:
        return _finite(self.exif.get(tag))

    @property
    def position(self) -> list[float] | None:
        degrees = []
        for tag, negative in ((ExifTags.GPS.GPSLatitude, "S"), (ExifTags.GPS.GPSLongitude, "W")):
            if not isinstance(parts := self.gps.get(tag), tuple | list):
                return None
            total = sum((_finite(part) or 0) / 60**power for power, part in enumerate(parts[:3]))
            degrees.append(-total if self.gps.get(tag - 1) == negative else total)
        return degrees


def from_image(image: Image.Image, data: bytes) -> Metadata:
    metadata = _from_exif(image.getexif())
    info = image.info
    if orientation := info.get("original_orientation"):  # pillow-heif resets the tag itself
        metadata.exif[Base.Orientation] = orientation
    xmp = info.get("xmp") or info.get("XML:com.adobe.xmp") or _png_profile(info, "xmp")
    if image.format == "GIF":
        xmp = _search_xmp(data)
    metadata.xmp = metadata.xmp or (xmp.encode() if isinstance(xmp, str) else xmp)
    iptc = info.get("photoshop", {}).get(_PHOTOSHOP_IPTC) or _png_profile(info, "iptc")
    metadata.iptc = metadata.iptc or _parse_iptc(iptc)
    return metadata


def from_raw_stream(stream: BinaryIO) -> Metadata | None:
    """None unless it is built on TIFF, or is a CR3 or a RAF. Those say where their sensor data lies."""
    stream.seek(0)
    start = stream.read(92)
    stream.seek(0)
    if start.startswith(_TIFF_MAGIC):
        (exif := Image.Exif()).load_from_fp(stream)
        return _from_exif(exif)
    if start.startswith(b"FUJIFILMCCD-RAW") and len(start) == 92:  # all is in the preview, which comes first
        return from_raw(stream.read(min(sum(struct.unpack_from(">II", start, 84)), _LARGEST_HEADER)))
    if start[4:12] != b"ftypcrx ":
        return None
    data = b"".join(stream.read(size) for kind, size, _ in _walk_boxes(stream) if kind != b"mdat")
    metadata = Metadata(xmp=_search_xmp(data))
    for box, tags in ((b"CMT1", metadata.exif), (b"CMT2", metadata.exif), (b"CMT4", metadata.gps)):
        if (at := data.find(box, 0, 1_000_000) + 4) > 4:  # each EXIF directory is a small TIFF in a box
            tags.update(_from_tiff(data[at : at + int.from_bytes(data[at - 8 : at - 4])]).exif)
    return metadata


def from_raw(data: bytes) -> Metadata:
    metadata = Metadata(xmp=_search_xmp(data))
    for name, tag in exifread.process_file(io.BytesIO(data), details=False, extract_thumbnail=False).items():
        directory = name.partition(" ")[0]
        if directory in ("Image", "EXIF", "GPS"):
            value = tag.values[0] if isinstance(tag.values, list) and len(tag.values) == 1 else tag.values
            (metadata.gps if directory == "GPS" else metadata.exif)[tag.tag] = value
    return metadata


def from_jpeg_xl(data: bytes) -> Metadata:
    import imagecodecs

    found = {}
    for kind, body in boxes(data) if data[4:8] == b"JXL " else ():
        if kind == b"brob":
            kind, body = body[:4], bytes(imagecodecs.brotli_decode(body[4:]))
        found[kind] = body
    exif = found.get(b"Exif")
    metadata = _from_tiff(exif[4 + int.from_bytes(exif[:4]) :]) if exif else Metadata()
    metadata.xmp = found.get(b"xml ", b"")
    return metadata


def from_video(data: bytes) -> Metadata:
    metadata = Metadata(xmp=_search_xmp(data))
    header = dict(boxes(dict(boxes(data)).get(b"moov", b""))).get(b"mvhd", b"")
    if len(header) >= 32:
        created, _, ticks_a_second, ticks = struct.unpack_from(">4xQQIQ" if header[0] else ">4xIIII", header)
        metadata.duration = ticks / ticks_a_second if ticks_a_second else None
        if 0 < created < 2**33:
            date = datetime(1904, 1, 1) + timedelta(seconds=created)
            metadata.exif[Base.DateTimeOriginal] = date.isoformat()
    return metadata


def boxes(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    stream = io.BytesIO(data)
    return ((kind, stream.read(size)) for kind, size, _ in _walk_boxes(stream))


def has_whole_picture_box(data: bytes) -> bool:
    return next((is_whole for kind, _, is_whole in _walk_boxes(io.BytesIO(data)) if kind == b"mdat"), True)


def _walk_boxes(stream: BinaryIO) -> Iterator[tuple[bytes, int, bool]]:
    """Each box's kind and length, and whether that is all it should have. The stream is at the start of its body."""
    start, end = 0, stream.seek(0, io.SEEK_END)
    while start + 8 <= end:
        stream.seek(start)
        size, kind = struct.unpack(">I4s", stream.read(8))
        size = int.from_bytes(stream.read(8)) if size == 1 else size or end - start
        is_whole, body, start = start + size <= end, stream.tell(), min(end, max(stream.tell(), start + size))
        yield kind, start - body, is_whole


def _from_tiff(data: bytes) -> Metadata:
    exif = Image.Exif()
    exif.load(data)
    return _from_exif(exif)


def _from_exif(exif: Image.Exif) -> Metadata:
    tags = {**exif.get_ifd(ExifTags.IFD.Exif), **exif}
    xmp, iptc = tags.get(Base.XMLPacket, b""), tags.get(Base.IPTCNAA, b"")
    if isinstance(xmp, tuple):
        xmp = xmp[0] if len(xmp) == 1 else bytes(xmp)
    if isinstance(iptc, tuple) and isinstance(iptc[0], int):  # Photoshop declares these bytes as integers
        iptc = struct.pack(f"{exif.endian or '<'}{len(iptc)}I", *iptc)
    gps, xmp = dict(exif.get_ifd(ExifTags.IFD.GPSInfo)), xmp.encode("latin-1") if isinstance(xmp, str) else xmp
    return Metadata(tags, gps, _parse_iptc(iptc if isinstance(iptc, bytes) else b""), xmp)


def _search_xmp(data: bytes) -> bytes:
    match = _XMP_PACKET.match(data, max(0, data.find(b"<x:xmpmeta")))
    return match[0] if match else b""


def _png_profile(info: Mapping[Any, Any], kind: str) -> bytes:
    """ImageMagick and Exiv2 put metadata in PNG text as a name, a length and hex digits."""
    return bytes.fromhex("".join(info.get(f"Raw profile type {kind}", "").split()[2:]))


def _parse_iptc(data: bytes) -> dict[int, list[str]]:
    values: dict[int, list[str]] = {}
    start = data.find(b"\x1c\x02")
    while start >= 0 and data[start : start + 1] == b"\x1c" and start + 5 <= len(data):
        record, data_set, size = struct.unpack_from(">xBBH", data, start)
        text = _legacy_text(data[start + 5 : start + 5 + size]).rstrip("\0")
        if record == 2 and text.strip():
            values.setdefault(data_set, []).append(text)
        start += 5 + size
    return values


def _legacy_text(data: bytes) -> str:
    """EXIF and IPTC text is UTF-8 or Western, seldom labelled; the Metadata Working Group's rule."""
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def _finite(value: Any) -> float | None:
    try:
        return float(value) if math.isfinite(value) else None
    except (TypeError, ZeroDivisionError):
        return None


def jpeg_xl_pixels(data: bytes) -> int:
    """From its header (ISO/IEC 18181-1, SizeHeader), which its decoder does not offer."""
    if not data.startswith(JPEG_XL_SIGNATURES[0]):
        parts = (body[4:] if kind == b"jxlp" else body for kind, body in boxes(data) if kind in (b"jxlc", b"jxlp"))
        data = b"".join(part[:16] for part in parts)
    bits = int.from_bytes(data[2:16], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    is_small = take(1)

    def side() -> int:
        return 8 * (1 + take(5)) if is_small else 1 + take((9, 13, 18, 30)[take(2)])

    height, ratio = side(), take(3)
    return height * (int(height * _JPEG_XL_RATIOS[ratio - 1]) if ratio else side())
