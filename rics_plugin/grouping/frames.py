"""What is known of every shot at a glance, and the rounds in which closer looks are asked for and taken together."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from itertools import count
from typing import TypeVar

import numpy as np

from rics_plugin.core.arrays import Floats, Ints, Mask, Vectors
from rics_plugin.grouping.clocks import trusted_times
from rics_plugin.signals.evidence import Evidence, PendingError
from rics_plugin.store.ledger import Ledger

RETAKE_SECONDS = 60
BIAS_STEP = 0.2
_SMALLER = 0.8  # of the pixels
G = TypeVar("G")
R = TypeVar("R")
_HOPEFUL_ROUNDS = 4
_TRIES = 4  # leaders that a shot is compared with, which bounds the work on a large group


class Handicap(IntEnum):
    """No shot covers another that has a lower one."""

    NONE = 0
    LINK = 1
    OVERRULED = 2  # the user sent it to the archive
    GONE = 3


@dataclass(frozen=True)
class Frames:
    shots: Ledger
    vectors: Vectors
    screenshot: Mask
    document: Mask
    people: Floats  # the chance that it shows some
    evidence: Evidence

    def __len__(self) -> int:
        return len(self.shots)

    @cached_property
    def handicap(self) -> Ints:
        cases = [self.shots.gone, self.shots.pin < 0, self.shots.is_link]
        return np.select(cases, [Handicap.GONE, Handicap.OVERRULED, Handicap.LINK], Handicap.NONE)

    @cached_property
    def twin(self) -> Ints:
        """For each shot, the one that speaks for all those whose lead files have the same bytes."""
        shots, order = self.shots, np.argsort(self.handicap, kind="stable")
        keys = 2 * shots.vector[order].astype(np.int64) + shots.named_edit[order]
        _, first, number = np.unique(keys, return_index=True, return_inverse=True)
        twin = np.empty_like(order)
        twin[order] = order[first[number]]
        return twin

    @cached_property
    def speaks(self) -> Mask:
        return np.asarray(self.twin == np.arange(len(self)))

    @cached_property
    def moment(self) -> Floats:
        """The capture time, where it says when the shutter fired. Else NaN."""
        return trusted_times(self.shots.taken, self.vectors, self.speaks)

    @cached_property
    def outlines(self) -> Ints:
        return np.ascontiguousarray(self.shots.outline).view(np.uint8).reshape(-1, 8).astype(np.int16)

    def by_time(self, wanted: Mask) -> Ints:
        dated = np.flatnonzero(~np.isnan(self.moment) & wanted)
        return dated[np.argsort(self.moment[dated], kind="stable")]

    def seconds_apart(self, one: int | Ints, other: int | Ints) -> Floats:
        return np.asarray(np.abs(self.moment[one] - self.moment[other]))

    def dates_apart(self, one: int | Ints, other: int | Ints) -> Floats:
        """In seconds, by dates that may have been given to a whole batch."""
        return np.asarray(np.abs(self.shots.taken[one] - self.shots.taken[other]))

    def differ_in_size(self, one: int | Ints, other: int | Ints) -> Mask:
        ours, theirs = self.shots.pixels[one], self.shots.pixels[other]
        return np.asarray(np.minimum(ours, theirs) < _SMALLER * np.maximum(ours, theirs))

    def unrelated(self, one: Ints, other: int | Ints) -> Mask:
        """The same view on another day, or another step of a bracket, is no take."""
        bias = np.abs(self.shots.exposure_bias[one] - self.shots.exposure_bias[other])
        return np.asarray((self.dates_apart(one, other) > RETAKE_SECONDS) | (bias > BIAS_STEP))

    def is_graphic(self, one: int, other: int) -> bool:
        """On screens and paper, a small difference is the content."""
        found = self.evidence.compare(one, other)
        is_paper = found and found.graphic and self.document[[one, other]].any()
        return bool(self.screenshot[[one, other]].any() or is_paper)


@dataclass
class Round:
    """Most suspicions prove right. So at first a shot that waits for a look is passed over, and costs no other.

    Where they prove wrong one after another, that would take a round for each. Later rounds go on as if it said no.
    """

    is_hopeful: bool
    is_waiting: bool = False

    @contextlib.contextmanager
    def question(self) -> Iterator[None]:
        try:
            yield
        except PendingError:
            self.is_waiting = True
            if self.is_hopeful:
                raise


def in_rounds(groups: Iterable[G], work: Callable[[G, Round], R], evidence: Evidence) -> Iterator[R]:
    """Yields what `work` makes of each group once it lacks no look."""
    waiting = list(groups)
    for number in count():
        groups, waiting = waiting, []
        for group in groups:
            result = work(group, own := Round(number < _HOPEFUL_ROUNDS))
            if own.is_waiting:
                waiting.append(group)
            else:
                yield result
        if not waiting:
            return
        evidence.fetch()


class Leaders:
    """The shots of a group that nothing covers so far."""

    def __init__(self, vectors: Floats) -> None:
        """`vectors` are those of the whole group."""
        self._shots, self._vectors, self._count = np.empty(len(vectors), int), np.empty_like(vectors), 0

    @property
    def shots(self) -> Ints:
        return self._shots[: self._count]

    def add(self, shot: int, vector: Floats) -> None:
        self._shots[self._count], self._vectors[self._count] = shot, vector
        self._count += 1

    def replace(self, leader: int, shot: int, vector: Floats) -> None:
        place = int(np.flatnonzero(self.shots == leader)[0])
        self._shots[place], self._vectors[place] = shot, vector

    def closest(self, vector: Floats, favour: Floats) -> list[tuple[int, float]]:
        """A few leaders with their cosines. `favour` moves each up the list, or strikes it out with -inf."""
        cosines = self._vectors[: self._count] @ vector
        places = np.argsort(-(cosines + favour), kind="stable")[:_TRIES]
        return [(int(self._shots[place]), float(cosines[place])) for place in places if favour[place] > -np.inf]
