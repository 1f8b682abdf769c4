"""From the user's interests to how far each photo matches them, and to one weight per photo."""

import difflib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from math import inf
from typing import Literal, NamedTuple, cast

import numpy as np
import yaml

from rics_plugin.config import Settings
from rics_plugin.config.schema import MAX_PHRASE
from rics_plugin.core.arrays import Floats, Mask, Vectors, in_blocks, sigmoid, spread_sample
from rics_plugin.core.errors import UsageError
from rics_plugin.models.categories import CATEGORIES, CLUTTER, JARGON, category_of, plain
from rics_plugin.models.head import MATCH, Head, feature_energies
from rics_plugin.signals.similarity.space import Whitening, whitening_strength
from rics_plugin.signals.taste.about import Unread, read_about
from rics_plugin.store.records import InterestCount

_DOUBT = 0.1  # below this a probe is guessing
_LIFT_AT_HALF_FOCUS = 3.2
_LOWEST_PRECISION, _LOWEST_WEIGHT = 0.6, 0.05
_MOST_EXAMPLES = 1000
_SHRINKAGE = 8  # a subject is broader than a scene, so whiten less than for stand-ins
# One in a hundred photos of other subjects reaches the bar, however many the examples are.
_BAR, _BAR_UNWHITENED, _SOFTNESS = 0.2, 0.27, 0.03


class Interest(NamedTuple):
    text: str  # as the user put it
    score: float
    source: Literal["interests", "about", "examples"]
    kind: Literal["category", "phrase", "examples"]
    name: str  # of the category, or the phrase to encode


def read_interests(settings: Settings, head: Head | None) -> tuple[list[Interest], list[str]]:
    """With remarks for the user. Where both name a subject, `interests` overrules `about`."""
    reading = read_about(settings.about)
    notes = [advice(unread) for unread in reading.unread]
    known = head.names if head else []
    found: dict[tuple[str, str], Interest] = {}
    source: Literal["about", "interests"]
    for source, scores in (("about", reading.scores), ("interests", settings.interests)):
        for text, score in scores.items():
            phrase = plain(text)
            category = category_of(phrase, known)
            if category is None or (source == "about" and category in JARGON):
                found["phrase", phrase] = Interest(text, score, source, "phrase", phrase)
                for close in difflib.get_close_matches(phrase, CATEGORIES + CLUTTER, 1, 0.8):
                    if source == "interests" and close not in JARGON:
                        notes.append(f"interests: '{text}' is read as a phrase. Did you mean '{close}'?")
            else:
                found["category", category] = Interest(text, score, source, "category", category)
    interests = [interest for _, interest in sorted(found.items()) if interest.score]
    for interest in interests:
        if head is None:
            remedy = "run `rics fit DATASET` first, or use examples"
            raise UsageError(f"{interest.source}: needs a head for model {settings.model}: {remedy}")
        if interest.kind == "phrase" and not head.to_text.size:
            raise UsageError(
                f"{interest.source}: found '{interest.text}', but the head for model {settings.model} was fitted "
                f"without captions; accepted: {', '.join(known)}"
            )
    return interests, notes


def advice(unread: Unread) -> str:
    subjects = [subject[:MAX_PHRASE] for subject in unread.subjects] or ["SUBJECT"]
    more, less = (
        yaml.safe_dump(dict.fromkeys(subjects, score), default_flow_style=True, sort_keys=False, width=inf).strip()
        for score in (1, -1)
    )
    return (
        f"about: '{unread.text}' has no effect, since its meaning is not sure. "
        f"In its place write `interests: {more}` for more, or `interests: {less}` for less."
    )


def matches(probabilities: Floats) -> Floats:
    """How far each photo counts for each interest. One that no photo matches counts for nothing."""
    present = (probabilities >= MATCH).any(axis=0)
    return np.asarray(((probabilities - _DOUBT) / (1 - 2 * _DOUBT)).clip(0, 1) * present)


def popularity(probabilities: Floats, scores: Floats, focus: float) -> Floats:
    """1 for a photo that matches nothing. Each interest has a column of `probabilities` and a score."""
    match = matches(probabilities)
    liking = np.zeros(len(match))
    # Likes add up, and so do dislikes. Where they clash the rarer wins, as cats do in "animals, but not cats".
    for interest in np.argsort(-match.sum(axis=0), kind="stable"):
        share, score = match[:, interest], scores[interest]
        liking += share * np.where(liking * score < 0, score - liking, score * (1 - np.abs(liking)))
    # Where only some matches are right, more must be kept for the user to see the same effect.
    precision = (match * probabilities).sum() / max(match.sum(), 1e-9)
    # And the more of the library is liked, the more it takes for the liked to stand out.
    lift = _LIFT_AT_HALF_FOCUS * (1 + liking.clip(0).mean()) / max(precision, _LOWEST_PRECISION)
    # Screenshots come by the thousand, so it takes more to push a subject out than to draw one in.
    return np.asarray(lift ** ((2 * focus) ** 2 * np.where(liking < 0, 2 * liking, liking)), np.float32)


