"""Reads another program's SQLite database, whether that runs or not, and makes or changes no file beside it."""

import contextlib
import os
import shutil
import sqlite3
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from rics_plugin.core.sqlite import connect
from rics_plugin.library.scan import database_stamps

T = TypeVar("T")
_ATTEMPTS = 5
_PATIENCE_SECONDS = 2.0  # a lock that lasts longer is held for as long as the program runs
_WRITE_AHEAD = b"\2\2"  # the file format's versions, at byte 18 of the header


def files_of(database: Path) -> list[str]:
    return [f"{database}{ending}" for ending in ("", "-wal")]


class HostsFile:
    """No connection outlasts a question, so the program is free to write and to tidy up as it quits."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._scratch = contextlib.ExitStack()
        self._copy: tuple[object, Path] | None = None

    def close(self) -> None:
        self._copy = None
        self._scratch.close()

    def version(self) -> object:
        """Changes whenever the program writes."""
        headers = [self._start(f"{self.path}{ending}") for ending in ("", "-wal", "-shm")]  # they count the commits
        return headers, database_stamps(files_of(self.path))

    def ask(self, question: Callable[[sqlite3.Connection], T]) -> T:
        """All its queries see one moment. It may be called again. Raises sqlite3.Error or OSError."""
        for _ in range(_ATTEMPTS):
            version = self.version()
            try:
                db, is_still = self._open(version)
                with contextlib.closing(db):
                    db.text_factory = lambda data: data.decode(errors="replace")
                    answer = question(db)
                if is_still or self.version() == version:
                    return answer
            except (sqlite3.DatabaseError, FileNotFoundError):
                if self.version() == version:
                    raise
        raise sqlite3.OperationalError("it keeps changing")

    def _open(self, version: object) -> tuple[sqlite3.Connection, bool]:
        """With whether the view is sure to stay still."""
        self.path.stat()  # names the cause better than SQLite does
        if self._start(self.path)[18:20] == _WRITE_AHEAD and not os.path.exists(f"{self.path}-wal"):
            # Even a reader would make a log and an index, which stay, and may be ones that the owner cannot write.
            return connect(self.path, "immutable=1"), False
        if not (self._copy and self._copy[0] == version):
            with contextlib.suppress(sqlite3.OperationalError):
                return _begun(connect(self.path, "mode=ro&readonly_shm=1", _PATIENCE_SECONDS)), True
            # The program holds it alone, or has left a log that only a writer can take in.
            self._copy = version, self._copied()
        return _begun(connect(self._copy[1], "mode=rw")), self.version() == version

    def _copied(self) -> Path:
        self.close()
        copy = Path(self._scratch.enter_context(tempfile.TemporaryDirectory(prefix="rics-")), "copy")
        for ending in ("", "-wal", "-journal"):
            if not ending or os.path.exists(f"{self.path}{ending}"):
                shutil.copyfile(f"{self.path}{ending}", f"{copy}{ending}")
        return copy

    @staticmethod
    def _start(file: Path | str) -> bytes:
        """Only while no connection is open, since closing a file drops all that a process has locked in it."""
        with contextlib.suppress(OSError), open(file, "rb", buffering=0) as stream:
            return stream.read(48)
        return b""


def glance_at(path: Path, question: Callable[[sqlite3.Connection], T]) -> T | None:
    """Leaves it to the pass to report a fault."""
    with contextlib.closing(HostsFile(path)) as file, contextlib.suppress(sqlite3.Error, OSError):
        return file.ask(question)
    return None


def _begun(db: sqlite3.Connection) -> sqlite3.Connection:
    try:
        db.execute("BEGIN")
        db.execute("SELECT count(*) FROM sqlite_master")
    except sqlite3.Error:
        db.close()
        raise
    return db
