"""What is known of every shot at a glance, and the way to ask for a closer look."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from rics_plugin.core.arrays import Floats, Ints, Mask, Vectors
from rics_plugin.grouping.clocks import trusted_times
from rics_plugin.signals.findings import Examination, Overlay
from rics_plugin.signals.quality import Inspection
from rics_plugin.signals.sketches import Comparison
from rics_plugin.store.ledger import Ledger

RETAKE_SECONDS = 60
BIAS_STEP = 0.2
_SMALLER = 0.8  # of the pixels


class PendingError(Exception):
    """The look has been asked for, and will be there after `Evidence.fetch`."""


class Evidence(Protocol):
    """What is too costly to work out for every photo. None is the answer where a file cannot be read."""

    def compare(self, one: int, other: int, closely: bool = False) -> Comparison | None:
        """A close comparison needs both to have been inspected."""

    def levels_apart(self, one: int, other: int) -> float:
        """Between their sketches, turned so that they agree best."""

    def inspect(self, groups: Sequence[Sequence[int]], documents: Mask) -> Mapping[int, Inspection]:
        """Leaves out those that cannot be read."""

    # These three raise PendingError at first.
    def examination(self, shot: int) -> Examination | None: ...

    def overlay(self, one: int, other: int) -> Overlay | None: ...

    def show_same_people(self, one: int, other: int) -> bool: ...

    def fetch(self) -> None: ...


@dataclass(frozen=True)
class Frames:
    shots: Ledger
    vectors: Vectors
    screenshot: Mask
    document: Mask
    evidence: Evidence

    def __len__(self) -> int:
        return len(self.shots)

    @cached_property
    def standing(self) -> Ints:
        """Lowest best: a file, a link, one that the user sent to the archive, one that has left.

        No shot covers another of better standing.
        """
        return np.select([self.shots.gone, self.shots.pin < 0, self.shots.is_link], [3, 2, 1], 0)

    @cached_property
    def twin(self) -> Ints:
        """For each shot, the one that speaks for all those whose lead files have the same bytes."""
        shots, order = self.shots, np.argsort(self.standing, kind="stable")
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
        return bool(
            self.screenshot[[one, other]].any() or (found and found.graphic and self.document[[one, other]].any())
        )
