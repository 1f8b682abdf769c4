"""`rics status`"""

import contextlib
import json
from argparse import Namespace
from typing import Any

from rics_plugin.cli import output
from rics_plugin.store.owners import places_to_read
from rics_plugin.store.passes import PassLog, Slot
from rics_plugin.store.state import daemon_lock, health_file, is_held, pass_lock, reading, why_stopped


def main(arguments: Namespace) -> int:
    settings = arguments.source.load()
    state, report = places_to_read(settings)[0].state, None
    health: dict[str, Any] = {"state_dir": None, "indexed": 0, "pass_running": False, "daemon_running": False}
    with reading(state) as catalogue:
        if catalogue:
            report = PassLog(catalogue).report() or PassLog(catalogue, Slot.DRY_RUN).report()
            health = {"state_dir": str(state), "indexed": catalogue.files.count()}
            health |= {"pass_running": is_held(pass_lock(state)), "daemon_running": is_held(daemon_lock(state))}
    slots = [Slot.IN_FORCE] if report and not report.dry_run else Slot
    health |= {"failure": next(filter(None, (why_stopped(state, slot) for slot in slots)), None), "daemon": None}
    if health["daemon_running"]:
        with contextlib.suppress(OSError, ValueError):
            health["daemon"] = json.loads(health_file(state).read_text())
    if arguments.json:
        counts = dict.fromkeys(("photos", "keep", "archive", "unreadable"), 0)
        nothing_yet = {"library": settings.roots, "finished": None, **counts}
        output.show_json((report._asdict() if report else nothing_yet) | health)
        return 0
    lines = ["No pass has finished yet." + ("" if health["state_dir"] else " Start with `rics run FOLDER`.")]
    if report:
        kind = "Last dry run" if report.dry_run else "Last pass"
        lines = output.count_lines(report)
        if report.photos and (bits := report.perceived_information):
            weighted = f", {bits['popularity_weighted']:,} weighted by popularity" if report.interests else ""
            lines.append(f"  perceived information (PI): {bits['paper']:,} bits{weighted}")
        lines += [
            *output.interest_lines(report),
            *output.host_lines(report),
            f"{kind}: {report.finished[:19].replace('T', ' ')}",
        ]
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
    if report and report.pending and not report.dry_run:
        lines.append(f"{report.pending:,} photos wait for their tag.")
    if health["state_dir"]:
        lines.append(f"State: {state}")
    output.show(lines + (output.problem_lines(report) if report else []))
    return 0
