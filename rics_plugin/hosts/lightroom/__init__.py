"""Lightroom Classic."""

from rics_plugin.hosts.base import Host
from rics_plugin.library.scan import RAW_SUFFIXES
from rics_plugin.sidecars.dialect import Dialect, Dialects


class Lightroom(Host):
    title, database_names = "Lightroom Classic", ("*.lrcat",)
    dialects = Dialects([Dialect(only_short_for=RAW_SUFFIXES - {".dng", ".gpr"}, reads_comment=False)])
