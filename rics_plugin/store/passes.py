"""How the last pass and the last dry run ended, and the settings that their decisions rest on."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

from filelock import Timeout

from rics_plugin.config import Settings
from rics_plugin.core.errors import NotOwnerError, RicsError
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.state import pass_lock, reading

_UNDER_WAY = "failure if cut short"  # holds the name of the note that then applies
_CUT_SHORT = "it was cut short."
_GIVE_MARKS = {"always_keep", "exclude", "host", "sidecar"}


@contextlib.contextmanager
def ending_noted(catalogue: Catalogue, draft: bool) -> Iterator[None]:
    """For the holder of the pass lock. A dry run that goes through does not make up for a pass that did not."""
    if killed := catalogue.note(_UNDER_WAY):
        catalogue.put_note(killed, _CUT_SHORT)
    catalogue.put_note(_UNDER_WAY, name := _name("failure", draft))
    catalogue.commit()
    try:
        yield
    except RicsError as error:  # a call on a part of the library says nothing against its decisions
        _note_ending(catalogue, name, catalogue.note(name) if isinstance(error, NotOwnerError) else str(error))
        raise
    _note_ending(catalogue, name, None)


def _note_ending(catalogue: Catalogue, name: str, failure: str | None) -> None:
    catalogue.put_note(name, failure)
    catalogue.put_note(_UNDER_WAY, None)
    catalogue.commit()


def why_stopped(state: Path, draft: bool) -> str | None:
    """None if the last one that ended went through."""
    name = _name("failure", draft)
    with reading(state) as catalogue:
        if catalogue is None or catalogue.note(_UNDER_WAY) != name:
            return catalogue.note(name) if catalogue else None
        failure: str | None = catalogue.note(name)
    # It is still at work, or has ended this moment, or was killed.
    with contextlib.suppress(Timeout), pass_lock(state).acquire(blocking=False), reading(state) as catalogue:
        if catalogue:
            return _CUT_SHORT if catalogue.note(_UNDER_WAY) == name else catalogue.note(name)
    return failure


def save_settings(catalogue: Catalogue, settings: Settings, draft: bool) -> None:
    """Those that say where the user's marks are and what they mean. A later command may be given another config."""
    catalogue.put_note(_name("settings", draft), settings.model_dump(mode="json", include=_GIVE_MARKS))


def load_settings(catalogue: Catalogue, draft: bool) -> Settings | None:
    """None where the decisions are those of release 0.2.0 or earlier."""
    stored = catalogue.note(_name("settings", draft))
    return Settings.model_validate(stored) if stored else None


def _name(name: str, draft: bool) -> str:
    return f"draft {name}" if draft else name
