"""A photo's pixels as they are stored, decoded no larger and no more often than is needed."""

import re
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image
from PIL.ExifTags import Base

from rics_plugin.core.text import parse_date
from rics_plugin.library.colour import reduce_to_srgb
from rics_plugin.library.decode import Decoder

Pixels: TypeAlias = NDArray[np.uint8]
Size: TypeAlias = tuple[int, int]  # width and height
GLIMPSE_SIDE, PREVIEW_SIDE = 240, 400  # shorter sides. A HEIC holds a thumbnail that serves for the first
_LOSSLESS = ("PNG", "TIFF", "BMP", "GIF")
_USUAL_STEP = 10  # of a lossy format that does not state it

cv2.setNumThreads(0)  # every core has a worker of its own


@dataclass(frozen=True)
class Turn:
    """One of the eight ways to turn or mirror a picture."""

    transposes: bool = False
    flips_rows: bool = False
    flips_columns: bool = False

    def __call__(self, values: Pixels) -> Pixels:
        values = values.swapaxes(0, 1) if self.transposes else values
        return np.ascontiguousarray(values[:: 1 - 2 * self.flips_rows, :: 1 - 2 * self.flips_columns])

    def size(self, size: Size) -> Size:
        return (size[1], size[0]) if self.transposes else size

    def then(self, other: "Turn") -> "Turn":
        probe = np.arange(4, dtype=np.uint8).reshape(2, 2)
        return next(turn for turn in TURNS if np.array_equal(turn(probe), other(self(probe))))

    def undone(self) -> "Turn":
        return Turn(True, self.flips_columns, self.flips_rows) if self.transposes else self


TURNS = [Turn(bool(number & 4), bool(number & 2), bool(number & 1)) for number in range(8)]
_UPRIGHT = dict(zip((1, 2, 4, 3, 5, 6, 8, 7), TURNS, strict=True))  # by EXIF's orientation


class Plate:
    def __init__(self, path: str) -> None:
        self._path = path
        self._picture = Decoder(GLIMPSE_SIDE, as_stored=True).decode_at(path)
        self.size, self.is_raw, self.metadata = self._picture.size, self._picture.is_raw, self._picture.metadata
        self.upright = _UPRIGHT.get(self._picture.orientation, Turn())
        image = self._picture.image
        self.profile = image.info.get("icc_profile")
        tables = None if self.is_raw else getattr(image, "quantization", None)
        self.steps = np.reshape(tables[0], (8, 8)) if tables else None  # by which a JPEG rounded its brightness
        self.is_lossless = image.format in _LOSSLESS and image.info.get("compression") != "jpeg"
        self._format = image.format
        self._is_still = image.format == "MPO" or self._picture.frames == 1

    @property
    def area(self) -> int:
        return self.size[0] * self.size[1]

    @property
    def coarseness(self) -> float:
        """How far compression may have moved its levels."""
        if self.steps is not None:
            return float(self.steps[:3, :3].mean())
        return 0 if self.is_lossless else _USUAL_STEP

    @cached_property
    def is_transparent(self) -> bool:
        image = self._picture.image
        return image.has_transparency_data and bool(np.asarray(image.convert("RGBA"))[..., 3].min() < 255)

    @property
    def names_camera(self) -> bool:
        return bool(self.metadata.text(Base.Make))

    @property
    def is_exposure(self) -> bool:
        """Whether a camera could have taken it. Drawings, screens and animations have no takes."""
        return self._is_still and not self.is_transparent and self._format not in ("PNG", "GIF")

    @cached_property
    def instant(self) -> float | None:
        """Its capture time in seconds, where it is known to a fraction of one."""
        digits = self.metadata.text(Base.SubsecTimeOriginal).strip()
        date = parse_date(self.metadata.text(Base.DateTimeOriginal))
        return date.timestamp() + float(f"0.{digits}") if date and re.fullmatch("0*[1-9][0-9]*", digits) else None

    def scaled(self, side: int) -> Size:
        """Its size with a shorter side of at most `side`."""
        scale = min(1, side / min(self.size), 4 * side / max(self.size))
        return max(1, round(self.size[0] * scale)), max(1, round(self.size[1] * scale))

    def pixels(self, size: Size, managed: bool = False) -> Pixels:
        """Red, green and blue on a white ground. A profile is easily stripped, so it counts only if `managed`."""
        image = self._image(size)
        if managed or image.mode != "RGB":
            plain = image if managed else _without_profile(image)
            return np.asarray(reduce_to_srgb(plain, size, b""))
        return np.asarray(_resized(image, size))

    def alpha(self, size: Size) -> Pixels:
        if not self.is_transparent:
            return np.full(size[::-1], 255, np.uint8)
        return np.asarray(_resized(self._image(size).convert("RGBA").getchannel("A"), size))

    def _image(self, size: Size) -> Image.Image:
        if min(self._picture.image.size) < min(*size, *self.size):
            self._picture = Decoder(min(size), as_stored=True).decode_at(self._path)
        return self._picture.image


def _without_profile(image: Image.Image) -> Image.Image:
    plain = image.copy()
    plain.info.pop("icc_profile", None)
    return plain


def _resized(image: Image.Image, size: Size) -> Image.Image:
    return image if image.size == size else image.resize(size, Image.Resampling.BICUBIC, reducing_gap=2)


def grey(pixels: Pixels) -> Pixels:
    return np.asarray(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), np.uint8)
