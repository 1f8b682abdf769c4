"""Checks a set-up without changing it."""

import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from rics_plugin.config import Settings
from rics_plugin.core.errors import DamagedStateError, RicsError, cause
from rics_plugin.core.system import patiently
from rics_plugin.hosts.base import Finding
from rics_plugin.hosts.found import hosts_of
from rics_plugin.library.paths import Patterns
from rics_plugin.library.scan import Scan, scan_library, temporary_in
from rics_plugin.models.head import Head
from rics_plugin.models.model import Model
from rics_plugin.signals.face_model import DOWNLOAD, REMEDY, WITHOUT, check_face_model
from rics_plugin.signals.taste.people import names_in
from rics_plugin.signals.taste.taste import read_interests
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.decisions import DecisionStore
from rics_plugin.store.owners import places_to_read
from rics_plugin.store.state import reading

WATCH_LIMIT = Path("/proc/sys/fs/inotify/max_user_watches")
_STATE_BYTES_PER_PHOTO = 8000


def examine_setup(settings: Settings) -> Iterator[Finding]:
    state, roots, _ = places_to_read(settings)[0]
    settings = settings.in_folders(roots)
    scan = scan_library(settings.roots, Patterns(settings.exclude, settings.roots))
    yield from check_library(settings, scan)
    yield from check_writing(settings, scan, state)
    for check in (check_watch_limit, check_hooks):
        yield from check(settings)
    try:
        with reading(state) as catalogue:
            if catalogue:
                catalogue.roots.use(settings.roots)
            yield from check_model(settings, names_in(DecisionStore(catalogue).ledger().names) if catalogue else set())
            yield from check_faces(settings, catalogue)
            yield from hosts_of(settings).check(scan, catalogue, settings.workers)
    except DamagedStateError as error:
        yield from hosts_of(settings).check(scan, None, settings.workers)
        yield Finding("problem", "state", str(error), "Run `rics run`.")


def check_library(settings: Settings, scan: Scan) -> Iterator[Finding]:
    for place, why in sorted(scan.unlisted.items()):
        remedy = "Mount its disk, correct library in the config, or let this user read it."
        yield Finding("problem", "library", f"{place}: {why}", remedy)
    if scan.photos:
        yield Finding("ok", "library", f"{len(scan.photos):,} photo files in {', '.join(settings.roots)}")
    elif not scan.unlisted:
        remedy = "Check library and exclude, and that its disk is mounted."
        yield Finding("warning", "library", "It holds no photo.", remedy)


def _cannot_write(folders: Iterable[str]) -> dict[str, str]:
    """By trying, since permissions say little on a network share."""
    causes = {}
    for folder in sorted(folders):
        try:  # not with tempfile, which on Windows tries new names without end where it may not write
            (trial := Path(temporary_in(folder))).touch(exist_ok=False)
            try:
                trial.write_bytes(b"rics")
            finally:
                patiently(trial.unlink)
        except OSError as error:
            causes[folder] = cause(error)
    return causes


def _existing(folder: Path) -> str:
    return str(next(filter(os.path.isdir, (folder, *folder.parents))))


def check_writing(settings: Settings, scan: Scan, state: Path) -> Iterator[Finding]:
    if own := settings.sidecar.own_folder:
        causes = _cannot_write([str(own if own.is_dir() else own.parent)])
    else:  # a trial file changes a folder's time, which makes hosts scan it, so only the tops get one
        folders = {os.path.dirname(path) for path in scan.photos}
        causes = {folder: "no permission" for folder in sorted(folders) if not os.access(folder, os.W_OK)}
        causes |= _cannot_write(folders.intersection(settings.roots) or sorted(folders)[:1])
    if causes:
        folder, why = next(iter(causes.items()))
        remedy = "Let this user write there. For a read-only library with PhotoPrism, use sidecar.format: yaml."
        message = f"{len(causes):,} folders cannot be written, such as {folder}: {why}"
        yield Finding("problem", "sidecars", message, remedy)
    else:
        yield Finding("ok", "sidecars", "Their folders can be written.")

    home, remedy = _existing(state), "Set state_dir to a folder with room that this user can write."
    free = shutil.disk_usage(home).free
    if why := _cannot_write([home]).get(home, ""):
        yield Finding("problem", "state", f"{home}: {why}", remedy)
    elif free < _STATE_BYTES_PER_PHOTO * len(scan.photos):
        yield Finding("warning", "state", f"{home}: only {free // 10**6:,} MB are free.", remedy)
    else:
        yield Finding("ok", "state", str(state))


def check_watch_limit(settings: Settings) -> Iterator[Finding]:
    if WATCH_LIMIT.exists():
        limit, folders = int(WATCH_LIMIT.read_text()), sum(1 for root in settings.roots for _ in os.walk(root))
        message = f"{folders:,} folders to watch, of the {limit:,} that all your programs share."
        if folders > limit / 2:
            remedy = f"As root: sysctl fs.inotify.max_user_watches={4 * folders}, and put that into /etc/sysctl.d."
            yield Finding("warning", "watch limit", f"{message} Past it, only timed scans find changes.", remedy)
        else:
            yield Finding("ok", "watch limit", message)


def check_faces(settings: Settings, catalogue: Catalogue | None) -> Iterator[Finding]:
    if settings.face_model:
        try:
            check_face_model(settings.face_model)
        except RicsError as error:
            yield Finding("problem", "faces", str(error), "Correct face_model, or take it out of the config.")
    elif catalogue and catalogue.notes[DOWNLOAD] == "":
        yield Finding("warning", "faces", f"The face detector could not be downloaded. {WITHOUT}", REMEDY)


def check_model(settings: Settings, names: set[str]) -> Iterator[Finding]:
    model = Model.named(settings.model)
    try:
        notes = read_interests(settings, Head.load(model), names)[1]
    except RicsError as error:
        yield Finding("problem", "interests", str(error), "Do as it says, or change the config.")
    else:
        yield from (Finding("warning", "interests", note, "Reword it in the config.") for note in notes)
    if model.is_exported():
        yield Finding("ok", "model", f"{model.name} is ready, and needs no network.")
    else:
        yield Finding("warning", "model", f"{model.name} is not set up yet.", "Run `rics run` once with a network.")


def check_hooks(settings: Settings) -> Iterator[Finding]:
    for command in settings.hooks.after_pass:
        program = command.words[0]
        if shutil.which(command.program):
            yield Finding("ok", "hooks", f"{program} can be run.")
        else:
            yield Finding("problem", "hooks", f"{program} is not found, or not executable.", "Give its full path.")
