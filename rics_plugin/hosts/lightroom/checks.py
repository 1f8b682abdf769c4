"""What `rics doctor` says of Lightroom."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from rics_plugin.hosts.base import Finding
from rics_plugin.hosts.desktop import UnreadableDatabaseError
from rics_plugin.hosts.lightroom.advice import NEVER_READ, why_unknown
from rics_plugin.hosts.lightroom.folders import Folders
from rics_plugin.hosts.lightroom.plugin import Plugin
from rics_plugin.hosts.lightroom.reading import Catalogues, Reading
from rics_plugin.library.scan import Scan
from rics_plugin.store.catalogue import Catalogue


def check_lightroom(
    files: Sequence[Path], folders: Folders, scan: Scan, state: Catalogue | None, can_do_without: bool
) -> Iterator[Finding]:
    try:
        with contextlib.closing(Catalogues(files, folders, state)) as reader:
            reading = Reading(reader.all_records(), lambda: scan.photos)
    except UnreadableDatabaseError as error:
        yield Finding("warning" if can_do_without else "problem", "Lightroom", f"{error.problem}.", error.remedy)
        return
    unknown = [path for path in scan.photos if path not in reading]
    if len(unknown) == len(scan.photos):
        yield Finding("warning", "Lightroom", *why_unknown(files))
        return
    known = f"{', '.join(map(str, files))} has {len(scan.photos) - len(unknown):,} of {len(scan.photos):,} photo files."
    if unknown:
        remedy = f"If Lightroom does show {min(unknown)}, set host.paths. Else this is harmless."
        yield Finding("warning", "Lightroom", f"{known} The others are in neither collection.", remedy)
    else:
        yield Finding("ok", "Lightroom", known)
    if state and (plugin := Plugin(state.folder)).is_there:
        yield Finding("ok", "Lightroom's plug-in", plugin.directions)
    else:
        yield Finding("warning", "Lightroom's plug-in", "It has not been made yet.", "Run `rics run`.")
    yield Finding("ok", "Lightroom's sidecars", NEVER_READ)
