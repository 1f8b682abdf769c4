"""digiKam, whose database holds stars, captions and tags that the files may lack."""

import re
from collections.abc import Iterable
from functools import cached_property

from rics_plugin.hosts.base import Finding, Host, Photos, Visit
from rics_plugin.hosts.digikam.collections import reaches
from rics_plugin.hosts.digikam.setup import DATABASE_NAME, TITLE, Setup, look_for_setup, settings_files
from rics_plugin.hosts.sqlite import files_of, glance_at
from rics_plugin.library.scan import PHOTO_SUFFIXES, Scan
from rics_plugin.sidecars.dialect import UNKNOWN_HOST, Dialect, Dialects, Name
from rics_plugin.store.catalogue import Catalogue

_SCHEMA = "SELECT CAST(value AS INTEGER) FROM Settings WHERE keyword = 'DBVersion'"
_SCHEMA_OF_8 = 16


class DigiKam(Host):
    """Its parts are imported late, so that the daemon stays small."""

    title, database_names = TITLE, (DATABASE_NAME,)

    after_clean = "In digiKam, scan for new items. If rics-keep and rics-archive still show, delete them there."
    setup_steps = """
Set up digiKam in this order (Settings > Configure digiKam):
  1. While digiKam is closed, back up its database, digikam4.db.
  2. Metadata > Sidecars: turn on "Read from sidecar files" and "Write to sidecar files"
     ("Write to XMP sidecar only"). Leave "compatible with commercial programs" off.
  3. Metadata > Behavior: under "Write This Information to the Metadata", tick all that you use.
  4. Run Album > Write Metadata to Files on every album.
  5. Only now, in Metadata > Behavior, turn on "Rescan file when files are modified".
     In digiKam 7, also turn on "Clean up the metadata from the database when rescan files".
Then run `rics run`, and Tools > Scan for new Items in digiKam.
To see what can go, filter on rics-archive, and neither rics-keep nor rics-always-keep.
`rics doctor` checks the set-up."""

    @cached_property
    def _setup(self) -> Setup | None:
        return look_for_setup(self.settings, self.roots)

    @cached_property
    def is_8_or_later(self) -> bool | None:
        """By its database, since its settings may be those of another install."""
        row = self._setup and glance_at(self._setup.database, lambda db: db.execute(_SCHEMA).fetchone())
        return bool(row[0] >= _SCHEMA_OF_8) if row else None

    @cached_property
    def dialects(self) -> Dialects:
        if self._setup and self._setup.is_on("Use Compatible File Name") and self.is_8_or_later is not False:
            return Dialects([Dialect(only_short_for=PHOTO_SUFFIXES)])
        # Somewhere between 7.9 and 8.6 it stopped reading the short name.
        if self.is_8_or_later is None or (self._setup and re.match(r"8\.[0-5]\.", self._setup.version)):
            return UNKNOWN_HOST
        return Dialects([Dialect((Name.LONG,)) if self.is_8_or_later else Dialect()])

    def is_installed(self) -> bool:
        return bool(self._setup or settings_files())

    def has_library(self) -> bool | None:
        return glance_at(self._setup.database, lambda db: reaches(db, self.roots) or None) if self._setup else None

    def watched_files(self) -> list[str]:
        return files_of(self._setup.database) if self._setup else []

    def check(self, scan: Scan, catalogue: Catalogue | None, workers: int) -> Iterable[Finding]:
        from rics_plugin.hosts.digikam.checks import check_digikam

        return () if self.sidecar_folder else check_digikam(self, bool(self.is_8_or_later), scan, catalogue, workers)

    def visit(self, catalogue: Catalogue, photos: Photos, nothing_moved: bool) -> Visit:
        from rics_plugin.hosts.digikam.visit import DigiKamVisit

        return DigiKamVisit(self, catalogue, photos, nothing_moved)
