"""digiKam, whose database holds stars, captions and tags that the files may lack."""

from collections.abc import Iterable

from rics_plugin.hosts.base import Finding, Host, Photos, Visit
from rics_plugin.hosts.digikam.setup import look_for_setup
from rics_plugin.library.scan import Scan
from rics_plugin.store.catalogue import Catalogue


class DigiKam(Host):
    """Its parts are imported late, so that the daemon stays small."""

    after_clean = (
        'In digiKam, scan for new items. Unless "Clean up" is on, also delete rics-keep and rics-archive there.'
    )
    setup_steps = """
Set up digiKam in this order (Settings > Configure digiKam):
  1. While digiKam is closed, back up its database, digikam4.db.
  2. Metadata > Sidecars: turn on "Read from sidecar files" and "Write to sidecar files"
     ("Write to XMP sidecar only"). Leave "compatible with commercial programs" off.
  3. Metadata > Behavior: under "Write This Information to the Metadata", tick all that you use.
  4. Run Album > Write Metadata to Files on every album.
  5. Only now, in Metadata > Behavior, turn on "Rescan file when files are modified" and
     "Clean up the metadata from the database when rescan files".
Then run `rics run`, and Tools > Scan for new Items in digiKam.
To see what can go, filter on rics-archive, and neither rics-keep nor rics-always-keep.
For darktable, PhotoPrism or Immich, set host in the config. `rics doctor` checks the set-up."""

    def watched_files(self) -> list[str]:
        return setup.files if (setup := look_for_setup(self.settings, self.roots)) else []

    def check(self, scan: Scan, catalogue: Catalogue | None, workers: int) -> Iterable[Finding]:
        from rics_plugin.hosts.digikam.checks import check_digikam

        return () if self.sidecar_folder else check_digikam(self, scan, catalogue, workers)

    def visit(self, catalogue: Catalogue, photos: Photos, nothing_moved: bool) -> Visit:
        from rics_plugin.hosts.digikam.visit import DigiKamVisit

        return DigiKamVisit(self, catalogue, photos, nothing_moved)
