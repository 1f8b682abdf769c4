"""Learns from stars, pins, rejects and overrides which subjects the user wants more of, and which less.

A subject counts only if far more marks fall on it than chance would put there, so marks at random teach nothing.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import scipy

from rics_plugin.core.arrays import Floats, Ints, Mask, Vectors, per_row, sigmoid, some, unit
from rics_plugin.models.atlas import Atlas
from rics_plugin.models.head import MATCH, Head
from rics_plugin.store.ledger import Ledger, lead_path
from rics_plugin.store.records import Lesson

_LIKED_FROM_STARS = 3
_FEWEST_MARKS, _MOST_MARKS, _MOST_LESSONS = 4, 400, 5  # each way
_SAMPLE, _SEEDS = 2000, 40
_SHARES = (0.03, 0.06, 0.1, 0.16, 0.25, 0.4, 0.55)  # of the library, that a subject may take up
_BY_CHANCE = 0.003  # marks at random then teach a lesson about once in a hundred libraries
_LEAST_EXCESS, _FULL_EXCESS = 2, 8  # the odds of a mark on the subject, over those elsewhere
_AS_LIKELY, _SOFTNESS, _NEGLIGIBLE = 10, 0.03, 0.1


class _Subject(NamedTuple):
    name: str
    chances: Callable[[Vectors], Floats]  # that each photo shows it


@dataclass(frozen=True)
class Learnt:
    lessons: list[Lesson]
    subjects: list[_Subject]
    means: list[Floats]  # of the vectors of the marked photos

    def liking(self, vectors: Vectors) -> Floats:
        """From -1 to 1. A photo of a liked and a disliked subject goes with the marked photos that it is more like."""
        scores = np.array([lesson["score"] for lesson in self.lessons])
        shares = np.reshape([subject.chances(vectors) for subject in self.subjects], (len(scores), len(vectors)))
        more, less = ((sign * scores).clip(0) @ shares for sign in (1, -1))
        if len(both := np.flatnonzero(np.minimum(more, less) > _NEGLIGIBLE)):
            cosines = per_row(some(vectors, both), lambda block: block @ unit(np.array(self.means)).T)
            is_liked = cosines[:, scores > 0].max(axis=1) > cosines[:, scores < 0].max(axis=1)
            less[both[is_liked]] = more[both[~is_liked]] = 0
        return np.asarray((more - less).clip(-1, 1))


def _some_of(rows: Ints, most: int) -> Ints:
    return rows[:: len(rows) // most + 1]


def learn(shots: Ledger, vectors: Vectors, head: Head | None, atlas: Atlas | None) -> Learnt:
    """A rejected copy or take says nothing against its subject."""
    distinct, is_disliked = shots.leader == shots.id, (shots.pin < 0) | (shots.rejected & (shots.pin == 0))
    is_liked = ((shots.pin > 0) | (shots.rating >= _LIKED_FROM_STARS)) & ~is_disliked
    liked, disliked = (_some_of(np.flatnonzero(own & distinct), _MOST_MARKS) for own in (is_liked, is_disliked))
    learnt, sample = Learnt([], [], []), _some_of(np.flatnonzero(distinct), _SAMPLE)
    for sign, marked, opposed in ((1, liked, disliked), (-1, disliked, liked)):
        for _ in range(_MOST_LESSONS):
            if len(marked) < _FEWEST_MARKS or not (found := _lesson(vectors, head, sample, marked, opposed)):
                break
            subject, inside, excess = found
            shown = vectors[marked[inside]]
            example = lead_path(shots.files[marked[inside][(shown @ shown.mean(axis=0)).argmax()]])
            name = subject.name or (atlas.word_for(shown) if atlas else "")
            score = round(sign * min(1.0, float(np.log(excess) / np.log(_FULL_EXCESS))), 2)
            learnt.lessons.append(Lesson(subject=name, example=example, score=score, marks=len(shown)))
            learnt.subjects.append(subject)
            learnt.means.append(shown.mean(axis=0))
            marked = marked[~inside]
    return learnt


class _Candidate(NamedTuple):
    subject: _Subject
    share: float  # of the library
    inside: Mask  # of the marked shots, each judged without its own word
    opposed: int  # the marks of the other kind that fall on it


def _lesson(
    vectors: Vectors, head: Head | None, sample: Ints, marked: Ints, opposed: Ints
) -> tuple[_Subject, Mask, float] | None:
    """The subject that the marks most clearly favour, the marks on it, and by how much they exceed its share."""
    found = [*_categories(vectors, head, sample, marked, opposed), *_regions(vectors, sample, marked, opposed)]
    shares, hits, against = np.array([(own.share, own.inside.sum(), own.opposed) for own in found]).T
    shares = shares.clip(1 / len(sample), 1 - 1 / len(sample))
    chance = scipy.special.bdtrc(hits - 1, len(marked), shares)
    excess = (hits + 0.5) / (len(marked) - hits + 0.5) * (1 - shares) / shares
    # Whoever culls a subject stars some of its photos and rejects others.
    is_clear = (hits >= _FEWEST_MARKS) & (excess >= _LEAST_EXCESS)
    is_clear &= hits / len(marked) >= _LEAST_EXCESS * against / max(1, len(opposed))
    chance *= scipy.special.bdtr(against, len(opposed), shares)  # that the other marks avoid it speaks for it too
    is_clear &= chance * len(found) <= _BY_CHANCE
    if not is_clear.any():
        return None
    # Ten marks show only a part of their subject, so of the readings that are about as likely the widest serves.
    is_likely = is_clear & (chance <= _AS_LIKELY * chance[is_clear].min())
    best = int(np.lexsort((shares, hits, is_likely))[-1])
    return found[best].subject, found[best].inside, float(excess[best])


def _categories(vectors: Vectors, head: Head | None, sample: Ints, marked: Ints, opposed: Ints) -> Iterator[_Candidate]:
    if not head:
        return
    shown = (head.probabilities(some(vectors, rows), head.names).T >= MATCH for rows in (sample, marked, opposed))
    for name, in_sample, inside, against in zip(head.names, *shown, strict=True):
        if inside.sum() >= _FEWEST_MARKS:
            subject = _Subject(f"{name} photos", partial(_in_category, head, name))
            yield _Candidate(subject, in_sample.mean(), inside, against.sum())


def _in_category(head: Head, name: str, vectors: Vectors) -> Floats:
    return head.probabilities(vectors, [name])[:, 0]


def _regions(vectors: Vectors, sample: Ints, marked: Ints, opposed: Ints) -> Iterator[_Candidate]:
    """Around the mean of all the marked shots, and of those that are like one of them."""
    centre = vectors[sample].mean(axis=0)
    library, ours, theirs = (
        unit(vectors[rows] - centre) for rows in (sample[~np.isin(sample, marked)], marked, opposed)
    )
    alike = ours[_some_of(np.arange(len(ours)), _SEEDS)] @ ours.T > 0.2
    for members in np.unique(np.vstack([np.ones(len(ours), bool), alike]), axis=0):
        direction = unit(total := ours[members].sum(axis=0))
        # A shot that helped to draw the region must not count for lying in it.
        others = np.vecdot(ours, unit(total - members[:, None] * ours))
        bars = np.quantile(np.append(library @ direction, others), 1 - np.array(_SHARES))
        for share, bar in zip(_SHARES, bars.tolist(), strict=True):
            subject = _Subject("", partial(_in_region, centre, direction, bar))
            yield _Candidate(subject, share, others > bar, int((theirs @ direction > bar).sum()))


def _in_region(centre: Floats, direction: Floats, bar: float, vectors: Vectors) -> Floats:
    return sigmoid((per_row(vectors, lambda block: unit(block - centre) @ direction) - bar) / _SOFTNESS)
