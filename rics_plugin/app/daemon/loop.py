"""Decides when to run a pass: on file events, config edits, changes in the host, and a timer."""

import contextlib
import json
import logging
import threading
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import Any

from filelock import Timeout

from rics_plugin.app.configuration import ConfigSource
from rics_plugin.app.daemon.idle import IdleLook
from rics_plugin.app.daemon.pass_process import PassProcess, Result
from rics_plugin.app.daemon.watcher import Watcher
from rics_plugin.app.passes.options import Options
from rics_plugin.config import Settings
from rics_plugin.core.errors import NotOwnerError, RicsError, UsageError
from rics_plugin.hosts.found import hosts_of
from rics_plugin.library.paths import Patterns
from rics_plugin.library.scan import database_stamps, folder_identity, stamp_of
from rics_plugin.sidecars.base import sidecar_folder
from rics_plugin.store.owners import state_to_write
from rics_plugin.store.records import PassReport
from rics_plugin.store.state import daemon_lock, health_file

log = logging.getLogger(__name__)

TICK_SECONDS, QUIET_SECONDS = 0.2, 0.3
SETTLE_SECONDS, FINISH_SECONDS = 2.0, 3.0
LONGEST_DELAY_SECONDS = 30.0  # a long import must not put every pass off
# Timed scans come as often as they can for a quarter percent of a core.
SHORTEST_PAUSE_SECONDS, PAUSE_PER_SECOND_OF_WORK = 60.0, 400
RETRY_SECONDS = 5.0  # after a fault; the pause doubles


