"""Lightroom Classic. Its catalogue is only read, and a plug-in shows the choice in it."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path

from rics_plugin.hosts.base import Finding, Host, Photos, Visit
from rics_plugin.hosts.lightroom import setup
from rics_plugin.hosts.lightroom.advice import NEVER_READ
from rics_plugin.hosts.lightroom.folders import Folders
from rics_plugin.hosts.sqlite import files_of
from rics_plugin.library.scan import RAW_SUFFIXES, Scan
from rics_plugin.sidecars.dialect import Dialect, Dialects
from rics_plugin.store.catalogue import Catalogue


class Lightroom(Host):
    """Its parts are imported late, so that the daemon stays small."""

    title, database_names = setup.TITLE, (setup.CATALOGUE_PATTERN,)
    dialects = Dialects([Dialect(only_short_for=RAW_SUFFIXES - {".dng", ".gpr"}, reads_comment=False)])

    after_clean = (
        "In Lightroom, choose Library > Plug-in Extras > Update the rics collections, which empties them. "
        "If the keywords rics-keep and rics-archive show, delete them there."
    )
    setup_steps = f"""
Lightroom Classic needs no setting changed, and may stay open:
  1. Run `rics doctor`, to see that your catalogue and its photos are found.
  2. Run `rics run`. It says where its plug-in is: add that in File > Plug-in Manager.
  3. Choose Library > Plug-in Extras > Update the rics collections, now and after each pass.
To see what can go, open the collection rics > rics-archive.
{NEVER_READ}"""

    @cached_property
    def _folders(self) -> Folders:
        return Folders(self.settings.paths, self.roots)

    @cached_property
    def _found(self) -> dict[Path, bool | None]:
        """The catalogues that may have photos of the library, each with whether it plainly has."""
        if named := self.settings.database:
            files = setup.without_outdated(setup.catalogues_in(named)) or [named]
            return {file: self._folders.reach_library(file) for file in files}
        files = setup.without_outdated(setup.known_catalogues())
        return {file: own for file in files if (own := self._folders.reach_library(file)) is not False}

    def _to_read(self, state: Catalogue | None) -> list[Path]:
        """Stars must not lapse when Lightroom turns to another catalogue, or when one goes missing."""
        from rics_plugin.hosts.lightroom.reading import IN_USE

        before = state.notes[IN_USE] if state and not self.settings.database else ()
        return setup.without_outdated([*self._found, *map(Path, before)])

    def is_installed(self) -> bool:
        return bool(self.settings.database or setup.settings_files() or setup.known_catalogues())

    def has_library(self) -> bool | None:
        return any(self._found.values()) or (None if self._found else False)

    def watched_files(self) -> list[str]:
        return [own for file in self._found for own in files_of(file)]

    def check(self, scan: Scan, catalogue: Catalogue | None, workers: int) -> Iterable[Finding]:
        from rics_plugin.hosts.lightroom.checks import check_lightroom

        return check_lightroom(self._to_read(catalogue), self._folders, scan, catalogue, self.settings.writes_metadata)

    def visit(self, catalogue: Catalogue, photos: Photos, nothing_moved: bool) -> Visit:
        from rics_plugin.hosts.lightroom.visit import LightroomVisit

        return LightroomVisit(self, catalogue, self._to_read(catalogue), self._folders, photos)
