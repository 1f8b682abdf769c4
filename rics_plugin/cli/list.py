"""`rics list`"""

from argparse import Namespace

from rics_plugin.cli import output
from rics_plugin.cli.decided import decided
from rics_plugin.library.side_files import leaving_with
from rics_plugin.review.outcome import describe
from rics_plugin.store.ledger import all_paths


def main(arguments: Namespace) -> int:
    with decided(arguments) as found:
        ledger = found.ledger
    wanted = ledger[~ledger.gone & (ledger.kept == (arguments.decision == "keep"))]
    shots = list(map(all_paths, wanted.files))
    if arguments.sidecars:
        shots = [files + side for files, side in zip(shots, leaving_with(shots), strict=True)]
    if arguments.json:
        output.show_json([own | {"files": files} for own, files in zip(describe(wanted, ledger), shots, strict=True)])
        return 0
    return output.show_paths([path for files in shots for path in files], arguments.null)
