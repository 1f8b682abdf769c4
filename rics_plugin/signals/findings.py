"""What a close look finds out about one photo or two. The numbers are stored."""

import json
from enum import IntEnum
from typing import NamedTuple

from rics_plugin.core.holdings import Holdings
from rics_plugin.library.scan import Stamp

VERSION = 1  # photos are looked at again when this changes


class Look(IntEnum):
    SHARPNESS = 0
    EXAMINATION = 1
    OVERLAY = 2
    PEOPLE = 3


class Request(NamedTuple):
    look: Look
    paths: tuple[str, ...]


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
