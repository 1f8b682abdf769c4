"""`rics run`"""

import logging
from argparse import Namespace

from rics_plugin.app.passes.options import Options
from rics_plugin.app.passes.pipeline import run_pass
from rics_plugin.cli import output
from rics_plugin.config import ConfigSource

log = logging.getLogger(__name__)
PROBLEMS_SHOWN = 20


def main(arguments: Namespace) -> int:
    settings = ConfigSource(arguments.config, arguments.library, arguments.keep).load()
    options = Options(
        arguments.dry_run,
        arguments.accept_missing,
        arguments.forget_moved,
        arguments.afresh,
        arguments.retry_unreadable,
        arguments.resync,
        is_folder_named=arguments.library is not None,
    )
    summary = run_pass(settings, options)
    remarks = output.problem_lines(summary, PROBLEMS_SHOWN) + output.offer_lines(summary)
    if arguments.json:
        output.show_json(summary)
        for line in remarks:
            log.warning("%s", output.printable(line))
    else:
        done = f"Embedded {summary['embedded']:,} and tagged {summary['written']:,}."
        if arguments.dry_run:
            done = f"Dry run: {summary['pending']:,} would be tagged. `rics report --dry-run` shows the choice."
        output.show([*output.count_lines(summary), *output.interest_lines(summary), done, *remarks])
    return int(summary["failed"] > 0 or bool(summary["host_error"]))
