"""Remembers a digest of each family as it was when its shots were last right, so that a pass can skip it."""

import os
from collections.abc import Iterable
from itertools import chain

import numpy as np

from rics_plugin.library.families import Digests
from rics_plugin.library.links import Links
from rics_plugin.store.arrays import load_arrays, save_arrays
from rics_plugin.store.catalogue import Catalogue


def load_digests(catalogue: Catalogue, source: str) -> Digests:
    stored = load_arrays(catalogue, f"digests of {source}")
    return dict(zip(_split(stored["families"]), stored["digests"].tolist(), strict=True)) if stored else {}


def save_digests(catalogue: Catalogue, source: str, digests: Digests) -> None:
    values = np.fromiter(digests.values(), np.uint64, len(digests))
    save_arrays(catalogue, f"digests of {source}", {"families": "\0".join(digests), "digests": values})


def load_unsettled(catalogue: Catalogue) -> set[str]:
    """The families that every pass must look at: one was stopped there, or they have a problem."""
    return set(filter(catalogue.may_hold, _split(os.fsdecode(catalogue.blob("unsettled")))))


def save_unsettled(catalogue: Catalogue, families: Iterable[str]) -> None:
    catalogue.put_blob("unsettled", os.fsencode("\0".join(families)))


def load_links(catalogue: Catalogue) -> Links:
    """As the last pass found them."""
    names = _split(os.fsdecode(catalogue.blob("links")))
    return dict(zip(names[::2], names[1::2], strict=True))


def save_links(catalogue: Catalogue, links: Links) -> None:
    catalogue.put_blob("links", os.fsencode("\0".join(chain.from_iterable(links.items()))))


def _split(text: str) -> list[str]:
    return text.split("\0") if text else []
