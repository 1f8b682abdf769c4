"""Some families of the library, with what their files hold."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, fields, replace
from operator import or_
from typing import NamedTuple

from rics_plugin.core.marks import Decision, Holdings, Marks
from rics_plugin.core.progress import track
from rics_plugin.library.families import linked_families, split_scan
from rics_plugin.library.scan import Scan, Stamp
from rics_plugin.library.shots import Facts

FAMILIES_AT_ONCE = 500
Files = tuple[tuple[str, bytes], ...]  # path and content, the lead file first


@dataclass(frozen=True)
class Index:
    scan: Scan
    families: set[str]
    contents: dict[str, bytes] = field(default_factory=dict)  # of the readable files
    unreadable: dict[str, str] = field(default_factory=dict)
    embedded: set[str] = field(default_factory=set)
    changing: set[str] = field(default_factory=set)  # still being written; they count as they last were
    departed: set[str] = field(default_factory=set)

    def joined(self, other: "Index") -> "Index":
        if not other.families:
            return self
        photos, videos, sidecars, in_folder, sides, excluded = map(or_, self.scan.kinds, other.scan.kinds)
        links, symlinks = self.scan.links | other.scan.links, self.scan.symlinks | other.scan.symlinks
        scan = Scan(photos, videos, sidecars, in_folder, sides, excluded, links, symlinks)
        return Index(scan, *(getattr(self, own.name) | getattr(other, own.name) for own in fields(self)[1:]))

    def stamp(self, path: str) -> Stamp:
        return self.scan.photos.get(path) or self.scan.videos[path]

    def parts(self, groups: Sequence[Sequence[str]], label: str) -> Iterator["Index"]:
        """One for each group of families, so that memory does not grow with their number."""
        if self.scan.links:
            groups = _with_links_joined(groups, linked_families(self.scan.links))
        parts = map(self._part, split_scan(self.scan, groups), groups)
        return track(parts, label, len(self.families), "photos", lambda part: len(part.families))

    def _part(self, scan: Scan, families: Sequence[str]) -> "Index":
        paths = [*scan.photos, *scan.videos]
        contents = {path: self.contents[path] for path in paths if path in self.contents}
        unreadable = {path: self.unreadable[path] for path in paths if path in self.unreadable}
        return replace(self, scan=scan, families=set(families), contents=contents, unreadable=unreadable)


def in_groups(families: Iterable[str]) -> list[list[str]]:
    ordered = sorted(families)
    return [ordered[start : start + FAMILIES_AT_ONCE] for start in range(0, len(ordered), FAMILIES_AT_ONCE)]


def _with_links_joined(groups: Sequence[Sequence[str]], linked: dict[str, list[str]]) -> list[list[str]]:
    """Families that a link joins go into the first group that has one of them."""
    joined: list[list[str]] = []
    placed: set[str] = set()
    for group in groups:
        joined.append([])
        for family in group:
            if family not in placed:
                placed.update(relatives := linked.get(family, [family]))
                joined[-1] += relatives
    return joined


class Shot(NamedTuple):
    """With all that the user has said of it."""

    files: Files
    other_names: list[str]  # symbolic links and second mounts, which get no tag
    size: int
    facts: Facts
    marks: Marks
    holds: Holdings
    tagged: Decision | None  # what its sidecars say now
    at_risk: bool  # the host is about to overwrite something
    unshown: dict[str, Marks]  # by file; see `Synced`
    raw_stamp: int
    is_link: bool
    doubt: str  # why it must be kept, whatever its marks are

    @property
    def path(self) -> str:
        return self.files[0][0]

    @property
    def paths(self) -> list[str]:
        return [path for path, _ in self.files]
