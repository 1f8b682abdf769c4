"""Finds the state that a command works on, so that no two states tag one photo."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock

from rics_plugin.config import Settings
from rics_plugin.core.errors import NotOwnerError, RicsError
from rics_plugin.core.system import real_path
from rics_plugin.store.catalogue import LIBRARY
from rics_plugin.store.claims import Claim, load_claims
from rics_plugin.store.passes import Slot
from rics_plugin.store.state import data_folder, default_states, find_state, glancing, locate_state, state_name


class Known(NamedTuple):
    state: Path
    roots: list[str]  # all that it has indexed, in dry runs too
    claims: list[Claim]


def known_states(also: Path | None = None) -> list[Known]:
    """One that is deleted or cannot be read is left out."""
    states = default_states()
    for entry in sorted(data_folder().glob("states/*.path")):
        with contextlib.suppress(OSError):
            states.append(Path(os.fsdecode(entry.read_bytes())))
    found = []
    for state in dict.fromkeys(Path(os.path.realpath(state)) for state in filter(None, [also, *states])):
        with contextlib.suppress(RicsError), glancing(state) as catalogue:
            if catalogue:
                found.append(Known(state, list(catalogue.roots.known()), load_claims(catalogue)))
    return found


@contextlib.contextmanager
def states_locked(state: Path) -> Iterator[None]:
    """Makes `state` known. A home that cannot be written, as in a container, has no other states to tell."""
    entry, spelling = data_folder() / f"states/{state_name(str(state))}.path", os.fsencode(state)
    with contextlib.ExitStack() as stack:
        with contextlib.suppress(OSError):
            entry.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(FileLock(entry.with_name("lock")))
            if not (entry.exists() and entry.read_bytes() == spelling):
                entry.write_bytes(spelling)
        yield


class Shared(NamedTuple):
    """One folder in two libraries."""

    state: Path  # the other's
    root: str  # the other's, which holds the folder
    theirs: str
    ours: str


class Overlaps:
    """How the library of `settings` lies to those that are known at this moment."""

    def __init__(self, settings: Settings, state: Path) -> None:
        self.ours = Claim(Path(os.path.realpath(state)), settings.roots, list(settings.exclude))
        self._known = known_states(state)
        self.claims = [claim for known in self._known for claim in known.claims]
        self._is_new = self.ours not in self.claims  # else no other library's disk need be woken

    @property
    def inner(self) -> list[Shared]:
        """The roots that another library tags and this one reaches."""
        return [folder for claim in self.claims for folder in self._reached(claim.state, claim.roots)]

    @property
    def indexed(self) -> Iterator[Shared]:
        """Our folders of which another library may know more than we do, be it from a dry run."""
        for state, roots, _ in self._known if self._is_new or self.inner else ():
            yield from self._reached(state, roots)
            for root in roots if state != self.ours.state else ():
                places = self._places_in(Claim(state, [root], []))
                yield from (Shared(state, root, place, own) for own, place in places.items() if place != root)

    def _reached(self, state: Path, roots: list[str]) -> Iterator[Shared]:
        for root in roots:
            is_ours = state == self.ours.state and root in self.ours.roots
            if not is_ours and (place := self.ours.place_of(root, self._is_new)):
                yield Shared(state, root, root, place)

    def _places_in(self, claim: Claim) -> dict[str, str]:
        return {root: place for root in self.ours.roots if (place := claim.place_of(root, self._is_new))}

    def owner(self) -> tuple[Claim, list[str]] | None:
        """The outermost library that tags all our folders, with its spelling of them."""
        around = ((claim, list(self._places_in(claim).values())) for claim in self.claims)
        whole = [(claim, places) for claim, places in around if places and len(places) == len(self.ours.roots)]
        return min(whole, key=lambda own: (min(map(len, own[0].roots)), own[0].state != self.ours.state), default=None)

    def refuse_if_inside(self) -> None:
        for claim in self.claims:
            for root, place in self._places_in(claim).items():
                if place not in claim.roots:
                    raise _part_of(root, claim)

    def refuse_if_owned(self, is_folder_named: bool) -> None:
        """A config may drop one of its library's folders. A command line may not."""
        self.refuse_if_inside()
        for claim in self.claims:
            is_other = claim.state != self.ours.state
            if not (shared := list(self._places_in(claim))):
                continue
            if (is_other or is_folder_named) and not all(self.ours.place_of(own, self._is_new) for own in claim.roots):
                raise _part_of(shared[0], claim)
            if is_other and shared == self.ours.roots:
                raise NotOwnerError(
                    f"{', '.join(shared)} is already tagged from the state {claim.state}, and a photo has one owner. "
                    f"Nothing was written. Set state_dir to that folder, or move it to {self.ours.state}, or delete it."
                )


