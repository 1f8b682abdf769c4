"""Works through groups of shots in rounds, so that the closer looks which they all need are taken together."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import TypeVar

import numpy as np

from rics_plugin.core.arrays import Floats, Ints
from rics_plugin.grouping.frames import Evidence, PendingError

G = TypeVar("G")
R = TypeVar("R")
_HOPEFUL_ROUNDS = 4
_TRIES = 4  # leaders that a shot is compared with, which bounds the work on a large group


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
