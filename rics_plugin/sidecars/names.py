"""Which XMP sidecars a photo has, and which its hosts read."""

import os
from collections import defaultdict
from collections.abc import Iterable

from rics_plugin.library.scan import SIDECAR_SUFFIX, Scan, split_suffix
from rics_plugin.library.side_files import darktable_versions
from rics_plugin.sidecars.dialect import UNKNOWN_HOST, Dialect, Dialects, Name


class SidecarNames:
    def __init__(self, sidecars: Iterable[str], dialects: Dialects = UNKNOWN_HOST) -> None:
        self.dialects, self._by_stem = dialects, defaultdict(list)
        for path in sorted(sidecars):
            self._by_stem[split_suffix(path)[0]].append(path)
        self.versions: dict[str, list[str]] = {}  # darktable's further sidecars, by photo
        self._withheld: dict[str, list[str]] = {}
        self._needing_short: set[str] = set()  # stems

    @classmethod
    def of(cls, scan: Scan, dialects: Dialects) -> "SidecarNames":
        """Leaves out the short names that an excluded file has too."""
        names = cls(scan.sidecars, dialects)
        names.versions = darktable_versions(scan)
        stems = {split_suffix(path)[0] for path in scan.excluded} - scan.photos.keys() - scan.videos.keys()
        names._withheld = {stem: names._by_stem.pop(stem) for stem in stems & names._by_stem.keys()}
        if suffixes := dialects.short_suffixes:
            names._needing_short = {stem for stem, own in map(split_suffix, scan.photos) if own in suffixes} - stems
        return names

    def withheld(self, photo: str) -> list[str]:
        """Its sidecars that must not get its tag."""
        return self._withheld.get(split_suffix(photo)[0], [])

    def existing(self, photo: str) -> list[str]:
        """Short names before long ones."""
        return self._by_stem.get(photo.rpartition(".")[0], []) + self._by_stem.get(photo, [])

    def wanted(self, photo: str) -> list[str]:
        """Those that its hosts read, which may not exist yet."""
        return list(dict.fromkeys(self.read_by(dialect, photo) for dialect in self.dialects))

    def once_tagged(self, photo: str) -> list[str]:
        return list(dict.fromkeys(self.existing(photo) + self.wanted(photo)))

    def users(self, photos: Iterable[str]) -> defaultdict[str, list[str]]:
        """For each sidecar, those of `photos` that it belongs to, or will."""
        users = defaultdict(list)
        for photo in photos:
            for sidecar in self.once_tagged(photo):
                users[sidecar].append(photo)
        return users

    def read_by(self, dialect: Dialect, photo: str) -> str:
        """Once the photo is tagged."""
        for name in dialect.names:
            stem = photo if name is Name.LONG else photo.rpartition(".")[0]
            if found := self._visible(stem):
                return found
            if name is Name.SHORT and stem in self._needing_short:
                return stem + SIDECAR_SUFFIX
        return photo + SIDECAR_SUFFIX

    def hidden_by(self, new: str, photo: str) -> list[str]:
        """Its sidecars that a host would show but for the new one, and those that hosts overlook or we must not tag."""
        stem, suffix = split_suffix(photo)
        visible = {Name.SHORT: self._visible(stem), Name.LONG: self._visible(photo)}
        shown = set()
        for dialect in (own for own in self.dialects if self.read_by(own, photo) == new):
            order = (*dialect.names, *[Name.SHORT] * dialect.imports_short)
            names = map(visible.get, [Name.SHORT] if suffix in dialect.only_short_for else order)
            shown.add(next((name for name in names if name not in (None, new)), None))
        spared = {new, *visible.values()} - shown
        return [name for name in self.existing(photo) + self.withheld(photo) if name not in spared]

    def _visible(self, stem: str) -> str | None:
        """Hosts overlook an upper-case .XMP, unless the file system ignores case."""
        spellings, usual = self._by_stem.get(stem), stem + SIDECAR_SUFFIX
        if not spellings:
            return None
        return usual if usual in spellings else spellings[0] if os.path.exists(usual) else None
