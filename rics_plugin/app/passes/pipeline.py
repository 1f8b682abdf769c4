"""One pass: scan, embed, survey, decide, write, notify. `run`, `--dry-run` and `watch` all come here."""

import contextlib
import gc
import logging
import time
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from rics_plugin.app.ownership import borrow_index, take_over
from rics_plugin.app.passes.apply import write_tags
from rics_plugin.app.passes.group import Reviser
from rics_plugin.app.passes.hooks import run_hooks
from rics_plugin.app.passes.look import touched_from_outside
from rics_plugin.app.passes.measure import Index, Indexer
from rics_plugin.app.passes.options import Options
from rics_plugin.app.passes.preferences import read_taste
from rics_plugin.app.passes.publish import read_favourites, tell_server
from rics_plugin.app.passes.report import summarise_pass
from rics_plugin.app.passes.scan import Changes
from rics_plugin.app.passes.survey import Surveyor
from rics_plugin.config import Settings
from rics_plugin.core.errors import DamagedStateError
from rics_plugin.hosts.digikam.visit import DigiKam
from rics_plugin.library.families import family_of
from rics_plugin.models.model import Model
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.ledger import Ledger, load_ledger
from rics_plugin.store.matrix import FeatureMatrix
from rics_plugin.store.owners import Neighbours, state_to_write
from rics_plugin.store.passes import ending_noted, save_settings
from rics_plugin.store.state import writing

log = logging.getLogger(__name__)
_SCAN_IS_STALE_AFTER_SECONDS = 60
_MOST_ROUNDS = 3  # for marks that come while tags are written


def run_pass(settings: Settings, options: Options) -> dict[str, Any]:
    """Returns its summary."""
    try:
        return _run_pass(settings, options)
    except DamagedStateError as error:
        log.warning("%s Starting again.", error)
        return _run_pass(settings, options)


def _run_pass(settings: Settings, options: Options) -> dict[str, Any]:
    state = state_to_write(settings, options.dry_run, options.is_folder_named)
    with writing(state, settings.roots) as catalogue, ending_noted(catalogue, options.dry_run), _collector_paused():
        before = ledger = load_ledger(catalogue)
        done = {"embedded": 0, "written": 0}
        for _ in range(_MOST_ROUNDS):
            with DigiKam(catalogue, settings, options.dry_run) as digikam:
                ledger, summary, overtaken = _bring_up_to_date(catalogue, ledger, digikam, settings, options)
            summary |= (done := {name: count + summary[name] for name, count in done.items()})
            if options.dry_run or not overtaken:
                break
            options = replace(options, hints=frozenset(overtaken), afresh=False, resync=False, retry_unreadable=False)
        catalogue.put_note("last dry run" if options.dry_run else "last pass", summary)
    if settings.hooks.after_pass and not options.dry_run:
        run_hooks(settings, summary, before, ledger, options.hooks_only_on_change)
    return summary


def _bring_up_to_date(
    catalogue: Catalogue, before: Ledger, digikam: DigiKam, settings: Settings, options: Options
) -> tuple[Ledger, dict[str, Any], set[str]]:
    """With the photos on which the user may have worked meanwhile."""
    model = Model.named(settings.model)
    matrix = FeatureMatrix(catalogue, model.identity)
    borrow_index(neighbours := Neighbours(settings, catalogue.folder), catalogue, matrix)
    options = replace(options, hints=None) if neighbours.inner else options
    taste = read_taste(catalogue, settings, model, before)
    changes = Changes(catalogue, matrix, before, settings, options)
    indexer = Indexer(catalogue, matrix, model, settings.workers, options.settle_seconds)
    index = _scan_and_embed(changes, indexer, options)
    if (inherited := take_over(before, catalogue, matrix, settings, options)) is not before:
        before, known = inherited, set(map(family_of, before.present.paths))
        index.families |= set(map(family_of, inherited.present.paths)) - known  # those that have left as well

    contact = read_favourites(catalogue, settings)
    touched = touched_from_outside(changes, digikam, contact.favourites)
    if digikam.is_new and digikam.database:  # it may have yet to meet the keepers of these
        touched |= set(map(family_of, before[~before.gone & ~before.kept].paths))
    index.add(indexer(*changes.look_again(touched - index.families)))
    surveyor = Surveyor(catalogue, matrix, digikam, contact.favourites, settings)
    fresh, embedded = surveyor.shots(index)
    ledger, basis, flipped = Reviser(catalogue, matrix, changes, settings, taste, options)(before, index, fresh)
    save_settings(catalogue, settings, options.dry_run)

    index.add(indexer(*changes.look_again(flipped - index.families)))
    writes = write_tags(surveyor, index, ledger, changes, options)
    writes.pending += len(flipped - index.families)
    if not options.dry_run:
        tell_server(catalogue, settings, contact, ledger, index.families, writes.shown, options.resync)
        catalogue.forget("files", index.departed)
        digikam.finish()
        changes.finish(writes.unsettled | contact.unsettled | ((touched | flipped) - index.families))
    summary = summarise_pass(settings, index, changes.unlisted, embedded, ledger, basis, writes, contact, options)
    return ledger, summary | {"notes": writes.notes + summary["notes"]}, writes.overtaken


def _scan_and_embed(changes: Changes, indexer: Indexer, options: Options) -> Index:
    started = time.monotonic()
    index = indexer(*changes.find(options.hints), options.retry_unreadable)
    is_late = time.monotonic() - started > _SCAN_IS_STALE_AFTER_SECONDS
    if is_late or index.changing:
        embedded = index.embedded
        del index
        index = indexer(*changes.find(None if is_late else options.hints))
        index.embedded |= embedded
    return index


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """A pass holds millions of small records without cycles, and searching them for some only costs time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
