"""The user's interests, bound to what recognises them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from rics_plugin.core.arrays import Floats, Mask, Vectors
from rics_plugin.models.head import Head
from rics_plugin.selection.paper import feature_energies, feature_weights
from rics_plugin.signals.taste.examples import example_probabilities
from rics_plugin.signals.taste.interests import Interest
from rics_plugin.signals.taste.popularity import MATCH, matches, popularity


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

    def report(self, kept: Mask) -> list[dict[str, Any]]:
        """`kept` covers the photos that are present, which come first."""
        return [
            interest._asdict() | {"photos": int(column.sum()), "keep": int(column[kept].sum())}
            for interest, column in zip(self.taste.interests, self.matching[: len(kept)].T, strict=True)
        ]
