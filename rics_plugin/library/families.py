"""A family is the files whose names say that they may belong together: a photo, its RAW, its video, their side files.

Only a link reaches beyond its family, so a pass can look at some families and leave the others. A family that is
too wide costs a little time and nothing else.
"""

import contextlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

import xxhash

from rics_plugin.core.system import is_junction, is_link
from rics_plugin.library.links import Links, connected
from rics_plugin.library.names import EDIT_WORDS, home_folder, name_number, without_apple_letter, without_pixel_parts
from rics_plugin.library.paths import Patterns
from rics_plugin.library.scan import Scan, is_clutter, scan_library
from rics_plugin.library.side_files import LONGEST_NAME

Digests = dict[str, int]  # by family
_FIRST_SUFFIX = re.compile(r"\.(?:[a-z.]|3fr|3gp)", re.IGNORECASE)
_ENDING = re.compile(rf"(?:_\d\d|(?<! )\(\d+\)|-(?:{EDIT_WORDS}))$", re.IGNORECASE)
_NEVER_CUT = LONGEST_NAME - len("-bearbeitet")
_64_BITS = 2**64 - 1


def family_of(path: str) -> str:
    """The catalogue stores these, so a change here needs a migration."""
    folder, _, name = path.rpartition(os.sep)
    if suffix := _FIRST_SUFFIX.search(name):
        name = name[: suffix.start()]
    name = without_apple_letter(without_pixel_parts(name))[:LONGEST_NAME]
    while not name[-3:].isdigit() and (ending := _ENDING.search(name, 1)):
        name = name[: ending.start()]
    return home_folder(folder).rstrip(os.sep) + os.sep + name[:_NEVER_CUT]


def family_number(family: str) -> int:
    """Of its name alone, which stays the same wherever the library is mounted."""
    return name_number(family.rpartition(os.sep)[2])


def digest(states: Iterable[tuple[str, int]]) -> Digests:
    """From files, each with a number that changes when it does. Their order does not matter."""
    digests: Digests = {}
    for path, state in states:
        family = family_of(path)
        own = xxhash.xxh3_64_intdigest(path.encode(errors="surrogatepass"), state & _64_BITS)
        digests[family] = (digests.get(family, 0) + own) & _64_BITS
    return digests


def summed(parts: Iterable[Digests]) -> Digests:
    total: Digests = {}
    for part in parts:
        total |= {family: (total.get(family, 0) + own) & _64_BITS for family, own in part.items()}
    return total


def digest_scan(scan: Scan) -> Digests:
    files = (zip(stamps, map(hash, stamps.values()), strict=True) for stamps in scan.kinds)
    links = ((one, name_number(other)) for pair in scan.links.items() for one, other in (pair, pair[::-1]))
    return digest(chain(*files, links))


def differing(one: Mapping[str, int], other: Mapping[str, int]) -> set[str]:
    return {family for family, own in one.items() if other.get(family) != own} | (other.keys() - one.keys())


def linked_families(links: Links) -> dict[str, list[str]]:
    """For each family with a link in it or to it, all those that must be looked at together with it."""
    return connected((family_of(name), family_of(lead)) for name, lead in links.items())


def with_linked(families: Iterable[str], linked: Mapping[str, list[str]]) -> set[str]:
    found: set[str] = set()
    for family in families:
        if family not in found:
            found.update(linked.get(family, [family]))
    return found


def scan_families(families: Iterable[str], exclude: Patterns, sides: Iterable[str]) -> Scan:
    wanted = set(families)

    def is_wanted(entry: os.DirEntry[str]) -> bool:
        return family_of(entry.path) in wanted and not entry.is_dir(follow_symlinks=False)

    return scan_library(_folders_of(set(map(os.path.dirname, wanted)), exclude), exclude, sides, is_wanted)


def _folders_of(homes: set[str], exclude: Patterns) -> list[str]:
    """Those that a scan of the whole library would enter."""
    folders = {root for root in exclude.roots if home_folder(root) in homes and os.path.isdir(root)}
    for parent in filter(exclude.covers, homes | set(map(os.path.dirname, homes))):
        if parent not in exclude.roots and is_link(parent):
            continue
        with contextlib.suppress(OSError), os.scandir(parent) as listing:
            inside = (entry for entry in listing if entry.is_dir(follow_symlinks=False) and not is_clutter(entry.name))
            folders.update(
                entry.path for entry in inside if home_folder(entry.path) in homes and not is_junction(entry.path)
            )
    return [folder for folder in folders if not exclude.matches(folder, is_folder=True)]


def split_scan(scan: Scan, groups: Sequence[Iterable[str]]) -> Iterator[Scan]:
    """The files of each group of families. Each part is let go of once the next is asked for."""
    parts = [Scan(symlinks=scan.symlinks) for _ in groups]
    part_of = {family: part for part, families in zip(parts, groups, strict=True) for family in families}
    for kind, stamps in enumerate(scan.kinds):
        for path, stamp in stamps.items():
            if part := part_of.get(family_of(path)):
                part.kinds[kind][path] = stamp
    for name, lead in scan.links.items():
        if part := part_of.get(family_of(name)):
            part.links[name] = lead
    del part_of
    parts.reverse()
    while parts:
        yield parts.pop()
