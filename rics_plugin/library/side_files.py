"""The files that other programs keep beside a photo, and whose they are."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from rics_plugin.library.names import EDIT_WORDS, without_apple_letter
from rics_plugin.library.scan import Scan, scan_library, split_suffix

LONGEST_NAME = 46  # Google Takeout cuts the name of a JSON file here, and then adds any counter and ".json"
_SUPPLEMENT = "supplemental-metadata"
_COUNTED = re.compile(r"(.*?)(\(\d+\))?", re.DOTALL)
_EDITED = re.compile(rf"-(?:{EDIT_WORDS})$", re.IGNORECASE)
Key = tuple[str, str, str]  # folder, name and counter
_DARKTABLE_VERSION = re.compile(r"(.+)_\d\d(\.\w+)", re.DOTALL)


def _takeout_key(path: str) -> Key:
    folder, name = os.path.split(path)
    name, counter = _split_counter(name.rpartition(".")[0])
    rest, dot, last = name.rpartition(".")
    return folder, rest if dot and _SUPPLEMENT.startswith(last) else name, counter


def _takeout_keys_of(path: str) -> Iterator[Key]:
    """`a(1).jpg` has `a.jpg(1).json`, and `a-edited.jpg` shares the file of `a.jpg` or `a.HEIC`."""
    folder, name = os.path.split(path)
    stem, _, suffix = name.rpartition(".")
    plain, counter = _split_counter(stem)
    names = [(name, ""), (f"{plain}.{suffix}", counter), (plain, counter)]
    original = _EDITED.sub("", plain)
    if original == plain and len(plain) >= LONGEST_NAME:  # the ending of an edit is cut too
        original = re.sub(r"-[^\W\d_]*$", "", plain)
    if original != plain:
        original, counter = (original, counter) if counter else _split_counter(original)
        suffixes = (f".{own}" for other in (suffix, "heic", "jpg", "png") for own in (other, other.upper()))
        names += [(original + own, counter) for own in ("", *suffixes)]
    for name, counter in names:
        yield folder, name, counter
        if len(name) > LONGEST_NAME:
            yield folder, name[:LONGEST_NAME].removesuffix("."), counter


def _split_counter(stem: str) -> tuple[str, str]:
    match = _COUNTED.fullmatch(stem) if stem.endswith(")") else None
    return (match[1], match[2] or "") if match else (stem, "")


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
                self._takeout[_takeout_key(path)].append(path)
            elif suffix == ".aae":  # IMG_O1234.AAE holds what the camera did to IMG_1234
                folder, name = os.path.split(stem)
                self._by_stem[os.path.join(folder, without_apple_letter(name))].append(path)

    def of(self, path: str) -> list[str]:
        """Its XMP sidecars among them."""
        found = self._by_stem.get(split_suffix(path)[0], []) + self._by_stem.get(path, [])
        for key in _takeout_keys_of(path) if self._takeout else ():
            found += self._takeout.get(key, [])
        return list(dict.fromkeys(found))


def leaving_with(shots: Sequence[Sequence[str]], sides: Iterable[str]) -> list[list[str]]:
    """For each shot, given by its files, the side files that can go if all these shots do. Each is named once."""
    leaving = set(chain.from_iterable(shots))
    folders = sorted(set(map(os.path.dirname, leaving)))
    scan = scan_library(folders, None, sides, lambda entry: not entry.is_dir(follow_symlinks=False))
    side_files = SideFiles(scan)
    taken = set(chain.from_iterable(map(side_files.of, scan.names() - leaving)))
    found = []
    for files in shots:
        own = [side for side in dict.fromkeys(chain.from_iterable(map(side_files.of, files))) if side not in taken]
        taken.update(own)
        found.append(own)
    return found
