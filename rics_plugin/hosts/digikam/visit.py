"""Reads digiKam's database only in a pass that needs it."""

from contextlib import ExitStack
from functools import cached_property

from rics_plugin.config import Settings
from rics_plugin.hosts.digikam.collections import Locator
from rics_plugin.hosts.digikam.database import Database, open_database
from rics_plugin.hosts.digikam.setup import look_for_setup
from rics_plugin.library.families import Digests, digest
from rics_plugin.library.scan import Stamp
from rics_plugin.store.catalogue import Catalogue


class DigiKam(ExitStack):
    def __init__(self, catalogue: Catalogue, settings: Settings, dry_run: bool) -> None:
        super().__init__()
        self._catalogue, self._settings, self._dry_run = catalogue, settings, dry_run
        setup = look_for_setup(settings.host, settings.roots)
        self.is_library_unmoved = False  # then its collections lie where they last were found
        self.is_new = bool(setup and str(setup.database) != catalogue.note("digikam"))
        self._state = setup and ascii((setup, setup.stamps()))

    @cached_property
    def database(self) -> Database | None:
        def files() -> dict[str, Stamp]:
            return {path: record.stamp for path, record in self._catalogue.files().items()}

        last_seen = self._catalogue.note("digikam")
        locator = Locator(files, self._catalogue.note("collections", {}) if self.is_library_unmoved else {})
        database = self.enter_context(open_database(self._settings, locator, self._dry_run, last_seen))
        self._catalogue.put_note("collections", locator.recognised)
        if not self._dry_run:
            self._catalogue.put_note("digikam", database and str(database.setup.database))
        return database

    def digests(self) -> Digests | None:
        """Of what it says of each photo. None if it has not changed since the last pass."""
        if self._state and self._state == self._catalogue.note("digikam state"):
            return None
        return digest(self.database.states()) if self.database else {}

    def finish(self) -> None:
        is_read = vars(self).get("database", True)
        self._catalogue.put_note("digikam state", self._state if is_read else None)
