"""`rics search`"""

import os
from argparse import Namespace
from itertools import islice

import numpy as np

from rics_plugin.app.review.outcome import decided, describe
from rics_plugin.app.review.search import by_photo, by_text
from rics_plugin.cli import output
from rics_plugin.config.schema import MAX_PHRASE
from rics_plugin.core.arrays import Floats
from rics_plugin.core.errors import UsageError
from rics_plugin.store.ledger import lead_path


def main(arguments: Namespace) -> int:
    text = os.fsencode(" ".join(arguments.text)).decode(errors="replace")
    if bool(arguments.text) == bool(arguments.like):
        raise UsageError("search: give either a text, as in `rics search red boats`, or --like PHOTO")
    if arguments.text and not (any(map(str.isalnum, text)) and len(text) <= MAX_PHRASE):
        raise UsageError(f"search: found {text[:MAX_PHRASE]!r}; accepted: words, of up to {MAX_PHRASE} characters")
    with decided(arguments.source, arguments.dry_run, or_dry_run=not arguments.kept) as outcome:
        ledger, shots = outcome.ledger, outcome.ledger.present
        wanted = shots.kept | (not arguments.kept)
        scores: Floats = np.zeros(0)
        if len(shots) and arguments.like:
            row = outcome.find(arguments.like)
            row = row if row is not None and ledger.counts[row] else None
            scores = by_photo(outcome, os.path.expanduser(arguments.like), row)
            wanted &= np.arange(len(shots)) != row
        elif len(shots):
            scores = by_text(outcome, text, wanted)
            wanted &= ~np.isnan(scores)
    ranked = np.flatnonzero(wanted)[np.argsort(-scores[: len(shots)][wanted], kind="stable")]
    still_there = (row for row in ranked if os.path.exists(lead_path(shots.files[row])))
    rows = np.fromiter(islice(still_there, min(arguments.limit, len(ranked))), int)
    if not arguments.json:
        return output.show_paths(shots[rows].paths, arguments.null)
    found = zip(describe(shots[rows], ledger), scores[rows].tolist(), strict=True)
    output.show_json([shot | {"score": round(score, 4)} for shot, score in found])
    return 0
