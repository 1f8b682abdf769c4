"""Remembers each family as it was when its shots were last right, so that a pass can skip it."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any, Literal, NamedTuple

import numpy as np

from rics_plugin.library.families import Digests
from rics_plugin.library.links import Links
from rics_plugin.store.arrays import load_arrays, load_blob, save_arrays
from rics_plugin.store.catalogue import Catalogue, Note

Source = Literal["files", "host", "stale tags"]
_CIRCUMSTANCES = Note[dict[str, Any]]("register", {})


class Circumstances(NamedTuple):
    """Those of a pass. Without those of the last, the next looks at everything."""

    rules: str
    exclude: list[str]
    always_keep: dict[str, Any]
    unlisted: Mapping[str, str] = {}
    has_links: bool = False


@dataclass(frozen=True)
class Register:
    catalogue: Catalogue

    def circumstances(self) -> Circumstances | None:
        return Circumstances(**stored) if (stored := self.catalogue.notes[_CIRCUMSTANCES]) else None

    def save_circumstances(self, circumstances: Circumstances | None) -> None:
        self.catalogue.notes[_CIRCUMSTANCES] = circumstances._asdict() if circumstances else {}

    def digests(self, source: Source) -> Digests:
        stored = load_arrays(self.catalogue, f"digests of {source}")
        return dict(zip(_split(stored["families"]), stored["digests"].tolist(), strict=True)) if stored else {}

    def save_digests(self, source: Source, digests: Digests) -> None:
        values = np.fromiter(digests.values(), np.uint64, len(digests))
        save_arrays(self.catalogue, f"digests of {source}", {"families": "\0".join(digests), "digests": values})

    def unsettled(self) -> set[str]:
        """The families that every pass must look at: one was stopped there, or they have a problem."""
        families = _split(os.fsdecode(load_blob(self.catalogue, "unsettled")))
        return {family for family in families if any(self.catalogue.roots.family_keys(family))}

    def save_unsettled(self, families: Iterable[str]) -> None:
        self.catalogue.db.put("blobs", "unsettled", os.fsencode("\0".join(families)))

    def links(self) -> Links:
        names = _split(os.fsdecode(load_blob(self.catalogue, "links")))
        return dict(zip(names[::2], names[1::2], strict=True))

    def save_links(self, links: Links) -> None:
        self.catalogue.db.put("blobs", "links", os.fsencode("\0".join(chain.from_iterable(links.items()))))


def _split(text: str) -> list[str]:
    return text.split("\0") if text else []
