"""Checks of digiKam's settings and database."""

import contextlib
from collections.abc import Iterator

from rics_plugin.core.errors import BadFileError, ChangedMeanwhileError, HeldBackError
from rics_plugin.core.marks import DECISION_TAGS
from rics_plugin.core.progress import track
from rics_plugin.hosts.base import Finding, Host
from rics_plugin.hosts.digikam.carry import Reconciler
from rics_plugin.hosts.digikam.database import Database, Locator
from rics_plugin.hosts.digikam.setup import Setup, UnreadableDatabaseError, find_setup
from rics_plugin.library.scan import Scan
from rics_plugin.sidecars.files import SidecarNames
from rics_plugin.sidecars.xmp.merge import Merger
from rics_plugin.sidecars.xmp.undo import Seeds
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.decisions import DecisionStore

_WHERE = "In Settings > Configure digiKam > Metadata"
_CLEAN_UP = "Clear Metadata If Rescan"
# The key in digikamrc, the words in its window, and what happens without it.
_SWITCHES = (
    ("Use XMP Sidecar For Reading", "Read from sidecar files", "our tags never appear"),
    ("Rescan File If Modified", "Rescan file when files are modified", "only photos new to digiKam get our tags"),
    (_CLEAN_UP, "Clean up the metadata from the database when rescan files", "a flipped photo shows both tags"),
)
_SAVED = {"Save Tags": "tags", "Save Rating": "stars", "Save EXIF Comments": "captions", "Save Pick Label": "picks"}


def check_digikam(digikam: Host, scan: Scan, catalogue: Catalogue | None, workers: int) -> Iterator[Finding]:
    try:
        if not (setup := find_setup(digikam.settings, digikam.roots)):
            remedy = "Set host.database. If you do not use digiKam, set host.name."
            yield Finding("warning", "digikam", "No digiKam was found on this machine.", remedy)
            return
        with contextlib.closing(Database(setup, Locator(lambda: scan.photos))) as host:
            known = {path: scan.photos[path] for path, _ in host.states() if path in scan.photos}
            message = f"{setup.database} has {len(known):,} of the {len(scan.photos):,} photo files."
            if known or not scan.photos:
                yield Finding("ok", "digikam", message)
            else:
                yield Finding("warning", "digikam", message, "Add the library as a collection, or set host.database.")
            yield from _check_switches(setup)
            yield _check_stale(host, catalogue)
            seeds, synced = Seeds.of(catalogue, known, workers), catalogue.synced.all() if catalogue else {}
            yield _check_clean_up(host, scan, Merger(seeds, Reconciler(host), synced), seeds)
    except UnreadableDatabaseError as error:
        if digikam.settings.writes_metadata:
            message = "Its database cannot be read, and you have confirmed that it writes to files."
            yield Finding("ok", "digikam", message)
        else:
            yield Finding("problem", "digikam", error.problem, error.remedy)


def _check_switches(setup: Setup) -> Iterator[Finding]:
    check, order = "digikam settings", "Keep to the order in the README."
    if setup.metadata_settings is None:
        yield Finding("warning", check, "Its settings are not on this machine.", "Compare them with the README.")
        return
    findings = [
        Finding("warning", check, f'"{words}" is off, so {effect}.', f"{_WHERE}, turn it on. {order}")
        for key, words, effect in _SWITCHES
        if not setup.is_on(key)
    ]
    if setup.metadata_settings.get("metadata writing mode", "0") == "0":
        findings.append(Finding("warning", check, '"Write to sidecar files" is off.', f"{_WHERE}, turn it on."))
    if unsaved := [words for key, words in _SAVED.items() if not setup.is_on(key)]:
        remedy = f'{_WHERE} > Behavior, tick them under "Write This Information to the Metadata".'
        findings.append(Finding("warning", check, f"It keeps {', '.join(unsaved)} only in its database.", remedy))
    if setup.is_on("Use Compatible File Name"):
        message = '"Sidecar file names are compatible with commercial programs" is on, so its sidecars hide ours.'
        findings.append(Finding("warning", check, message, f"{_WHERE} > Sidecars, turn it off."))
    yield from findings or [Finding("ok", check, "All are as they should be.")]


def _check_stale(host: Database, catalogue: Catalogue | None) -> Finding:
    wanted, shown = DecisionStore(catalogue).ledger().decisions_by_file() if catalogue else {}, host.our_tags()
    if not (stale := [path for path, own in wanted.items() if shown.get(path, set()) - {DECISION_TAGS[own]}]):
        return Finding("ok", "stale tags", "No photo shows a stale tag.")
    remedy = 'With "Rescan" and "Clean up" on, run `rics run`, and then Tools > Scan for new Items.'
    return Finding("warning", "stale tags", f"{len(stale):,} photos show a stale tag, such as {min(stale)}.", remedy)


def _check_clean_up(host: Database, scan: Scan, merger: Merger, seeds: Seeds) -> Finding:
    names, exposed = SidecarNames(scan.sidecars), []
    for path in track(sorted(seeds.contents), "Comparing with digiKam", len(seeds.contents)):
        try:
            if merger.has_more_than_files(path, seeds.contents[path], names):
                exposed.append(path)
        except (HeldBackError, BadFileError, OSError, ChangedMeanwhileError):
            exposed.append(path)
    parts = [f"values of {len(exposed):,} photos, such as {exposed[0]}"] if exposed else []
    parts += [f"{faces:,} unconfirmed or ignored faces"] if (faces := host.unconfirmed_faces()) else []
    if not parts:
        return Finding("ok", "clean up", '"Clean up" is safe: nothing lives only in the database.')
    return Finding(
        "problem" if exposed and host.setup.is_on(_CLEAN_UP) else "warning",
        "clean up",
        f'"Clean up" is not safe. Only the database holds {", and ".join(parts)}.',
        "Have digiKam write to sidecars, and run Album > Write Metadata to Files on every album. Confirm faces first.",
    )
