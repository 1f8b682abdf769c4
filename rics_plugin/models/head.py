"""The interest head: what a model's vectors say about named categories, and about any phrase."""

import dataclasses
import os
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
import platformdirs
import xxhash

from rics_plugin.core.arrays import Floats, Mask, Vectors, in_blocks, per_row, remembered, sigmoid, unit
from rics_plugin.core.errors import RicsError
from rics_plugin.models.categories import CLUTTER
from rics_plugin.models.model import Model

SHIPPED = Path(__file__).parent / "heads"
MATCH = 0.5  # from this probability on, a photo shows a subject
# A phrase matches from this cosine on. Phrases that captions use often reach higher, so they must.
_PHRASE_BAR, _BAR_PER_SPREAD, _HIGHEST_BAR, _PHRASE_SOFTNESS = 0.17, 1.4, 0.5, 0.03
_WITNESSES, _APT, _COMMON, _APT_IF_COMMON = 50, 0.78, 0.03, 0.7
_ENERGY_FLOOR = 0.05  # of the mean, so that a feature which hardly ever fires gets no huge weight
_ABSENT = 0.4  # leaves the order of the photos, but no match


def feature_energies(vectors: Vectors, membership: Floats | Mask) -> Floats:
    """For each column of `membership`, each feature's mean square among its photos over that among all."""
    weights = np.column_stack([membership, np.ones(len(vectors))]).astype(np.float32)
    sums = sum(weights[block].T @ np.square(vectors[block], dtype=np.float32) for block in in_blocks(len(vectors)))
    means = sums / weights.sum(axis=0)[:, None].clip(1e-9)
    means += _ENERGY_FLOOR * means[-1].mean()
    return np.where(weights[:, :-1].sum(axis=0)[:, None] > 0, means[:-1] / means[-1], 1)


def fitted_head_file(model: Model) -> Path:
    return platformdirs.user_data_path("rics", appauthor=False) / "heads" / f"{model.identity}.npz"


@dataclass(frozen=True)
class Head:
    names: list[str]
    centre: Floats  # of the vectors that it was fitted on
    # A probe is a linear part plus one on a hidden layer, which all share. Each has a row per name.
    linear: Floats
    on_hidden: Floats
    biases: Floats
    hidden: Floats  # the last column holds its biases
    energies: Floats  # the paper's, by name: each feature's mean square over that of all photos
    # These are empty if the data set had no captions.
    to_text: Floats  # maps centred vectors into the text model's space
    words: Floats  # those of the captions, in that space
    text_covariance: Floats  # of the mapped vectors

    @classmethod
    def load(cls, model: Model) -> "Head | None":
        """The user's own fit if there is one, else the shipped one."""
        own = fitted_head_file(model)
        file = own if own.exists() else SHIPPED / own.name
        return cls.read(file) if file.exists() else None

    @classmethod
    def read(cls, file: Path) -> "Head":
        try:
            with np.load(file) as arrays:
                numbers = (arrays[field.name].astype(np.float32) for field in dataclasses.fields(cls)[1:])
                return cls(arrays["names"].tolist(), *numbers)
        except (ValueError, KeyError, EOFError, BadZipFile) as error:
            raise RicsError(f"{file}: damaged ({error}); delete it or run `rics fit` again") from error

    def save(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        temporary = file.with_name(f".{file.name}.tmp")
        numbers = {field.name: getattr(self, field.name).astype(np.float16) for field in dataclasses.fields(self)[1:]}
        with temporary.open("wb") as stream:
            np.savez(stream, names=self.names, **numbers)
        os.replace(temporary, file)

    @cached_property
    def digest(self) -> str:
        return xxhash.xxh3_64_hexdigest(self.linear.tobytes() + self.to_text.tobytes())

    def _scores(self, vectors: Vectors, columns: Sequence[int]) -> Floats:
        """The columns are each name's logit, and last the vector's length in the text model's space."""

        def scores(block: Floats) -> Floats:
            block = block - self.centre
            logits = block @ self.linear.T + self.biases
            if self.on_hidden.any():
                logits += (block @ self.hidden[:, :-1].T + self.hidden[:, -1]).clip(0) @ self.on_hidden.T
            lengths = np.linalg.norm(block @ self.to_text, axis=1) if self.to_text.size else np.ones(len(block))
            return np.column_stack([logits, lengths]).astype(np.float32)

        found = remembered(vectors, f"head-{self.digest}", scores)
        return found.stored.take(columns, axis=1).take(found.rows, axis=0)

    def probabilities(self, vectors: Vectors, names: Sequence[str]) -> Floats:
        """One column per name."""
        return sigmoid(self._scores(vectors, [self.names.index(name) for name in names]))

    def subjects(self, vectors: Vectors) -> Floats:
        """The chance that each photo shows each thing that is no clutter, in the quicker float32."""
        logits = self._scores(vectors, [column for column, name in enumerate(self.names) if name not in CLUTTER])
        return np.asarray(1 / (1 + np.exp(-logits.clip(-60))))

    def phrase_cosines(self, vectors: Vectors, phrases: Floats) -> Floats:
        """One column per row of `phrases`, which the text model made."""
        directions = self.to_text @ self._queries(phrases).T
        products = per_row(vectors, lambda block: block @ directions) - self.centre @ directions
        return np.asarray(products / self._scores(vectors, [-1]).clip(1e-9))

    def _queries(self, phrases: Floats) -> Floats:
        return unit(phrases - self.words.mean(axis=0))

    def phrase_probabilities(self, vectors: Vectors, phrases: Floats) -> Floats:
        queries, cosines = self._queries(phrases), self.phrase_cosines(vectors, phrases)
        spread = np.sqrt(np.einsum("ij,jk,ik->i", queries, self.text_covariance, queries))
        margins = cosines - (_PHRASE_BAR + _BAR_PER_SPREAD * spread).clip(max=_HIGHEST_BAR)
        present = [self._is_present(vectors, *columns) for columns in zip(cosines.T, margins.T, strict=True)]
        return sigmoid(margins / _PHRASE_SOFTNESS) * np.where(present, 1, _ABSENT)

    def _is_present(self, vectors: Vectors, cosines: Floats, margins: Floats) -> bool:
        """In a library without camels the closest photos show elephants, and that word fits them far better."""
        best = np.argsort(-margins)[: min(_WITNESSES, (margins > 0).sum())]
        if not len(best):
            return False
        meanings = unit((vectors[best] - self.centre) @ self.to_text)
        aptness = cosines[best] / (meanings @ unit(self.words - self.words.mean(axis=0)).T).max(axis=1)
        return bool(np.sort(aptness)[-3:].mean() >= (_APT_IF_COMMON if (margins > 0).mean() >= _COMMON else _APT))
