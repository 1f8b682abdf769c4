"""Reads the files of a shot in full: whether they are intact, and what they hold besides the picture that shows."""

import io
import re
from collections.abc import Iterator, Sequence

import numpy as np
import simplejpeg
import xxhash
from PIL import Image, ImageSequence, UnidentifiedImageError
from PIL.ExifTags import Base

from rics_plugin.core.marks import Holdings, Kind, holding, text_holdings
from rics_plugin.library import jpeg
from rics_plugin.library.decode import PILLOW_FORMATS, PhotoFile
from rics_plugin.library.metadata import boxes, has_whole_picture_box
from rics_plugin.library.scan import split_suffix
from rics_plugin.signals.findings import Examination, Pedigree

_VIDEO = re.compile(rb"ftyp(?:mp4[12]|iso[m\d]|qt  |avc1)")
_MAPS = {
    "gain": (b"hdrgainmap", b"hdrgm:", b"urn:iso:std:iso:ts:21496"),
    "depth": (b"GDepth:", b'Semantic="Depth"', b"DepthMap_Data", b"depthData:", b":auxid:2", b"auxiliary:depth"),
    "matte": (b"portraiteffectsmatte",),
}
_HOLE = bytes(16_384)  # compressed pictures have no such run, but half-copied ones do
_NOTE_BYTES = 2048  # phones append notes of up to this size
_LONG_XMP = b"ns.adobe.com/xmp/extension/"
_LAYERS = 37724  # Photoshop's tag in a TIFF
_PICTURE_LIST = 0xB002
_intact: dict[str, bool] = {}  # by image data, for as long as this worker lives


def examine(paths: Sequence[str]) -> Examination:
    """The lead file comes first."""
    found = []
    for path in paths:
        with open(path, "rb") as stream:
            file = PhotoFile(path, stream)
            found.append(_raw(file) if file.is_named_raw else _picture(file.data))
    holds = frozenset[str]().union(*(own.holds for own in found))
    return Examination(all(own.intact for own in found), found[0].pedigree, holds, found[0].image)


def _raw(file: PhotoFile) -> Examination:
    """A RAW is known by its sensor data, so a copy whose tags were edited is still a copy."""
    import rawpy

    try:
        with rawpy.imread(io.BytesIO(file.data)) as raw:
            # LibRaw leaves blank the rows that a file lacks.
            intact = bool(np.mean([row.any() for row in raw.raw_image_visible]) > 0.98)
            checksum = xxhash.xxh3_128_digest(raw.raw_image.tobytes())
    except (rawpy.LibRawError, OSError) as error:
        intact, checksum = isinstance(error, rawpy.LibRawFileUnsupportedError), xxhash.xxh3_128_digest(file.data)
    pedigree = Pedigree.PLAIN if split_suffix(file.path)[1] == ".dng" else Pedigree.AS_SHOT  # any RAW converts to DNG
    return Examination(intact, pedigree, frozenset([holding(Kind.RAW, checksum)]))


def _picture(data: bytes) -> Examination:
    holds = _maps(data)
    if video := _VIDEO.search(data, 16):
        holds.add(holding(Kind.VIDEO, data[video.start() :]))
    try:
        with Image.open(io.BytesIO(data), formats=PILLOW_FORMATS) as image:
            pedigree = _pedigree(image, data)
            if image.format == "JPEG" and not holds and len(rest := jpeg.trailer(data).strip(b"\0\xff")) > _NOTE_BYTES:
                holds.add(holding(Kind.MAP, rest))
            holds.update(_comments(image), _further_data(image, data))
            checksum = _image_checksum(image, data)
            if not checksum or checksum not in _intact:
                _intact[checksum] = _is_intact(image, data)
            return Examination(_intact[checksum], pedigree, frozenset(holds), checksum)
    except UnidentifiedImageError:  # JPEG XL, which was decoded in full to be indexed
        return Examination(_HOLE not in data, Pedigree.CONVERTED, frozenset([*holds, *_jpeg_xl_data(data)]))
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError):
        return Examination(False, Pedigree.CONVERTED, frozenset([*holds, holding(Kind.FRAMES, data)]))


