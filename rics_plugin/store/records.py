"""What the catalogue holds."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from rics_plugin.core.marks import Decision, Marks
from rics_plugin.library.scan import Stamp


class FileRecord(NamedTuple):
    stamp: Stamp
    content: bytes | None  # a hash of the whole file
    error: str | None = None


class Seed(NamedTuple):
    """What a sidecar must know of its photo."""

    xmp: bytes
    exif: dict[str, Any]  # dates, orientation and position, which hosts still see beside a sidecar


class SidecarSummary(NamedTuple):
    stamp: Stamp
    marks: Marks = Marks()
    decision: Decision | None = None
    consistent: bool = False  # every list shows that decision and no other
    error: str | None = None


class Synced(NamedTuple):
    """What a file's sidecar was last brought in line with."""

    content: bytes
    host: str | None  # the host's values, as JSON
    unshown: Marks = Marks()  # those inside the photo that the sidecar has never had, and so cannot overrule


class Basis(NamedTuple):
    """What the decisions in force rest on, and how they came out."""

    taste: str  # a change here re-ranks everything
    budget: str
    unseen: int = 0  # shots inferred to have left before the state was lost
    slack: int = 0  # bytes left of a size budget
    information_retained: float = 1.0
    pins_fill_budget: bool = False
    over_budget: int = 0  # by corrections, in shots or in bytes
    offers: Sequence[dict[str, Any]] = ()
    interests: Sequence[dict[str, Any]] = ()  # how each was read, and how many photos match
    perceived_information: dict[str, float] | None = None
    sets: int = 0
    notes: Sequence[str] = ()
    inputs: str = ""  # while this and the shots are the same, the decisions stand
    rehearses: str = ""  # of a dry run: the settings under which the next pass starts from its choice
    # What it takes to explain them.
    model: str = ""
    matrix: str = ""
    sampler: str = "default"
    focus: float = 0.5
