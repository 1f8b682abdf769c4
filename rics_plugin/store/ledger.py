"""The ledger: one row per shot, with what is known of it and what was decided, held by column.

A pass over a large library touches few shots but ranks all, so it loads and saves whole columns.
"""

import math
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, fields
from enum import IntEnum
from functools import cached_property
from operator import attrgetter
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from rics_plugin.core.arrays import Floats, Ints, Mask, Texts, at_rows
from rics_plugin.core.marks import Decision
from rics_plugin.library.families import family_number, family_of
from rics_plugin.library.index import Files
from rics_plugin.library.names import exposure_named, folder_number, name_number
from rics_plugin.library.scan import is_raw, is_video
from rics_plugin.library.shots import Facts

CLOSE_COSINE = 0.5  # below it, a stand-in often shows another subject
SIGNS: dict[Decision | None, int] = {"keep": 1, None: 0, "archive": -1}
Int = TypeVar("Int")
Float = TypeVar("Float")
Flag = TypeVar("Flag")
Text = TypeVar("Text")


class Reason(IntEnum):
    """The numbers are stored."""

    PINNED = 0
    DISTINCT = 1
    CHOSEN = 2
    OVERRIDE = 3
    REPEAT = 4
    BUDGET = 5


class Correction(IntEnum):
    """What the user's overruling of a choice did to the budget. The numbers are stored."""

    NONE = 0
    ON_TOP = 1  # kept outside it
    GAP = 2  # archived, and its place left empty


class Basis(IntEnum):
    """What was known when a shot was decided. The numbers are stored."""

    EARLIER = 0  # by a release that knew nothing of faces, appeal or people
    GUESS = 1  # phrases were in use, and it had not had the second look
    FULL = 2


def _column(kind: type, default: object = 0) -> Any:
    return field(default=default, metadata={"kind": kind})


@dataclass(frozen=True, eq=False)
class _Fields(Generic[Int, Float, Flag, Text]):
    """Single values in an `Entry`, and columns in a `Ledger`. Other shots are named by their id, and 0 is none."""

    files: Text = _column(object, "")  # see `pack`
    id: Int = _column(np.int64)  # stays when the shot is renamed, edited or moved away; see `lineage.py`
    fingerprint: Int = _column(np.int64)  # changes when any of its paths or contents does
    vector: Int = _column(np.int32, -1)  # its row in the feature matrix
    size: Int = _column(np.int64)
    # What its content says.
    pixels: Int = _column(np.int64)
    origin: Int = _column(np.int8)
    taken: Float = _column(np.float64, math.nan)
    exposure_bias: Float = _column(np.float32, math.nan)
    bracketed: Flag = _column(bool)
    brightness: Float = _column(np.float32)
    clarity: Float = _column(np.float32)
    spoilt: Int = _column(np.int8)  # see `exposure.Spoilt`
    outline: Int = _column(np.int64)  # see `sketches.outline`
    raw: Int = _column(np.int64)  # the same for shots whose RAW files seem to be the same
    raw_stamp: Int = _column(np.int64)  # a RAW is not read in full, so only this shows that its middle may have changed
    is_link: Flag = _column(bool)  # a symbolic link to a file elsewhere, which must never stand in for a file
    # What its name says.
    family: Int = _column(np.int64)  # see `family_number`
    folder: Int = _column(np.int64)  # see `folder_number`
    stem: Int = _column(np.int64)  # the same for files that are named after one exposure, in whatever folder
    named_edit: Flag = _column(bool)  # as IMG_E1234 and "-edited" are
    # What the user says. `pin` and `tagged` are SIGNS.
    rating: Int = _column(np.int8)
    pick: Int = _column(np.int8)
    edited: Flag = _column(bool)
    has_tags: Flag = _column(bool)
    names: Text = _column(object, "")  # of the people in it, one to a line
    boxes: Text = _column(object, "")  # around their faces; see `faces.pack_boxes`
    holds: Text = _column(object, "")  # see `core/marks.py`
    pin: Int = _column(np.int8)
    pin_cause: Text = _column(object, "")
    tagged: Int = _column(np.int8)  # what its sidecars showed when it was last looked at
    # How it relates to others; see `Relations`.
    cluster_hash: Int = _column(np.int64)  # changes when anything does that the rest of these rest on
    leader: Int = _column(np.int64)
    bundle: Int = _column(np.int64)
    won_by: Int = _column(np.int8)
    relation: Int = _column(np.int8)
    related: Int = _column(np.int64)
    holds_more: Text = _column(object, "")
    # How it was judged. These stay until a fresh ranking.
    basis: Int = _column(np.int8, Basis.EARLIER)
    appeal: Float = _column(np.float32, math.nan)  # not of portraits
    merit: Float = _column(np.float32, 1)  # a factor on its claim, from its faces and, slightly, its appeal
    flaw: Int = _column(np.int8)  # see `merit.Flaw`
    learnt: Float = _column(np.float32, 1)  # a factor on its popularity, from the user's marks on other photos
    # The decision.
    favour: Float = _column(np.float64, 1)
    for_people: Float = _column(np.float32, 1)  # a factor on its claim, where people are its subject
    is_dear: Flag = _column(bool)  # it shows someone whom the user loves
    correction: Int = _column(np.int8, Correction.NONE)
    popularity: Float = _column(np.float32, 1)
    kept: Flag = _column(bool)
    reason: Int = _column(np.int8, Reason.BUDGET)
    stand_in: Int = _column(np.int64)
    similarity: Float = _column(np.float32, math.nan)
    gone: Flag = _column(bool)  # no longer in the library


