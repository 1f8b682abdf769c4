"""What a close look finds out about one photo or two. The numbers are stored."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from rics_plugin.core.arrays import Floats
from rics_plugin.core.marks import Holdings
from rics_plugin.library.scan import Stamp
from rics_plugin.signals.glance import tile_means

INSPECTION_SIDE = 1440  # half of 12 MP: at a glance, a blur of 2 px cannot be told from a little more light
TILES = 12
_CENTRE_WIDTH = 0.2


@dataclass(unsafe_hash=True)
class Look:
    """Too costly for every photo, so it is taken only where grouping asks. It is stored as a signal is."""

    name: str
    version: int


COMPARISON, CLOSE_COMPARISON = Look("comparison", 2), Look("close comparison", 2)
SHARPNESS, FINE_SKETCH = Look("sharpness", 1), Look("fine sketch", 1)
EXAMINATION, OVERLAY, PEOPLE = Look("examination", 1), Look("overlay", 1), Look("people", 1)
FACES, SECOND_LOOK = Look("faces", 1), Look("second look", 1)
LOOKS = (COMPARISON, CLOSE_COMPARISON, SHARPNESS, FINE_SKETCH, EXAMINATION, OVERLAY, PEOPLE, FACES)


class FaceHints(NamedTuple):
    detector: Path | None
    boxes: str  # those that the host has marked


class Request(NamedTuple):
    look: Look
    paths: tuple[str, ...]
    hints: FaceHints | None = None


class Sight(NamedTuple):
    stamps: list[Stamp | None]  # of the files, after the look. Empty if another try may go better
    finding: bytes = b""  # empty if they cannot be decoded
    fine_sketch: bytes = b""


class Pedigree(IntEnum):
    """How likely a file is to be the one that a camera wrote."""

    CONVERTED = 0
    PLAIN = 1
    AS_SHOT = 2


class Examination(NamedTuple):
    """What the files of a shot hold, once they are read in full."""

    intact: bool = True
    pedigree: Pedigree = Pedigree.PLAIN
    holds: Holdings = frozenset()
    image: str = ""  # a checksum of its image data alone, in the formats where that is easily told apart

    def to_bytes(self) -> bytes:
        return json.dumps([self.intact, self.pedigree, sorted(self.holds), self.image]).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Examination":
        intact, pedigree, holds, image = json.loads(data)
        return cls(intact, Pedigree(pedigree), frozenset(holds), image)


class Likeness(IntEnum):
    OTHER = 0  # another exposure
    UNSURE = 1  # one may be a heavy edit of the other
    CHANGED = 2  # cropped, straightened, toned, retouched or drawn on
    SAME = 3  # pixel for pixel
    RESAVED = 4  # at the same size
    REDUCED = 5
    DRESSED = 6  # reduced, with a border, a watermark or a slight crop
    ENLARGED = 7  # or else the smaller one was sharpened
    TURNED = 8  # and saved again


class Overlay(NamedTuple):
    """How two pictures compare once one is laid over the other."""

    likeness: Likeness
    lead: int = 0  # 1 if the pixels show that the second was made from the first, -1 for the reverse

    def reversed(self) -> "Overlay":
        return self._replace(lead=-self.lead)

    def to_bytes(self) -> bytes:
        return bytes([self.likeness, self.lead + 1])

    @classmethod
    def from_bytes(cls, data: bytes) -> "Overlay":
        return cls(Likeness(data[0]), data[1] - 1)


class Inspection(NamedTuple):
    """Each field is a map of TILES by TILES."""

    sharpness: Floats  # fine detail over contrast
    brightness: Floats  # 0 to 1
    clipped: Floats  # the share of burnt-out pixels
    attention: Floats  # where the model looks; 1 on average

    @classmethod
    def of(cls, grey: Image.Image, attention: Floats) -> "Inspection":
        levels = np.asarray(grey, np.float32)
        padded = np.pad(levels, 1, "edge")
        # Shake leaves the edges along it sharp, so each direction counts on its own.
        detail = [
            tile_means(np.square(np.square(ahead + behind - 2 * levels)), TILES) ** 0.25
            for ahead, behind in ((padded[2:, 1:-1], padded[:-2, 1:-1]), (padded[1:-1, 2:], padded[1:-1, :-2]))
        ]
        coarse = np.asarray(grey.reduce(8), np.float32)
        means = tile_means(coarse, TILES)
        contrast = np.sqrt((tile_means(coarse**2, TILES) - means**2).clip(0))
        sharpness = np.sqrt(detail[0] * detail[1]) / (contrast + contrast.mean() + 1)
        return cls(sharpness, means / 255, tile_means((levels >= 248).astype(np.float32), TILES), attention)

    def to_bytes(self) -> bytes:
        return np.array(self, "<f2").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Inspection":
        return cls(*np.frombuffer(data, "<f2").astype(np.float32).reshape(-1, TILES, TILES))


Inspections = Mapping[int, Inspection]  # by shot


def frame_scores(frames: Sequence[Inspection]) -> Floats:
    """A row for sharpness and one for exposure, where 0.1 is worth a tenth more detail. The subject counts most."""
    sharpness, brightness, clipped, attention = np.array(frames).transpose(1, 0, 2, 3)
    from_centre = np.square((np.indices((TILES, TILES)) + 0.5) / TILES - 0.5).sum(axis=0)
    weights = attention.mean(axis=0) * (np.exp(-from_centre / (2 * _CENTRE_WIDTH**2)) + 0.02)
    weights /= weights.sum()

    def mean(maps: Floats) -> Floats:
        return np.tensordot(maps, weights, 2)

    # Cubes let a small sharp subject outweigh a soft background.
    detail = np.log(mean(sharpness**3) + 1e-9) / 3
    too_dark = np.log(0.55 / (mean(brightness) + 0.01)).clip(0)
    return np.array([detail, -0.6 * too_dark - 2 * mean(clipped)])


def frames_for_all_detail(frames: Sequence[Inspection]) -> int:
    """How many of these aligned frames it takes to hold the detail that all of them do, counted up to 3."""
    sharpness = np.array([frame.sharpness.ravel() for frame in frames])
    envelope = sharpness.max(axis=0)
    missing = (envelope > 0.5 * np.quantile(envelope, 0.75)) & (envelope > 1.25 * sharpness.min(axis=0))  # not noise
    detailed, holds = missing.sum(), sharpness >= 0.6 * envelope
    for count in (1, 2):
        missing &= ~holds[(holds & missing).sum(axis=1).argmax()]
        if missing.sum() <= max(3, 0.1 * detailed):
            return count
    return 3
