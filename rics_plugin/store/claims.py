"""Which folders a state tags. The claim lies in the state, so it ends with it; a register says where states are."""

import contextlib
import os
from collections.abc import Collection, Iterator
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from rics_plugin.core.errors import RicsError
from rics_plugin.library.patterns import Patterns
from rics_plugin.library.scan import is_clutter
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.state import data_folder, default_states, glancing, state_name

_NOTE = "claims"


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
    if (stored := catalogue.note(_NOTE)) is None:  # releases up to 0.2.0 noted none
        summary, register = catalogue.note("last pass"), catalogue.note("register") or {}
        return [Claim(catalogue.folder, summary["library"], register.get("exclude", []))] if summary else []
    folders = {number: folder for folder, number in catalogue.known_roots().items()}
    return [Claim(catalogue.folder, [folders[number] for number in numbers], exclude) for numbers, exclude in stored]


def save_claims(catalogue: Catalogue, claims: list[Claim]) -> None:
    """By the roots' numbers, which follow a library to a new mount point."""
    known = catalogue.known_roots()
    stored = [([known[root] for root in claim.roots if root in known], claim.exclude) for claim in claims]
    catalogue.put_note(_NOTE, [own for own in stored if own[0]])


def claims_without(catalogue: Catalogue, roots: Collection[str]) -> list[Claim]:
    return [own._replace(roots=[root for root in own.roots if root not in roots]) for own in load_claims(catalogue)]


class Known(NamedTuple):
    state: Path
    roots: list[str]  # all that it has indexed, in dry runs too
    claims: list[Claim]


def known_states(also: Path | None = None) -> list[Known]:
    """One that is deleted or cannot be read is left out."""
    states = default_states()
    for entry in sorted(_register().glob("*.path")):
        with contextlib.suppress(OSError):
            states.append(Path(os.fsdecode(entry.read_bytes())))
    found = []
    for state in dict.fromkeys(Path(os.path.realpath(state)) for state in filter(None, [also, *states])):
        with contextlib.suppress(RicsError), glancing(state) as catalogue:
            if catalogue:
                found.append(Known(state, list(catalogue.known_roots()), load_claims(catalogue)))
    return found


def _register() -> Path:
    return data_folder() / "states"


@contextlib.contextmanager
def register_locked(state: Path) -> Iterator[None]:
    """Enters `state`. A home that cannot be written, as in a container, has no other states to tell."""
    entry, spelling = _register() / f"{state_name(str(state))}.path", os.fsencode(state)
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            entry.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(entry.with_name("lock")))
            if not (entry.exists() and entry.read_bytes() == spelling):
                entry.write_bytes(spelling)
        yield