class Daemon:
    def __init__(self, source: ConfigSource, report: Callable[[PassReport], None]) -> None:
        self._source, self._report = source, report
        self._options = Options(is_folder_named=source.library is not None, settle_seconds=SETTLE_SECONDS)
        self._config_stamp = stamp_of(source.file)
        self._settings = source.load()
        self._state = state_to_write(self._settings, self._options.is_folder_named)
        self._health: dict[str, Any] = dict.fromkeys(("last_scan", "gets_events", "config_error", "error"))
        self._lasting: PassReport | None = None
        self._host_files: list[str] = []
        self._new_config = True
        self._last_good: tuple[Settings, Path] | None = None
        self._faults, self._idle_seconds = 0, 0.0
        self._idle_look = IdleLook()
        self.stopping = threading.Event()

    def run(self) -> None:
        while not self.stopping.is_set():
            self._state.mkdir(mode=0o700, parents=True, exist_ok=True)
            settings = self._settings
            watcher = Watcher(settings.roots, Patterns(settings.exclude, settings.roots), sidecar_folder(settings))
            try:
                with daemon_lock(self._state).acquire(timeout=2):
                    watched = self._watched()
                    self._note(gets_events=watcher.start())
                    log.info("Watching %s", ", ".join(settings.roots))
                    self._follow(watcher, watched)
            except Timeout:
                running = f"another `rics watch` is already running for this library (state: {self._state})"
                raise RicsError(running) from None
            finally:
                self._idle_look.stop()
                watcher.stop()

    def _watched(self) -> list[object]:
        """When this changes the watch is set up anew: one on a disk that went away stays silent for good."""
        folders = filter(None, (*self._settings.roots, self._settings.sidecar.own_folder))
        return [self._settings.exclude, self._state, *map(folder_identity, folders)]

    def _follow(self, watcher: Watcher, watched: list[object]) -> None:
        due_since: float | None = None
        next_scan, is_in_step, database = 0.0, False, list[tuple[int, int]]()
        while not self.stopping.is_set():
            self._reload_config()
            if self._watched() != watched:
                return
            now = time.monotonic()
            if due_since is None and (watcher.has_hints or database_stamps(self._host_files) != database):
                due_since = now
            quiet = now - watcher.last_event >= QUIET_SECONDS
            is_due = due_since is not None and (quiet or now - due_since > LONGEST_DELAY_SECONDS)
            if not (self._new_config or is_due or now >= next_scan):
                if self._idle_look.go_on(self._settings, self._state):
                    due_since = due_since or now
                self.stopping.wait(TICK_SECONDS)
                continue
            self._idle_look.stop()
            self._host_files, hints = hosts_of(self._settings).watched_files(), watcher.take_hints()
            if not (is_in_step and self._health["gets_events"] and now < next_scan):
                hints = None
            database, due_since, result = database_stamps(self._host_files), None, self._pass(hints)
            is_in_step = bool(result and result.report)  # or the hints that it took are lost
            self._idle_look.note(result.report if result else None, scanned=hints is None)
            if result:
                after = time.monotonic() + self._pause_after(result, scanned=hints is None)
                next_scan = after if hints is None else min(next_scan, after)
            else:
                next_scan = 0

    def _pass(self, hints: frozenset[str] | None) -> Result | None:
        """None if it was cut short: after a config edit, an hour of indexing must not end in stale decisions."""
        options = replace(self._options, hints=hints, hooks_only_on_change=not self._new_config)
        try:
            with contextlib.closing(PassProcess(self._settings, options)) as child:
                if not (result := self._wait_for(child)):
                    return None
        except OSError as error:  # no memory for a process, or no room for its files
            result = Result(error=f"a pass could not be started: {error}")
        if result.not_owner:  # a library around this one has taken it over
            raise NotOwnerError(result.error)
        if result.wrong_config and self._last_good and self._new_config:  # an unknown model, say
            self._refuse(str(result.error))
            self._settings, self._state = self._last_good
            self._last_good = None
            return None
        if result.wrong_config and not self._health["last_scan"]:
            raise UsageError(result.error)
        if result.report:
            self._last_good = self._settings, self._state
        if result.error and result.error != self._health["error"]:
            log.error("%s", result.error)
        finished = datetime.now().astimezone().isoformat(timespec="seconds")
        self._note(error=result.error, last_scan=self._health["last_scan"] if result.error else finished)
        if result.report:
            self._tell(result.report)
        self._new_config = False
        return result

    def _wait_for(self, child: PassProcess) -> Result | None:
        """When the daemon is stopped, a short pass may finish, since `list` refuses after one that was cut short."""
        try:
            while not (result := child.result(TICK_SECONDS)):
                if self.stopping.is_set():
                    return child.result(FINISH_SECONDS)
                if self._reload_config():
                    return None
        except KeyboardInterrupt:
            child.result(FINISH_SECONDS)
            raise
        return result

    def _tell(self, report: PassReport) -> None:
        """A pass that found nothing new, as one after our own writes does, goes unreported."""
        lasting = report._replace(finished="", embedded=0, written=0, offers=[])
        if self._new_config or report.embedded or report.written or lasting != self._lasting:
            self._report(report)
        self._lasting = lasting

    def _pause_after(self, result: Result, scanned: bool) -> float:
        if (report := result.report) and report.still_copying:
            return QUIET_SECONDS
        if scanned and not (report and (report.embedded or report.written)):
            self._idle_seconds = result.seconds  # what the next timed scan will cost
        pause = max(SHORTEST_PAUSE_SECONDS, PAUSE_PER_SECOND_OF_WORK * self._idle_seconds)
        self._faults = self._faults + 1 if not report or report.failed or report.host_error else 0
        if self._faults:
            return min(RETRY_SECONDS * 2.0 ** min(self._faults - 1, 20), pause)
        return pause

    def _reload_config(self) -> bool:
        stamp = stamp_of(self._source.file)
        # Editors truncate or remove the file as they save, and a blank config means `keep: auto`.
        if stamp is None or stamp == self._config_stamp or not stamp.size:
            return False
        if self.stopping.wait(QUIET_SECONDS) or stamp_of(self._source.file) != stamp:
            return False
        self._config_stamp = stamp
        try:
            settings = self._source.load()
            state = state_to_write(settings, self._options.is_folder_named)
        except RicsError as error:
            self._refuse(str(error))
            return False
        self._note(config_error=None)
        changed = settings != self._settings
        self._settings, self._state, self._new_config = settings, state, self._new_config or changed
        return changed

    def _refuse(self, error: str) -> None:
        log.error("%s\nThe last good config stays in force.", error)
        self._note(config_error=error)

    def _note(self, **health: Any) -> None:
        """For `status`. A full disk must not stop the daemon."""
        self._health |= health
        with contextlib.suppress(OSError):
            temporary = health_file(self._state).with_suffix(".tmp")
            temporary.write_text(json.dumps(self._health))
            temporary.replace(health_file(self._state))
