"""Finds the files that have several names: through a hard link, a symbolic link, or a folder that is mounted twice."""

import filecmp
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator

Links = dict[str, str]  # for each further name of a file, the name that leads


class LinkFinder:
    def __init__(self) -> None:
        self.symlinks: set[str] = set()
        self.hard_linked: set[str] = set()
        self._first: dict[int, str] = {}
        self._further: defaultdict[str, list[str]] = defaultdict(list)

    def add(self, entry: os.DirEntry[str], status: os.stat_result) -> None:
        if entry.is_symlink():
            self.symlinks.add(entry.path)
        elif status.st_nlink > 1:
            self.hard_linked.add(entry.path)
        # Only a suspicion: some mounts give every file the same number.
        identity = hash((status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns))
        if (first := self._first.setdefault(identity, entry.path)) != entry.path:
            self._further[first].append(entry.path)

    def links(self) -> Iterator[tuple[str, str, bool]]:
        """Each further name, the one that leads, and whether it is a hard link: one that stays when the others go."""
        for first, further in self._further.items():
            by_entry = defaultdict(list)
            for name in sorted([first, *further], key=lambda name: (name in self.symlinks, name)):
                by_entry[_identities(name)[1]].append(name)
            lead = next(iter(by_entry.values()))[0]
            for own, *others in by_entry.values():
                is_linked = own != lead and _is_same_file(own, lead)
                if is_linked:
                    yield own, lead, own in self.hard_linked
                yield from ((name, lead if is_linked else own, False) for name in others)


def _identities(path: str) -> tuple[object, object]:
    """Of the file and of its entry in a folder. The path stands for both where numbers tell no files apart."""
    folder, name = os.path.split(path := os.path.realpath(path))
    try:
        own, parent = os.stat(path), os.stat(folder)
    except OSError:
        return path, path
    if not own.st_ino or own.st_ino == parent.st_ino:
        return path, path
    return (own.st_dev, own.st_ino, own.st_ctime_ns), (parent.st_dev, parent.st_ino or folder, name)


def _is_same_file(one: str, other: str) -> bool:
    try:
        is_same = _identities(one)[0] == _identities(other)[0]
        return is_same and (os.stat(one).st_nlink > 1 or filecmp.cmp(one, other, shallow=False))
    except OSError:
        return False


def connected(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    """For each name in `pairs`, all that a chain of pairs joins it to, itself included."""
    groups: dict[str, list[str]] = {}
    for pair in pairs:
        small, large = sorted((groups.setdefault(name, [name]) for name in pair), key=len)
        if small is not large:
            large += small
            groups |= dict.fromkeys(small, large)
    return groups
