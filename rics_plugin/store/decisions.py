"""The decisions in force, or those of the last dry run."""

from typing import Any, NamedTuple

import numpy as np

from rics_plugin.store.arrays import load_arrays, save_arrays
from rics_plugin.store.catalogue import Catalogue, Note
from rics_plugin.store.ledger import Ledger
from rics_plugin.store.passes import Slot
from rics_plugin.store.records import ChoiceSummary

_BETWEEN_ROWS = "\0\1"
_ELSEWHERE = "\0\2"  # before a stored path that lies in another root than its shot's lead


class Decisions(NamedTuple):
    ledger: Ledger
    choice: ChoiceSummary
    # `ids` of shots, `bits` that say which interests each matches, and the paper's `weights` if it was the sampler.
    matches: dict[str, Any]


class DecisionStore:
    def __init__(self, catalogue: Catalogue, slot: Slot = Slot.IN_FORCE) -> None:
        self._catalogue, self._matches = catalogue, f"{slot.value}matches"
        self._part = "draft" if slot is Slot.DRY_RUN else "ledger"
        self._choice = Note[dict[str, Any]](f"{slot.value}basis", {})

    def save(self, decisions: Decisions) -> None:
        self.save_ledger(decisions.ledger)
        self.save_choice(decisions.choice)
        save_arrays(self._catalogue, self._matches, decisions.matches)

    def choice(self) -> ChoiceSummary | None:
        return ChoiceSummary(**stored) if (stored := self._catalogue.notes[self._choice]) else None

    def save_choice(self, choice: ChoiceSummary) -> None:
        self._catalogue.notes[self._choice] = choice._asdict()

    def matches(self) -> dict[str, Any]:
        return load_arrays(self._catalogue, self._matches)

    def ledger(self) -> Ledger:
        roots = sorted(self._catalogue.roots.prefixes.items(), key=lambda root: root[1])
        ledger = Ledger.joined(self.part(number, prefix) for number, prefix in roots)
        return ledger[np.argsort(ledger.gone, kind="stable")] if len(roots) > 1 else ledger

    def save_ledger(self, ledger: Ledger) -> None:
        for number, prefix in (prefixes := self._catalogue.roots.prefixes).items():
            self.save_part(number, prefix, ledger[ledger.under(prefix)] if len(prefixes) > 1 else ledger)

    def part(self, root: int, prefix: str) -> Ledger:
        """Each root has a part of its own, in which `/` stands for the root, so that it can move or rest."""
        stored = load_arrays(self._catalogue, f"{self._part} {root}")
        if not stored or not len(stored["id"]):
            return Ledger.of()
        stored["files"] = stored["files"].replace("\0/", f"\0{prefix}").replace(_ELSEWHERE, "\0")
        texts = {key: np.array(own.split(_BETWEEN_ROWS), object) for key, own in stored.items() if isinstance(own, str)}
        return Ledger(**stored | texts)

    def save_part(self, root: int, prefix: str, part: Ledger) -> None:
        texts = {name: _BETWEEN_ROWS.join(own.tolist()) for name, own in part.columns.items() if own.dtype == object}
        texts["files"] = "\0/".join(own.replace("\0/", f"{_ELSEWHERE}/") for own in texts["files"].split(f"\0{prefix}"))
        save_arrays(self._catalogue, f"{self._part} {root}", part.columns | texts)
