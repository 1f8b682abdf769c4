"""What no command takes or shows: a pass on hints, and the stored shots."""

from rics_plugin.app.passes.options import Options
from rics_plugin.app.passes.pipeline import run_pass
from rics_plugin.config import ConfigSource
from rics_plugin.store.ledger import load_ledger
from rics_plugin.store.state import reading


def hinted(library, *paths):
    return run_pass(ConfigSource(library.config).load(), Options(hints=frozenset(map(str, paths)), settle_seconds=0))


def shots(library):
    with reading(library.state) as catalogue:
        catalogue.use_roots([str(library.root)])
        ledger = load_ledger(catalogue).present
    return {path.rpartition("/")[2]: ledger.entry(row) for row, path in enumerate(ledger.paths)}
