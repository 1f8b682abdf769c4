"""What the catalogue holds of files, choices and passes. The names are stored, and many are given as JSON."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

from rics_plugin.core.marks import Decision, Marks
from rics_plugin.library.scan import Stamp

PROBLEM_HEADINGS = {
    "unreadable": "Unreadable, and left untagged",
    "unlisted": "Could not be looked into",
    "failed": "Could not be written; the next run tries again",
    "held_back": "Held back, so that nothing is lost",
}


class FileRecord(NamedTuple):
    stamp: Stamp
    content: bytes | None  # a hash of the whole file
    error: str | None = None


class Seed(NamedTuple):
    """What a sidecar must know of its photo."""

    xmp: bytes
    exif: dict[str, Any]  # dates, orientation and position, which hosts still see beside a sidecar; IPTC's keywords


class SidecarSummary(NamedTuple):
    stamp: Stamp
    marks: Marks = Marks()
    decision: Decision | None = None
    consistent: bool = False  # every list shows that decision and no other
    is_ours: bool = False  # rics made it
    error: str | None = None


Summaries = dict[str, SidecarSummary]


class Synced(NamedTuple):
    """What a file's sidecar was last brought in line with."""

    content: bytes
    carried: Mapping[str, Any]  # the values in each host's database, by its name
    unshown: Marks = Marks()  # those inside the photo that the sidecar has never had, and so cannot overrule
    form: str = ""  # what it was shaped for; see `Dialects.form`


class Problem(TypedDict):
    kind: str  # a key of PROBLEM_HEADINGS
    path: str
    cause: str


def list_problems(**causes: Mapping[str, str]) -> list[Problem]:
    """From causes by path, for each kind of problem."""
    return [Problem(kind=kind, path=path, cause=own[path]) for kind, own in causes.items() for path in sorted(own)]


class Offer(TypedDict):
    keep: str
    photos: int
    frees_bytes: int


class InterestCount(TypedDict):
    """How an interest was read, and how many photos match."""

    text: str
    score: float
    source: str
    kind: str
    name: str
    photos: int
    keep: int
    unsure: int  # further photos, which may match
    unsure_keep: int
    people: list[str]  # those whom it is taken to name


class Lesson(TypedDict):
    """What the user's marks have taught."""

    subject: str  # in words; empty if none fits
    example: str  # the path of a marked photo that shows it
    score: float  # from -1 to 1
    marks: int  # that it rests on


class ChoiceSummary(NamedTuple):
    """What a set of decisions rests on, and how it came out."""

    taste: str  # a change here re-ranks everything
    budget: str
    unseen: int = 0  # shots inferred to have left before the state was lost
    slack: int = 0  # bytes left of a size budget
    information_retained: float = 1.0
    pins_fill_budget: bool = False
    over_budget: int = 0  # by corrections, in shots or in bytes
    offers: Sequence[Offer] = ()
    interests: Sequence[InterestCount] = ()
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
    head: str = ""  # another one re-ranks everything too, if there are interests
    lessons: Sequence[Lesson] = ()
    untaught: int = 0  # shots that were decided without those
    second_look: int | None = None  # the shots that have had it; None unless phrases are in use


class PassReport(NamedTuple):
    """Counts are of shots."""

    library: list[str]
    budget: str
    dry_run: bool
    finished: str
    photos: int
    embedded: int
    keep: int
    archive: int
    written: int
    pending: int
    unreadable: int
    held_back: int
    failed: int
    still_copying: int
    queued: int
    host_error: str | None
    pinned: int
    on_top: int
    over_budget: int
    repeats: int
    no_stand_in: int
    moved_away: int
    keep_bytes: int
    archive_bytes: int
    information_retained: float
    perceived_information: dict[str, float] | None
    sets: int
    interests: list[InterestCount]
    offers: list[Offer]
    notes: list[str]
    problems: list[Problem]
    hosts: list[str]
    written_for: str  # the same in words, with how they were chosen
    learnt: list[Lesson]
    second_look: int | None
    now_keep: int  # of a dry run: those that would change sides
    now_archive: int
