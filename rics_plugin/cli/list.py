"""`rics list`"""

import logging
import os
from argparse import Namespace

import numpy as np

from rics_plugin.app.news import GONE
from rics_plugin.app.review.decided import decided
from rics_plugin.app.review.outcome import Outcome, describe
from rics_plugin.cli import output
from rics_plugin.core.errors import RicsError
from rics_plugin.library.side_files import leaving_with
from rics_plugin.store.ledger import Ledger, all_paths
from rics_plugin.store.passes import load_settings, why_stopped

log = logging.getLogger(__name__)
GONE_SHOWN = 20  # after a move, all have gone


def main(arguments: Namespace) -> int:
    with decided(arguments) as outcome:
        wanted = _holding(outcome, arguments.decision == "keep")
    shots = list(map(all_paths, wanted.files))
    if arguments.sidecars:
        shots = [files + side for files, side in zip(shots, leaving_with(shots), strict=True)]
    if arguments.json:
        described = describe(wanted, outcome.ledger)
        output.show_json([own | {"files": files} for own, files in zip(described, shots, strict=True)])
        return 0
    return output.show_paths([path for files in shots for path in files], arguments.null)


def _holding(outcome: Outcome, kept: bool) -> Ledger:
    """The shots with that decision in the folders that were asked for, less those for which it no longer holds."""
    shots, again = outcome.ledger.present, f"`rics run{' --dry-run' * outcome.draft}`"
    if failure := why_stopped(outcome.catalogue.folder, outcome.draft):
        raise RicsError(f"nothing is listed until {again} goes through. The last one stopped: {failure}")
    wanted = shots.kept == kept
    if outcome.settings.roots not in ([], outcome.roots):
        wanted &= np.any([shots.under(root) for root in outcome.settings.roots], axis=0)
    if kept:
        rows = np.flatnonzero(wanted).tolist()
        causes = {row: GONE for row in rows if not any(map(os.path.exists, all_paths(shots.files[row])))}
    else:
        from rics_plugin.app.review.recheck import lapsed  # the steps of a pass take a while to import

        causes = {row: cause for row, cause in lapsed(outcome).items() if wanted[row]}
        if not load_settings(outcome.catalogue, outcome.draft):
            log.warning("rics: an older rics made these decisions. Before you move anything, let %s mend them.", again)
    if causes:
        _tell({shots.paths[row]: cause for row, cause in causes.items()}, again)
        wanted[list(causes)] = False
    return shots[wanted]


def _tell(causes: dict[str, str], again: str) -> None:
    gone = sorted(path for path, cause in causes.items() if cause == GONE)
    log.warning("rics: left out %s whose decision no longer holds. %s decides anew.", f"{len(causes):,}", again)
    for path in sorted(causes.keys() - set(gone[GONE_SHOWN:])):
        log.warning("%s", output.printable(f"  {path} {causes[path]}"))
    if len(gone) > GONE_SHOWN:
        log.warning("  and %s more are gone", f"{len(gone) - GONE_SHOWN:,}")
