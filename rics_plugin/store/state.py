"""Finds a library's state folder, and lets one process at a time write to it."""

import contextlib
import hashlib
import logging
import os
import re
import sqlite3
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import platformdirs
from filelock import FileLock, Timeout

from rics_plugin.config import Settings
from rics_plugin.core.errors import DamagedStateError, RicsError, UsageError
from rics_plugin.core.system import real_path
from rics_plugin.library.scan import stamp_of
from rics_plugin.store.catalogue import CATALOGUE_NAME, FORMAT_VERSION, LIBRARY, Catalogue
from rics_plugin.store.passes import PassLog, Slot

log = logging.getLogger(__name__)


def find_state(settings: Settings) -> Path:
    """With no library named, the state that was last written to."""
    if settings.state_dir:
        return settings.state_dir
    states, roots = default_states(), settings.roots
    if not roots:
        if not states:
            raise UsageError("no library yet: start with `rics run FOLDER`")
        return states[0]
    if (own := data_folder() / "libraries" / state_name(roots[0])) in states:
        return own
    # A library stays the same one when a folder is added to it, or when it is mounted elsewhere.
    for state in states:
        with contextlib.suppress(RicsError), reading(state) as catalogue:
            if catalogue and any(root in catalogue.roots.known() or _former_root(catalogue, root) for root in roots):
                return state
    return own


def state_name(folder: str) -> str:
    name = re.sub(r"[^\w-]+", "-", os.path.basename(folder), flags=re.ASCII)[:40]
    return f"{name}-{hashlib.sha256(os.fsencode(folder)).hexdigest()[:8]}"


def locate_state(settings: Settings) -> Path:
    """A folder that we never saw is a wrong call. One that we did see is a disk that went away."""
    if not settings.roots:
        raise UsageError("no library: name a folder, as in `rics run ~/Pictures`, or set one with `rics init FOLDER`")
    state = find_state(settings)
    for root in settings.roots:
        if not os.path.isdir(root):
            with contextlib.suppress(DamagedStateError), reading(state) as catalogue:
                if not catalogue or root not in catalogue.roots.known():
                    raise UsageError(f"library: found '{root}', which is not a folder; accepted: a folder of photos")
    return state


def data_folder() -> Path:
    return platformdirs.user_data_path("rics", appauthor=False)


def default_states() -> list[Path]:
    """The one last written to comes first."""
    catalogues = data_folder().glob(f"libraries/*/{CATALOGUE_NAME}")
    return [file.parent for file in sorted(catalogues, key=os.path.getmtime, reverse=True)]


def _former_root(catalogue: Catalogue, root: str) -> int | None:
    """A known root whose files are gone from there and found here."""
    from rics_plugin.store.decisions import DecisionStore  # NumPy takes a while to import

    for folder, number in catalogue.roots.known().items():
        if real_path(folder) == root:  # a link was left in its place, or it was spelt otherwise
            return number
        decisions = DecisionStore(catalogue).part(number, "/").decisions_by_file()
        rows = catalogue.db.execute("SELECT path, size FROM files WHERE root = ? ORDER BY content", (number,))
        shuffled = ((os.fsdecode(path), size) for path, size in rows)
        staying = (file for file in shuffled if decisions.get(f"/{file[0]}") != "archive")
        sample = list(islice(staying, 50))
        stamps = ([(stamp_of(os.path.join(base, path)), size) for path, size in sample] for base in (root, folder))
        here, there = (sum(bool(stamp and stamp.size == size) for stamp, size in own) for own in stamps)
        if here > len(sample) / 2 and not there:
            return number
    return None


