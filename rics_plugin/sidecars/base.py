"""Reads sidecars of either format, but only those that have changed since they were last read."""

from collections.abc import Callable, Mapping

from rics_plugin.core.errors import BadFileError, cause
from rics_plugin.library.scan import Stamp
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.records import SidecarSummary


def read_summaries(
    catalogue: Catalogue,
    table: str,
    stored: Mapping[str, SidecarSummary],
    stamps: Mapping[str, Stamp],
    read: Callable[[str], SidecarSummary | None],
) -> dict[str, SidecarSummary]:
    """One for each of `stamps`. The table's other `stored` rows are dropped."""
    summaries = {}
    for path, stamp in stamps.items():
        if path in stored and stored[path].stamp == stamp:
            summaries[path] = stored[path]
            continue
        try:
            summaries[path] = read(path) or SidecarSummary(stamp)
            catalogue.put_sidecar(path, summaries[path], table)
        except (BadFileError, OSError) as error:
            summaries[path] = SidecarSummary(stamp, error=cause(error))
    catalogue.forget(table, stored.keys() - stamps.keys())
    return summaries
