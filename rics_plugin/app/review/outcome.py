"""The decisions of the last pass or dry run, as the commands that only read see them."""

import contextlib
import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from rics_plugin.app.configuration import ConfigSource
from rics_plugin.config import Settings
from rics_plugin.core.arrays import Mask, at_rows
from rics_plugin.core.errors import RicsError
from rics_plugin.core.system import speller
from rics_plugin.library.scan import stamp_of
from rics_plugin.models.head import Head
from rics_plugin.models.model import Model
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.decisions import DecisionStore
from rics_plugin.store.ledger import Ledger, Reason, all_paths, lead_path, unpack
from rics_plugin.store.matrix import FeatureMatrix
from rics_plugin.store.owners import library_holding, places_to_read
from rics_plugin.store.passes import PassLog, Slot
from rics_plugin.store.records import ChoiceSummary, PassReport
from rics_plugin.store.state import reading

_STALE = "the index has changed since these decisions were made: run {} again"


@dataclass(frozen=True)
class Outcome:
    catalogue: Catalogue
    settings: Settings
    slot: Slot

    @property
    def is_dry_run(self) -> bool:
        return self.slot is Slot.DRY_RUN

    @property
    def roots(self) -> list[str]:
        return sorted(map(os.path.dirname, self.catalogue.roots.prefixes.values()))

    @cached_property
    def ledger(self) -> Ledger:
        return DecisionStore(self.catalogue, self.slot).ledger()

    @cached_property
    def shots(self) -> Ledger:
        """Those that the sampler saw: the present ones, and then those that left and still need a stand-in."""
        return self.ledger[self.ledger.counts]

    @cached_property
    def report(self) -> PassReport | None:
        """None until the pass has written its tags."""
        return PassLog(self.catalogue, self.slot).report()

    @cached_property
    def settings_then(self) -> Settings | None:
        return PassLog(self.catalogue, self.slot).settings()

    @cached_property
    def choice(self) -> ChoiceSummary:
        if not (choice := DecisionStore(self.catalogue, self.slot).choice()):
            raise RicsError(_STALE.format(self.slot.command))
        return choice

    @property
    def model(self) -> Model:
        return Model.named(self.choice.model or self.settings.model)

    @cached_property
    def head(self) -> Head | None:
        return Head.load(self.model)

    @cached_property
    def matrix(self) -> FeatureMatrix:
        matrix = FeatureMatrix(self.catalogue, self.model.identity)
        if matrix.identity != self.choice.matrix:
            raise RicsError(_STALE.format(self.slot.command))
        return matrix

    def spellings(self, photo: Path) -> list[str]:
        """A path may pass through links, or start at the top of the library."""
        photo = photo.expanduser()
        places = [photo] if os.path.lexists(photo) else [photo, *(Path(root, photo) for root in self.roots)]
        paths = (str(path) for place in places for path in (place.parent.resolve() / place.name, place.resolve()))
        return list(map(speller(), paths))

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
        return DecisionStore(self.catalogue, self.slot).matches()

    @cached_property
    def matches(self) -> Mask:
        """A row for each of `shots`, and a column for each of the choice's interests."""
        matches, stored = np.zeros((len(self.shots), len(self.choice.interests)), bool), self.stored_matches
        if stored:
            rows = self.shots.rows_of(stored["ids"])
            matches[rows[rows >= 0]] = np.unpackbits(stored["bits"], axis=1, count=matches.shape[1])[rows >= 0]
        return matches


def describe(shots: Ledger, ledger: Ledger) -> list[dict[str, Any]]:
    """What every command's JSON says of a shot."""
    stand_ins, lacking = at_rows(ledger.files, ledger.rows_of(shots.stand_in), ""), shots.lacks_close_stand_in
    columns = (shots.files, shots.size, shots.kept, shots.reason, stand_ins, shots.similarity, lacking)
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


@contextlib.contextmanager
def decided(source: ConfigSource, dry_run: bool, or_dry_run: bool, photo: Path | None = None) -> Iterator[Outcome]:
    """With `or_dry_run`, a dry run serves where there has been no other. Paths for a pipe must never come from one.

    The outcome is that of the whole library. The roots of its settings are the folders that were asked for.
    """
    settings = source.load()
    if photo and not source.library and (roots := library_holding(photo, settings)):
        settings = settings.in_folders(roots)
    for slot in [Slot.DRY_RUN] if dry_run else Slot if or_dry_run else [Slot.IN_FORCE]:
        for place in places_to_read(settings, slot):
            with reading(place.state) as catalogue:
                if catalogue:
                    catalogue.roots.use(place.roots)
                    outcome = Outcome(catalogue, settings.in_folders(place.wanted), slot)
                    if len(outcome.ledger) or (catalogue.roots.prefixes and outcome.report):
                        yield outcome
                        return
    if dry_run:
        raise RicsError("no dry run yet: start with `rics run --dry-run`")
    other = "`rics run --dry-run`" if or_dry_run else "add --dry-run to see those of a dry run"
    raise RicsError(f"no decisions yet: start with `rics run`, or {other}")
