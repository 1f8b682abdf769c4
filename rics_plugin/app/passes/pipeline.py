"""One pass. `run`, `run --dry-run` and `watch` all come here."""

import contextlib
import gc
import logging
from collections.abc import Iterator
from dataclasses import replace

from rics_plugin.app.passes.apply import Applied
from rics_plugin.app.passes.options import Options
from rics_plugin.app.passes.publish import publish, report_of, run_hooks
from rics_plugin.app.passes.steps import Steps
from rics_plugin.config import Settings
from rics_plugin.core.errors import DamagedStateError
from rics_plugin.hosts.base import Delivery, if_readable
from rics_plugin.signals.taste.people import names_in
from rics_plugin.store.decisions import DecisionStore
from rics_plugin.store.ledger import Ledger
from rics_plugin.store.owners import state_to_try, state_to_write
from rics_plugin.store.passes import PassLog, Slot
from rics_plugin.store.records import PassReport
from rics_plugin.store.state import writing

log = logging.getLogger(__name__)
_MOST_ROUNDS = 3  # for marks that come while tags are written


def _one_round(steps: Steps, before: Ledger, options: Options) -> tuple[Applied, Delivery]:
    """Each step makes a value from the one before. A dry run stops after the plan, and only counts what is due."""
    has_inner_libraries = steps.owner.borrow_index()
    steps.goal(before, names_in(before.names))  # so that a wrong preference is not found after hours of indexing
    scanned = steps.scanner.scan(None if has_inner_libraries else options.hints)
    measured = steps.indexer.measure(scanned, options.retry_unreadable)
    past = steps.owner.look_over(before) if options.dry_run else steps.owner.take_over(before, options.is_folder_named)
    with contextlib.closing(steps.visit(measured.scanned)) as visit:
        surveyed = steps.surveyor.survey(measured, past, if_readable(visit) if options.dry_run else visit)
        grouped = steps.grouper.group(surveyed, goal := steps.goal(before, surveyed.names))
        plan = steps.planner.plan(surveyed, grouped, goal)
        if options.dry_run:
            return steps.tagger.preview(plan), Delivery(visit.error)
        applied = steps.tagger.apply(plan)
        return applied, publish(steps.catalogue, applied, options.resync)


def run_pass(settings: Settings, options: Options) -> PassReport:
    try:
        return _run_pass(settings, options)
    except DamagedStateError as error:
        log.warning("%s Starting again.", error)
        return _run_pass(settings, options)


def _run_pass(settings: Settings, options: Options) -> PassReport:
    slot, find = (Slot.DRY_RUN, state_to_try) if options.dry_run else (Slot.IN_FORCE, state_to_write)
    with (
        writing(find(settings, options.is_folder_named), settings.roots) as catalogue,
        (passes := PassLog(catalogue, slot)).ending_noted(),
        _collector_paused(),
    ):
        before = ledger = DecisionStore(catalogue).ledger()
        report = None
        for _ in range(_MOST_ROUNDS):
            applied, delivery = _one_round(steps := Steps(catalogue, settings, options), ledger, options)
            ledger = applied.plan.decisions.ledger
            report = report_of(applied, delivery, settings.roots, steps.hosts, report)
            if options.dry_run or not (overtaken := frozenset(applied.writes.overtaken)):
                break
            options = replace(options, hints=overtaken, afresh=False, resync=False, retry_unreadable=False)
        passes.save_report(report)
    assert report
    if not options.dry_run:
        run_hooks(settings.hooks, settings.host.token_env, report, before, ledger, options.hooks_only_on_change)
    return report


@contextlib.contextmanager
def _collector_paused() -> Iterator[None]:
    """A pass holds millions of small records without cycles, and searching them for some only costs time."""
    thresholds = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*thresholds)
