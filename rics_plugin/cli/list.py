"""`rics list`"""

import logging
from argparse import Namespace

from rics_plugin.app.news import GONE
from rics_plugin.app.review.outcome import decided, describe
from rics_plugin.app.review.recheck import still_holding
from rics_plugin.cli import output
from rics_plugin.core.errors import UsageError
from rics_plugin.library.side_files import leaving_with
from rics_plugin.sidecars.base import formats_beside_photos
from rics_plugin.store.decisions import DecisionStore
from rics_plugin.store.ledger import all_paths

log = logging.getLogger(__name__)
GONE_SHOWN = 20  # after a move, all have gone


def main(arguments: Namespace) -> int:
    if arguments.changed and not arguments.dry_run:
        raise UsageError("list: --changed compares a dry run with the decisions in force, so add --dry-run")
    with decided(arguments.source, arguments.dry_run, or_dry_run=False) as outcome:
        (wanted, causes), again = still_holding(outcome, arguments.decision == "keep"), outcome.slot.command
        if arguments.changed:
            wanted = wanted[wanted.differs_from(DecisionStore(outcome.catalogue).ledger())]
        if arguments.decision == "archive" and not outcome.settings_then:
            log.warning("rics: an older rics made these decisions. Before you move anything, let %s mend them.", again)
    if causes:
        _tell(causes, again)
    shots = list(map(all_paths, wanted.files))
    if arguments.sidecars:
        shots = [files + side for files, side in zip(shots, leaving_with(shots, formats_beside_photos()), strict=True)]
    if arguments.json:
        described = describe(wanted, outcome.ledger)
        output.show_json([own | {"files": files} for own, files in zip(described, shots, strict=True)])
        return 0
    return output.show_paths([path for files in shots for path in files], arguments.null)


def _tell(causes: dict[str, str], again: str) -> None:
    gone = sorted(path for path, cause in causes.items() if cause == GONE)
    log.warning("rics: left out %s whose decision no longer holds. %s decides anew.", f"{len(causes):,}", again)
    for path in sorted(causes.keys() - set(gone[GONE_SHOWN:])):
        log.warning("%s", output.printable(f"  {path} {causes[path]}"))
    if len(gone) > GONE_SHOWN:
        log.warning("  and %s more are gone", f"{len(gone) - GONE_SHOWN:,}")
