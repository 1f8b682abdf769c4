"""Decodes a photo at reduced size: upright, in sRGB, and only if it is whole."""

import io
import os
from dataclasses import dataclass
from functools import cached_property
from typing import Any, BinaryIO

import numpy as np
import pillow_heif
import xxhash
from PIL import Image, UnidentifiedImageError
from PIL.ExifTags import Base

from rics_plugin.core.errors import BadFileError
from rics_plugin.library import jpeg, metadata
from rics_plugin.library.colour import reduce_to_srgb
from rics_plugin.library.metadata import JPEG_XL_SIGNATURES, jpeg_xl_pixels
from rics_plugin.library.scan import Stamp, is_raw, is_video

_HEAD_BYTES, _TAIL_BYTES = 128_000, 64_000
MAX_PIXELS = 500_000_000
GIANT_PIXELS = 70_000_000
_LONGEST_SHAPE = 3
PILLOW_FORMATS = ("JPEG", "PNG", "AVIF", "HEIF", "WEBP", "TIFF", "GIF", "BMP")
_UPRIGHT = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_LIBRAW_FLIP_TO_ORIENTATION = {0: 1, 1: 2, 2: 4, 3: 3, 4: 5, 5: 8, 6: 6, 7: 7}
Image.MAX_IMAGE_PIXELS = None  # Pillow's own limit refuses 200 MP phone photos
pillow_heif.register_heif_opener(decode_threads=1)  # every core has a worker of its own


@dataclass(frozen=True)
class PhotoFile:
    path: str
    stream: BinaryIO

    @cached_property
    def stamp(self) -> Stamp:
        return Stamp.of(os.fstat(self.stream.fileno()))

    @property
    def is_video(self) -> bool:
        return is_video(self.path)

    @property
    def is_named_raw(self) -> bool:
        return is_raw(self.path)

    def part(self, start: int, length: int) -> bytes:
        self.stream.seek(start)
        return self.stream.read(length)

    @cached_property
    def data(self) -> bytes:
        return self.part(0, -1)

    @cached_property
    def raw_metadata(self) -> metadata.Metadata | None:
        """Of a RAW whose layout lets us pass over its sensor data."""
        return metadata.from_raw_stream(self.stream) if self.is_named_raw else None

    def content(self, in_full: bool = False) -> bytes:
        """A hash that names it. Such a RAW is told by its size, its ends and its metadata, unless `in_full`."""
        if in_full or not (found := self.raw_metadata):
            return xxhash.xxh3_128_digest(self.data, seed=self.is_video)
        ends = self.part(0, _HEAD_BYTES) + self.part(max(0, self.stamp.size - _TAIL_BYTES), _TAIL_BYTES)
        said = ascii((found.xmp, found.iptc, found.number(Base.Rating), found.text(Base.DateTimeOriginal)))
        return xxhash.xxh3_128_digest(ends + said.encode(), seed=self.stamp.size)


class GiantError(Exception):
    """Decoding this needs so much memory that it should be done alone."""


@dataclass
class Picture:
    image: Image.Image  # the whole frame, by default squashed to a square
    size: tuple[int, int]  # in full, as stored
    is_raw: bool
    metadata: metadata.Metadata
    orientation: Any = None  # EXIF's, by which the stored picture is turned upright
    frames: int = 1

    @property
    def pixels(self) -> int:
        return self.size[0] * self.size[1]


