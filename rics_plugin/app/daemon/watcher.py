"""Collects file system events as hints of where a pass should look. The timed scan is the truth."""

import logging
import os
import threading
import time
from collections.abc import Sequence

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver

from rics_plugin.core.errors import cause
from rics_plugin.library.paths import Patterns
from rics_plugin.library.scan import MEDIA_SUFFIXES, is_clutter, split_suffix
from rics_plugin.sidecars.base import SidecarFolder, formats_beside_photos

log = logging.getLogger(__name__)

MOST_HINTS = 5000  # beyond them a full scan is hardly slower
# Opening and closing are left out, since merely reading a photo raises them.
_EVENTS: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
    events.DirCreatedEvent,
    events.DirMovedEvent,
    events.DirDeletedEvent,
    events.EventsLostEvent,
]


class Watcher(events.FileSystemEventHandler):
    def __init__(self, roots: Sequence[str], exclude: Patterns, folder: SidecarFolder | None = None) -> None:
        self._prefixes = [os.path.join(root, "") for root in roots]
        self._sidecars = {os.path.join(folder.path, ""): folder.format.written} if folder else {}
        self._suffixes = MEDIA_SUFFIXES.union(formats_beside_photos())
        self._exclude = exclude
        self._observer: BaseObserver | None = None
        self._lock = threading.Lock()
        self._paths: set[str] | None = set()
        self.last_event = 0.0

    def start(self) -> bool:
        """Returns whether events will come."""
        observer = Observer()
        try:
            for prefix in filter(os.path.isdir, [*self._prefixes, *self._sidecars]):
                observer.schedule(self, os.path.dirname(prefix), recursive=True, event_filter=_EVENTS)
            observer.start()
            self._observer = observer
        except OSError as error:
            observer.unschedule_all()
            log.warning(
                "Cannot watch for changes (%s), so only timed scans will find them. On Linux, raise "
                "fs.inotify.max_user_watches and fs.inotify.max_user_instances with sysctl.",
                cause(error),
            )
        return self._observer is not None

    def stop(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer.join()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        for path in map(os.fsdecode, filter(None, (event.src_path, event.dest_path))):
            if self._matters(path, event.is_directory):
                # Neither a folder that has left nor a file in the sidecar folder says which photos it concerns.
                is_vague = event.is_directory and not isinstance(event, events.DirCreatedEvent)
                self._note(None if is_vague or path.startswith(tuple(self._sidecars)) else path)

    def on_events_lost(self, event: events.FileSystemEvent) -> None:
        self._note(None)

    def _matters(self, path: str, is_folder: bool) -> bool:
        if path.startswith(tuple(self._sidecars)):
            return not is_folder and path.endswith(tuple(self._sidecars.values()))
        inside = next((path[len(prefix) :] for prefix in self._prefixes if path.startswith(prefix)), "")
        suffix = split_suffix(path)[1]
        if not (is_folder or suffix in self._suffixes) or any(map(is_clutter, inside.split(os.sep))):
            return False
        if is_folder or suffix in MEDIA_SUFFIXES:
            return not self._exclude.matches(path, is_folder)
        return not self._exclude.matches(os.path.dirname(path), is_folder=True)  # as in a scan

    def _note(self, path: str | None) -> None:
        with self._lock:
            if path is None or self._paths is None or len(self._paths) >= MOST_HINTS:
                self._paths = None
            else:
                self._paths.add(path)
            self.last_event = time.monotonic()

    @property
    def has_hints(self) -> bool:
        return self._paths is None or bool(self._paths)

    def take_hints(self) -> frozenset[str] | None:
        """What has changed since the last call, or None if only a full scan can tell."""
        with self._lock:
            paths, self._paths = self._paths, set()
        return None if paths is None else frozenset(paths)
