"""From the user's interests to how far each photo matches them, and to one weight per photo."""

import difflib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from math import inf
from typing import Literal, NamedTuple, cast

import numpy as np
import yaml

from rics_plugin.config import Settings
from rics_plugin.config.schema import MAX_PHRASE
from rics_plugin.core.arrays import Floats, Mask, Vectors, in_blocks, sigmoid, spread_sample
from rics_plugin.core.errors import UsageError
from rics_plugin.models.atlas import Atlas
from rics_plugin.models.categories import CATEGORIES, CLUTTER, JARGON, category_of, plain
from rics_plugin.models.head import MATCH, Head, feature_energies
from rics_plugin.signals.defaults import GRAPHICS
from rics_plugin.signals.similarity.space import Whitening, whitening_strength
from rics_plugin.signals.taste.about import Unread, read_about
from rics_plugin.signals.taste.people import People, find_names, name_words
from rics_plugin.store.ledger import Ledger
from rics_plugin.store.records import InterestCount

_DOUBT = 0.1  # below this a probe is guessing
_LIFT_AT_HALF_FOCUS = 3.2
_LOWEST_PRECISION, _LOWEST_WEIGHT = 0.6, 0.05
_LOVED = 0.9
_MOST_EXAMPLES = 1000
_SHRINKAGE = 8  # a subject is broader than a scene, so whiten less than for stand-ins
# One in a hundred photos of other subjects reaches the bar, however many the examples are.
_BAR, _BAR_UNWHITENED, _SOFTNESS = 0.2, 0.27, 0.03


class Interest(NamedTuple):
    text: str  # as the user put it
    score: float
    source: Literal["interests", "about", "examples"]
    kind: Literal["category", "phrase", "person", "examples"]
    name: str  # of the category, or the phrase to encode
    people: tuple[tuple[str, ...], ...] = ()  # a photo must also show one of each


def read_subject(interest: Interest, head: Head | None, names: Collection[str]) -> Interest:
    """A name that the library knows is that person, whatever else the word means."""
    people, rest = find_names(plain(interest.text), names)
    if people and not rest:
        return interest._replace(kind="person", name=plain(interest.text), people=people)
    category = category_of(rest, head.names if head else [])
    if category is None or (interest.source == "about" and category in JARGON):
        return interest._replace(kind="phrase", name=rest, people=people)
    return interest._replace(kind="category", name=category, people=people)


def read_interests(settings: Settings, head: Head | None, names: Collection[str]) -> tuple[list[Interest], list[str]]:
    """With remarks for the user. Where both name a subject, `interests` overrules `about`."""
    reading = read_about(settings.about, name_words(names))
    notes = [advice(unread) for unread in reading.unread]
    found: dict[tuple[str, str], Interest] = {}
    source: Literal["about", "interests"]
    for source, scores in (("about", reading.scores), ("interests", settings.interests)):
        for text, score in scores.items():
            interest = read_subject(Interest(text, score, source, "phrase", ""), head, names)
            if not head and score and interest.kind != "person":
                remedy = "run `rics fit DATASET` first, or use examples"
                raise UsageError(f"{source}: needs a head for model {settings.model}: {remedy}")
            found[without_names(interest, head)[:2]] = interest
            for close in difflib.get_close_matches(interest.name, CATEGORIES + CLUTTER, 1, 0.8):
                if (source, interest.kind) == ("interests", "phrase") and close not in JARGON:
                    notes.append(f"interests: '{text}' is read as a phrase. Did you mean '{close}'?")
    return [interest for _, interest in sorted(found.items()) if interest.score], notes


def without_names(interest: Interest, head: Head | None) -> tuple[str, str, float]:
    """What the config says. It stays the same as the library's names come and go."""
    plainly = read_subject(interest, head, ())
    return plainly.kind, plainly.name, plainly.score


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
    return _lifted(lift, liking, focus)


def _lifted(lift: float, liking: Floats, focus: float) -> Floats:
    """Screenshots come by the thousand, so it takes more to push a subject out than to draw one in."""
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


def learnt_factor(liking: Floats, focus: float) -> Floats:
    """On a photo's popularity. What was only learnt counts as what was said does, up to the usual focus."""
    return _lifted(_LIFT_AT_HALF_FOCUS, liking, min(0.5, focus))


@dataclass(frozen=True)
class Taste:
    key: str  # changes exactly when the config calls for a fresh ranking
    head: Head | None
    atlas: Atlas | None
    interests: Sequence[Interest]
    focus: float
    notes: Sequence[str] = ()

    @property
    def head_key(self) -> str:
        """Another head calls for one too, where interests rest on it."""
        return self.head.digest if self.head and self.columns("category") else ""

    @property
    def phrases(self) -> list[str]:
        return list(self.columns("phrase").values())

    def appraise(
        self, shots: Ledger, vectors: Vectors, by_phrases: Floats | None, examples: Mapping[str, Vectors]
    ) -> "Appraisal":
        """`by_phrases` has a column of chances for each phrase, and `examples` the vectors of each of that kind."""
        probabilities, people = np.ones((len(vectors), len(self.interests))), People(shots)
        if self.head and (names := self.columns("category")):
            probabilities[:, list(names)] = self.head.probabilities(vectors, list(names.values()))
        if by_phrases is not None:
            probabilities[:, list(self.columns("phrase"))] = by_phrases
        for column, name in self.columns("examples").items():
            probabilities[:, column] = example_probabilities(vectors, examples[name]) if name in examples else 0
        by_name, named = np.zeros_like(probabilities, bool), []
        for column, interest in enumerate(self.interests):
            is_open = interest.score > 0 and not interest.people
            kin = people.meant_by(interest.name, vectors, self.atlas) if is_open else []
            shows_all = np.all([people.showing(own) for own in interest.people], axis=0)
            probabilities[:, column] = np.maximum(probabilities[:, column] * shows_all, people.showing(kin))
            by_name[:, column] = shows_all if interest.kind == "person" else people.showing(kin)
            named.append([*kin, *chain.from_iterable(interest.people)])
        return Appraisal(self, vectors, probabilities, by_name, named)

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
    by_name: Mask  # the same, for the matches that rest on a name alone
    people: list[list[str]]  # those whom each interest names

    @property
    def welcomes_graphics(self) -> Mask:
        """Where a screenshot or a meme would be wanted. To like dogs is not to like memes of them."""
        liked = [
            (own, column) for own, column in zip(self.taste.interests, self.matching.T, strict=True) if own.score > 0
        ]
        welcome = np.full(len(self.vectors), any(own.name in GRAPHICS for own, _ in liked))
        return np.asarray(np.any([welcome, *(column for own, column in liked if own.kind != "category")], axis=0))

    @property
    def dear(self) -> Mask:
        """The photos of people whom the user loves."""
        return np.asarray(self.by_name[:, (self.taste.scores >= _LOVED) & (self.taste.focus > 0)].any(axis=1))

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

    def report(self, kept: Mask, graphic: Floats) -> list[InterestCount]:
        """`kept` covers the photos that are present, which come first. Screenshots and memes pass for each other."""
        counts = []
        for interest, chances, people in zip(self.taste.interests, self.probabilities.T, self.people, strict=True):
            sure = chances[: len(kept)] >= MATCH
            unsure = ((graphic if interest.name in GRAPHICS else chances)[: len(kept)] > _DOUBT) & ~sure
            found = {"photos": sure, "keep": sure & kept, "unsure": unsure, "unsure_keep": unsure & kept}
            numbers = {name: int(own.sum()) for name, own in found.items()}
            counts.append(cast(InterestCount, interest._asdict() | numbers | {"people": people}))
        return counts