_KINDS = {own.name: own.metadata["kind"] for own in fields(_Fields)}
_values = attrgetter(*_KINDS)


@dataclass(frozen=True, eq=False)
class Entry(_Fields[int, float, bool, str]):
    @classmethod
    def of(cls, files: Files, facts: Facts) -> "Entry":
        """With what its names and its metadata say."""
        stem, named_edit = exposure_named(path := files[0][0])
        return cls(
            pack(files),
            fingerprint=fingerprint_of(files),
            pixels=facts.pixels,
            origin=facts.origin,
            taken=math.nan if facts.taken is None else facts.taken,
            exposure_bias=math.nan if facts.exposure_bias is None else facts.exposure_bias,
            bracketed=facts.bracketed,
            raw=int.from_bytes(next((content for own, content in files if is_raw(own)), b"")[:7]),
            family=family_number(family_of(path)),
            folder=folder_number(path),
            stem=stem,
            named_edit=named_edit,
        )

    @property
    def path(self) -> str:
        return lead_path(self.files)

    @property
    def decision(self) -> Decision:
        return "keep" if self.kept else "archive"


def pack(files: Iterable[tuple[str, bytes]]) -> str:
    """As one string, which sorts as the lead file's path does."""
    return "".join(f"\0{path}\0{content.hex()}" for path, content in files)


def unpack(files: str) -> Files:
    parts = files.split("\0")
    return tuple(zip(parts[1::2], map(bytes.fromhex, parts[2::2]), strict=True))


def pictures_of(files: str) -> Files:
    """Without its videos."""
    return tuple(file for file in unpack(files) if not is_video(file[0]))


def all_paths(files: str) -> list[str]:
    return files.split("\0")[1::2]


def lead_path(files: str) -> str:
    return files[1 : files.index("\0", 1)]


def lead_content(files: str) -> bytes:
    return bytes.fromhex(files.split("\0", 3)[2])


def fingerprint_of(files: Files) -> int:
    return name_number(pack(files))


def row_finder(column: Ints) -> Callable[[Ints], Ints]:
    """Gives the row of each value, or -1."""
    by_value = np.argsort(column)
    ordered = column[by_value]

    def find(values: Ints) -> Ints:
        order, rows = np.argsort(values), np.empty(len(values), int)  # a search in order stays in the processor's cache
        rows[order] = by_value[np.searchsorted(ordered, values[order]).clip(max=len(column) - 1)]
        return np.where(column[rows] == values, rows, -1)

    return find if len(column) else lambda values: np.full(len(values), -1)


