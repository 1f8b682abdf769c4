"""Scan: finds the families that a pass must look at. All the others are as the last pass left them."""

import os
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from rics_plugin.core.system import is_link
from rics_plugin.library.families import (
    Digests,
    differing,
    digest_scan,
    family_of,
    linked_families,
    scan_families,
    split_scan,
    with_linked,
)
from rics_plugin.library.links import Links
from rics_plugin.library.paths import Patterns
from rics_plugin.library.scan import Scan, scan_library, scan_mounted, stamp_of
from rics_plugin.sidecars.base import SidecarFolder, formats_beside_photos
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.decisions import DecisionStore
from rics_plugin.store.register import Circumstances, Register


class Scanned(NamedTuple):
    files: Scan  # of `families`
    families: set[str]  # those that have changed
    digests: Digests  # of all
    hints: Collection[str] | None
    circumstances: Circumstances
    last: Circumstances | None  # None if nothing can be taken from the last pass, so that all is looked at
    known: Digests  # as the last pass left them
    links: Links
    linked: dict[str, list[str]]  # the families that those join

    @property
    def nothing_left(self) -> bool:
        """So nothing was moved either."""
        return bool(self.last) and self.known.keys() <= self.digests.keys()


@dataclass(frozen=True)
class Scanner:
    catalogue: Catalogue
    exclude: Patterns
    folder: SidecarFolder | None
    circumstances: Circumstances
    resync: bool

    def scan(self, hints: Collection[str] | None) -> Scanned:
        """With `hints`, nothing else is looked for."""
        register, now, last = Register(self.catalogue), self.circumstances, Register(self.catalogue).circumstances()
        last = last if last and last.rules == now.rules and not self.resync else None
        known, unsettled = register.digests("files") if last else {}, register.unsettled()
        can_follow = last and not last.has_links and last.exclude == now.exclude
        if last and can_follow and hints is not None and (scan := self._follow(hints, unsettled, known)):
            digests, now = known | (found := digest_scan(scan)), now._replace(unlisted=last.unlisted)
            families = {family for family, own in found.items() if known.get(family) != own}
        else:
            scan = self._with_folder(scan_mounted(self.exclude.roots, self.exclude, formats_beside_photos()))
            digests = digest_scan(scan)
            now = now._replace(unlisted=scan.unlisted, has_links=bool(scan.links or scan.symlinks))
            families = differing(digests, known)
        if not last:
            families |= set(map(family_of, DecisionStore(self.catalogue).ledger().present.paths))
        families = with_linked(families | unsettled, linked := linked_families(scan.links))
        part = replace(next(split_scan(scan, [families])), leftovers=scan.leftovers)
        return Scanned(part, families, digests, hints, now, last, known, scan.links, linked)

    def _follow(self, hints: Collection[str], unsettled: set[str], known: Digests) -> Scan | None:
        """None where a part would mislead: links reach beyond a family, and a photo may vanish with its disk."""
        folders = [path for path in hints if os.path.isdir(path) and not is_link(path)]
        inside = scan_library(folders, self.exclude, formats_beside_photos())
        families = unsettled | digest_scan(inside).keys() | set(map(family_of, set(hints).difference(folders)))
        emptied = families.difference(map(family_of, (scan := self._scan_families(families)).photos))
        is_gone = not all(map(os.path.isdir, self.exclude.roots)) or not known.keys().isdisjoint(emptied)
        return None if is_gone or scan.may_have_links or scan.unlisted or inside.unlisted else scan

    def _scan_families(self, families: set[str]) -> Scan:
        return self._with_folder(scan_families(families, self.exclude, formats_beside_photos()))

    def _with_folder(self, scan: Scan) -> Scan:
        if not (folder := self.folder):
            return scan
        photos = chain(scan.photos, scan.videos)
        return replace(scan, in_folder={own: stamp for own in photos if (stamp := stamp_of(folder.name_of(own)))})

    def look_again(self, scanned: Scanned, families: Iterable[str]) -> tuple[Scan, set[str]]:
        """Those of `families` whose files are still as they were found. The others wait for the next pass."""
        found = digest_scan(scan := self._scan_families(families := with_linked(families, scanned.linked)))
        changed = (own for own in families if own not in found or scanned.digests.get(own) != found[own])
        same = families - with_linked(changed, scanned.linked)
        return next(split_scan(scan, [same])), same
