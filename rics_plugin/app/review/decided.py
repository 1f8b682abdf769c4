"""Opens the decisions that a command which only reads is asked about."""

import contextlib
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from rics_plugin.app.review.outcome import Outcome
from rics_plugin.config import ConfigSource
from rics_plugin.core.errors import RicsError
from rics_plugin.store.owners import library_holding, places_to_read
from rics_plugin.store.state import reading


@contextlib.contextmanager
def decided(arguments: Namespace, or_draft: bool = False, photo: Path | None = None) -> Iterator[Outcome]:
    """With `or_draft`, a dry run serves where there has been no other. Paths for a pipe must never come from one.

    The outcome is that of the whole library. The roots of its settings are the folders that were asked for.
    """
    settings = ConfigSource(arguments.config, arguments.library).load()
    if photo and not arguments.library and (roots := library_holding(photo, settings)):
        settings = settings.model_copy(update={"library": tuple(map(Path, roots))})
    for draft in dict.fromkeys([arguments.dry_run, arguments.dry_run or or_draft]):
        for place in places_to_read(settings, draft):
            with reading(place.state) as catalogue:
                if catalogue:
                    catalogue.use_roots(place.roots)
                    asked = settings.model_copy(update={"library": tuple(map(Path, place.wanted))})
                    outcome = Outcome(catalogue, asked, draft)
                    if len(outcome.ledger) or (catalogue.prefixes and outcome.summary):
                        yield outcome
                        return
    raise RicsError(
        "no dry run yet: start with `rics run --dry-run`"
        if arguments.dry_run
        else "no decisions yet: start with `rics run`"
        + (", or `rics run --dry-run`" if or_draft else ", or add --dry-run to see those of a dry run")
    )
