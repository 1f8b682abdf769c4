"""The files that other programs keep beside a photo, and whose they are."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from rics_plugin.library import takeout
from rics_plugin.library.names import without_apple_letter
from rics_plugin.library.patterns import Patterns
from rics_plugin.library.scan import Scan, scan_library, split_suffix

_DARKTABLE_VERSION = re.compile(r"(.+)_\d\d(\.\w+)", re.DOTALL)


def darktable_versions(scan: Scan) -> dict[str, list[str]]:
    """By photo. `a_01.jpg.xmp` is the second version of `a.jpg`, unless there is an `a_01.jpg`."""
    versions, named = defaultdict(list), scan.names()
    for sidecar in sorted(scan.sidecars):
        if (stem := split_suffix(sidecar)[0]) not in named and (match := _DARKTABLE_VERSION.fullmatch(stem)):
            versions[match[1] + match[2]].append(sidecar)
    return dict(versions)


class SideFiles:
    def __init__(self, scan: Scan) -> None:
        self._by_stem = defaultdict(list, darktable_versions(scan))
        self._takeout = defaultdict(list)
        for path in sorted(chain(scan.sidecars, scan.sides)):
            stem, suffix = split_suffix(path)
            self._by_stem[stem].append(path)
            if suffix == ".json":
                self._takeout[takeout.key_of_json(path)].append(path)
            elif suffix == ".aae":  # IMG_O1234.AAE holds what the camera did to IMG_1234
                folder, name = os.path.split(stem)
                self._by_stem[os.path.join(folder, without_apple_letter(name))].append(path)

    def of(self, path: str) -> list[str]:
        """Its XMP sidecars among them."""
        found = self._by_stem.get(split_suffix(path)[0], []) + self._by_stem.get(path, [])
        for key in takeout.keys_of_photo(path) if self._takeout else ():
            found += self._takeout.get(key, [])
        return list(dict.fromkeys(found))


def leaving_with(shots: Sequence[Sequence[str]]) -> list[list[str]]:
    """For each shot, given by its files, the side files that can go if all these shots do. Each is named once."""
    leaving = set(chain.from_iterable(shots))
    folders = sorted(set(map(os.path.dirname, leaving)))
    scan = scan_library(folders, Patterns((), ()), lambda entry: not entry.is_dir(follow_symlinks=False))
    side_files = SideFiles(scan)
    taken = set(chain.from_iterable(map(side_files.of, scan.names() - leaving)))
    found = []
    for files in shots:
        own = [side for side in dict.fromkeys(chain.from_iterable(map(side_files.of, files))) if side not in taken]
        taken.update(own)
        found.append(own)
    return found
