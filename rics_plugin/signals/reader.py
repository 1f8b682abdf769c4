"""Reads and embeds files on all cores, and on the GPU where there is one. No part of a file is read twice."""

import platform
import re
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL.ExifTags import Base

from rics_plugin.core.arrays import Floats
from rics_plugin.core.errors import BadFileError, cause
from rics_plugin.core.progress import track
from rics_plugin.core.system import is_in_cloud
from rics_plugin.core.text import parse_date
from rics_plugin.core.workers import Lost, in_workers
from rics_plugin.library import shots
from rics_plugin.library.decode import Decoder, GiantError, PhotoFile
from rics_plugin.library.metadata import Metadata, from_video
from rics_plugin.library.scan import Stamp, stamp_of
from rics_plugin.library.xmp.opinion import is_applied, read_edits
from rics_plugin.library.xmp.packet import Packet
from rics_plugin.library.xmp.seed import iptc_keywords, make_seed, parse_embedded, read_seed
from rics_plugin.models.model import CpuEmbedder, Model
from rics_plugin.signals.base import Signal
from rics_plugin.signals.findings import Look
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.records import Seed
from rics_plugin.store.repositories import Measurements

MAX_FILE_BYTES = 2_000_000_000
_AUTO_BRACKET = 2
_EDITORS = re.compile(
    "photoshop|lightroom|camera raw|darktable|rawtherapee|gimp|capture one|dxo|luminar|affinity|snapseed|"
    "pixelmator|picasa|imagemagick",
    re.IGNORECASE,
)
BATCH = 32
GPU_WORTHWHILE_FROM = 200
Batches = Iterator[list[tuple[str, "Reading"]]]
_Embedded = dict[str, tuple[bytes, Floats]]


@dataclass
class Reading:
    stamp: Stamp | None = None  # None if the outcome may be different next time
    content: bytes | None = None
    error: str | None = None
    changing: bool = False
    giant: bool = False
    # The rest is left out for content that is already known.
    description: tuple[shots.Facts, Seed] | None = None
    measured: dict[Look, bytes] = field(default_factory=dict)  # by each signal's name and version
    vector: NDArray[np.float32] | None = None
    image: NDArray[np.uint8] | None = None  # in place of the vector, for a GPU
    thumbnail: bytes = b""


@dataclass(frozen=True)
class KnownContent:
    """Lets workers ask the catalogue what needs no decoding, rather than each hold a copy of that."""

    state: Path
    model: str
    vectors: int  # as the job began, so that what it embeds does not depend on the workers' pace
    signals: Sequence[Signal]
    hashed_in_full: frozenset[int]  # the sizes of RAWs that can be recognised only by all their bytes

    @cached_property
    def _measurements(self) -> Measurements:
        return Catalogue(self.state).measurements

    def lacking(self, content: bytes) -> tuple[bool, Sequence[Signal]]:
        return self._measurements.lacking(content, self.model, self.vectors, self.signals)


@dataclass(frozen=True)
class PhotoReader:
    decoder: Decoder
    onnx_file: Path | None = None
    known: KnownContent | None = None

    @cached_property
    def _embedder(self) -> CpuEmbedder | None:
        return CpuEmbedder(self.onnx_file) if self.onnx_file else None

    def __call__(self, path: str) -> Reading:
        stamp = None
        try:
            if is_in_cloud(path):  # a whole library of them could fill the disk
                return Reading(error="it is only in the cloud; have it kept on this device")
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
        content = file.content(in_full=bool(self.known and file.stamp.size in self.known.hashed_in_full))
        lacks_vector, signals = self.known.lacking(content) if self.known else (True, [])
        if not (lacks_vector or signals):
            return Reading(content=content)
        if file.is_video:
            return Reading(content=content, description=_describe(from_video(file.data), pixels=0, is_raw=False))
        picture = self.decoder.decode(file)
        return Reading(
            content=content,
            description=_describe(picture.metadata, picture.pixels, picture.is_raw),
            measured={Look(own.name, own.version): own.measure(picture.image) for own in signals},
            image=np.asarray(picture.image) if lacks_vector else None,
        )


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
    exif |= {"keywords": words} if (words := iptc_keywords(metadata)) else {}
    taken, marks = read_seed(seed, exif, edits)
    bias, is_bracket = metadata.number(Base.ExposureBiasValue), metadata.number(Base.ExposureMode) == _AUTO_BRACKET
    facts = shots.Facts(pixels, origin, taken, bias, metadata.duration, is_bracket, marks)
    return facts, Seed(seed.to_bytes(), exif)


def _origin(metadata: Metadata, packet: Packet) -> int:
    from_camera = metadata.text(Base.Make) or metadata.text(Base.DateTimeOriginal)
    is_derived = any(packet.get(name) is not None for name in ("xmpMM:DerivedFrom", "darktable:xmp_version"))
    software = metadata.text(Base.Software) + packet.text("xmp:CreatorTool")
    exported = is_derived or is_applied(packet) or _EDITORS.search(software)
    return shots.CAMERA if from_camera and not exported else shots.EXPORT


def read_files(reader: PhotoReader, paths: Sequence[str], workers: int) -> Iterator[tuple[str, Reading]]:
    """Giants come last, one at a time."""
    giants: list[str] = []
    for tasks, alone in ((paths, False), (giants, True)):
        work = replace(reader, decoder=replace(reader.decoder, allow_giants=alone))
        for path, result in in_workers(work, tasks, 1 if alone else workers):
            if isinstance(result, Lost):
                yield path, Reading(stamp_of(path), error=result.cause)
            elif result.giant:
                giants.append(path)
            else:
                yield path, result


def gpu_network(model: Model) -> Any:
    """A `Network`, or None. Importing torch takes seconds, so this looks for a sign of a GPU first."""
    if not (shutil.which("nvidia-smi") or (platform.system(), platform.machine()) == ("Darwin", "arm64")):
        return None
    from rics_plugin.models.network import on_accelerator

    return on_accelerator(model)


def embed_files(model: Model, paths: Sequence[str], known: KnownContent | None = None, workers: int = 0) -> Batches:
    """Yields batches in no set order. Content in `known` is only recognised, not decoded."""
    size = model.prepare()
    network = gpu_network(model) if len(paths) >= GPU_WORTHWHILE_FROM else None
    reader, batch = PhotoReader(Decoder(size), None if network else model.onnx_file, known), []
    for done, item in enumerate(track(read_files(reader, paths, workers), "Indexing", len(paths)), 1):
        batch.append(item)
        if len(batch) == BATCH or done == len(paths):
            images = [(reading, reading.image) for _, reading in batch if reading.image is not None]
            if network and images:
                for (reading, _), vector in zip(images, network.embed([image for _, image in images]), strict=True):
                    reading.vector, reading.image = vector, None
            yield batch
            batch = []


def vectors_by_path(model: Model, paths: list[str], workers: int) -> tuple[_Embedded, dict[str, str]]:
    """The content and vector of photos that are no part of a library, and the errors of those that cannot be read."""
    found, errors = {}, {}
    for path, own in chain.from_iterable(embed_files(model, paths, workers=workers)):
        if own.content and own.vector is not None:
            found[path] = own.content, own.vector
        else:
            errors[path] = own.error or "not a photo, or it changed while it was read"
    return found, errors