@contextlib.contextmanager
def _opened(state: Path, writable: bool) -> Iterator[Catalogue]:
    try:
        with contextlib.closing(Catalogue(state, writable)) as catalogue:
            if (found := catalogue.format) > FORMAT_VERSION:
                problem = f"made by a newer rics (format {found}); upgrade rics to use it"
                raise RicsError(f"{state / CATALOGUE_NAME}: {problem}")
            if writable:
                catalogue.db.execute("PRAGMA journal_mode = WAL")  # lets `status` read during a pass
            if writable and found < FORMAT_VERSION:
                from rics_plugin.store.migration import bring_up_to_date  # NumPy takes a while to import

                bring_up_to_date(catalogue)
            yield catalogue
    except sqlite3.OperationalError as error:
        raise RicsError(f"{state / CATALOGUE_NAME}: {error}") from error
    except sqlite3.DatabaseError as error:
        if type(error) is not sqlite3.DatabaseError:  # its other subclasses are faults of ours
            raise
        for ending in ("-wal", "-shm", "") if writable else ():
            with contextlib.suppress(FileNotFoundError):
                os.replace(state / f"{CATALOGUE_NAME}{ending}", state / f"damaged.sqlite{ending}")
        remedy = "`rics run` indexes again, and adopts the decisions in the sidecars."
        raise DamagedStateError(f"{state / CATALOGUE_NAME}: {error}. {remedy}") from error


@contextlib.contextmanager
def glancing(state: Path) -> Iterator[Catalogue | None]:
    """Neither migrates nor waits, so only the notes and the roots can be relied on."""
    with contextlib.ExitStack() as stack:
        catalogue = stack.enter_context(_opened(state, False)) if os.path.exists(state / CATALOGUE_NAME) else None
        yield catalogue if catalogue and catalogue.format else None


@contextlib.contextmanager
def reading(state: Path) -> Iterator[Catalogue | None]:
    """Takes no lock, and sees what the last commit left. None before the first pass."""
    with glancing(state) as catalogue:
        is_outdated = catalogue and catalogue.format < FORMAT_VERSION
    if is_outdated:
        with editing(state):
            pass
    with glancing(state) as catalogue:
        if catalogue:
            catalogue.db.execute("BEGIN")  # from here on, it sees nothing of what a pass commits
        yield catalogue


@contextlib.contextmanager
def _locked(state: Path) -> Iterator[None]:
    lock = pass_lock(state)
    try:
        lock.acquire(timeout=1)
    except Timeout:
        log.info("Waiting for another rics process to finish its pass.")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


@contextlib.contextmanager
def editing(state: Path) -> Iterator[Catalogue]:
    with _locked(state), _opened(state, writable=True) as catalogue:
        yield catalogue


@contextlib.contextmanager
def writing(state: Path, roots: list[str]) -> Iterator[Catalogue]:
    state.mkdir(mode=0o700, parents=True, exist_ok=True)  # it holds captions, places and sketches
    with editing(state) as catalogue:
        for root in roots:
            if root not in catalogue.roots.known():
                catalogue.roots.put(root, _former_root(catalogue, root))
        catalogue.roots.use(roots)
        catalogue.notes[LIBRARY] = roots
        catalogue.commit()
        yield catalogue


@contextlib.contextmanager
def editing_if_free(state: Path) -> Iterator[Catalogue | None]:
    """None during a pass, or if the state is another user's."""
    with contextlib.ExitStack() as stack:
        catalogue = None
        with contextlib.suppress(OSError, RicsError):  # Timeout is one of the first
            stack.enter_context(pass_lock(state).acquire(blocking=False))
            catalogue = stack.enter_context(_opened(state, writable=True))
        yield catalogue


def why_stopped(state: Path, slot: Slot) -> str | None:
    """None if the last pass, or dry run, that ended went through."""
    with reading(state) as catalogue:
        failure, has_begun = PassLog(catalogue, slot).ending() if catalogue else (None, False)
    if has_begun:  # it is still at work, or has ended this moment, or was killed
        with contextlib.suppress(Timeout), pass_lock(state).acquire(blocking=False), reading(state) as catalogue:
            return PassLog(catalogue, slot).why_stopped() if catalogue else failure
    return failure


def pass_lock(state: Path) -> FileLock:
    return FileLock(state / "pass.lock")


def daemon_lock(state: Path) -> FileLock:
    return FileLock(state / "daemon.lock")


def health_file(state: Path) -> Path:
    return state / "daemon.json"


def is_held(lock: FileLock) -> bool:
    try:
        with lock.acquire(blocking=False):
            return False
    except Timeout:
        return True
