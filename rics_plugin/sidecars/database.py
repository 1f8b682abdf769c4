"""A host's database that a sidecar can overwrite, as the XMP writer sees it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Protocol

from rics_plugin.core.marks import Marks
from rics_plugin.library.scan import Stamp
from rics_plugin.library.xmp.packet import Packet
from rics_plugin.sidecars.dialect import Dialect
from rics_plugin.store.records import Seed


@dataclass(frozen=True)
class TaggedFile:
    path: str
    stamp: Stamp
    sidecar: Stamp | None  # of the one that this host reads for it
    carried: Any  # this host's values when we last wrote that, or None
    seed: Callable[[], Seed]
    is_shared: bool = False  # other hosts may read its sidecars

    @cached_property
    def embedded(self) -> Packet:
        return Packet(self.seed().xmp)


class Opinion(NamedTuple):
    weighed: Marks  # in place of what the files say
    added: Marks
    at_risk: bool  # the host is about to overwrite something of its own


Weigher = Callable[[TaggedFile, Marks, Marks], Opinion]  # from the marks in its files, and those in the photo alone


class Carried(NamedTuple):
    replaced: dict[str, Any]  # the sidecar's former values, where the photo itself does not hold them
    values: dict[str, Any]  # for `TaggedFile.carried`, by path; they are stored as JSON


class HostDatabase(Protocol):
    name: str  # the host's, as in the config
    dialect: Dialect

    def weighers(self, paths: Iterable[str]) -> Mapping[str, Weigher]:
        """For the files that it knows."""

    def has_read(self, files: Sequence[TaggedFile]) -> bool:
        """Whether it has seen the sidecar of one of them as it is."""

    def is_at_risk(self, files: Sequence[TaggedFile]) -> bool: ...

    def carry(self, packet: Packet, files: Sequence[TaggedFile]) -> Carried | None:
        """Puts into their sidecar what only it holds. None if it knows none of them. May raise HeldBackError."""
