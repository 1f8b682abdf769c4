"""Finds the folders here that a catalogue names, which may come from another machine."""

import contextlib
import os
import re
import sqlite3
from collections.abc import Mapping, Sequence
from pathlib import Path

from rics_plugin.core.sqlite import connect
from rics_plugin.core.system import real_path
from rics_plugin.core.text import fold
from rics_plugin.library.scan import database_stamps

_ROOTS = "SELECT id_local, CAST(absolutePath AS TEXT), CAST(relativePathFromCatalog AS TEXT) FROM AgLibraryRootFolder"
_FOLDERS = "SELECT id_local, rootFolder, CAST(coalesce(pathFromRoot, '') AS TEXT) FROM AgLibraryFolder"


def _levels(folder: str) -> list[str]:
    """Windows and macOS ignore case, and spell accents in different ways."""
    return fold(folder).replace("\\", "/").rstrip("/").split("/")


def _is_inside(folder: str, top: str) -> bool:
    return _levels(folder)[: len(levels := _levels(top))] == levels


class Folders:
    def __init__(self, paths: Mapping[Path, str], roots: Sequence[str]) -> None:
        """`paths` has the catalogue's name for some folders here, and `roots` are the library's."""
        self._pairs = sorted(paths.items(), key=lambda pair: len(_levels(pair[1])), reverse=True)
        self._roots = roots

    def __repr__(self) -> str:
        return repr((self._pairs, list(self._roots)))

    def in_library(self, db: sqlite3.Connection, catalogue: Path) -> dict[int, str]:
        """The catalogue's folders that lie in the library, by their number."""
        roots = {number: (own, _found(catalogue, own, relative)) for number, own, relative in db.execute(_ROOTS)}
        folders = {
            number: self._here(*roots[root], rest) for number, root, rest in db.execute(_FOLDERS) if root in roots
        }
        return {number: own for number, own in folders.items() if own and any(_is_inside(own, r) for r in self._roots)}

    def reach_library(self, catalogue: Path) -> bool | None:
        """At a glance: a catalogue that Lightroom holds is neither waited for nor copied. None where that hides it."""
        with contextlib.suppress(sqlite3.Error), contextlib.closing(connect(catalogue, "immutable=1")) as db:
            roots = db.execute(_ROOTS).fetchall()
            tops = [self._here(own, _found(catalogue, own, relative), "") for _, own, relative in roots]
            tops += [str(here) for here, there in self._pairs if any(_is_inside(there, own) for _, own, _ in roots)]
            if any(_is_inside(top, own) or _is_inside(own, top) for top in filter(None, tops) for own in self._roots):
                return True
            return None if database_stamps([f"{catalogue}-wal"]) else False
        return None

    def _here(self, root: str, found: str | None, rest: str) -> str | None:
        folder = f"{root.rstrip('/')}/{rest}"
        for here, there in self._pairs:
            if _is_inside(folder, there):
                return real_path(here.joinpath(*re.split(r"[/\\]", folder)[len(_levels(there)) :]))
        return found and real_path(os.path.join(found, rest))


def _found(catalogue: Path, root: str, relative: str | None) -> str | None:
    """A catalogue that lies on the photos' disk finds them under any drive letter or mount point."""
    places = [root, *([str(catalogue.parent / relative)] if relative is not None else [])]
    return next((own for own in places if os.path.isabs(own) and os.path.isdir(own)), None)
