"""Reads digiKam's database only in a pass that needs it."""

from contextlib import ExitStack
from functools import cached_property

import xxhash

from rics_plugin.config import Settings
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
        self._state = setup and ascii((setup, setup.stamps()))

    @cached_property
    def database(self) -> Database | None:
        def files() -> dict[str, Stamp]:
            return {path: record.stamp for path, record in self._catalogue.files().items()}

        last_seen = self._catalogue.note("digikam")
        database = self.enter_context(open_database(self._settings, files, self._dry_run, last_seen))
        if not self._dry_run:
            self._catalogue.put_note("digikam", database and str(database.setup.database))
        return database

    def digests(self) -> Digests | None:
        """Of what it says of each photo. None if it has not changed since the last pass."""
        if self._state and self._state == self._catalogue.note("digikam state"):
            return None
        if not self.database:
            return {}
        rules = xxhash.xxh3_64_intdigest(ascii(self.database.setup).encode())
        return digest(
            (path, xxhash.xxh3_64_intdigest(ascii((record.modified, record.values, record.obstacle)).encode(), rules))
            for path, record in self.database.records.items()
        )

    def finish(self) -> None:
        is_read = vars(self).get("database", True)
        self._catalogue.put_note("digikam state", self._state if is_read else None)
