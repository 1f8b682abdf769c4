"""Finds the takes of one moment. The best stays, and so does any on which the user has worked."""

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rics_plugin.core.arrays import Floats, Ints, Mask
from rics_plugin.core.marks import Kind, holding, kind_of, name_kinds, unpack_holdings
from rics_plugin.grouping.frames import RETAKE_SECONDS, Frames, Leaders, Round, in_rounds
from rics_plugin.grouping.relations import Relation, Relations, WonBy
from rics_plugin.grouping.suspects import COPY_COSINE, SOFT_CLARITY, VIEW_COSINE, Pairs
from rics_plugin.signals.evidence import PendingError
from rics_plugin.signals.faces import SURE_BLINK, Faces, shortfalls
from rics_plugin.signals.findings import Inspections, Likeness, Overlay, frame_scores
from rics_plugin.signals.merit import MAYBE_PEOPLE
from rics_plugin.store.ledger import Basis, pictures_of

FRAME_MISFIT = 1.0
_FRAME_COSINE, _COPY_MISFIT, _PAGE_MISFIT = 0.94, 0.45, 1.5
_BURST_GAP_SECONDS, _BURST_SECONDS = 5, 15
_SAME_COLOUR, _LIKE_COLOUR = 0.3, 0.6
# Ratios of mean levels. Undated, only brightness tells a bracket from a take.
_SAME_LIGHT, _RETAKE_LIGHT, _BURST_LIGHT = 1.25, 1.6, 1.85
_AS_SHARP = 0.08
_SURELY_PEOPLE, _HARDLY_PEOPLE = 0.9, 0.5
_FULL_SIZE = 0.6  # of the largest frame's pixels
_WORK = {Kind.EDIT, Kind.STARS, Kind.PICK, Kind.LABEL, Kind.GROUP, Kind.MEMO}
_WORDS = {Kind.TITLE, Kind.CAPTION, Kind.NAME, Kind.KEYWORD, Kind.ALBUM}  # often given to a whole series at once
_SAME_SCREEN = (Likeness.SAME, Likeness.RESAVED, Likeness.REDUCED)


_SCORED = (WonBy.SHARPNESS, WonBy.EXPOSURE, WonBy.EYES, WonBy.EXPRESSION, WonBy.FACE)


@dataclass(frozen=True)
class Takes:
    frames: Frames
    weight: Ints  # detail takes bytes, so of two that seem as good the heavier wins
    burst: dict[int, int] = field(default_factory=dict)  # numbers the runs of shots in quick succession

    def groups(self, pairs: Pairs) -> list[Ints]:
        frames = self.frames
        pairs = pairs.where((pairs.cosine >= VIEW_COSINE) & ~frames.unrelated(pairs.left, pairs.right))
        quick = pairs.where(frames.seconds_apart(pairs.left, pairs.right) <= _BURST_GAP_SECONDS)
        for number, group in enumerate(quick.groups(self._is_same_view)):
            self.burst.update(dict.fromkeys(group.tolist(), number))
        return pairs.groups(self._is_suspect)

    def _is_same_view(self, one: int, other: int, cosine: float) -> bool:
        """The camera points the same way. The subject may have moved, and one may be blurred."""
        found = self.frames.evidence.compare(one, other) if cosine >= VIEW_COSINE else None
        if not found or found.overlaps or found.colour > _LIKE_COLOUR:
            return False
        return found.correlation >= (0.4 if cosine >= 0.9 else 0.6)

    def _is_suspect(self, one: int, other: int, cosine: float) -> bool:
        frames, both = self.frames, [one, other]
        shots, apart = frames.shots, frames.seconds_apart(one, other)
        # Without the clock's word, two crops of one photo could pass for takes.
        if not apart > 0 and shots.pixels[one] != shots.pixels[other]:
            return False
        if shots.bracketed[both].any() or shots.origin[one] != shots.origin[other]:
            return False
        if not (found := frames.evidence.compare(one, other)):
            return False
        if frames.screenshot[both].any() or (found.graphic and frames.document[both].all()):
            return bool(apart > 0 and found.levels <= 5)
        dark, bright = sorted(shots.brightness[both] + 4)
        light, (soft, crisp) = bright / dark, sorted(shots.clarity[both])
        tolerance = FRAME_MISFIT if cosine >= _FRAME_COSINE else _COPY_MISFIT
        is_still = cosine >= COPY_COSINE and found.misfit <= tolerance and found.colour <= _SAME_COLOUR
        if is_still and light <= _SAME_LIGHT and not found.graphic:
            return True
        in_one_burst = self.burst.get(one, -1) == self.burst.get(other)
        return self._is_same_view(one, other, cosine) and bool(
            (in_one_burst and apart <= _BURST_SECONDS and light <= _BURST_LIGHT)
            or (apart <= RETAKE_SECONDS and found.misfit <= FRAME_MISFIT and light <= _RETAKE_LIGHT)
            or (soft < min(SOFT_CLARITY, 0.88 * crisp) and found.correlation >= 0.6 and light <= _RETAKE_LIGHT)
        )

    def _is_other(self, shot: int, found: Overlay) -> bool:
        """A lens that misses focus also zooms a little, so that its frame looks like a blurred crop."""
        is_soft = self.frames.shots.clarity[shot] < SOFT_CLARITY
        is_defocused = found.likeness == Likeness.UNSURE and found.lead and is_soft
        return bool(found.likeness == Likeness.OTHER or is_defocused)

    def is_take(self, best: int, shot: int, cosine: float) -> bool:
        """Confirms a suspicion on what could differ: the words on a page, an edit, the people, the best one's data."""
        frames, both = self.frames, [best, shot]
        evidence = frames.evidence
        if not self._is_suspect(best, shot, cosine):
            return False
        if frames.people[both].max() >= _SURELY_PEOPLE and frames.people[both].min() < _HARDLY_PEOPLE:
            return False  # small figures can hide in the colours of their backdrop
        if frames.document[both].any():  # from afar, all the pages of a book are one view
            words = evidence.compare(best, shot, closely=True)
            if not words or words.misfit > _PAGE_MISFIT:
                return False
        if frames.shots.gone[shot]:
            return True
        is_timed, seen = frames.seconds_apart(best, shot) > 0, evidence.compare(best, shot)
        is_screen = frames.screenshot[both].any() or (frames.is_graphic(best, shot) and seen and seen.is_still)
        if is_screen or not is_timed:
            found = evidence.overlay(best, shot)
            if not found or not (found.likeness in _SAME_SCREEN if is_timed else self._is_other(shot, found)):
                return False
        return evidence.show_same_people(best, shot) and bool((look := evidence.examination(best)) and look.intact)