@dataclass(frozen=True, eq=False)
class Ledger(_Fields[Ints, Floats, Mask, Texts]):
    """Shots that are present come first, by path."""

    def __post_init__(self) -> None:
        for (name, kind), own in zip(_KINDS.items(), _values(self), strict=True):
            if not (isinstance(own, np.ndarray) and own.dtype == kind):  # a default fills its column
                object.__setattr__(self, name, np.full(len(self.files), own, kind))

    @classmethod
    def of(cls, entries: Sequence[Entry] = ()) -> "Ledger":
        columns = zip(*map(_values, entries), strict=True) if entries else [()] * len(_KINDS)
        return cls(*(np.array(own, kind) for kind, own in zip(_KINDS.values(), columns, strict=True)))

    @classmethod
    def joined(cls, parts: Iterable["Ledger"]) -> "Ledger":
        return cls(*map(np.concatenate, zip(*map(_values, [cls.of(), *parts]), strict=True)))

    @property
    def columns(self) -> dict[str, NDArray[Any]]:
        return dict(zip(_KINDS, _values(self), strict=True))

    def __len__(self) -> int:
        return len(self.files)

    def __getitem__(self, rows: Ints | Mask | slice) -> "Ledger":
        return Ledger(*(column[rows] for column in _values(self)))

    def entry(self, row: int) -> Entry:
        return Entry(*(column.item(row) for column in _values(self)))

    def by_path(self) -> "Ledger":
        return self[np.argsort(self.files, kind="stable")]

    @cached_property
    def present(self) -> "Ledger":
        return self[: len(self) - int(self.gone.sum())]

    @cached_property
    def paths(self) -> list[str]:
        return list(map(lead_path, self.files.tolist()))

    @property
    def rejected(self) -> Mask:
        return np.asarray((self.rating == -1) | (self.pick == -1))

    @property
    def is_meant(self) -> Mask:
        """What the user starred or edited is not to be marked down, however it came out."""
        return np.asarray(((self.rating > 0) | self.edited | (self.pin > 0)) & ~self.gone)

    @property
    def available(self) -> Mask:
        return np.asarray(~self.gone & (self.pin >= 0))

    @property
    def counts(self) -> Mask:
        """Needs a stand-in. Photos that left before a change of model have no vector, and only count in the base."""
        return np.asarray(~self.gone | (~self.kept & (self.vector >= 0)))

    @property
    def lacks_close_stand_in(self) -> Mask:
        return np.asarray(~self.kept & ~(self.similarity >= CLOSE_COSINE))

    def differs_from(self, other: "Ledger") -> Mask:
        """The shots for which that has the opposite decision."""
        rows = other.rows_of(self.id)
        return np.asarray((rows >= 0) & (at_rows(other.kept, rows, False) != self.kept))

    def decisions_by_file(self) -> dict[str, Decision]:
        return {
            path: "keep" if kept else "archive"
            for files, kept in zip(self.present.files.tolist(), self.present.kept.tolist(), strict=True)
            for path in all_paths(files)
        }

    def paths_by_file(self) -> dict[str, list[str]]:
        return {path: paths for paths in map(all_paths, self.files) for path in paths}

    @cached_property
    def rows_of(self) -> Callable[[Ints], Ints]:
        """By id."""
        return row_finder(self.id)

    @cached_property
    def rows_by_fingerprint(self) -> Callable[[Ints], Ints]:
        return row_finder(self.fingerprint)

    def ids_at(self, rows: Ints) -> Ints:
        return at_rows(self.id, rows, 0)

    def families(self, wanted: Mask) -> set[str]:
        return set(map(family_of, map(lead_path, self.files[wanted].tolist())))

    def in_families(self, families: Collection[str]) -> Mask:
        """Of the shots that are present."""
        found, files = np.zeros(len(self), bool), self.present.files
        for row in np.flatnonzero(np.isin(self.present.family, list(map(family_number, families)))).tolist():
            found[row] = family_of(lead_path(files[row])) in families
        return found

    def holding(self, file: str) -> Mask:
        marked = f"\0{file}\0"
        return np.array([marked in files for files in self.files.tolist()], bool)

    def under(self, place: str) -> Mask:
        """The shots with a file at this path, or in this folder."""
        folder = "\0" + os.path.join(place, "")
        inside = np.array([files.startswith(folder) for files in self.files.tolist()], bool)
        return np.asarray(inside | self.holding(place))
