"""Says which of two files of one picture is the source, by their pixels and by what their metadata claims."""

from typing import NamedTuple

from rics_plugin.grouping.frames import Frames
from rics_plugin.grouping.relations import Edge
from rics_plugin.signals.findings import Examination, Likeness, Overlay, Pedigree


class _Claim(NamedTuple):
    """Higher is closer to the camera."""

    origin: int
    pedigree: Pedigree

    def outweighs(self, other: "_Claim") -> bool:
        """By more than its format."""
        return (self.origin, self.pedigree == Pedigree.AS_SHOT) > (other.origin, other.pedigree == Pedigree.AS_SHOT)


def find_source(frames: Frames, one: int, other: int, found: Overlay) -> tuple[int, Edge]:
    """1 for the first, -1 for the second, and 0 if either will do; with the reason, or DOUBT where the signs clash."""
    if found == Overlay(Likeness.SAME):
        return 0, Edge.NONE
    shots, examine = frames.shots, frames.evidence.examination
    claims = [_Claim(int(shots.origin[shot]), (examine(shot) or Examination()).pedigree) for shot in (one, other)]
    if found.likeness in (Likeness.SAME, Likeness.RESAVED, Likeness.TURNED):
        return _of_one_size(claims, found, bool(frames.dates_apart(one, other) == 0))
    if found.likeness == Likeness.ENLARGED:
        larger = 1 if shots.pixels[one] > shots.pixels[other] else -1
        large, small = claims[::larger]
        if found.lead and small.outweighs(large):
            return -larger, Edge.ORIGIN
        return larger, Edge.SIZE if large > small else Edge.DOUBT
    large, small = claims[:: found.lead]
    return found.lead, Edge.DOUBT if small.outweighs(large) else Edge.SIZE


def _of_one_size(claims: list[_Claim], found: Overlay, have_one_date: bool) -> tuple[int, Edge]:
    if found.lead:
        earlier, later = claims[:: found.lead]
        if not later.outweighs(earlier):
            return found.lead, Edge.ORIGIN if earlier.outweighs(later) else Edge.DESCENT
        # An editor's export of the camera's shot came later, however fine it is. A scan without a date may not have.
        return -found.lead, Edge.ORIGIN if have_one_date and later.origin > earlier.origin else Edge.DOUBT
    ours, theirs = claims
    if ours != theirs:
        return 1 if ours > theirs else -1, Edge.ORIGIN
    return 1, Edge.DOUBT if found.likeness == Likeness.TURNED or ours.pedigree == Pedigree.AS_SHOT else Edge.FILE
