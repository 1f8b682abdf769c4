"""Takes our tags out of a library again. It finds them in the sidecars, so it needs no state."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from rics_plugin.app.ownership import opened, release
from rics_plugin.app.passes.apply import Writes
from rics_plugin.app.passes.report import list_problems
from rics_plugin.app.passes.scan import scan_mounted
from rics_plugin.config import Settings
from rics_plugin.core.errors import BadFileError, RicsError, cause
from rics_plugin.core.progress import track
from rics_plugin.hosts.digikam.collections import Locator
from rics_plugin.hosts.digikam.database import open_database
from rics_plugin.hosts.rest import ServerError
from rics_plugin.hosts.server import connected
from rics_plugin.library.patterns import Patterns
from rics_plugin.library.scan import Scan, yaml_files
from rics_plugin.library.xmp.packet import Packet
from rics_plugin.sidecars.files import SidecarNames, delete_sidecar, read_sidecar
from rics_plugin.sidecars.folder import tag_yaml
from rics_plugin.sidecars.xmp.merge import Edit, Merger
from rics_plugin.sidecars.xmp.seeds import Seeds
from rics_plugin.sidecars.xmp.undo import CREATED_PROPERTY, adds_nothing, has_ours, remove_ours
from rics_plugin.sidecars.xmp.writer import write_edit
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.owners import Neighbours, own_state, state_to_write
from rics_plugin.store.state import daemon_lock, editing, is_held, writing


@dataclass
class _Cleaner:
    catalogue: Catalogue
    dry_run: bool
    writes: Writes = field(default_factory=Writes)
    counts: Counter[str] = field(default_factory=Counter)

    def tagged(self, scan: Scan) -> list[str]:
        found = []
        for path in track(sorted(scan.sidecars), "Reading sidecars", len(scan.sidecars)):
            try:
                if (packet := read_sidecar(path)[0]) and has_ours(packet):
                    found.append(path)
            except (BadFileError, OSError) as error:
                self.writes.failed[path] = cause(error)
        return found

    def xmp(self, path: str, photos: list[str], names: SidecarNames, merger: Merger, seeds: Seeds) -> bool:
        # Through the merger, since this change too makes digiKam overwrite what only its database holds.
        edits = merger.merge({photo: seeds.contents.get(photo) for photo in photos}, names, None)[0]
        edit = next((edit for edit in edits if edit.path == path), None)
        if edit is None:
            packet, stamp = read_sidecar(path)
            if packet is None:
                return False
            edit = Edit(path, packet, stamp, photos)
        is_ours = edit.packet.get(CREATED_PROPERTY)
        remove_ours(edit.packet)
        originals = [Packet(seeds(seeds.contents[photo]).xmp) for photo in photos if photo in seeds.contents]
        can_go = (
            is_ours and not edit.replaced and any(adds_nothing(edit.packet, own) for own in originals or [Packet()])
        )
        if not self.dry_run:
            if can_go:
                delete_sidecar(path, edit.as_read)
            else:
                write_edit(edit, self.catalogue)
        self.counts["deleted" if can_go else "edited"] += 1
        return True

    def yaml(self, path: str) -> bool:
        if (content := tag_yaml(path, None, [], self.dry_run)) is not None:
            self.counts["edited" if content else "deleted"] += 1
        return content is not None


def clean(settings: Settings, dry_run: bool) -> dict[str, Any]:
    neighbours = Neighbours(settings.model_copy(update={"exclude": ()}), state := own_state(settings))
    if dry_run:
        state = state_to_write(settings, dry_run, is_folder_named=True)
    else:
        neighbours.refuse_if_inside()
        _refuse_if_watched([state, *(folder.state for folder in neighbours.inner)])
    with writing(state, settings.roots) as catalogue:
        cleaner, scan = _Cleaner(catalogue, dry_run), scan_mounted(settings, Patterns((), ()))
        tagged_photos = _clean_xmp(cleaner, scan, settings)
        for path in track(files := sorted(yaml_files(settings.sidecar.yaml_folder)), "Cleaning YAML", len(files)):
            cleaner.writes.attempt(path, partial(cleaner.yaml, path))
        on_server, host_error, notes = 0, None, []
        if settings.host.url:  # last, or its next index could bring a label back from a sidecar
            try:
                with connected(settings) as server:
                    # After a run in which the server was down, the sidecars no longer tell which photos were tagged.
                    on_server = server.clean(tagged_photos | catalogue.told().keys(), dry_run)
                    notes = server.notes
            except ServerError as error:
                host_error = str(error)
        if not dry_run:
            tables = () if host_error else ("told",)
            release(catalogue, settings.roots, *tables)
            for folder in neighbours.inner:
                with opened(folder.state, catalogue, editing) as other:
                    if other:
                        release(other, [folder.root], *tables)
    problems = {"failed": cleaner.writes.failed | scan.unlisted, "held_back": cleaner.writes.held_back}
    return {
        "dry_run": dry_run,
        "edited": cleaner.counts["edited"],
        "deleted": cleaner.counts["deleted"],
        "on_server": on_server,
        "host_error": host_error,
        "notes": notes,
        "problems": list_problems(problems),
    }


def _refuse_if_watched(states: list[Path]) -> None:
    for state in states:
        if state.exists() and is_held(daemon_lock(state)):
            raise RicsError(f"`rics watch` is running here (state: {state}), and would tag again. Stop it first.")


def _clean_xmp(cleaner: _Cleaner, scan: Scan, settings: Settings) -> set[str]:
    """Returns the photos whose sidecars held our tags."""
    catalogue, tagged = cleaner.catalogue, cleaner.tagged(scan)
    names, stamps = SidecarNames(scan.sidecars), scan.photos | scan.videos
    users = names.users(stamps)
    photos = set(chain.from_iterable(users[sidecar] for sidecar in tagged))
    if tagged:
        seeds = Seeds.of(catalogue, {photo: stamps[photo] for photo in sorted(photos)}, settings.workers)
        with open_database(settings, Locator(lambda: scan.photos), cleaner.dry_run, catalogue.note("digikam")) as host:
            merger = Merger(seeds, host, catalogue.synced())
            for path in track(tagged, "Cleaning", len(tagged)):
                cleaner.writes.attempt(path, partial(cleaner.xmp, path, users[path], names, merger, seeds))
    return photos
