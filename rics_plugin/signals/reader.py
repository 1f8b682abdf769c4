"""All that a worker does with one file, of which it reads nothing twice."""

import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL.ExifTags import Base

from rics_plugin.core.errors import BadFileError, cause
from rics_plugin.library import shots
from rics_plugin.library.decode import Decoder, GiantError
from rics_plugin.library.metadata import Metadata, from_video, parse_date
from rics_plugin.library.photo_file import PhotoFile
from rics_plugin.library.scan import Stamp, stamp_of
from rics_plugin.library.xmp.opinion import is_applied, read_edits
from rics_plugin.library.xmp.packet import Packet
from rics_plugin.library.xmp.seed import make_seed, parse_embedded, read_seed
from rics_plugin.models.embedder import CpuEmbedder
from rics_plugin.signals.quality import glance
from rics_plugin.signals.sketches import make_sketch
from rics_plugin.store.known import KnownContent
from rics_plugin.store.records import Seed

MAX_FILE_BYTES = 2_000_000_000
_AUTO_BRACKET = 2
_EDITORS = re.compile(
    "photoshop|lightroom|camera raw|darktable|rawtherapee|gimp|capture one|dxo|luminar|affinity|snapseed|"
    "pixelmator|picasa|imagemagick",
    re.IGNORECASE,
)


@dataclass
class Reading:
    stamp: Stamp | None = None  # None if the outcome may be different next time
    content: bytes | None = None
    error: str | None = None
    changing: bool = False
    giant: bool = False
    # The rest is left out for content that is already known.
    details: tuple[shots.Facts, bytes, Seed] | None = None
    vector: NDArray[np.float32] | None = None
    image: NDArray[np.uint8] | None = None  # in place of the vector, for a GPU
    thumbnail: bytes = b""


@dataclass(frozen=True)
class Reader:
    decoder: Decoder
    onnx_file: Path | None
    known: KnownContent | None = None

    @cached_property
    def _embedder(self) -> CpuEmbedder | None:
        return CpuEmbedder(self.onnx_file) if self.onnx_file else None

    def __call__(self, path: str) -> Reading:
        stamp = None
        try:
            with open(path, "rb") as stream:
                file = PhotoFile(path, stream)
                if (stamp := file.stamp).size > MAX_FILE_BYTES:
                    raise BadFileError(f"over the limit of {MAX_FILE_BYTES // 10**9} GB for a photo")
                reading = self._read(file)
        except FileNotFoundError:
            return Reading(changing=True)
        except GiantError:
            return Reading(giant=True)
        except MemoryError:
            return Reading(error="not enough memory to decode it")
        except Exception as error:  # decoders raise anything on damaged files
            if getattr(error, "errno", None):  # the disk's fault, not the file's
                return Reading(error=cause(error))
            reading = Reading(error=cause(error))
        if reading.image is not None and self._embedder:
            reading.vector, reading.image = self._embedder.embed(reading.image), None
        reading.stamp = stamp
        return reading if stamp_of(path) == stamp else Reading(changing=True)

    def _read(self, file: PhotoFile) -> Reading:
        content = file.content(in_full=bool(self.known and self.known.hashes_in_full(file.stamp.size)))
        if self.known and content in self.known:
            return Reading(content=content)
        if file.is_video:
            facts, seed = _describe(from_video(file.data), pixels=0, is_raw=False)
            return Reading(content=content, details=(facts, b"", seed))
        picture = self.decoder.decode(file)
        facts, seed = _describe(picture.metadata, picture.pixels, picture.is_raw)
        brightness, clarity = glance(picture.image)
        facts, sketch = facts._replace(brightness=brightness, clarity=clarity), make_sketch(picture.image)
        return Reading(content=content, details=(facts, sketch, seed), image=np.asarray(picture.image))


def _describe(metadata: Metadata, pixels: int, is_raw: bool) -> tuple[shots.Facts, Seed]:
    try:
        packet = parse_embedded(metadata.xmp)
    except BadFileError as error:
        raise BadFileError(f"a sidecar would hide its embedded XMP, which cannot be copied ({error})") from error
    edits = read_edits(packet, is_developed=not is_raw)
    origin = shots.RAW if is_raw else _origin(metadata, packet)
    seed = make_seed(packet, metadata)
    tags = {"taken": Base.DateTimeOriginal, "digitised": Base.DateTimeDigitized, "modified": Base.DateTime}
    dates = {name: date for name, tag in tags.items() if (date := parse_date(metadata.text(tag)))}
    exif: dict[str, Any] = {name: date.isoformat()[:19] for name, date in dates.items()}
    exif |= {"orientation": int(metadata.number(Base.Orientation) or 0), "position": metadata.position}
    taken, marks = read_seed(seed, exif, edits)
    facts = shots.Facts(
        pixels,
        origin,
        taken,
        metadata.number(Base.ExposureBiasValue),
        metadata.duration,
        metadata.number(Base.ExposureMode) == _AUTO_BRACKET,
        marks=marks,
    )
    return facts, Seed(seed.to_bytes(), exif)


def _origin(metadata: Metadata, packet: Packet) -> int:
    from_camera = metadata.text(Base.Make) or metadata.text(Base.DateTimeOriginal)
    is_derived = any(packet.get(name) is not None for name in ("xmpMM:DerivedFrom", "darktable:xmp_version"))
    software = metadata.text(Base.Software) + packet.text("xmp:CreatorTool")
    exported = is_derived or is_applied(packet) or _EDITORS.search(software)
    return shots.CAMERA if from_camera and not exported else shots.EXPORT
