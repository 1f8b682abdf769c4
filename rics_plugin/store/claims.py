"""Which folders a state tags. The claim lies in the state, so it ends with it."""

import contextlib
import os
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from rics_plugin.library.paths import Patterns
from rics_plugin.library.scan import is_clutter
from rics_plugin.store.catalogue import Catalogue, Note
from rics_plugin.store.passes import PassLog

_CLAIMS = Note[list[tuple[list[int], list[str]]] | None]("claims", None)
_EARLY_REGISTER = Note[dict[str, list[str]]]("register", {})


class Claim(NamedTuple):
    """A library. A state holds several if its config has named other folders over time."""

    state: Path
    roots: list[str]
    exclude: list[str]

    def place_of(self, folder: str, by_identity: bool = False) -> str | None:
        """How this library spells `folder`, if its passes reach it. `by_identity` sees through bind mounts and case."""
        for root in self.roots:
            if (parts := _way_down(root, folder, by_identity)) is not None:
                place = os.path.join(root, *parts)
                if not (any(map(is_clutter, parts)) or Patterns(self.exclude, [root]).matches(place, is_folder=True)):
                    return place
        return None


def _way_down(top: str, folder: str, by_identity: bool) -> tuple[str, ...] | None:
    for above in (Path(folder), *Path(folder).parents):
        with contextlib.suppress(OSError):
            if str(above) == top or (by_identity and above.samefile(top)):
                return Path(folder).relative_to(above).parts
    return None


def load_claims(catalogue: Catalogue) -> list[Claim]:
    if (stored := catalogue.notes[_CLAIMS]) is None:  # releases up to 0.2.0 noted none
        report, exclude = PassLog(catalogue).report(), catalogue.notes[_EARLY_REGISTER].get("exclude", [])
        return [Claim(catalogue.folder, report.library, exclude)] if report else []
    folders = {number: folder for folder, number in catalogue.roots.known().items()}
    return [Claim(catalogue.folder, [folders[number] for number in numbers], exclude) for numbers, exclude in stored]


def save_claims(catalogue: Catalogue, claims: list[Claim]) -> None:
    """By the roots' numbers, which follow a library to a new mount point."""
    known = catalogue.roots.known()
    stored = [([known[root] for root in claim.roots if root in known], claim.exclude) for claim in claims]
    catalogue.notes[_CLAIMS] = [own for own in stored if own[0]]


def claims_without(catalogue: Catalogue, roots: Collection[str]) -> list[Claim]:
    return [own._replace(roots=[root for root in own.roots if root not in roots]) for own in load_claims(catalogue)]
