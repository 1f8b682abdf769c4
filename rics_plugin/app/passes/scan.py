"""Finds the families that a pass must look at. All the others are as the last pass left them."""

import os
from collections.abc import Collection, Iterable
from functools import cached_property
from itertools import chain

import xxhash

from rics_plugin import __version__
from rics_plugin.app.passes.options import Options
from rics_plugin.config import AlwaysKeep, Settings
from rics_plugin.core.errors import RicsError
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
from rics_plugin.library.patterns import Patterns
from rics_plugin.library.scan import Scan, folder_identity, scan_library, stamp_of
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.ledger import Ledger
from rics_plugin.store.matrix import FeatureMatrix
from rics_plugin.store.register import load_digests, load_unsettled, save_digests, save_links, save_unsettled

REGISTER_NOTE = "register"
MAX_PHOTO_FILES = 2_000_000  # the ledger must fit into one value of SQLite


def scan_mounted(settings: Settings, exclude: Patterns) -> Scan:
    before = {root: folder_identity(root) for root in settings.roots}
    scan = scan_library(settings.roots, exclude)
    for root in settings.roots:
        if not os.path.isdir(root) or folder_identity(root) != before[root]:
            raise RicsError(f"{root}: the folder is gone. Is its disk or share not mounted? Nothing was written.")
    for root in scan.unlisted.keys() & set(settings.roots):
        raise RicsError(f"{root}: {scan.unlisted[root]}. Nothing was written.")
    if len(scan.photos) > MAX_PHOTO_FILES:
        raise RicsError(
            f"{', '.join(settings.roots)}: {len(scan.photos):,} photo files are over the limit of {MAX_PHOTO_FILES:,}. "
            "Split them into several libraries."
        )
    return scan


class Changes:
    def __init__(
        self, catalogue: Catalogue, matrix: FeatureMatrix, before: Ledger, settings: Settings, options: Options
    ) -> None:
        self._catalogue, self._before, self._settings = catalogue, before, settings
        self.exclude = Patterns(settings.exclude, settings.roots)
        rules = (settings.roots, settings.sidecar, settings.host)
        self._rules = xxhash.xxh3_128_hexdigest(ascii((__version__, matrix.identity, rules)).encode())
        note = catalogue.note(REGISTER_NOTE) or {}
        self.looks_at_all = note.get("rules") != self._rules or options.resync
        self.unlisted: dict[str, str] = note.get("unlisted", {})
        self._needs_full_scan = self.looks_at_all or note["has_links"] or note["exclude"] != list(settings.exclude)
        self._pinned_before = settings.always_keep if self.looks_at_all else AlwaysKeep(**note["always_keep"])
        self.nothing_left = True  # so nothing was moved either
        self._links: Links = {}
        self._linked: dict[str, list[str]] = {}
        self._has_links = False
        self._outside: dict[str, Digests] = {}

    @cached_property
    def _stored(self) -> Digests:
        return {} if self.looks_at_all else load_digests(self._catalogue, "files")

    def find(self, hints: Collection[str] | None) -> tuple[Scan, set[str]]:
        """The families that have changed, with their files. With `hints`, nothing else is looked for."""
        unsettled = load_unsettled(self._catalogue)
        if hints is None or self._needs_full_scan or (scan := self._follow(hints, unsettled)) is None:
            scan = self._with_yaml(scan_mounted(self._settings, self.exclude))
            self._digests, self.unlisted, self._links = digest_scan(scan), scan.unlisted, scan.links
            self._linked, self._has_links = linked_families(scan.links), bool(scan.links or scan.symlinks)
            families = differing(self._digests, self._stored)
            self.nothing_left &= not self.looks_at_all and self._stored.keys() <= self._digests.keys()
        else:
            found = digest_scan(scan)
            self._digests = self._stored | found
            families = {family for family, own in found.items() if self._stored.get(family) != own}
        families |= unsettled | set(map(family_of, self._before.present.paths) if self.looks_at_all else ())
        families = with_linked(families, self._linked)
        (part,) = split_scan(scan, [families])
        part.leftovers = scan.leftovers
        return part, families

    def _follow(self, hints: Collection[str], unsettled: set[str]) -> Scan | None:
        """None where a part would mislead: links reach beyond a family, and a photo may vanish with its disk."""
        folders = [path for path in hints if os.path.isdir(path) and not os.path.islink(path)]
        inside = scan_library(folders, self.exclude)
        families = unsettled | digest_scan(inside).keys() | set(map(family_of, set(hints).difference(folders)))
        scan = self._with_yaml(scan_families(families, self.exclude))
        emptied = families.difference(map(family_of, scan.photos))
        is_gone = not all(map(os.path.isdir, self._settings.roots)) or not self._stored.keys().isdisjoint(emptied)
        return None if is_gone or scan.may_have_links or scan.unlisted or inside.unlisted else scan

    def _with_yaml(self, scan: Scan) -> Scan:
        if self._settings.sidecar.yaml_folder:
            from rics_plugin.sidecars.folder import yaml_names

            name_of = yaml_names(self._settings)
            photos = (*scan.photos, *scan.videos)
            scan.yaml = {photo: stamp for photo in photos if (name := name_of(photo)) and (stamp := stamp_of(name))}
        return scan

    def touched_by(self, source: str, digests: Digests) -> set[str]:
        """The families of which a host says something else than it did."""
        if not (touched := differing(digests, load_digests(self._catalogue, source))):
            return touched
        self._outside[source] = digests
        return touched & self._digests.keys()

    def touched_by_pins(self) -> set[str]:
        """The families in which an edit of `always_keep` could pin or free a shot."""
        shots, old, new = self._before.present, self._pinned_before, self._settings.always_keep
        touched = shots.has_tags & (old.tags != new.tags)
        touched |= (shots.rating >= min(old.min_rating, new.min_rating)) & (old.min_rating != new.min_rating)
        paths = Patterns(set(old.paths) ^ set(new.paths), self._settings.roots)
        files = filter(paths.matches, chain(shots.decisions_by_file(), self._links)) if paths else ()
        return set(map(family_of, chain(shots[touched].paths, files)))

    def look_again(self, families: Iterable[str]) -> tuple[Scan, set[str]]:
        """Those of `families` whose files are still as they were found. The others wait for the next pass."""
        families = with_linked(families, self._linked)
        found = digest_scan(scan := self._with_yaml(scan_families(families, self.exclude)))
        changed = (family for family in families if family not in found or self._digests.get(family) != found[family])
        same = families - with_linked(changed, self._linked)
        return next(split_scan(scan, [same])), same

    def begin(self, families: Iterable[str]) -> None:
        """Goes with the commit of new decisions, so that no kill can lose a write that they call for."""
        save_unsettled(self._catalogue, families)

    def written(self, scan: Scan) -> None:
        """`scan` holds some families, with the stamps that our own writes gave them."""
        self._digests |= digest_scan(scan)

    def finish(self, unsettled: Iterable[str]) -> None:
        for source, digests in self._outside.items():
            save_digests(self._catalogue, source, digests)
        if self._digests != self._stored or self.looks_at_all:
            save_digests(self._catalogue, "files", self._digests)
        save_unsettled(self._catalogue, unsettled)
        save_links(self._catalogue, self._links)
        note = {"rules": self._rules, "unlisted": self.unlisted, "has_links": self._has_links}
        self._catalogue.put_note(REGISTER_NOTE, note | self._settings.model_dump(include={"exclude", "always_keep"}))
