"""What no command takes or shows: a pass on hints, and the stored shots."""

from rics_plugin.app.configuration import ConfigSource
from rics_plugin.app.passes.options import Options
from rics_plugin.app.passes.pipeline import run_pass
from rics_plugin.store.decisions import DecisionStore
from rics_plugin.store.state import reading


def hinted(library, *paths):
    return run_pass(
        ConfigSource(library.config).load(), Options(hints=frozenset(map(str, paths)), settle_seconds=0)
    )._asdict()


def shots(library):
    with reading(library.state) as catalogue:
        catalogue.roots.use([str(library.root)])
        ledger = DecisionStore(catalogue).ledger().present
    return {path.rpartition("/")[2]: ledger.entry(row) for row, path in enumerate(ledger.paths)}