def cover_takes(takes: Takes, groups: list[Ints], inspections: Inspections, has_company: Mask, into: Relations) -> None:
    """`has_company` marks the shots of which a version or a copy stays."""
    frames, shots = takes.frames, takes.frames.shots
    # Takes that an earlier release judged stay as they are, until a new one joins them or the user asks.
    is_due = (frames.people >= MAYBE_PEOPLE) | (shots.boxes != ""), shots.basis > Basis.EARLIER
    of_people = (group for group in groups if all(own[group].any() for own in is_due))
    faces = frames.evidence.faces(shot for group in of_people for shot in group.tolist())
    scored = ((group, _scores(group, inspections, faces)) for group in groups)
    for found in in_rounds(scored, partial(_elect, takes), frames.evidence):
        for shot, best, won_by in (own for own in found if into.relation[own[0]] != Relation.VERSION):
            into.link(shot, Relation.TAKE, best, won_by)
            own, known = unpack_holdings(shots.holds[shot]), unpack_holdings(shots.holds[best])
            work = {held for held in own if kind_of(held) in (_WORK if held in known else _WORK | _WORDS)}
            work |= {holding(Kind.EDIT)} if shots.named_edit[shot] else set()
            # The camera saves each take in the same formats, so a further picture is the user's doing.
            ours, theirs = ({content for _, content in pictures_of(shots.files[own])} for own in (shot, best))
            work |= {holding(Kind.FILE)} if len(ours) > len(theirs) else set()
            if shots.available[shot] and (work or has_company[shot] or shots.pin[shot] > 0):
                into.holds_more[shot] = name_kinds(work)
            else:
                into.leader[shot] = best


def _elect(takes: Takes, scored: tuple[Ints, Floats], round: Round) -> list[tuple[int, int, WonBy]]:
    """Every take resembles its best one directly, so a slow pan never chains into one group."""
    group, scores = scored
    frames, shots = takes.frames, takes.frames.shots[group]
    score, opinion = scores.sum(axis=0), 2 * frames.handicap[group] + shots.rejected
    order: list[tuple[WonBy, NDArray[Any]]] = [
        (WonBy.OPINION, opinion),
        (WonBy.ORIGIN, shots.named_edit),
        (WonBy.SIZE, shots.pixels < _FULL_SIZE * shots.pixels.max()),
        # Frames that are as good as the best tie with it, so that noise does not decide.
        (WonBy.SHARPNESS, -score.clip(max=score.max() - _AS_SHARP)),
        (WonBy.FILE, -shots.pixels),
        (WonBy.FILE, -takes.weight[group]),
    ]
    places = np.lexsort([ranks for _, ranks in reversed(order)])
    vectors = frames.vectors[group[places]]
    leaders, found = Leaders(vectors), []
    for place, vector in zip(places.tolist(), vectors, strict=True):
        shot = int(group[place])
        with contextlib.suppress(PendingError):
            for best, cosine in leaders.closest(vector, np.where(frames.unrelated(leaders.shots, shot), -np.inf, 0)):
                with round.question():
                    first = int(np.searchsorted(group, best))
                    # A frame that is only larger does not cover a sharper one.
                    is_as_good = score[first] >= score[place] - _AS_SHARP or opinion[first] < opinion[place]
                    if is_as_good and cosine >= VIEW_COSINE and takes.is_take(best, shot, cosine):
                        break
            else:
                leaders.add(shot, vector)
                continue
            won_by = next((won_by for won_by, ranks in order if ranks[first] < ranks[place]), WonBy.NONE)
            gaps = scores[:, first] - scores[:, place]
            by_score = _SCORED[gaps.argmax()]
            by_score = WonBy.FACE if by_score == WonBy.EYES and gaps.max() < SURE_BLINK else by_score
            found.append((shot, best, by_score if won_by == WonBy.SHARPNESS else won_by))
    return found


def _scores(group: Ints, inspections: Inspections, faces: Mapping[int, Faces]) -> Floats:
    """A row for each of _SCORED. A frame that could not be inspected loses."""
    scores = np.zeros((len(_SCORED), len(group)))
    scores[0] = -1e9
    if (seen := np.array([shot in inspections for shot in group.tolist()])).any():
        scores[:2, seen] = frame_scores([inspections[shot] for shot in group[seen].tolist()])
    if (seen := np.array([shot in faces for shot in group.tolist()])).any():
        scores[2:, seen] = shortfalls([faces[shot] for shot in group[seen].tolist()])
    return scores
