"""A family is the files whose names differ only in their suffixes: a photo, its RAW, its video, their sidecars.

No shot and no sidecar reaches beyond its family, so a pass can look at some families and leave the others.
"""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

import xxhash

from rics_plugin.library.patterns import Patterns
from rics_plugin.library.scan import SUFFIXES, Scan, scan_library

Digests = dict[str, int]  # by family
_BARE = frozenset(suffix[1:] for suffix in SUFFIXES)
_64_BITS = 2**64 - 1


def family_of(path: str) -> str:
    stem, _, suffix = path.rpartition(".")
    while suffix.lower() in _BARE:
        path = stem
        stem, _, suffix = path.rpartition(".")
    return path


def digest(states: Iterable[tuple[str, int]]) -> Digests:
    """From files, each with a number that changes when it does. Their order does not matter."""
    digests: Digests = {}
    for path, state in states:
        family = family_of(path)
        own = xxhash.xxh3_64_intdigest(path[len(family) :].encode(), state & _64_BITS)
        digests[family] = (digests.get(family, 0) + own) & _64_BITS
    return digests


def digest_scan(scan: Scan) -> Digests:
    return digest(chain.from_iterable(zip(stamps, map(hash, stamps.values()), strict=True) for stamps in scan.kinds))


def differing(one: Mapping[str, int], other: Mapping[str, int]) -> set[str]:
    return {family for family, own in one.items() if other.get(family) != own} | (other.keys() - one.keys())


def scan_families(families: Iterable[str], exclude: Patterns) -> Scan:
    by_folder = defaultdict(set)
    for family in families:
        folder, name = os.path.split(family)
        by_folder[folder].add(name)

    def is_wanted(folder: str, entry: os.DirEntry[str]) -> bool:
        return family_of(entry.name) in by_folder[folder] and not entry.is_dir(follow_symlinks=False)

    return scan_library(list(filter(os.path.isdir, by_folder)), exclude, is_wanted)


def split_scan(scan: Scan, groups: Sequence[Iterable[str]]) -> Iterator[Scan]:
    """The files of each group of families. Each part is let go of once the next is asked for."""
    parts = [Scan() for _ in groups]
    part_of = {family: part for part, families in zip(parts, groups, strict=True) for family in families}
    for kind, stamps in enumerate(scan.kinds):
        for path, stamp in stamps.items():
            if part := part_of.get(family_of(path)):
                part.kinds[kind][path] = stamp
    del part_of
    parts.reverse()
    while parts:
        yield parts.pop()
