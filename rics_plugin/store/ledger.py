"""The ledger: one row per shot, with what is known of it and what was decided, held by column.

A pass over a large library touches few shots but ranks all, so it loads and saves whole columns.
"""

import math
import os
from collections.abc import Collection, Iterable, Sequence
from enum import IntEnum
from functools import cached_property
from typing import Annotated, Any, NamedTuple, get_type_hints

import numpy as np
import xxhash
from numpy.typing import NDArray

from rics_plugin.core.arrays import Ints, Mask
from rics_plugin.core.marks import Decision
from rics_plugin.library.families import family_number, family_of
from rics_plugin.library.names import exposure_named
from rics_plugin.library.scan import RAW_SUFFIXES, split_suffix
from rics_plugin.library.shots import Facts
from rics_plugin.store.arrays import load_arrays, save_arrays
from rics_plugin.store.catalogue import Catalogue

CLOSE_COSINE = 0.5  # below it, a stand-in often shows another subject
SIGNS: dict[Decision | None, int] = {"keep": 1, None: 0, "archive": -1}
Files = tuple[tuple[str, bytes], ...]  # path and content, the lead file first

Flag = Annotated[bool, np.bool_]
Small = Annotated[int, np.int8]
Number = Annotated[int, np.int64]
Measure = Annotated[float, np.float32]
Text = Annotated[str, object]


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


class Entry(NamedTuple):
    """One row. Other shots are named by their id, and 0 is none."""

    files: Text  # see `pack`
    id: Number
    vector: Annotated[int, np.int32] = -1  # its row in the feature matrix
    size: Number = 0
    # What its content says.
    pixels: Number = 0
    origin: Small = 0
    taken: Annotated[float, np.float64] = math.nan
    exposure_bias: Measure = math.nan
    bracketed: Flag = False
    brightness: Measure = 0
    clarity: Measure = 0
    outline: Number = 0  # see `sketches.outline`
    raw: Number = 0  # the same for shots whose RAW files seem to be the same
    raw_stamp: Number = 0  # a RAW is not read in full, so only this shows that its middle may have changed
    is_link: Flag = False  # a symbolic link to a file elsewhere, which must never stand in for a file
    # What its name says.
    family: Number = 0  # see `family_number`
    stem: Number = 0  # the same for files that are named after one exposure, in whatever folder
    named_edit: Flag = False  # as IMG_E1234 and "-edited" are
    # What the user says. `pin` and `tagged` are SIGNS.
    rating: Small = 0
    pick: Small = 0
    edited: Flag = False
    has_tags: Flag = False
    holds: Text = ""  # see `holdings.py`
    pin: Small = 0
    pin_cause: Text = ""
    tagged: Small = 0  # what its sidecars showed when it was last looked at
    # How it relates to others.
    circle: Number = 0  # changes when anything does that the rest of these rest on; see `Relations` for those
    leader: Number = 0
    whole: Number = 0
    edge: Small = 0
    relation: Small = 0
    related: Number = 0
    extra: Text = ""
    # The decision.
    correction: Small = Correction.NONE
    popularity: Measure = 1
    kept: Flag = False
    reason: Small = Reason.BUDGET
    stand_in: Number = 0
    similarity: Measure = math.nan
    gone: Flag = False  # no longer in the library

    @classmethod
    def of(cls, files: str, size: int, facts: Facts) -> "Entry":
        taken, bias = (math.nan if value is None else value for value in (facts.taken, facts.exposure_bias))
        measures = (facts.pixels, facts.origin, taken, bias, facts.bracketed, facts.brightness, facts.clarity)
        raws = (content for path, content in unpack(files) if split_suffix(path)[1] in RAW_SUFFIXES)
        stem, named_edit = exposure_named(path := lead_path(files))
        entry = cls(files, shot_id(files), -1, size, *measures, raw=int.from_bytes(next(raws, b"")[:7]))
        return entry._replace(family=family_number(family_of(path)), stem=stem, named_edit=named_edit)

    @property
    def path(self) -> str:
        return lead_path(self.files)

    @property
    def decision(self) -> Decision:
        return "keep" if self.kept else "archive"


_TYPES = {name: hint.__metadata__[0] for name, hint in get_type_hints(Entry, include_extras=True).items()}
_TEXTS = [name for name, kind in _TYPES.items() if kind is object]
_BETWEEN_ROWS = "\0\1"
_ELSEWHERE = "\0\2"  # before a stored path that lies in another root than its shot's lead


def pack(files: Iterable[tuple[str, bytes]]) -> str:
    """As one string, which sorts as the lead file's path does."""
    return "".join(f"\0{path}\0{content.hex()}" for path, content in files)


def unpack(files: str) -> Files:
    parts = files.split("\0")
    return tuple(zip(parts[1::2], map(bytes.fromhex, parts[2::2]), strict=True))


def all_paths(files: str) -> list[str]:
    return files.split("\0")[1::2]


def lead_path(files: str) -> str:
    return files[1 : files.index("\0", 1)]


def lead_content(files: str) -> bytes:
    return bytes.fromhex(files.split("\0", 3)[2])


def shot_id(files: str) -> int:
    return xxhash.xxh3_64_intdigest(os.fsencode(files)) >> 1


