"""Publish: tells the host, the register, the user and their hooks what a pass has done."""

import contextlib
import json
import logging
import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from datetime import datetime
from typing import Any

from rics_plugin.app.passes.apply import Applied
from rics_plugin.config.schema import Hooks
from rics_plugin.core.budget import Budget, format_size
from rics_plugin.core.errors import cause
from rics_plugin.core.system import WINDOWS
from rics_plugin.hosts.base import Delivery, Tags
from rics_plugin.hosts.found import Hosts
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.ledger import Basis, Correction, Ledger, Reason, all_paths
from rics_plugin.store.passes import Slot
from rics_plugin.store.records import ChoiceSummary, PassReport, list_problems
from rics_plugin.store.register import Register

log = logging.getLogger(__name__)


def publish(catalogue: Catalogue, applied: Applied, resync: bool) -> Delivery:
    plan, index, writes, register = applied.plan, applied.files, applied.writes, Register(catalogue)
    surveyed, scanned = plan.surveyed, plan.surveyed.scanned
    delivery = surveyed.visit.publish(Tags(plan.decisions.ledger, index.families, writes.shown, resync))
    catalogue.files.forget(index.departed)
    if surveyed.host_digests is not None:
        register.save_digests("host", surveyed.host_digests)
    if (digests := scanned.digests | writes.digests) != scanned.known or not scanned.last:
        register.save_digests("files", digests)
    put_off = (surveyed.touched | plan.flipped) - index.families
    register.save_unsettled(writes.unsettled | delivery.unsettled | put_off)
    register.save_links(scanned.links)
    register.save_circumstances(scanned.circumstances)
    return delivery


def report_of(
    applied: Applied, delivery: Delivery, roots: list[str], hosts: Hosts, earlier: PassReport | None
) -> PassReport:
    """`earlier` is that of the rounds before."""
    (plan, slot, choice, index, writes), ledger = applied, applied.plan.decisions.ledger
    shots, kept, budget = ledger.present, ledger.present.kept, plan.goal.budget
    pinned = int((shots.reason == Reason.PINNED).sum())
    on_top = int((shots.correction == Correction.ON_TOP).sum()) if budget.kind != "auto" else 0
    changed = shots.differs_from(plan.surveyed.before) & (slot is Slot.DRY_RUN)
    failed, held_back = writes.attempts.failed, writes.attempts.held_back
    unlisted = plan.surveyed.scanned.circumstances.unlisted
    offer = _fresh_ranking(shots, choice, budget)
    return PassReport(
        library=roots,
        budget=choice.budget,
        dry_run=slot is Slot.DRY_RUN,
        finished=datetime.now().astimezone().isoformat(timespec="seconds"),
        photos=len(shots),
        embedded=plan.surveyed.embedded + (earlier.embedded if earlier else 0),
        keep=int(kept.sum()),
        archive=int((~kept).sum()),
        written=writes.written + (earlier.written if earlier else 0),
        pending=writes.pending,
        unreadable=len(index.unreadable),
        held_back=len(held_back),
        failed=len(failed),
        still_copying=len(writes.changing),
        queued=delivery.queued,
        host_error=delivery.error,
        pinned=pinned,
        on_top=on_top,
        over_budget=choice.over_budget,
        repeats=int((shots.reason == Reason.REPEAT).sum()),
        no_stand_in=int(shots.lacks_close_stand_in.sum()),
        moved_away=choice.unseen + int((ledger.gone & ~ledger.kept).sum()),
        keep_bytes=int(shots.size[kept].sum()),
        archive_bytes=int(shots.size[~kept].sum()),
        information_retained=round(choice.information_retained, 4),
        perceived_information=choice.perceived_information,
        sets=choice.sets,
        interests=list(choice.interests),
        offers=list(choice.offers),
        notes=[*writes.notes, *delivery.notes, *choice.notes, *_notes(budget, choice, pinned, on_top), *offer],
        problems=list_problems(unreadable=index.unreadable, unlisted=unlisted, failed=failed, held_back=held_back),
        hosts=hosts.names,
        written_for=hosts.in_words,
        learnt=list(choice.lessons),
        second_look=choice.second_look,
        now_keep=int((changed & kept).sum()),
        now_archive=int((changed & ~kept).sum()),
    )


