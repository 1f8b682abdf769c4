"""Follows the last decisions to where their photos are now."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from rics_plugin.errors import RicsError
from rics_plugin.library.patterns import Patterns
from rics_plugin.library.scan import VIDEO_SUFFIXES, split_suffix
from rics_plugin.sampling.arrays import Ints, Mask
from rics_plugin.store.ledger import Files, Ledger, lead_path, unpack
from rics_plugin.store.matrix import FeatureMatrix

MISSING_SHARE, MISSING_COUNT = 0.1, 20
_SAME_PHOTO_COSINE = 0.7


@dataclass
class History:
    """All in rows of the last ledger."""

    before: Ledger
    earlier: Ints  # one per shot, or -1
    gone: Mask  # shots that have left, now or before
    lost_keepers: Mask  # those that were still there last time


def follow(
    before: Ledger, shots: Ledger, matrix: FeatureMatrix, exclude: Patterns, unreadable: Mapping[str, str]
) -> History:
    earlier, free = before.present.rows_of(shots.id), np.ones(len(before), bool)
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
    by_path, by_content = {}, defaultdict(list)
    old = {row: unpack(before.files[row]) for row in np.flatnonzero(free).tolist()}
    for row, files in old.items():
        for path, content in files:
            by_content[content].append(row)
            if not before.gone[row]:
                by_path[path] = row

    def in_place(files: Files, tagged: int) -> Iterable[int]:
        return [by_path[file[0]] for file in files if file[0] in by_path and file in old[by_path[file[0]]]]

    def moved(files: Files, tagged: int) -> Iterable[int]:
        def likelihood(row: int) -> tuple[int, ...]:
            agrees = tagged == (1 if before.kept[row] else -1)
            return agrees, not before.gone[row], _shared_ending(old[row][0][0], files[0][0]), before.kept[row]

        photos = [content for path, content in files if split_suffix(path)[1] not in VIDEO_SUFFIXES]
        rows = [row for content in photos for row in by_content.get(content, ()) if free[row]]
        return [max(rows, key=likelihood)] if rows else []  # the others are identical copies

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


def _shared_ending(one: str, other: str) -> int:
    pairs = zip(reversed(one.split(os.sep)), reversed(other.split(os.sep)), strict=False)
    return next((count for count, (ours, theirs) in enumerate(pairs) if ours != theirs), 0)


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
