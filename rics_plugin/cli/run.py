"""`rics run`"""

import logging
from argparse import Namespace
from dataclasses import fields

from rics_plugin.app.passes.options import Options
from rics_plugin.app.passes.pipeline import run_pass
from rics_plugin.cli import output

log = logging.getLogger(__name__)
PROBLEMS_SHOWN = 20


def main(arguments: Namespace) -> int:
    settings = arguments.source.load()
    flags = {own.name: getattr(arguments, own.name) for own in fields(Options) if own.name in arguments}
    options = Options(**flags, is_folder_named=arguments.library is not None)
    report = run_pass(settings, options)
    remarks = output.problem_lines(report, PROBLEMS_SHOWN) + output.offer_lines(report)
    if arguments.json:
        output.show_json(report._asdict())
        for line in remarks:
            log.warning("%s", output.printable(line))
    else:
        done = f"Embedded {report.embedded:,} and tagged {report.written:,}."
        if arguments.dry_run:
            done = f"Dry run: {report.pending:,} would be tagged. `rics report --dry-run` shows the choice."
            if report.now_keep or report.now_archive:
                done += (
                    f" {report.now_keep:,} archived photos would be kept and {report.now_archive:,} keepers archived: "
                    "`rics list --dry-run --changed` with --keep or --archive names them."
                )
        output.show(
            [*output.count_lines(report), *output.interest_lines(report), done, *output.host_lines(report), *remarks]
        )
    return int(report.failed > 0 or bool(report.host_error))
