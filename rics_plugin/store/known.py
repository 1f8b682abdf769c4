"""Lets workers ask the catalogue what needs no decoding, rather than each hold a copy of that."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from rics_plugin.store.catalogue import Catalogue


@dataclass(frozen=True)
class KnownContent:
    state: Path
    model: str
    vectors: int  # as the job began, so that what it embeds does not depend on the workers' pace

    @cached_property
    def _catalogue(self) -> Catalogue:
        return Catalogue(self.state)

    def __contains__(self, content: bytes) -> bool:
        return self._catalogue.knows(content, self.model, self.vectors)

    def hashes_in_full(self, size: int) -> bool:
        """Format 1 named every RAW by all its bytes. One that may be among those is recognised only in that way."""
        return size in self._sizes_of_format_1

    @cached_property
    def _sizes_of_format_1(self) -> frozenset[int]:
        return frozenset(self._catalogue.note("RAW sizes of format 1", ()))
