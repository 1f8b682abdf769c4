"""`rics watch`"""

import contextlib
import logging
import os
from argparse import Namespace
from typing import Any

from rics_plugin.app.daemon.loop import Daemon
from rics_plugin.cli import output
from rics_plugin.config import ConfigSource

log = logging.getLogger(__name__)
NICENESS = 10


def main(arguments: Namespace) -> int:
    said: list[str] = []

    def report(summary: dict[str, Any]) -> None:
        """Says only what is new, so that an idle daemon leaves a quiet log."""
        counts = f"{summary['photos']:,} photos: keep {summary['keep']:,}, archive {summary['archive']:,}."
        remarks = output.problem_lines(summary)
        if arguments.json:
            output.show_json(summary)
        if summary["embedded"] or summary["written"] or counts not in said:
            log.info("%s Embedded %d and tagged %d.", counts, summary["embedded"], summary["written"])
        known = set(said)
        for line in remarks + ([] if said else output.offer_lines(summary)):
            if line not in known:
                log.warning("%s", output.printable(line))
        said[:] = [counts, *remarks]

    with contextlib.suppress(AttributeError, OSError):
        os.nice(NICENESS)  # passes inherit it, and Linux lowers their disk priority to match
    try:
        Daemon(ConfigSource(arguments.config, arguments.library, arguments.keep), report).run()
    except KeyboardInterrupt:
        log.info("Stopped.")
    return 0