@dataclass(frozen=True)
class Decoder:
    size: int
    allow_giants: bool = True
    grey: bool = False
    keeps_shape: bool = False  # `size` is then the shorter side, and a small photo stays small
    as_stored: bool = False  # at `size` or larger, and not turned, resized or converted

    def decode_at(self, path: str) -> Picture:
        with open(path, "rb") as stream:
            return self.decode(PhotoFile(path, stream))

    def decode(self, file: PhotoFile) -> Picture:
        """The content picks the decoder. The name only tells a RAW from the TIFF that it resembles."""
        if file.raw_metadata:
            return self._raw(file, file.raw_metadata)
        if not (data := file.data):
            raise BadFileError("the file is empty")
        if data.startswith(JPEG_XL_SIGNATURES):
            return self._jpeg_xl(data)
        if file.is_named_raw and not data.startswith((jpeg.START, b"\x89PNG")) and data[4:11] != b"ftyphei":
            return self._raw(file, metadata.from_raw(data))
        try:
            image = Image.open(io.BytesIO(data), formats=PILLOW_FORMATS)
        except UnidentifiedImageError:
            raise BadFileError("not a picture in a known format, or its header is damaged") from None
        with image:
            width, height = image.size
            self._prepare(image, data)
            if image.format == "PNG":  # its metadata may follow the pixels
                image.load()
            found = metadata.from_image(image, data)
            if image.info.get("progressive") and image.width == -(-width // 8):
                image = Image.open(io.BytesIO(jpeg.without_detail(data)))
                image.draft(None, (self.size, self.size))
            frames = getattr(image, "n_frames", 1) if self.as_stored else 1
            image.load()
            # By now the TIFF and HEIF decoders have turned the picture and dropped the tag.
            orientation = image.getexif().get(Base.Orientation)
            if image.format == "HEIF" and _lacks_its_rotation(found, width, height, data):
                orientation = found.exif[Base.Orientation]
            if (width > height) != (image.width > image.height):
                width, height = height, width
            return Picture(self._finish(image, data, orientation), (width, height), False, found, orientation, frames)

    def _prepare(self, image: Image.Image, data: bytes) -> None:
        whole = image.width * image.height
        image.draft("L" if self.grey and image.format == "JPEG" else None, (self.size, self.size))
        # A progressive JPEG needs memory for its full size, however small the output.
        self._check_size(whole if image.info.get("progressive") else image.width * image.height)
        if data.startswith(jpeg.START) and not jpeg.is_whole(data):
            raise BadFileError("the image data is truncated")

    def _check_size(self, pixels: int) -> None:
        if pixels > MAX_PIXELS:
            raise BadFileError(f"{pixels // 10**6} megapixels is over the limit of {MAX_PIXELS // 10**6}")
        if pixels > GIANT_PIXELS and not self.allow_giants:
            raise GiantError

    def _finish(self, image: Image.Image, data: bytes = b"", orientation: Any = None) -> Image.Image:
        if self.as_stored:
            return image
        size = self.size, self.size
        if self.keeps_shape:
            scale = min(1, self.size / min(image.size), _LONGEST_SHAPE * self.size / max(image.size))
            size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
        if not self.grey:
            small = reduce_to_srgb(image, size, data)
        elif image.mode in ("L", "RGB"):  # colour management would take longer than all the rest
            small = image.convert("L").resize(size, Image.Resampling.BICUBIC)
        else:
            small = reduce_to_srgb(image, size, data).convert("L")
        return small.transpose(_UPRIGHT[orientation]) if orientation in _UPRIGHT else small

    def _jpeg_xl(self, data: bytes) -> Picture:
        import imagecodecs

        self._check_size(jpeg_xl_pixels(data))
        values = imagecodecs.jpegxl_decode(data, index=0)  # comes out upright
        if values.dtype == np.uint16:
            values = (values >> 8).astype(np.uint8)
        elif values.dtype != np.uint8:
            values = (values.clip(0, 1) * 255).astype(np.uint8)
        image = Image.fromarray(values)
        return Picture(self._finish(image), image.size, False, metadata.from_jpeg_xl(data))

    def _raw(self, file: PhotoFile, found: metadata.Metadata) -> Picture:
        import rawpy

        # Given a name, LibRaw reads only what it needs. It takes no name that is not text.
        by_name = file.raw_metadata and file.path.isprintable()
        orientation = found.exif.get(Base.Orientation)
        shape = None
        try:
            with rawpy.imread(file.path if by_name else io.BytesIO(file.data)) as raw:
                shape = raw.sizes.width, raw.sizes.height
                orientation = _LIBRAW_FLIP_TO_ORIENTATION.get(raw.sizes.flip)
                try:
                    preview = raw.extract_thumb().data
                except rawpy.LibRawError:
                    preview = b""
                if not (image := self._preview(preview, shape)):
                    self._check_size(shape[0] * shape[1])
                    if 8 * file.stamp.size < shape[0] * shape[1]:  # LibRaw would make the rest up
                        raise rawpy.LibRawDataError
                    image = Image.fromarray(raw.postprocess(half_size=True, use_camera_wb=True, user_flip=0))
        except rawpy.LibRawError:  # a camera newer than LibRaw still has JPEG previews
            image = next(filter(None, (self._preview(part, shape) for part in jpeg.embedded_in(file.data))), None)
        if image is None:
            raise BadFileError("no usable preview, and the sensor data is damaged or of an unknown kind")
        width, height = shape or image.size
        if (width > height) != (image.width > image.height) and orientation in (5, 6, 7, 8):
            width, height, orientation = height, width, None  # this preview was stored upright
        return Picture(self._finish(image, orientation=orientation), (width, height), True, found, orientation)

    def _preview(self, preview: Any, shape: tuple[int, int] | None) -> Image.Image | None:
        """The preview, if it is whole, large enough and has the photo's shape."""
        try:
            if isinstance(preview, bytes):
                image: Image.Image = Image.open(io.BytesIO(preview), formats=["JPEG"])
                self._prepare(image, preview)
            else:
                image = Image.fromarray(preview)
            # Sensors are often cropped a little, but black bars would change the picture.
            if min(image.size) < self.size or (shape and abs(_aspect(image.size) / _aspect(shape) - 1) > 0.08):
                return None
            image.load()
        except (OSError, BadFileError):
            return None
        return image


def _lacks_its_rotation(found: metadata.Metadata, width: int, height: int, data: bytes) -> bool:
    """A HEIC says how to turn it in its container, but some converters leave that to EXIF."""
    as_shot = found.exif.get(Base.ExifImageWidth), found.exif.get(Base.ExifImageHeight)
    sideways = found.exif.get(Base.Orientation) in (6, 8) and width > height
    return sideways and as_shot == (width, height) and b"irot" not in data[:65536]


def _aspect(size: tuple[int, int]) -> float:
    return max(size) / max(1, min(size))
