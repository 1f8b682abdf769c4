"""Walks the library and finds photos, videos, sidecars and side files."""

import os
import stat
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from rics_plugin.core.errors import RicsError, cause
from rics_plugin.core.system import WINDOWS, is_junction
from rics_plugin.library.links import LinkFinder, Links
from rics_plugin.library.paths import Patterns


def _suffixes(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


RAW_SUFFIXES = _suffixes(
    "3fr arw cr2 cr3 crw dcr dng erf fff gpr iiq k25 kdc mef mos mrw nef nrw orf ori pef raf raw rw2 rwl "
    "sr2 srf srw x3f"
)
PHOTO_SUFFIXES = RAW_SUFFIXES | _suffixes("jpg jpeg jpe jfif mpo png heic heif hif avif webp tif tiff gif jxl")
VIDEO_SUFFIXES = _suffixes("mov mp4 mp m4v avi mkv mts m2ts mpg mpeg 3gp webm wmv")
MEDIA_SUFFIXES = PHOTO_SUFFIXES | VIDEO_SUFFIXES
SIDECAR_SUFFIX = ".xmp"
TEMP_PREFIX, TEMP_SUFFIX = ".rics-", ".tmp"
MAX_PHOTO_FILES = 2_000_000  # the ledger must fit into one value of SQLite
Filter = Callable[[os.DirEntry[str]], bool]
_CLUTTER = frozenset({
    "@eadir", "@recycle", "@recently-snapshot", "@__thumb", "#recycle", "#snapshot", "$recycle.bin",
    "recycler", "system volume information", "lost+found", "__macosx",
})  # fmt: skip
# Other programs' private libraries, where a stray sidecar could do harm.
_BUNDLES = (".lrdata", ".photoslibrary", ".aplibrary", ".cocatalog")


class Stamp(NamedTuple):
    """Tells that a file changed. ctime catches editors that restore the size and mtime."""

    size: int
    mtime_ns: int
    ctime_ns: int  # on Windows, when it was created

    @classmethod
    def of(cls, status: os.stat_result) -> "Stamp":
        if WINDOWS:  # from Python 3.12 on, its ctime is one thing by path and another by an open file
            return cls(status.st_size, status.st_mtime_ns, getattr(status, "st_birthtime_ns", status.st_ctime_ns))
        return cls(status.st_size, status.st_mtime_ns, status.st_ctime_ns)

    def last_change(self, seen: float) -> float:
        """At the latest. On Windows no time tells, since a copy is given the mtime of its source."""
        return seen if WINDOWS else min(self.ctime_ns / 1e9, seen)


def temporary_in(folder: str) -> str:
    return os.path.join(folder, TEMP_PREFIX + os.urandom(6).hex() + TEMP_SUFFIX)


def stamp_of(path: str | os.PathLike[str]) -> Stamp | None:
    try:
        return Stamp.of(os.stat(path))
    except OSError:
        return None


def database_stamps(files: Iterable[str]) -> list[tuple[int, int]]:
    """Size and mtime of those that hold anything. Reading a database can change its ctime, or make an empty log."""
    return [stamp[:2] for stamp in map(stamp_of, files) if stamp and stamp.size]


def folder_identity(folder: str | Path) -> tuple[object, ...]:
    """Changes when a disk is mounted there or goes away."""
    try:
        status = os.stat(folder)
    except OSError:
        return (folder,)
    return folder, status.st_dev, status.st_ino


def split_suffix(path: str) -> tuple[str, str]:
    """The path without its suffix, and the suffix in lower case."""
    stem, dot, suffix = path.rpartition(".")
    return stem, dot + suffix.lower()


def is_raw(path: str) -> bool:
    return split_suffix(path)[1] in RAW_SUFFIXES


def is_video(path: str) -> bool:
    return split_suffix(path)[1] in VIDEO_SUFFIXES


def sidecars_on_disk(photo: str) -> list[str]:
    """For a photo outside a scan. Where the file system ignores case, one spelling is enough."""
    found = []
    for stem in (split_suffix(photo)[0], photo):
        spellings = [stem + suffix for suffix in (".xmp", ".XMP") if os.path.exists(stem + suffix)]
        found += spellings[:1] if len(spellings) == 2 and os.path.samefile(*spellings) else spellings
    return found


def is_clutter(name: str) -> bool:
    name = name.lower()
    return name.startswith(".") or name in _CLUTTER or name.endswith(_BUNDLES)


@dataclass
class Scan:
    photos: dict[str, Stamp] = field(default_factory=dict)
    videos: dict[str, Stamp] = field(default_factory=dict)
    sidecars: dict[str, Stamp] = field(default_factory=dict)
    in_folder: dict[str, Stamp] = field(default_factory=dict)  # of the sidecars in a folder of their own, by photo
    sides: dict[str, Stamp] = field(default_factory=dict)  # other programs' side files
    excluded: dict[str, Stamp] = field(default_factory=dict)  # they too have sidecars; their stamps are blank
    links: Links = field(default_factory=dict)  # of these further names, only hard links are among the files above
    symlinks: set[str] = field(default_factory=set)
    may_have_links: bool = False  # a file here may have another name in a part that was not scanned
    leftovers: list[str] = field(default_factory=list)  # our temporary files, after a kill
    unlisted: dict[str, str] = field(default_factory=dict)  # what could not be looked at, and why

    @property
    def kinds(self) -> tuple[dict[str, Stamp], ...]:
        return self.photos, self.videos, self.sidecars, self.in_folder, self.sides, self.excluded

    @property
    def untagged_links(self) -> Links:
        return {name: lead for name, lead in self.links.items() if name not in self.photos and name not in self.videos}

    def names(self) -> set[str]:
        """Of all that a side file may belong to."""
        return {*self.photos, *self.videos, *self.excluded, *self.links}


def scan_library(
    roots: Sequence[str], exclude: Patterns | None = None, sides: Iterable[str] = (), is_wanted: Filter | None = None
) -> Scan:
    """`sides` are the suffixes of side files."""
    scan, finder = Scan(), LinkFinder()
    kinds = dict.fromkeys(sides, scan.sides) | {SIDECAR_SUFFIX: scan.sidecars}
    kinds |= dict.fromkeys(PHOTO_SUFFIXES, scan.photos) | dict.fromkeys(VIDEO_SUFFIXES, scan.videos)
    folders = list(roots)
    while folders:
        folder = folders.pop()
        try:
            with os.scandir(folder) as listing:
                entries = list(filter(is_wanted, listing))
        except OSError as error:
            scan.unlisted[folder] = cause(error)
            continue
        for entry in entries:
            if is_clutter(entry.name):
                if entry.name.startswith(TEMP_PREFIX) and entry.name.endswith(TEMP_SUFFIX):
                    scan.leftovers.append(entry.path)
                continue
            try:
                if entry.is_dir(follow_symlinks=False):
                    if not (is_junction(entry.path) or (exclude and exclude.matches(entry.path, is_folder=True))):
                        folders.append(entry.path)
                    continue
                if (found := kinds.get(suffix := split_suffix(entry.name)[1])) is None:
                    continue
                if exclude and suffix in MEDIA_SUFFIXES and exclude.matches(entry.path):
                    scan.excluded[entry.path] = Stamp(0, 0, 0)
                # A listing on Windows has no file numbers, and its sizes and times may be stale for good.
                elif stat.S_ISREG((status := os.stat(entry.path) if WINDOWS else entry.stat()).st_mode):
                    found[entry.path] = Stamp.of(status)
                    if suffix in MEDIA_SUFFIXES:
                        finder.add(entry, status)
            except FileNotFoundError:  # a dangling link, or gone since the listing
                pass
            except OSError as error:
                scan.unlisted[entry.path] = cause(error)
    for name, lead, is_hard_link in finder.links():
        scan.links[name] = lead
        if not is_hard_link:
            del kinds[split_suffix(name)[1]][name]
    scan.symlinks, scan.may_have_links = finder.symlinks, bool(scan.links or finder.symlinks or finder.hard_linked)
    return scan


def scan_mounted(roots: Sequence[str], exclude: Patterns | None = None, sides: Iterable[str] = ()) -> Scan:
    """Refuses a library that is not all there."""
    before = {root: folder_identity(root) for root in roots}
    scan = scan_library(roots, exclude, sides)
    for root in roots:
        if not os.path.isdir(root) or folder_identity(root) != before[root]:
            raise RicsError(f"{root}: the folder is gone. Is its disk or share not mounted? Nothing was written.")
    for root in scan.unlisted.keys() & set(roots):
        raise RicsError(f"{root}: {scan.unlisted[root]}. Nothing was written.")
    if len(scan.photos) > MAX_PHOTO_FILES:
        raise RicsError(
            f"{', '.join(roots)}: {len(scan.photos):,} photo files are over the limit of {MAX_PHOTO_FILES:,}. "
            "Split them into several libraries."
        )
    return scan
