"""Runs the user's after-pass commands."""

import contextlib
import json
import logging
import os
import signal
import subprocess
import tempfile
from typing import Any

from rics_plugin.config import Settings
from rics_plugin.core.errors import cause
from rics_plugin.store.ledger import Ledger, all_paths

log = logging.getLogger(__name__)


def _describe_changes(before: Ledger, now: Ledger) -> list[dict[str, Any]]:
    """The shots that are new, flipped or gone."""
    old, new = ({path: row for row, path in enumerate(ledger.paths)} for ledger in (before, now))
    changes = []
    for path in sorted(old.keys() | new.keys()):
        if path not in old or path not in new or before.kept[old[path]] != now.kept[new[path]]:
            was, entry = (own.entry(rows[path]) if path in rows else None for own, rows in ((before, old), (now, new)))
            files = all_paths(now.files[new[path]] if entry else before.files[old[path]])
            changes.append(
                {"path": path, "files": files, "decision": entry and entry.decision, "was": was and was.decision}
            )
    return changes


def run_hooks(settings: Settings, summary: dict[str, Any], before: Ledger, now: Ledger, only_on_change: bool) -> None:
    changes = _describe_changes(before.present, now.present)
    if changes or not only_on_change:
        _run_commands(settings, summary | {"changes": changes, "kept": now[now.kept & ~now.gone].paths})


def _run_commands(settings: Settings, report: dict[str, Any]) -> None:
    """A failing command is logged and stops nothing."""
    environment = {name: value for name, value in os.environ.items() if name != settings.host.token_env}
    for command in settings.hooks.after_pass:
        # From a file, so that a command need not read it all, and none can block us.
        with tempfile.TemporaryFile("w+") as stdin:
            json.dump(report, stdin)
            stdin.seek(0)
            try:
                process = subprocess.Popen(
                    command.words, stdin=stdin, stdout=2, cwd=command.folder, env=environment, start_new_session=True
                )
            except OSError as error:
                log.error("hooks.after_pass: %s: %s", command.words[0], cause(error))
                continue
        try:
            if status := process.wait(settings.hooks.timeout):
                log.error("hooks.after_pass: %s ended with status %d", command.words[0], status)
        except subprocess.TimeoutExpired:
            log.error("hooks.after_pass: %s was stopped after %g seconds", command.words[0], settings.hooks.timeout)
        finally:
            if process.poll() is None:
                with contextlib.suppress(AttributeError, OSError):  # with its children, where there are groups
                    os.killpg(process.pid, signal.SIGKILL)
                process.kill()
                process.wait()