def _part_of(folder: str, claim: Claim) -> NotOwnerError:
    return NotOwnerError(
        f"{folder} is part of the library {', '.join(claim.roots)} (state: {claim.state}), and a photo has one owner. "
        "Nothing was written. Run rics on that library; only a dry run may try a part of it. To leave this folder out "
        "of it, name the folder under exclude in its config and run that once. To give it up, run `rics clean` on it."
    )


def own_state(settings: Settings) -> Path:
    """Without a state_dir, that is the one which has tagged one of these very folders."""
    state = locate_state(settings)
    usual = set() if settings.state_dir else {Path(os.path.realpath(own)) for own in default_states()}
    claims = (claim for known in known_states() if known.state in usual for claim in known.claims)
    states = [claim.state for claim in claims if set(claim.roots) & set(settings.roots)] if usual else []
    return states[0] if states and not any(map(state.resolve().__eq__, states)) else state


def state_to_write(settings: Settings, is_folder_named: bool) -> Path:
    """Refuses a part of another library."""
    Overlaps(settings, state := own_state(settings)).refuse_if_owned(is_folder_named)
    return state


def state_to_try(settings: Settings, is_folder_named: bool) -> Path:
    """A dry run may try a part of another library, apart from that library's state."""
    overlaps = Overlaps(settings, state := own_state(settings))
    try:
        overlaps.refuse_if_owned(is_folder_named)
    except NotOwnerError:
        if any(claim.state == overlaps.ours.state for claim in overlaps.claims):
            return _trial_state(state, settings)
    return state


def _trial_state(state: Path, settings: Settings) -> Path:
    return state / "trials" / state_name(settings.roots[0])


class Place(NamedTuple):
    """Where decisions may be found."""

    state: Path
    roots: list[str]
    wanted: list[str]  # the folders that were asked for, as that library spells them


def places_to_read(settings: Settings, slot: Slot = Slot.IN_FORCE) -> list[Place]:
    """The likeliest first. With no library named, they are those of the one that was used last."""
    state, is_named = find_state(settings), bool(settings.roots)
    if not is_named:
        with glancing(state) as catalogue:
            settings = settings.in_folders(catalogue.notes[LIBRARY] if catalogue else [])
    own = Place(state, settings.roots, settings.roots)
    if not (found := Overlaps(settings, state).owner()):
        return [own]
    claim, wanted = found
    owner = Place(claim.state, claim.roots, wanted if is_named else claim.roots)
    if slot is Slot.IN_FORCE:
        return [owner]
    trial = own._replace(state=_trial_state(claim.state, settings))
    return [owner] if own == owner else [trial, owner] if state.resolve() == claim.state else [trial, own, owner]


def library_holding(photo: Path, settings: Settings) -> list[str] | None:
    """The folders of another library that we know, if the photo lies there and not in the config's."""
    folder = Path(real_path(photo.expanduser().parent))
    if settings.state_dir or any(map(folder.is_relative_to, settings.roots)) or not photo.expanduser().exists():
        return None
    states = known_states()
    tagging = [claim.roots for known in states for claim in known.claims if claim.place_of(str(folder))]
    indexing = [[root] for known in states for root in known.roots if folder.is_relative_to(root)]
    return next(iter(tagging + indexing), None)
