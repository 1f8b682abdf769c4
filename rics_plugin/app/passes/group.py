"""Keeps the decisions in force, or revises them when anything that they rest on has changed."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import xxhash

from rics_plugin import __version__
from rics_plugin.app.passes.measure import Index
from rics_plugin.app.passes.options import Options
from rics_plugin.app.passes.pins import idle_tags
from rics_plugin.app.passes.preferences import example_vectors
from rics_plugin.app.passes.scan import Changes
from rics_plugin.config import Settings
from rics_plugin.library.families import family_of
from rics_plugin.library.patterns import Patterns
from rics_plugin.models.model import Model
from rics_plugin.signals.taste.taste import Taste
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.decisions import Decisions, load_basis, load_matches, save_basis, save_decisions
from rics_plugin.store.ledger import Ledger, lead_content, load_ledger
from rics_plugin.store.lineage import History, follow, refuse_if_half_mounted
from rics_plugin.store.matrix import FeatureMatrix
from rics_plugin.store.records import Basis

_FILE_COLUMNS = ("id", "vector", "size", "taken", "raw_stamp", "is_link")
_DECIDING = (*_FILE_COLUMNS, "rating", "pick", "edited", "holds", "pin", "pin_cause")


class Revision(NamedTuple):
    ledger: Ledger
    basis: Basis
    flipped: set[str]  # the families in which a decision changed


@dataclass(frozen=True)
class Reviser:
    catalogue: Catalogue
    matrix: FeatureMatrix
    changes: Changes
    settings: Settings
    taste: Taste
    options: Options

    def __call__(self, before: Ledger, index: Index, fresh: Ledger) -> Revision:
        """`fresh` holds the shots of the families in `index`, and takes the place of what `before` has of those."""
        basis, replaced = load_basis(self.catalogue) if len(before) else None, before.in_families(index.families)
        is_same = all(np.array_equal(before.columns[name][replaced], fresh.columns[name]) for name in _DECIDING)
        is_asked_for = self.options.forget_moved or self.options.afresh
        if basis and is_same and basis.inputs == self._inputs() and not is_asked_for:
            basis = basis if self.taste.interests else basis._replace(offers=())
            if self.options.dry_run:
                save_decisions(self.catalogue, Decisions(before, basis, load_matches(self.catalogue)), draft=True)
            else:
                self.changes.begin(index.families)
            return Revision(before, basis, set())

        shots = Ledger.joined([before[~before.gone & ~replaced], fresh])
        shots = shots[np.argsort(shots.files, kind="stable")] if len(fresh) else shots
        history = follow(before, shots, self.matrix, self.changes.exclude, index.unreadable)
        if not self.options.accept_missing:
            refuse_if_half_mounted(history, self.changes.unlisted, self.changes.exclude)
        return self._revise(shots, history, basis, index)

    def _revise(self, shots: Ledger, history: History, basis: Basis | None, index: Index) -> Revision:
        catalogue, matrix, settings, draft = self.catalogue, self.matrix, self.settings, self.options.dry_run
        shown = self._dry_run_shown()
        history.gone &= not self.options.forget_moved
        gone = history.before[history.gone].replaced(gone=True)
        if self.changes.looks_at_all:  # the matrix may be another
            gone = gone.replaced(vector=[matrix.row_of(lead_content(files)) for files in gone.files])
        if not len(shots):
            decisions, afterwards = Decisions(gone, basis or Basis(self.taste.key, str(settings.keep)), {}), None
        else:
            # The user has reviewed a dry run's choice, so that is the one to go on from.
            if shown:
                last = follow(load_ledger(catalogue, draft=True), shots, matrix, self.changes.exclude, index.unreadable)
                decisions, afterwards = self._decide(shots, gone, last, shown, afresh=False)
            else:
                decisions, afterwards = self._decide(shots, gone, history, basis, self.options.afresh)
        ledger, basis = decisions.ledger, decisions.basis._replace(inputs="", rehearses=self._rules() if draft else "")
        was_kept = history.before.at("kept", history.earlier, False)
        flipped = set(map(family_of, shots[ledger.present.kept != was_kept].paths))
        save_decisions(catalogue, decisions._replace(basis=basis), draft)
        if not draft:
            self.changes.begin(index.families | flipped)
            if shown:
                save_basis(catalogue, shown._replace(rehearses=""), draft=True)
        catalogue.commit()
        basis = (afterwards(basis) if afterwards else basis)._replace(inputs=self._inputs())
        save_basis(catalogue, basis, draft)
        return Revision(ledger, basis, flipped)

    def _decide(
        self, shots: Ledger, gone: Ledger, history: History, basis: Basis | None, afresh: bool
    ) -> tuple[Decisions, Callable[[Basis], Basis]]:
        from rics_plugin.app.passes.plan import Question, decide  # SciPy takes a while to import

        catalogue, matrix, settings, taste = self.catalogue, self.matrix, self.settings, self.taste
        examples, notes = example_vectors(catalogue, matrix, Model.named(settings.model), settings, shots, gone)
        question = Question(shots, gone, history, settings, taste, examples, basis, self.options.forget_moved, afresh)
        decisions, afterwards = decide(question, catalogue, matrix)
        notes = [*_idle_patterns(shots, settings), *idle_tags(shots, settings.always_keep), *taste.notes, *notes]
        return decisions._replace(basis=decisions.basis._replace(notes=notes)), afterwards

    def _dry_run_shown(self) -> Basis | None:
        """A dry run under these settings, if no pass has carried it out yet."""
        shown = load_basis(self.catalogue, draft=True)
        return shown if shown and shown.rehearses == self._rules() else None

    def _rules(self) -> str:
        options = self.options
        return ascii(
            (str(self.settings.keep), self.taste.key, self.matrix.identity, options.forget_moved, options.afresh)
        )

    def _inputs(self) -> str:
        settings, taste = self.settings, self.taste
        rules = (settings.keep, settings.always_keep, self.matrix.identity)
        return xxhash.xxh3_128_hexdigest(ascii((__version__, rules, taste.key, taste.interests, taste.notes)).encode())


def _idle_patterns(shots: Ledger, settings: Settings) -> list[str]:
    if not (idle := dict.fromkeys(settings.always_keep.paths)):
        return []
    patterns = Patterns(idle, settings.roots)
    for path in shots[shots.pin != 0].decisions_by_file():
        for pattern in patterns.matching(path):
            idle.pop(pattern, None)
    return [f"always_keep.paths: '{pattern}' matches no photo." for pattern in idle]