def feature_weights(energies: Floats, scores: Floats) -> Floats:
    """The diagonal of the paper's U (Algorithm 1). With no interests it is all ones."""
    squares = 1 + scores @ (energies - 1) / max(1, np.abs(scores).sum())
    return np.asarray(np.sqrt(squares.clip(_LOWEST_WEIGHT)), np.float32)


def example_probabilities(vectors: Vectors, examples: Vectors) -> Floats:
    """The mean similarity is a discriminant against the library. The closest few serve a folder of mixed subjects."""
    whiten = replace(Whitening.of(vectors, _SHRINKAGE), centre=spread_sample(vectors, 20_000).mean(axis=0))
    shown = whiten(spread_sample(examples, _MOST_EXAMPLES))
    few = round(len(shown) ** 0.5)
    scores = np.empty(len(vectors))
    for block in in_blocks(len(vectors)):
        similarities = whiten(vectors[block]) @ shown.T
        closest = np.partition(similarities, -few, axis=1)[:, -few:]
        itself = closest.max(axis=1) > 0.99
        scores[block] = (similarities.mean(axis=1) + closest.mean(axis=1)) / 2 + itself
    return sigmoid((scores - np.interp(whitening_strength(len(vectors)), (0, 1), (_BAR_UNWHITENED, _BAR))) / _SOFTNESS)


@dataclass(frozen=True)
class Taste:
    key: str  # changes exactly when the library should be ranked afresh
    head: Head | None
    interests: Sequence[Interest]
    phrases: Mapping[str, Floats]  # from the text model
    focus: float
    notes: Sequence[str] = ()

    def appraise(self, vectors: Vectors, examples: Mapping[str, Vectors]) -> "Appraisal":
        """`examples` holds the vectors of each interest of that kind, by its name."""
        probabilities = np.zeros((len(vectors), len(self.interests)))
        if self.head and (names := self.columns("category")):
            probabilities[:, list(names)] = self.head.probabilities(vectors, list(names.values()))
        if self.head and (names := self.columns("phrase")):
            phrases = np.array([self.phrases[name] for name in names.values()])
            probabilities[:, list(names)] = self.head.phrase_probabilities(vectors, phrases)
        for column, name in self.columns("examples").items():
            if name in examples:
                probabilities[:, column] = example_probabilities(vectors, examples[name])
        return Appraisal(self, vectors, probabilities)

    def columns(self, kind: str) -> dict[int, str]:
        return {column: interest.name for column, interest in enumerate(self.interests) if interest.kind == kind}

    @property
    def scores(self) -> Floats:
        return np.array([interest.score for interest in self.interests])


@dataclass(frozen=True)
class Appraisal:
    """A library as one user sees it."""

    taste: Taste
    vectors: Vectors
    probabilities: Floats  # a row per photo, a column per interest

    @cached_property
    def matching(self) -> Mask:
        return self.probabilities >= MATCH

    @cached_property
    def popularity(self) -> Floats:
        return popularity(self.probabilities, self.taste.scores, self.taste.focus)

    @cached_property
    def feature_weights(self) -> Floats:
        """The paper's U. It takes energies from labelled photos; for other interests the library's matches serve."""
        match, head, named = matches(self.probabilities), self.taste.head, self.taste.columns("category")
        energies: Floats = np.ones((match.shape[1], self.vectors.shape[1]))
        if len(named) < len(energies):
            energies = feature_energies(self.vectors, match)
        if head:
            energies[list(named)] = head.energies[[head.names.index(name) for name in named.values()]]
        return feature_weights(energies, self.taste.scores * match.any(axis=0) * bool(self.taste.focus))

    def report(self, kept: Mask) -> list[InterestCount]:
        """`kept` covers the photos that are present, which come first."""
        return [
            cast(InterestCount, interest._asdict() | {"photos": int(column.sum()), "keep": int(column[kept].sum())})
            for interest, column in zip(self.taste.interests, self.matching[: len(kept)].T, strict=True)
        ]
