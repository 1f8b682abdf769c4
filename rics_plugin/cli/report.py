"""`rics report`"""

import logging
from argparse import Namespace
from pathlib import Path

from rics_plugin.app.report.contents import gather
from rics_plugin.app.report.folder import check_folder, write_page
from rics_plugin.app.report.thumbnails import provide_thumbnails
from rics_plugin.app.review.outcome import decided
from rics_plugin.cli import output
from rics_plugin.core.system import real_path
from rics_plugin.store.passes import PassLog, Slot

log = logging.getLogger(__name__)


def main(arguments: Namespace) -> int:
    with decided(arguments.source, arguments.dry_run, or_dry_run=True) as outcome:
        state, shots = outcome.catalogue.folder, outcome.ledger.present
        folder = Path(real_path((arguments.output or state / "report").expanduser()))
        check_folder(folder, outcome.roots)
        contents, later = gather(outcome), PassLog(outcome.catalogue, Slot.DRY_RUN).report()
        if not outcome.is_dry_run and later and later.finished > (contents["finished"] or ""):
            log.info("This shows the decisions in force. For those of your later dry run, add --dry-run.")
        outcome.catalogue.commit()  # ends its still view, which a running daemon's log would have to outgrow
        thumbnails = provide_thumbnails(shots, outcome.catalogue, folder, outcome.settings.workers)
    page = write_page(folder, contents | {"thumbnails": thumbnails.names})
    for path, cause in sorted(thumbnails.failed.items())[:20]:
        log.warning("%s", output.printable(f"No thumbnail: {path}: {cause}"))
    if arguments.json:
        counts = {"photos": len(shots), "thumbnails_made": thumbnails.made, "without_thumbnail": len(thumbnails.failed)}
        output.show_json({"page": str(page), "dry_run": outcome.is_dry_run, **counts})
    else:
        output.show([str(page)])
    return 0