class Ledger:
    """Each field of `Entry` is an attribute that holds its column. Shots that are present come first, by path."""

    def __init__(self, columns: dict[str, NDArray[Any]]) -> None:
        self.columns = columns

    @classmethod
    def of(cls, entries: Sequence[Entry] = ()) -> "Ledger":
        columns = zip(*entries, strict=True) if entries else [()] * len(_TYPES)
        return cls({name: np.array(own, kind) for (name, kind), own in zip(_TYPES.items(), columns, strict=True)})

    @classmethod
    def joined(cls, parts: Iterable["Ledger"]) -> "Ledger":
        parts = [cls.of(), *parts]
        return cls({name: np.concatenate([part.columns[name] for part in parts]) for name in _TYPES})

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name not in _TYPES:
            raise AttributeError(name)
        return self.columns[name]

    def __len__(self) -> int:
        return len(self.id)

    def __getitem__(self, rows: Ints | Mask | slice) -> "Ledger":
        return Ledger({name: column[rows] for name, column in self.columns.items()})

    def replaced(self, **columns: Any) -> "Ledger":
        """A single value fills its column."""
        return Ledger(self.columns | {name: np.full(len(self), own, _TYPES[name]) for name, own in columns.items()})

    def entry(self, row: int) -> Entry:
        return Entry._make(self.columns[name].item(row) for name in _TYPES)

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
    def available(self) -> Mask:
        return np.asarray(~self.gone & (self.pin >= 0))

    @property
    def counts(self) -> Mask:
        """Needs a stand-in. Photos that left before a change of model have no vector, and only count in the base."""
        return np.asarray(~self.gone | (~self.kept & (self.vector >= 0)))

    @property
    def lacks_close_stand_in(self) -> Mask:
        return np.asarray(~self.kept & ~(self.similarity >= CLOSE_COSINE))

    def decisions_by_file(self) -> dict[str, Decision]:
        return {
            path: "keep" if kept else "archive"
            for files, kept in zip(self.present.files.tolist(), self.present.kept.tolist(), strict=True)
            for path in all_paths(files)
        }

    @cached_property
    def _by_id(self) -> Ints:
        return np.argsort(self.id)

    @cached_property
    def _sorted_ids(self) -> Ints:
        return self.id[self._by_id]

    def rows_of(self, ids: Ints) -> Ints:
        """-1 for an id that is not here."""
        if not len(self):
            return np.full(len(ids), -1)
        order, rows = np.argsort(ids), np.empty(len(ids), int)  # a search in order stays in the processor's cache
        rows[order] = self._by_id[np.searchsorted(self._sorted_ids, ids[order]).clip(max=len(self) - 1)]
        return np.where(self.id[rows] == ids, rows, -1)

    def at(self, column: str, rows: Ints, otherwise: object) -> NDArray[Any]:
        """Gives `otherwise` for a row of -1."""
        return np.asarray(np.append(self.columns[column], np.array(otherwise, _TYPES[column]))[rows])

    def ids_at(self, rows: Ints) -> Ints:
        return self.at("id", rows, 0)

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


def load_ledger(catalogue: Catalogue, draft: bool = False) -> Ledger:
    """The decisions in force, or those of the last dry run."""
    roots = sorted(catalogue.prefixes.items(), key=lambda root: root[1])
    ledger = Ledger.joined(load_part(catalogue, number, prefix, draft) for number, prefix in roots)
    return ledger[np.argsort(ledger.gone, kind="stable")] if len(roots) > 1 else ledger


def load_part(catalogue: Catalogue, root: int, prefix: str, draft: bool = False) -> Ledger:
    """Each root has a part of its own, in which `/` stands for the root, so that it can move or rest."""
    stored = load_arrays(catalogue, _part_name(root, draft))
    if not stored or not len(stored["id"]):
        return Ledger.of()
    stored["files"] = stored["files"].replace("\0/", f"\0{prefix}").replace(_ELSEWHERE, "\0")
    stored |= {name: np.array(stored[name].split(_BETWEEN_ROWS), object) for name in _TEXTS if name in stored}
    defaults = {name: value for name, value in Entry._field_defaults.items() if name not in stored}
    return Ledger({name: stored[name] for name in _TYPES if name in stored}).replaced(**defaults)


def save_ledger(catalogue: Catalogue, ledger: Ledger, draft: bool = False) -> None:
    for number, prefix in catalogue.prefixes.items():
        part = ledger[ledger.under(prefix)] if len(catalogue.prefixes) > 1 else ledger
        save_part(catalogue, number, prefix, part, draft)


def save_part(catalogue: Catalogue, root: int, prefix: str, part: Ledger, draft: bool) -> None:
    texts = {name: _BETWEEN_ROWS.join(part.columns[name].tolist()) for name in _TEXTS}
    texts["files"] = "\0/".join(own.replace("\0/", f"{_ELSEWHERE}/") for own in texts["files"].split(f"\0{prefix}"))
    save_arrays(catalogue, _part_name(root, draft), part.columns | texts)


def _part_name(root: int, draft: bool) -> str:
    return f"{'draft' if draft else 'ledger'} {root}"
