"""The decisions of the last pass or dry run, as the commands that only read see them."""

import math
import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from rics_plugin.config import Settings
from rics_plugin.core.arrays import Mask
from rics_plugin.core.errors import RicsError
from rics_plugin.library.scan import stamp_of
from rics_plugin.models.head import Head
from rics_plugin.models.model import Model
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.decisions import load_basis, load_matches
from rics_plugin.store.ledger import Ledger, Reason, all_paths, lead_path, load_ledger, unpack
from rics_plugin.store.matrix import FeatureMatrix
from rics_plugin.store.records import Basis

_STALE = "the index has changed since these decisions were made: run `rics run{}` again"


@dataclass(frozen=True)
class Outcome:
    catalogue: Catalogue
    settings: Settings
    draft: bool

    @property
    def roots(self) -> list[str]:
        return sorted(map(os.path.dirname, self.catalogue.prefixes.values()))

    @cached_property
    def ledger(self) -> Ledger:
        return load_ledger(self.catalogue, self.draft)

    @cached_property
    def shots(self) -> Ledger:
        """Those that the sampler saw: the present ones, and then those that left and still need a stand-in."""
        return self.ledger[self.ledger.counts]

    @cached_property
    def summary(self) -> dict[str, Any]:
        """Empty until the pass has written its tags."""
        return self.catalogue.note("last dry run" if self.draft else "last pass") or {}

    @cached_property
    def basis(self) -> Basis:
        basis = load_basis(self.catalogue, self.draft)
        if basis is None or (len(self.ledger.present) and not basis.matrix):
            raise RicsError(_STALE.format(" --dry-run" * self.draft))
        return basis

    @property
    def model(self) -> Model:
        return Model.named(self.basis.model or self.settings.model)

    @cached_property
    def head(self) -> Head | None:
        return Head.load(self.model)

    @cached_property
    def matrix(self) -> FeatureMatrix:
        matrix = FeatureMatrix(self.catalogue, self.model.identity)
        if matrix.identity != self.basis.matrix:
            raise RicsError(_STALE.format(" --dry-run" * self.draft))
        return matrix

    def spellings(self, photo: Path) -> list[str]:
        """A path may pass through links, or start at the top of the library."""
        photo = photo.expanduser()
        places = [photo] if os.path.lexists(photo) else [photo, *(Path(root, photo) for root in self.roots)]
        return [str(path) for place in places for path in (place.parent.resolve() / place.name, place.resolve())]

    def find(self, photo: Path) -> int | None:
        """The row of the shot that has this file, or else that had it last."""
        for path in self.spellings(photo):
            if len(rows := np.flatnonzero(self.ledger.holding(path))):
                return int(rows[0])
        return None

    def is_as_indexed(self, row: int) -> bool:
        path, content = unpack(self.ledger.files[row])[0]
        return self.catalogue.is_as_indexed(path, stamp_of(path), content)

    @cached_property
    def stored_matches(self) -> dict[str, Any]:
        return load_matches(self.catalogue, self.draft)

    @cached_property
    def matches(self) -> Mask:
        """A row for each of `shots`, and a column for each of the basis's interests."""
        matches, stored = np.zeros((len(self.shots), len(self.basis.interests)), bool), self.stored_matches
        if stored:
            rows = self.shots.rows_of(stored["ids"])
            matches[rows[rows >= 0]] = np.unpackbits(stored["bits"], axis=1, count=matches.shape[1])[rows >= 0]
        return matches


def describe(shots: Ledger, ledger: Ledger) -> list[dict[str, Any]]:
    """What every command's JSON says of a shot."""
    stand_ins = ledger.at("files", ledger.rows_of(shots.stand_in), "")
    columns = (
        shots.files,
        shots.size,
        shots.kept,
        shots.reason,
        stand_ins,
        shots.similarity,
        shots.lacks_close_stand_in,
    )
    reasons = {reason.value: reason.name.lower() for reason in Reason}
    return [
        {
            "path": paths[0],
            "files": paths,
            "bytes": size,
            "decision": "keep" if kept else "archive",
            "reason": reasons[reason],
            "stand_in": lead_path(stand_in) if stand_in else None,
            "similarity": None if math.isnan(similarity) else round(similarity, 3),
            "no_stand_in": lacks,
        }
        for files, size, kept, reason, stand_in, similarity, lacks in zip(*(c.tolist() for c in columns), strict=True)
        for paths in [all_paths(files)]
    ]