def _photos(count: int) -> str:
    return f"{count:,} photo{'s' * (count != 1)}"


def _notes(budget: Budget, choice: ChoiceSummary, pinned: int, on_top: int) -> Iterator[str]:
    if choice.pins_fill_budget:
        yield (
            f"Your {pinned:,} pinned photos (stars, picks, always_keep) fill the budget of {choice.budget}, so only "
            "repeats are archived. Raise keep or always_keep.min_rating."
        )
    if choice.over_budget and on_top:
        excess = format_size(choice.over_budget) if budget.kind == "size" else _photos(choice.over_budget)
        yield (
            f"The budget of {choice.budget} is exceeded by {excess}: what was pinned or mended after the choice is "
            f"kept on top of it ({_photos(on_top)}). `rics run --afresh` chooses anew, within the budget."
        )
    if budget.kind == "auto" and choice.interests:
        yield "Your interests have no effect yet: they act only under a budget, and keep is auto."
    if choice.unseen and budget.kind == "percent":
        yield (
            f"This library was already tagged, with more keepers than {choice.budget}, so {choice.unseen:,} archived "
            "photos are taken to have been moved away. If none were, run `rics run --forget-moved`."
        )


def _fresh_ranking(shots: Ledger, choice: ChoiceSummary, budget: Budget) -> Iterator[str]:
    how = "`rics run --afresh --dry-run` shows what a fresh ranking would change, and `rics run --afresh` applies it."
    if earlier := int((shots.basis == Basis.EARLIER).sum()):
        yield f"An earlier rics decided on {_photos(earlier)}, with no eye for faces, appeal or people. {how}"
    elif choice.untaught and budget.kind != "auto":
        yield f"What rics has learnt from your marks applies to new photos. {how}"


def _describe_changes(before: Ledger, now: Ledger) -> list[dict[str, Any]]:
    """The shots that are new, flipped or gone."""
    old, new = ({path: row for row, path in enumerate(ledger.paths)} for ledger in (before, now))
    changes = []
    for path in sorted(old.keys() | new.keys()):
        if path not in old or path not in new or before.kept[old[path]] != now.kept[new[path]]:
            was, entry = (own.entry(rows[path]) if path in rows else None for own, rows in ((before, old), (now, new)))
            files = all_paths(now.files[new[path]] if entry else before.files[old[path]])
            decisions = {"decision": entry and entry.decision, "was": was and was.decision}
            changes.append({"path": path, "files": files} | decisions)
    return changes


def run_hooks(hooks: Hooks, secret: str, report: PassReport, before: Ledger, now: Ledger, only_on_change: bool) -> None:
    """The variable named `secret` is kept from them."""
    if hooks.after_pass and ((changes := _describe_changes(before.present, now.present)) or not only_on_change):
        _run_commands(hooks, secret, report._asdict() | {"changes": changes, "kept": now[now.kept & ~now.gone].paths})


def _run_commands(hooks: Hooks, secret: str, report: dict[str, Any]) -> None:
    """A failing command is logged and stops nothing."""
    secret = secret.upper() if WINDOWS else secret  # as os.environ spells it there
    environment = {name: value for name, value in os.environ.items() if name != secret}
    for command in hooks.after_pass:
        # From a file, so that a command need not read it all, and none can block us.
        with tempfile.TemporaryFile("w+") as stdin:
            json.dump(report, stdin)
            stdin.seek(0)
            try:
                process = subprocess.Popen(
                    [command.program, *command.words[1:]],
                    stdin=stdin,
                    stdout=2,
                    cwd=command.folder,
                    env=environment,
                    start_new_session=True,
                )
            except OSError as error:
                log.error("hooks.after_pass: %s: %s", command.words[0], cause(error))
                continue
        try:
            if status := process.wait(hooks.timeout):
                log.error("hooks.after_pass: %s ended with status %d", command.words[0], status)
        except subprocess.TimeoutExpired:
            log.error("hooks.after_pass: %s was stopped after %g seconds", command.words[0], hooks.timeout)
        finally:
            if process.poll() is None:
                _kill_with_children(process)


def _kill_with_children(process: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(OSError):
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True)
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
