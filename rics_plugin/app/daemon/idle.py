"""Completes the second look between passes."""

import logging
from pathlib import Path

from rics_plugin.app.daemon.pass_process import PassProcess
from rics_plugin.config import Settings
from rics_plugin.store.records import PassReport

log = logging.getLogger(__name__)


class IdleLook:
    def __init__(self) -> None:
        self._child: PassProcess | None = None
        self._lacking = 0
        self._has_ended = self._is_announced = False

    def note(self, report: PassReport | None, scanned: bool) -> None:
        """Photos that one go could not read wait for the next timed scan, or for more to come."""
        lacking = report.photos - report.second_look if report and report.second_look is not None else 0
        self._has_ended &= not (scanned or lacking > self._lacking)
        self._lacking = lacking

    def go_on(self, settings: Settings, state: Path) -> bool:
        """True once, when it has come to its end and a pass should follow."""
        if self._child and (result := self._child.result(0)):
            if result.error:
                log.error("The second look stopped: %s", result.error)
            self.stop()
            self._has_ended, self._is_announced = True, bool(result.error)
            return True
        if self._lacking and not (self._child or self._has_ended):
            if not self._is_announced:
                log.info("Taking the second look at %d photos, for your phrases.", self._lacking)
            self._is_announced = True
            try:
                self._child = PassProcess(settings, state)
            except OSError:  # no memory for a process
                self._has_ended = True
        return False

    def stop(self) -> None:
        if self._child:
            self._child.close()
        self._child = None
