"""Checks of digiKam's settings and database."""

import contextlib
from collections.abc import Iterator

from rics_plugin.core.errors import BadFileError, ChangedMeanwhileError, HeldBackError
from rics_plugin.core.marks import DECISION_TAGS
from rics_plugin.core.progress import track
from rics_plugin.hosts.base import Finding, Host
from rics_plugin.hosts.desktop import UnreadableDatabaseError, count_known
from rics_plugin.hosts.digikam.carry import reconcilers
from rics_plugin.hosts.digikam.collections import Locator
from rics_plugin.hosts.digikam.database import Database
from rics_plugin.hosts.digikam.setup import Setup, find_setup
from rics_plugin.library.scan import Scan
from rics_plugin.sidecars.names import SidecarNames
from rics_plugin.sidecars.xmp.merge import Merger
from rics_plugin.sidecars.xmp.undo import Seeds
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.decisions import DecisionStore

_WHERE = "In Settings > Configure digiKam > Metadata"
_RESCAN, _CLEAN_UP = "Rescan File If Modified", "Clear Metadata If Rescan"
# The key in digikamrc, the words in its window, and what happens without it.
_SWITCHES = (
    ("Use XMP Sidecar For Reading", "Read from sidecar files", "our tags never appear"),
    (_RESCAN, "Rescan file when files are modified", "only photos new to digiKam get our tags"),
)
_BOTH_TAGS = "a flipped photo shows both tags"
_SWITCHES_OF_7 = (*_SWITCHES, (_CLEAN_UP, "Clean up the metadata from the database when rescan files", _BOTH_TAGS))
# It has no such switch: a rescan always cleans up what is ticked for writing.
_SWITCHES_OF_8 = (*_SWITCHES, ("Save Tags", "Write This Information to the Metadata > Image tags", _BOTH_TAGS))
_SAVED = {"Save Tags": "tags", "Save Rating": "stars", "Save EXIF Comments": "captions", "Save Pick Label": "picks"}


def check_digikam(
    digikam: Host, is_8: bool, scan: Scan, catalogue: Catalogue | None, workers: int
) -> Iterator[Finding]:
    try:
        if not (setup := find_setup(digikam.settings, digikam.roots)):
            remedy = "Set host.database. If you do not use digiKam, set host.name."
            yield Finding("warning", "digikam", "No digiKam was found on this machine.", remedy)
            return
        with contextlib.closing(Database(setup, Locator(lambda: scan.photos))) as host:
            known = {path: scan.photos[path] for path, _ in host.states() if path in scan.photos}
            remedy = "Add the library as a collection, or set host.database."
            yield count_known("digikam", setup.database, len(known), scan, remedy)
            yield from _check_switches(setup, is_8)
            yield _check_stale(host, is_8, catalogue)
            seeds, synced = Seeds.of(catalogue, known, workers), catalogue.synced.all() if catalogue else {}
            names = SidecarNames.of(scan, digikam.dialects)
            yield _check_clean_up(host, is_8, Merger(seeds, reconcilers(host, digikam.dialects), synced, names), seeds)
    except UnreadableDatabaseError as error:
        yield error.finding(digikam)


def _check_switches(setup: Setup, is_8: bool) -> Iterator[Finding]:
    check, order = "digikam settings", "Keep to the order in the README."
    if setup.metadata_settings is None:
        yield Finding("warning", check, "Its settings are not on this machine.", "Compare them with the README.")
        return
    findings = [
        Finding("warning", check, f'"{words}" is off, so {effect}.', f"{_WHERE}, turn it on. {order}")
        for key, words, effect in (_SWITCHES_OF_8 if is_8 else _SWITCHES_OF_7)
        if not setup.is_on(key)
    ]
    if setup.metadata_settings.get("metadata writing mode", "0") == "0":
        findings.append(Finding("warning", check, '"Write to sidecar files" is off.', f"{_WHERE}, turn it on."))
    if unsaved := [words for key, words in _SAVED.items() if not setup.is_on(key)]:
        remedy = f'{_WHERE} > Behavior, tick them under "Write This Information to the Metadata".'
        findings.append(Finding("warning", check, f"It keeps {', '.join(unsaved)} only in its database.", remedy))
    if setup.is_on("Use Compatible File Name"):
        message = '"Sidecar file names are compatible with commercial programs" is on, so a RAW and its JPEG share one.'
        findings.append(Finding("warning", check, message, f"{_WHERE} > Sidecars, turn it off."))
    yield from findings or [Finding("ok", check, "All are as they should be.")]


def _check_stale(host: Database, is_8: bool, catalogue: Catalogue | None) -> Finding:
    wanted, shown = DecisionStore(catalogue).ledger().decisions_by_file() if catalogue else {}, host.our_tags()
    if not (stale := [path for path, own in wanted.items() if shown.get(path, set()) - {DECISION_TAGS[own]}]):
        return Finding("ok", "stale tags", "No photo shows a stale tag.")
    cleaning = "the writing of tags" if is_8 else '"Clean up"'
    remedy = f'With "Rescan" and {cleaning} on, run `rics run`, and then Tools > Scan for new Items.'
    return Finding("warning", "stale tags", f"{len(stale):,} photos show a stale tag, such as {min(stale)}.", remedy)


def _check_clean_up(host: Database, is_8: bool, merger: Merger, seeds: Seeds) -> Finding:
    exposed, switch = [], '"Rescan"' if is_8 else '"Clean up"'
    check = switch.strip('"').lower()
    for path in track(sorted(seeds.contents), "Comparing with digiKam", len(seeds.contents)):
        try:
            if merger.has_more_than_files(merger.hosts[0], path, seeds.contents[path]):
                exposed.append(path)
        except (HeldBackError, BadFileError, OSError, ChangedMeanwhileError):
            exposed.append(path)
    parts = [f"values of {len(exposed):,} photos, such as {exposed[0]}"] if exposed else []
    parts += [f"{faces:,} unconfirmed or ignored faces"] if not is_8 and (faces := host.unconfirmed_faces()) else []
    if not parts:
        return Finding("ok", check, f"{switch} is safe: nothing lives only in the database.")
    return Finding(
        "problem" if exposed and host.setup.is_on(_RESCAN if is_8 else _CLEAN_UP) else "warning",
        check,
        f"{switch} is not safe. Only the database holds {', and '.join(parts)}.",
        "Have digiKam write to sidecars, and run Album > Write Metadata to Files on every album. Confirm faces first.",
    )
