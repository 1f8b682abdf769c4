"""Finds the folders here that are digiKam's collections."""

import os
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from urllib.parse import unquote

from rics_plugin.core.system import real_path
from rics_plugin.hosts.base import Photos
from rics_plugin.hosts.desktop import overlap
from rics_plugin.library.scan import Stamp

_ROOTS = "SELECT id, coalesce(identifier, ''), rtrim(coalesce(specificPath, ''), '/') FROM AlbumRoots"


@dataclass
class Locator:
    files: Photos  # of the library
    recognised: dict[str, str] = field(default_factory=dict)  # by collection; what is here is not looked for again

    def locate(self, db: sqlite3.Connection) -> dict[int, str]:
        """Folders by collection number. Where two claim one folder, the surer comes last."""
        declared, recognised, files = {}, {}, cache(self.files)
        for number, identifier, specific in sorted(db.execute(_ROOTS), key=lambda row: _is_attached(row[1])):
            key, paths = f"{number} {identifier} {specific}", _declared(identifier, specific)
            if folder := next((path for path in paths if os.path.isdir(path) and os.listdir(path)), None):
                declared[number] = real_path(folder)
            elif folder := self.recognised.get(key) or _recognise(db, number, "" if paths else specific, files()):
                recognised[number] = self.recognised[key] = folder
        return recognised | declared


def reaches(db: sqlite3.Connection, roots: Sequence[str]) -> bool:
    """Whether a collection plainly overlaps the library. A disk that is named by its UUID may be mounted anywhere."""
    mounts = {own for root in map(Path, roots) for own in (root, *root.parents) if os.path.ismount(own)}
    folders = (
        path
        for _, identifier, specific in db.execute(_ROOTS)
        for path in _declared(identifier, specific) or [f"{mount}{specific}" for mount in mounts]
    )
    return overlap(map(real_path, filter(os.path.isdir, folders)), roots)


def _options(identifier: str) -> dict[str, list[str]]:
    options = defaultdict(list)
    for option in identifier.partition("?")[2].split("&"):
        key, _, value = option.partition("=")
        options[key].append(unquote(value))
    return options


def _declared(identifier: str, specific: str) -> list[str]:
    options = _options(identifier)
    return options["path"] + [mount + specific for mount in options["mountpath"]]


def _is_attached(identifier: str) -> bool:
    return any(os.path.exists(f"/dev/disk/by-uuid/{uuid}") for uuid in _options(identifier)["uuid"])


def _recognise(db: sqlite3.Connection, number: int, specific: str, files: Mapping[str, Stamp]) -> str | None:
    """digiKam names most disks by UUID, and may see them from a container or another machine.

    So find the folder under which its albums' files lie here.
    """
    known = defaultdict(set)
    query = "SELECT relativePath, name, fileSize FROM Images JOIN Albums ON album = Albums.id WHERE albumRoot = ?"
    for album, name, size in db.execute(query, (number,)):
        known[name, size].add(f"{album.rstrip('/')}/{name}".replace("/", os.sep))
    votes = Counter(
        path.removesuffix(relative)
        for path, stamp in files.items()
        for relative in known.get((os.path.basename(path), stamp.size), ())
        if path.endswith(relative)
    )
    ending = specific.replace("/", os.sep)
    return max(sorted(votes), key=lambda folder: (folder.endswith(ending), votes[folder]), default=None)
