"""Takes our tags out of a library again. It finds them in the sidecars, so it needs no state."""

import contextlib
import operator
from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import NamedTuple

from rics_plugin.config import Settings
from rics_plugin.core.errors import BadFileError, HostError, RicsError, cause
from rics_plugin.core.progress import track
from rics_plugin.hosts.base import Visit, if_readable
from rics_plugin.hosts.found import hosts_of
from rics_plugin.library.scan import Scan, scan_mounted
from rics_plugin.sidecars.base import sidecar_folder
from rics_plugin.sidecars.files import Attempts, only_count
from rics_plugin.sidecars.folder import FolderFormat
from rics_plugin.sidecars.names import SidecarNames
from rics_plugin.sidecars.xmp.merge import Merger, read_sidecar
from rics_plugin.sidecars.xmp.undo import Seeds, has_ours, removal
from rics_plugin.store.catalogue import HOST_DATABASES, Catalogue
from rics_plugin.store.owners import Overlaps, own_state, state_to_try
from rics_plugin.store.records import Problem, list_problems
from rics_plugin.store.state import daemon_lock, editing, is_held, writing
from rics_plugin.store.takeover import opened, release


class Cleaned(NamedTuple):
    edited: int
    deleted: int
    on_server: int
    host_error: str | None
    notes: list[str]
    problems: list[Problem]


def clean(settings: Settings) -> Cleaned:
    overlaps = Overlaps(settings.model_copy(update={"exclude": ()}), state := own_state(settings))
    overlaps.refuse_if_inside()
    for own in (state, *(folder.state for folder in overlaps.inner)):
        if own.exists() and is_held(daemon_lock(own)):
            raise RicsError(f"`rics watch` is running here (state: {own}), and would tag again. Stop it first.")
    with writing(state, settings.roots) as catalogue:
        cleaned = _clean(catalogue, settings, Attempts(operator.call), lambda visit: visit)
        release(catalogue, settings.roots, server_knows=not cleaned.host_error)
        for folder in overlaps.inner:
            with opened(folder.state, catalogue, editing) as other:
                assert other
                release(other, [folder.root], server_knows=not cleaned.host_error)
    return cleaned


def preview_clean(settings: Settings) -> Cleaned:
    with writing(state_to_try(settings, is_folder_named=True), settings.roots) as catalogue:
        return _clean(catalogue, settings, Attempts(only_count), if_readable)


def _clean(catalogue: Catalogue, settings: Settings, attempt: Attempts, vetted: Callable[[Visit], Visit]) -> Cleaned:
    scan, folder, changes = scan_mounted(settings.roots), sidecar_folder(settings), []
    host = hosts_of(settings, catalogue.notes[HOST_DATABASES])
    tagged, stamps = _tagged(scan, attempt), scan.photos | scan.videos
    names = SidecarNames(scan.sidecars, host.dialects)
    users, notes, on_server, host_error = names.users(stamps), list[str](), 0, None
    photos = set(chain.from_iterable(users[sidecar] for sidecar in tagged))
    with contextlib.closing(host.visit(catalogue, lambda: scan.photos, nothing_moved=False)) as visit:
        if tagged:
            seeds = Seeds.of(catalogue, {photo: stamps[photo] for photo in sorted(photos)}, settings.workers)
            merger = Merger(seeds, vetted(visit).databases, catalogue.synced.all(), names)
            for path in track(tagged, "Cleaning", len(tagged)):
                change = attempt(path, partial(removal, path, users[path], merger, seeds, catalogue.folder))
                changes += [change.deletes] * change.altered if change else []
        if folder and isinstance(format := folder.format, FolderFormat):
            for path in track(files := sorted(folder.files()), "Cleaning the sidecar folder", len(files)):
                change = attempt(path, partial(format.change, path, None))
                changes += [change.deletes] * change.altered if change else []
        try:  # last, or a server's next index could bring a label back from a sidecar
            attempt.perform((change := visit.untagging(photos, notes)).make)
            on_server = change.altered
        except HostError as error:
            host_error = str(error)
    problems = list_problems(failed=attempt.failed | scan.unlisted, held_back=attempt.held_back)
    return Cleaned(changes.count(False), changes.count(True), on_server, host_error, notes, problems)


def _tagged(scan: Scan, attempt: Attempts) -> list[str]:
    found = []
    for path in track(sorted(scan.sidecars), "Reading sidecars", len(scan.sidecars)):
        try:
            found += [path] if (packet := read_sidecar(path)[0]) and has_ours(packet) else []
        except (BadFileError, OSError) as error:
            attempt.failed[path] = cause(error)
    return found
