"""darktable, whose library holds stars, texts and edits that a reloaded sidecar would replace."""

from collections.abc import Iterable
from functools import cached_property

from rics_plugin.core.system import real_path
from rics_plugin.hosts.base import Finding, Host, Photos, Visit
from rics_plugin.hosts.darktable.setup import LIBRARY_NAME, TITLE, Setup, find_setup, settings_folders
from rics_plugin.hosts.desktop import overlap
from rics_plugin.hosts.sqlite import files_of, glance_at
from rics_plugin.library.scan import Scan
from rics_plugin.sidecars.dialect import Dialect, Dialects, Name
from rics_plugin.store.catalogue import Catalogue


class Darktable(Host):
    """Its parts are imported late, so that the daemon stays small."""

    title, database_names = TITLE, (LIBRARY_NAME, "library-*.db")
    dialects = Dialects([Dialect((Name.LONG,), imports_short=True, reads_comment=False, adds_iptc_keywords=True)])
    after_clean = "In darktable, import the folders again, or delete the tags rics-keep and rics-archive there."
    setup_steps = """
For darktable: while it is closed, back up its library.db and data.db. Then run `rics run`, and import
the folders again with "select only new pictures" off. The tags are under collections > tag > rics."""

    @cached_property
    def _setup(self) -> Setup | None:
        return find_setup(self.settings)

    def is_installed(self) -> bool:
        return bool(self._setup or settings_folders())

    def has_library(self) -> bool | None:
        query = "SELECT folder FROM film_rolls"
        rolls = glance_at(self._setup.library, lambda db: db.execute(query).fetchall()) if self._setup else None
        return None if rolls is None else overlap((real_path(folder) for (folder,) in rolls), self.roots)

    def watched_files(self) -> list[str]:
        return files_of(self._setup.library) if self._setup else []

    def check(self, scan: Scan, catalogue: Catalogue | None, workers: int) -> Iterable[Finding]:
        from rics_plugin.hosts.darktable.visit import check_darktable

        return check_darktable(self, self._setup, scan)

    def visit(self, catalogue: Catalogue, photos: Photos, nothing_moved: bool) -> Visit:
        from rics_plugin.hosts.darktable.visit import DarktableVisit

        return DarktableVisit(self, catalogue, self._setup)
