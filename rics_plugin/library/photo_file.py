"""An open photo, of which no more is read than is needed."""

import os
from dataclasses import dataclass
from functools import cached_property
from typing import BinaryIO

import xxhash
from PIL.ExifTags import Base

from rics_plugin.library import metadata
from rics_plugin.library.scan import RAW_SUFFIXES, VIDEO_SUFFIXES, Stamp, split_suffix

_HEAD_BYTES, _TAIL_BYTES = 128_000, 64_000


@dataclass(frozen=True)
class PhotoFile:
    path: str
    stream: BinaryIO

    @cached_property
    def stamp(self) -> Stamp:
        return Stamp.of(os.fstat(self.stream.fileno()))

    @property
    def is_video(self) -> bool:
        return split_suffix(self.path)[1] in VIDEO_SUFFIXES

    @property
    def is_named_raw(self) -> bool:
        return split_suffix(self.path)[1] in RAW_SUFFIXES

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