def _image_checksum(image: Image.Image, data: bytes) -> str:
    if image.format in ("JPEG", "MPO"):
        return xxhash.xxh3_128_hexdigest(jpeg.image_data(data))
    if image.format == "HEIF":
        return xxhash.xxh3_128_hexdigest(b"".join(body for kind, body in boxes(data) if kind in (b"meta", b"mdat")))
    return ""


def _pedigree(image: Image.Image, data: bytes) -> Pedigree:
    """Cameras leave out the JFIF header that programs write, and encode HEIF in hardware, never with x265."""
    names_camera = Base.Make in image.getexif()
    if image.format in ("JPEG", "MPO"):
        return Pedigree.AS_SHOT if names_camera and (data[6:10] != b"JFIF" or b"AMPF" in data[:32]) else Pedigree.PLAIN
    if image.format == "HEIF" and names_camera and b"x265" not in data:
        return Pedigree.AS_SHOT
    return Pedigree.PLAIN if image.format in ("PNG", "TIFF") else Pedigree.CONVERTED


def _comments(image: Image.Image) -> Holdings:
    """Words that lie outside EXIF and XMP."""
    texts = (own for name, own in image.info.items() if str(name).lower() in ("comment", "description", "title"))
    decoded = (own.decode(errors="replace") if isinstance(own, bytes) else own for own in texts)
    return text_holdings(Kind.CAPTION, decoded)


def _further_data(image: Image.Image, data: bytes) -> Iterator[str]:
    tags = getattr(image, "tag_v2", {})
    bits = data[24] if image.format == "PNG" else max(tags.get(Base.BitsPerSample, [image.info.get("bit_depth", 8)]))
    if image.format in ("PNG", "TIFF") and (bits > 8 or tags.get(Base.SamplesPerPixel, 0) > len(image.getbands())):
        import imagecodecs  # Pillow leaves out the lower bits, and a scanner's infrared channel

        values = imagecodecs.png_decode(data) if image.format == "PNG" else imagecodecs.tiff_decode(data)
        yield holding(Kind.TONES, values.tobytes())
    elif bits > 8:
        yield holding(Kind.TONES)
    if _LAYERS in tags:
        yield holding(Kind.FRAMES, ascii(tags[_LAYERS]))
    if getattr(image, "n_frames", 1) > 1 and not _has_only_previews_and_maps(image, data):
        checksum = xxhash.xxh3_128()
        for frame in ImageSequence.Iterator(image):
            checksum.update(frame.convert("RGBA").tobytes() if frame.mode == "P" else frame.tobytes())
        yield holding(Kind.FRAMES, checksum.digest())


def _has_only_previews_and_maps(image: Image.Image, data: bytes) -> bool:
    """Of the further pictures that a camera's JPEG lists."""
    kinds = [entry["Attribute"]["MPType"] for entry in getattr(image, "mpinfo", {}).get(_PICTURE_LIST, ())[1:]]
    return bool(kinds) and all("Thumbnail" in kind or (kind == "Undefined" and _maps(data)) for kind in kinds)


def _maps(data: bytes) -> set[str]:
    """Converters keep the XMP that names a map, and drop the map."""
    if data.startswith(jpeg.START) and _LONG_XMP not in data and len(jpeg.trailer(data)) <= _NOTE_BYTES:
        return set()
    return {holding(Kind.MAP, name) for name, signs in _MAPS.items() if any(sign in data for sign in signs)}


def _jpeg_xl_data(data: bytes) -> Iterator[str]:
    import imagecodecs

    values = imagecodecs.jpegxl_decode(data)
    if values.itemsize > 1:
        yield holding(Kind.TONES, values.tobytes())
    if values.shape != imagecodecs.jpegxl_decode(data, index=0).shape:
        yield holding(Kind.FRAMES, values.tobytes())


def _is_intact(image: Image.Image, data: bytes) -> bool:
    """Decoders make up what is missing, and most do so in silence."""
    if image.format in ("JPEG", "MPO"):
        try:
            simplejpeg.decode_jpeg(data, "CMYK" if image.mode == "CMYK" else "GRAY", min_height=1, strict=True)
        except ValueError as error:
            return not str(error).startswith(("Corrupt JPEG data", "Premature end"))
    elif image.format == "PNG":
        Image.open(io.BytesIO(data)).verify()
    elif image.format in ("HEIF", "AVIF"):
        return has_whole_picture_box(data) and _HOLE not in data
    elif image.format == "WEBP":
        return _HOLE not in data
    return True
