"""The decisions in force, and those of the last dry run, each with what they rest on."""

from typing import Any, NamedTuple

from rics_plugin.store.arrays import load_arrays, save_arrays
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.ledger import Ledger, save_ledger
from rics_plugin.store.records import Basis


class Decisions(NamedTuple):
    ledger: Ledger
    basis: Basis
    # `ids` of shots, `bits` that say which interests each matches, and the paper's `weights` if it was the sampler.
    matches: dict[str, Any]


def save_decisions(catalogue: Catalogue, decisions: Decisions, draft: bool) -> None:
    save_ledger(catalogue, decisions.ledger, draft)
    save_basis(catalogue, decisions.basis, draft)
    save_arrays(catalogue, _name("matches", draft), decisions.matches)


def save_basis(catalogue: Catalogue, basis: Basis, draft: bool) -> None:
    catalogue.put_note(_name("basis", draft), basis._asdict())


def load_basis(catalogue: Catalogue, draft: bool = False) -> Basis | None:
    stored = catalogue.note(_name("basis", draft))
    return Basis(**stored) if stored else None


def load_matches(catalogue: Catalogue, draft: bool = False) -> dict[str, Any]:
    return load_arrays(catalogue, _name("matches", draft))


def _name(name: str, draft: bool) -> str:
    return f"draft {name}" if draft else name
