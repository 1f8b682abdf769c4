"""How the last pass and the last dry run ended, and the settings that their decisions rest on."""

import contextlib
from collections.abc import Iterator
from enum import Enum
from typing import Any

from rics_plugin.config import Settings
from rics_plugin.core.errors import NotOwnerError, RicsError
from rics_plugin.store.catalogue import Catalogue, Note
from rics_plugin.store.records import PassReport

_UNDER_WAY = Note[str | None]("failure if cut short", None)  # the name of the note that then applies
_CUT_SHORT = "it was cut short."
_GIVE_MARKS = {"always_keep", "exclude", "host", "sidecar"}
# What the reports of earlier releases lack.
_ADDED_TO_REPORTS: dict[str, Any] = dict.fromkeys(("on_top", "over_budget", "now_keep", "now_archive"), 0)
_ADDED_TO_REPORTS |= {"hosts": [], "written_for": "", "learnt": [], "second_look": None}


class Slot(Enum):
    """A state holds two sets of decisions. The value is what their stored names begin with."""

    IN_FORCE = ""
    DRY_RUN = "draft "

    @property
    def command(self) -> str:
        return "`rics run --dry-run`" if self is Slot.DRY_RUN else "`rics run`"


class PassLog:
    def __init__(self, catalogue: Catalogue, slot: Slot = Slot.IN_FORCE) -> None:
        self._catalogue, self._notes = catalogue, catalogue.notes
        self._failure = Note[str | None](f"{slot.value}failure", None)
        self._settings = Note[dict[str, Any]](f"{slot.value}settings", {})
        self._report = Note[dict[str, Any]]("last dry run" if slot is Slot.DRY_RUN else "last pass", {})

    def report(self) -> PassReport | None:
        """None until one has gone through."""
        stored = self._notes[self._report]
        return PassReport(**_ADDED_TO_REPORTS | stored) if stored else None

    def save_report(self, report: PassReport | None) -> None:
        self._notes[self._report] = report._asdict() if report else {}

    def settings(self) -> Settings | None:
        """None where the decisions are those of release 0.2.0 or earlier."""
        return Settings.model_validate(stored) if (stored := self._notes[self._settings]) else None

    def save_settings(self, settings: Settings) -> None:
        """Those that say where the user's marks are and what they mean. A later command may be given another config."""
        self._notes[self._settings] = settings.model_dump(mode="json", include=_GIVE_MARKS)

    @contextlib.contextmanager
    def ending_noted(self) -> Iterator[None]:
        """For the holder of the pass lock. A dry run that goes through does not make up for a pass that did not."""
        if killed := self._notes[_UNDER_WAY]:
            self._notes[Note[str | None](killed, None)] = _CUT_SHORT
        self._notes[_UNDER_WAY] = self._failure.name
        self._catalogue.commit()
        try:
            yield
        except RicsError as error:  # a call on a part of the library says nothing against its decisions
            self._end(self._notes[self._failure] if isinstance(error, NotOwnerError) else str(error))
            raise
        self._end(None)

    def _end(self, failure: str | None) -> None:
        self._notes[self._failure], self._notes[_UNDER_WAY] = failure, None
        self._catalogue.commit()

    def ending(self) -> tuple[str | None, bool]:
        """Why the last one that ended stopped, and whether another has begun since."""
        return self._notes[self._failure], self._notes[_UNDER_WAY] == self._failure.name

    def why_stopped(self) -> str | None:
        """For the holder of the pass lock."""
        failure, has_begun = self.ending()
        return _CUT_SHORT if has_begun else failure
