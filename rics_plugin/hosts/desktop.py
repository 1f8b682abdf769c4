"""What the hosts have in common that keep a database on this machine."""

import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

from rics_plugin.core.errors import HostError
from rics_plugin.hosts.base import Delivery, EditCheck, Finding, Host, Tags, Visit
from rics_plugin.hosts.sqlite import HostsFile, files_of
from rics_plugin.library.scan import Scan, database_stamps
from rics_plugin.store.catalogue import HOST_DATABASES, Catalogue, Note

T = TypeVar("T")
R = TypeVar("R")
Reader = TypeVar("Reader", bound="RecordReader[Any]")


# For other formats, a value that a host lacks may be one that it cannot read.
FULLY_READ = {".jpg", ".jpeg", ".jpe", ".tif", ".tiff", ".png", ".heic", ".dng"}


class UnreadableDatabaseError(HostError):
    def __init__(self, title: str, problem: str) -> None:
        self.problem = problem
        self.remedy = (
            f"Set host.database in the config to the right file. Or have {title} write all its metadata to files, "
            f"then set host.writes_metadata: true. If you do not use {title} for these photos, set host.name: none."
        )
        super().__init__(
            f"{problem}, so no sidecar was written: stars, captions and tags that only {title} holds would not count, "
            f"and could be overwritten. {self.remedy}"
        )

    def finding(self, host: Host) -> Finding:
        if host.settings.writes_metadata:
            message = "Its database cannot be read, and you have confirmed that it writes to files."
            return Finding("ok", host.settings.name, message)
        return Finding("problem", host.settings.name, self.problem, self.remedy)


def count_known(check: str, database: Path, known: int, scan: Scan, remedy: str) -> Finding:
    message = f"{database} has {known:,} of the {len(scan.photos):,} photo files."
    return Finding("ok", check, message) if known or not scan.photos else Finding("warning", check, message, remedy)


def overlap(folders: Iterable[str], roots: Sequence[str]) -> bool:
    """Whether one of these lies in one of the roots, or around it."""
    tops = [Path(root) for root in roots]
    return any(own.is_relative_to(top) or top.is_relative_to(own) for own in map(Path, folders) for top in tops)


class RecordReader(Generic[R]):
    """Gives a record for each photo, as of that moment: the user may be at work in the host during a long pass."""

    def __init__(self, title: str, *files: Path) -> None:
        self._title, self._files = title, [HostsFile(file) for file in files]
        self._last: tuple[object, set[str], dict[str, R]] = (None, set(), {})

    def close(self) -> None:
        for file in self._files:
            file.close()

    def version(self) -> object:
        return [file.version() for file in self._files]

    def ask(self, question: Callable[[sqlite3.Connection], T], file: int = 0) -> T:
        try:
            return self._files[file].ask(question)
        except (sqlite3.Error, OSError) as error:
            problem = f"{self._files[file].path}: {self._title}'s database cannot be read ({error})"
            raise UnreadableDatabaseError(self._title, problem) from error

    def read_records(self, paths: set[str]) -> dict[str, R]:
        raise NotImplementedError

    def records(self, paths: Iterable[str]) -> dict[str, R]:
        """A pass asks for some hundred photos, and then again for each of them."""
        wanted, version, (read_at, asked, found) = set(paths), self.version(), self._last
        if version != read_at or not wanted <= asked:
            self._last = version, wanted, (found := self.read_records(wanted))
        return {path: found[path] for path in wanted if path in found}

    def watch(self, paths: Iterable[str], said: Callable[[R], object]) -> EditCheck:
        """`said` leaves out of a record what the host changes by itself."""
        then = self.records(paths)
        return lambda some: any(
            path not in then or said(then[path]) != said(now) for path, now in self.records(some).items()
        )


class DesktopVisit(Visit):
    """`files` are those of the database, the main one first, and `settings` the host's own that matter."""

    def __init__(self, host: Host, catalogue: Catalogue, files: Sequence[Path], settings: object) -> None:
        self.host, self.catalogue, name = host, catalogue, host.settings.name
        self._last_seen, self._note = catalogue.notes[HOST_DATABASES].get(name), Note(f"{name} state", "")
        self.database_files: Mapping[str, str] = {name: str(files[0])} if files else {}
        self._state = ascii((settings, [database_stamps(files_of(file)) for file in files])) if files else ""
        self.is_new = bool(files) and str(files[0]) != self._last_seen
        self.is_unchanged = bool(files) and not self.is_new and self._state == catalogue.notes[self._note]

        self._readers: list[RecordReader[Any]] = []

    def closing(self, reader: Reader) -> Reader:
        self._readers.append(reader)
        return reader

    def close(self) -> None:
        for reader in self._readers:
            reader.close()

    def if_there(self, opening: Callable[[], T | None]) -> T | None:
        """None if it has no database, or one that the user has told us to do without."""
        try:
            if (opened := opening()) is None and self._last_seen:  # its stars must not simply lapse
                problem = f"{self._last_seen}: {self.host.title}'s database was here last time, and is gone"
                raise UnreadableDatabaseError(self.host.title, problem)
        except UnreadableDatabaseError:
            if not self.host.settings.writes_metadata:
                raise
            self._state = ""
            return None
        return opened

    def publish(self, tags: Tags) -> Delivery:
        self.catalogue.notes[self._note] = self._state
        return Delivery()
