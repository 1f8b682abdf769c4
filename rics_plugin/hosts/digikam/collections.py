"""Works out which folder each of digiKam's collections is."""

import os
import sqlite3
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from urllib.parse import unquote

from rics_plugin.library.scan import Stamp


@dataclass
class Locator:
    files: Callable[[], Mapping[str, Stamp]]  # of the library
    recognised: dict[str, str] = field(default_factory=dict)  # by collection; what is here is not looked for again

    def locate(self, db: sqlite3.Connection) -> dict[int, str]:
        """Folders by collection number. Where two claim one folder, the surer comes last."""
        declared, recognised, files = {}, {}, cache(self.files)
        rows = db.execute("SELECT id, identifier, specificPath FROM AlbumRoots").fetchall()
        options = {number: _options(identifier or "") for number, identifier, _ in rows}
        plugged_in = {
            number: os.path.exists(f"/dev/disk/by-uuid/{o.get('uuid', ['-'])[0]}") for number, o in options.items()
        }
        for number, identifier, specific in sorted(rows, key=lambda row: plugged_in[row[0]]):
            specific, key = (specific or "").rstrip("/"), f"{number} {identifier} {specific}"
            paths = options[number]["path"] + [mount + specific for mount in options[number]["mountpath"]]
            if folder := next((path for path in paths if os.path.isdir(path) and os.listdir(path)), None):
                declared[number] = os.path.realpath(folder)
            elif folder := self.recognised.get(key) or _recognise(db, number, "" if paths else specific, files()):
                recognised[number] = self.recognised[key] = folder
        return recognised | declared


def _options(identifier: str) -> dict[str, list[str]]:
    options = defaultdict(list)
    for option in identifier.partition("?")[2].split("&"):
        key, _, value = option.partition("=")
        options[key].append(unquote(value))
    return options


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
