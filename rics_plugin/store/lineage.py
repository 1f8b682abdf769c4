"""Follows each shot from one ledger to the next, so that it keeps its id and its past."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice, product

import numpy as np

from rics_plugin.core.arrays import Ints, Mask
from rics_plugin.core.errors import RicsError
from rics_plugin.library.index import Files
from rics_plugin.library.paths import Patterns
from rics_plugin.library.scan import is_video
from rics_plugin.store.ledger import Ledger, lead_path, unpack
from rics_plugin.store.matrix import FeatureMatrix

MISSING_SHARE, MISSING_COUNT = 0.1, 20
_SAME_PHOTO_COSINE = 0.7


@dataclass(frozen=True)
class History:
    """All in rows of the last ledger."""

    before: Ledger
    earlier: Ints  # one per shot, or -1
    gone: Mask  # shots that have left, now or before
    lost_keepers: Mask  # those that were still there last time

    def rows(self, length: int) -> Ints:
        """`earlier`, for the shots followed by those that have left."""
        return np.pad(self.earlier, (0, length - len(self.earlier)), constant_values=-1)

    def ids(self, shots: Ledger) -> Ints:
        """A new shot takes its fingerprint, or the next free number where a shot that was renamed still has that."""
        order = np.argsort(self.earlier < 0, kind="stable")
        own = np.where(self.earlier < 0, shots.fingerprint, self.before.ids_at(self.earlier))
        ids = np.concatenate([of_gone := np.unique(self.before.id[self.gone]), own[order]])
        while len(clashes := np.delete(np.arange(len(ids)), np.unique(ids, return_index=True)[1])):
            ids[clashes] += 1
        own[order] = ids[len(of_gone) :]
        return own


def follow(
    before: Ledger, shots: Ledger, matrix: FeatureMatrix, exclude: Patterns, unreadable: Mapping[str, str]
) -> History:
    earlier, free = before.present.rows_by_fingerprint(shots.fingerprint), np.ones(len(before), bool)
    free[earlier[earlier >= 0]] = False
    if free.any() and (earlier < 0).any():
        _match(before, shots, earlier, free, matrix)
    left = free & ~before.gone
    for row in np.flatnonzero(left).tolist():
        path = lead_path(before.files[row])
        free[row] = not (exclude.matches(path) or (path in unreadable and not before.kept[row]))
    return History(before, earlier, free, left & before.kept)


def _match(before: Ledger, shots: Ledger, earlier: Ints, free: Mask, matrix: FeatureMatrix) -> None:
    """Finds the `free` rows of shots that gained or lost a file, were moved, or were edited."""
    by_path, by_content = {}, _Departed(before, free)
    old = {row: unpack(before.files[row]) for row in np.flatnonzero(free).tolist()}
    for row, files in old.items():
        for path, content in files:
            by_content.add(row, files[0][0], content)
            if not before.gone[row]:
                by_path[path] = row

    def in_place(files: Files, tagged: int) -> Iterable[int]:
        return [by_path[file[0]] for file in files if file[0] in by_path and file in old[by_path[file[0]]]]

    def moved(files: Files, tagged: int) -> Iterable[int]:
        photos = [content for path, content in files if not is_video(path)]
        return islice(by_content.likeliest_first(files[0][0], photos, tagged), 1)  # the others are identical copies

    def edited(files: Files, tagged: int) -> Iterable[int]:
        rows = [by_path[path] for path, _ in files if path in by_path]
        return [row for row in rows if _same_photo(old[row][0][1], files[0][1], matrix)]

    for candidates in (in_place, moved, edited):
        for place in np.flatnonzero(earlier < 0).tolist():
            for row in candidates(unpack(shots.files[place]), shots.tagged[place]):
                if free[row]:
                    free[row] = False
                    if earlier[place] < 0 or before.kept[row]:  # two shots became one
                        earlier[place] = row


@dataclass
class _Departed:
    """Free rows by their content. Identical files are told apart by their tag and by how their paths end."""

    before: Ledger
    free: Mask
    _contents: set[bytes] = field(default_factory=set)
    _rows: dict[tuple[object, ...], list[int]] = field(default_factory=lambda: defaultdict(list))

    def add(self, row: int, path: str, content: bytes) -> None:
        self._contents.add(content)
        for ending in _endings(path):
            self._rows[content, bool(self.before.gone[row]), ending, bool(self.before.kept[row])].append(row)

    def likeliest_first(self, path: str, contents: list[bytes], tagged: int) -> Iterator[int]:
        contents = [content for content in contents if content in self._contents]
        for decisions in ([[tagged > 0], [tagged < 0]] if tagged else [[True, False]]) if contents else ():
            for gone, ending, kept, content in product((False, True), _endings(path), decisions, contents):
                rows = self._rows.get((content, gone, ending, kept))
                while rows:
                    if self.free[row := rows.pop()]:
                        yield row


def _endings(path: str) -> list[str]:
    names = path.split(os.sep)
    return [os.sep.join(names[len(names) - count :]) for count in (3, 2, 1, 0)]


def _same_photo(was: bytes, now: bytes, matrix: FeatureMatrix) -> bool:
    """Tells an edit from another photo that has taken the name."""
    rows = np.array([matrix.row_of(was), matrix.row_of(now)])
    return bool(rows[0] < 0 or np.dot(*matrix.vectors(rows)[:]) >= _SAME_PHOTO_COSINE)


def refuse_if_half_mounted(history: History, unlisted: Mapping[str, str], exclude: Patterns) -> None:
    present = history.before.present
    remedy = "Nothing was written. If they are gone for good, run `rics run --accept-missing`."
    for place, reason in unlisted.items():
        if present.under(place).any():
            raise RicsError(f"{place}: {reason}, and it held photos last time. {remedy}")
    keepers = int(present.kept.sum())
    missing = [path for path in history.before[history.lost_keepers].paths if not exclude.matches(path)]
    if len(missing) > max(MISSING_COUNT, MISSING_SHARE * keepers):
        raise RicsError(
            f"{len(missing)} of {keepers} kept photos are missing or unreadable, such as {missing[0]}. "
            f"Is a disk or share not mounted? {remedy}"
        )
