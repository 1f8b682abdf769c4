"""What a sidecar format is, and what it is given to write with."""

import os
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Protocol

from rics_plugin.config import Settings
from rics_plugin.core.marks import Decision
from rics_plugin.core.registry import Registry
from rics_plugin.library.index import Index, Shot
from rics_plugin.library.paths import PathMap, Patterns
from rics_plugin.library.scan import sidecars_on_disk, split_suffix, stamp_of
from rics_plugin.library.side_files import SideFiles
from rics_plugin.sidecars.files import Change
from rics_plugin.sidecars.names import SidecarNames
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.records import SidecarSummary, Summaries, Synced

if TYPE_CHECKING:  # the daemon asks only for suffixes, and must stay small
    from rics_plugin.sidecars.database import HostDatabase


@dataclass(frozen=True)
class SidecarFolder:
    """Holds one sidecar for all the files of one stem, laid out as a server names them."""

    path: Path
    format: "SidecarFormat"
    names: PathMap

    def name_of(self, photo: str) -> str:
        """Empty if the photo lies outside host.paths."""
        relative = (self.names.to_server(photo) or "").replace("/", os.sep)
        return f"{self.path}{os.sep}{split_suffix(relative)[0]}{self.format.written}" if relative else ""

    def files(self) -> Iterator[str]:
        for parent, _, names in os.walk(self.path):
            own = (name for name in names if not name.startswith("._"))  # where macOS keeps a file's attributes
            yield from (os.path.join(parent, name) for name in own if name.endswith(self.format.written))


@dataclass(frozen=True)
class Survey:
    """The sidecars and side files of some families, as they were read."""

    index: Index
    names: SidecarNames
    side_files: SideFiles
    beside: Summaries  # by their own path
    synced: dict[str, Synced]
    folder: SidecarFolder | None
    in_folder: Summaries  # by photo, also for those that have become excluded
    sharing: Mapping[str, set[str]]  # the readable photos, by their sidecar in the folder

    def summaries(self, path: str) -> list[SidecarSummary]:
        return [self.beside[sidecar] for sidecar in self.names.existing(path)]

    def sharers(self, photo: str) -> set[str]:
        return self.sharing.get(self.folder.name_of(photo), set()) if self.folder else set()

    def has_other_side_files(self, photo: str) -> bool:
        """Than those that were read."""
        scan, names = self.index.scan, self.side_files.of(photo)
        if self.folder and stamp_of(self.folder.name_of(photo)) != scan.in_folder.get(photo):
            return True
        known = {scan.sidecars.get(name) or scan.sides[name] for name in names}
        return known != set(map(stamp_of, {*names, *filter(os.path.isfile, sidecars_on_disk(photo))}))


class Writer(Protocol):
    """For one survey. Once a change is made its scan has the new stamps, if nobody else had a hand in them."""

    def is_due(self, shot: Shot, decision: Decision) -> bool: ...

    def tagging(self, shot: Shot, decision: Decision | None, even_if_right: Container[str]) -> Change: ...

    def untagging(self, exclude: Patterns) -> Iterator[tuple[str, Callable[[], Change]]]:
        """For each photo that has become unreadable or excluded, and so loses our tag."""

    def tidy(self) -> None:
        """Forgets the files that have left."""
        return


class SidecarFormat(Protocol):
    suffixes: Sequence[str] = ()  # of its files beside a photo, which are read whatever format is written
    written: str = ""  # the suffix that it writes, if it can be chosen as sidecar.format

    def read(self, path: str) -> SidecarSummary | None:
        """None for a blank file. One that cannot be understood raises BadFileError, which pins its photo."""

    def writer(self, catalogue: Catalogue, survey: Survey, hosts: Sequence["HostDatabase"]) -> Writer:
        raise TypeError(f"{type(self).__name__} is only read")


_BUILT_IN = {"xmp": "xmp:Xmp", "yaml": "yml:Yaml", "foreign": "foreign:Foreign"}
FORMATS = Registry[SidecarFormat]("rics.sidecar_formats", __package__, _BUILT_IN)


def writable_formats() -> list[str]:
    return [name for name in FORMATS.names() if FORMATS[name].written]


def formats_beside_photos() -> dict[str, SidecarFormat]:
    """By suffix."""
    return {suffix: FORMATS[name]() for name in FORMATS.names() for suffix in FORMATS[name].suffixes}


def sidecar_folder(settings: Settings) -> SidecarFolder | None:
    folder, names = settings.sidecar.own_folder, PathMap(settings.host.paths, settings.roots, is_relative=True)
    return SidecarFolder(folder, FORMATS[settings.sidecar.format](), names) if folder else None
