"""`rics watch`"""

import contextlib
import logging
import os
import sys
from argparse import Namespace

from rics_plugin.app.daemon.loop import Daemon
from rics_plugin.cli import output
from rics_plugin.store.records import PassReport

log = logging.getLogger(__name__)
NICENESS = 10


def main(arguments: Namespace) -> int:
    said: list[str] = []

    def tell(report: PassReport) -> None:
        """Says only what is new, so that an idle daemon leaves a quiet log."""
        counts = f"{report.photos:,} photos: keep {report.keep:,}, archive {report.archive:,}."
        remarks = output.host_lines(report) + output.problem_lines(report)
        if arguments.json:
            output.show_json(report._asdict())
        if report.embedded or report.written or counts not in said:
            log.info("%s Embedded %d and tagged %d.", counts, report.embedded, report.written)
        known = set(said)
        for line in remarks + ([] if said else output.offer_lines(report)):
            if line not in known:
                log.warning("%s", output.printable(line))
        said[:] = [counts, *remarks]

    if sys.platform != "win32":
        with contextlib.suppress(OSError):
            os.nice(NICENESS)  # passes inherit it, and Linux lowers their disk priority to match
    try:
        Daemon(arguments.source, tell).run()
    except KeyboardInterrupt:
        log.info("Stopped.")
    return 0
