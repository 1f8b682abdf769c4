"""XMP sidecars, which lie beside their photos. The parser is imported late, so that the daemon stays small."""

from typing import Any

from rics_plugin.library.scan import SIDECAR_SUFFIX
from rics_plugin.sidecars.base import SidecarFormat, Survey, Writer
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.records import SidecarSummary


class Xmp(SidecarFormat):
    suffixes, written = (SIDECAR_SUFFIX,), SIDECAR_SUFFIX

    def read(self, path: str) -> SidecarSummary | None:
        from rics_plugin.sidecars.xmp.merge import read_sidecar, summarise

        packet, stamp = read_sidecar(path)
        return summarise(packet, stamp) if packet and stamp else None

    def writer(self, catalogue: Catalogue, survey: Survey, hosts: Any) -> Writer:
        from rics_plugin.sidecars.xmp.writer import XmpWriter

        return XmpWriter(catalogue, survey, hosts)
