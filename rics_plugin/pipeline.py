"""One pass: scan, embed, survey, decide, write, notify. `run`, `--dry-run` and `watch` all come here."""

import contextlib
import gc
import logging
import time
from collections.abc import Iterator
from typing import Any

from rics_plugin.config import Settings
from rics_plugin.errors import DamagedStateError, RicsError
from rics_plugin.features.model import Model
from rics_plugin.hooks import run_hooks
from rics_plugin.library.families import digest
from rics_plugin.steps.changes import Changes
from rics_plugin.steps.digikam import DigiKam
from rics_plugin.steps.index import Index, Indexer
from rics_plugin.steps.notify import read_favourites, tell_server
from rics_plugin.steps.options import Options
from rics_plugin.steps.preferences import read_taste
from rics_plugin.steps.revise import Reviser
from rics_plugin.steps.summary import summarise_pass
from rics_plugin.steps.survey import Surveyor
from rics_plugin.steps.write import write_tags
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.ledger import Ledger, load_ledger
from rics_plugin.store.matrix import FeatureMatrix
from rics_plugin.store.state import locate_state, writing

log = logging.getLogger(__name__)
_SCAN_IS_STALE_AFTER_SECONDS = 60


def run_pass(settings: Settings, options: Options) -> dict[str, Any]:
    """Returns its summary."""
    try:
        return _run_pass(settings, options)
    except DamagedStateError as error:
        log.warning("%s Starting again.", error)
        return _run_pass(settings, options)


def _run_pass(settings: Settings, options: Options) -> dict[str, Any]:
    with writing(locate_state(settings), settings.roots) as catalogue, _failure_noted(catalogue), _collector_paused():
        before = load_ledger(catalogue)
        with DigiKam(catalogue, settings, options.dry_run) as digikam:
            ledger, summary = _bring_up_to_date(catalogue, before, digikam, settings, options)
        catalogue.put_note("last dry run" if options.dry_run else "last pass", summary)
    if settings.hooks.after_pass and not options.dry_run:
        run_hooks(settings, summary, before, ledger, options.hooks_only_on_change)
    return summary


def _bring_up_to_date(
    catalogue: Catalogue, before: Ledger, digikam: DigiKam, settings: Settings, options: Options
) -> tuple[Ledger, dict[str, Any]]:
    model = Model.named(settings.model)
    matrix = FeatureMatrix(catalogue, model.identity)
    taste = read_taste(catalogue, settings, model, before)
    changes = Changes(catalogue, matrix, before, settings, options)
    indexer = Indexer(catalogue, matrix, model, settings.workers, options.settle_seconds)
    index = _scan_and_embed(changes, indexer, options)

    contact = read_favourites(catalogue, settings)
    touched = changes.touched_by_pins() | changes.touched_by(
        "favourites", digest((path, 1) for path in contact.favourites)
    )
    digikam.is_library_unmoved = changes.nothing_left
    if (digests := digikam.digests()) is not None:
        touched |= changes.touched_by("digikam", digests)
    index.add(indexer(*changes.look_again(touched - index.families)))
    surveyor = Surveyor(catalogue, matrix, digikam, contact.favourites, settings)
    fresh, embedded = surveyor.shots(index)
    ledger, basis, flipped = Reviser(catalogue, matrix, changes, settings, taste, options)(before, index, fresh)

    index.add(indexer(*changes.look_again(flipped - index.families)))
    writes = write_tags(surveyor, index, ledger, changes, options)
    writes.pending += len(flipped - index.families)
    if not options.dry_run:
        tell_server(catalogue, settings, contact, ledger, index.families, writes.shown, options.resync)
        catalogue.forget("files", index.departed)
        digikam.finish()
        changes.finish(writes.unsettled | contact.unsettled | ((touched | flipped) - index.families))
    return ledger, summarise_pass(settings, index, changes.unlisted, embedded, ledger, basis, writes, contact, options)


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


@contextlib.contextmanager
def _failure_noted(catalogue: Catalogue) -> Iterator[None]:
    """Lets `status` say why the last pass stopped."""
    try:
        yield
    except RicsError as error:
        catalogue.put_note("failure", str(error))
        catalogue.commit()
        raise
    catalogue.put_note("failure", None)
    catalogue.commit()
