"""`rics status`"""

import contextlib
import json
from argparse import Namespace
from typing import Any

from rics_plugin.cli import output
from rics_plugin.config import ConfigSource
from rics_plugin.store.owners import places_to_read
from rics_plugin.store.passes import why_stopped
from rics_plugin.store.state import daemon_lock, health_file, is_held, pass_lock, reading


def main(arguments: Namespace) -> int:
    settings = ConfigSource(arguments.config, arguments.library).load()
    state = places_to_read(settings, draft=False)[0].state
    health: dict[str, Any] = {
        "state_dir": None,
        "indexed": 0,
        "pass_running": False,
        "daemon_running": False,
        "failure": None,
    }
    summary = None
    with reading(state) as catalogue:
        if catalogue:
            is_tagged = bool(catalogue.note("last pass"))
            summary = catalogue.note("last pass" if is_tagged else "last dry run")
            health = {
                "state_dir": str(state),
                "indexed": catalogue.count_files(),
                "pass_running": is_held(pass_lock(state)),
                "daemon_running": is_held(daemon_lock(state)),
                "failure": why_stopped(state, draft=False) or (None if is_tagged else why_stopped(state, draft=True)),
            }
    health["daemon"] = None
    if health["daemon_running"]:
        with contextlib.suppress(OSError, ValueError):
            health["daemon"] = json.loads(health_file(state).read_text())
    if arguments.json:
        nothing_yet = {
            "library": settings.roots,
            "finished": None,
            "photos": 0,
            "keep": 0,
            "archive": 0,
            "unreadable": 0,
        }
        output.show_json((summary or nothing_yet) | health)
        return 0
    lines = ["No pass has finished yet." + ("" if health["state_dir"] else " Start with `rics run FOLDER`.")]
    if summary:
        kind = "Last dry run" if summary["dry_run"] else "Last pass"
        lines = output.count_lines(summary)
        if summary["photos"] and (bits := summary["perceived_information"]):
            weighted = f", {bits['popularity_weighted']:,} weighted by popularity" if summary["interests"] else ""
            lines.append(f"  perceived information (PI): {bits['paper']:,} bits{weighted}")
        lines += [*output.interest_lines(summary), f"{kind}: {summary['finished'][:19].replace('T', ' ')}"]
    if health["pass_running"]:
        lines.append(f"A pass is running, with {health['indexed']:,} files indexed.")
    if health["failure"]:
        lines.append(f"The last pass stopped: {health['failure']}")
    lines.append(f"Daemon: {'running' if health['daemon_running'] else 'not running'}")
    if daemon := health["daemon"]:
        lines.append(f"  last finished scan: {(daemon['last_scan'] or 'none yet')[:19].replace('T', ' ')}")
        if not daemon["gets_events"]:
            lines.append("  It gets no file events, so only timed scans find changes. See `rics doctor`.")
        if daemon["error"] and daemon["error"] != health["failure"]:
            lines.append(f"  failing: {daemon['error']}")
        if daemon["config_error"]:
            lines.append(f"  The last good config stays in force: {daemon['config_error']}")
    if summary and summary["pending"] and not summary["dry_run"]:
        lines.append(f"{summary['pending']:,} photos wait for their tag.")
    if health["state_dir"]:
        lines.append(f"State: {state}")
    output.show(lines + (output.problem_lines(summary) if summary else []))
    return 0
