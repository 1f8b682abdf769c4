"""Fills in the ledger's relations. Only circles in which something changed are worked out again."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from rics_plugin import __version__
from rics_plugin.core.arrays import Ints
from rics_plugin.grouping.copies import Precedence
from rics_plugin.grouping.finding import find_relations
from rics_plugin.grouping.frames import Frames
from rics_plugin.grouping.suspects import find_circles, look_alikes
from rics_plugin.models.head import Head
from rics_plugin.signals import findings, quality, sketches
from rics_plugin.signals.evidence import CachedEvidence
from rics_plugin.signals.similarity.space import Space
from rics_plugin.store.ledger import Ledger

_MAYBE_SCREENSHOT, _MAYBE_DOCUMENT = 0.2, 0.02  # a false alarm only makes the tests stricter
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


def relate(
    shots: Ledger, known: Ledger, precedence: Precedence, space: Space, head: Head | None, evidence: CachedEvidence
) -> Ledger:
    if head:
        chances = head.probabilities(space.vectors, ("screenshot", "document"))
        screenshot, document = (chances > (_MAYBE_SCREENSHOT, _MAYBE_DOCUMENT)).T
    else:  # nothing can be ruled out, so all get the close comparison
        screenshot, document = np.zeros(len(shots), bool), np.ones(len(shots), bool)
    frames = Frames(shots, space.vectors, screenshot, document, evidence)
    alike = look_alikes(frames, space.twins(frames.speaks))
    numbers = find_circles(frames, alike)
    holds = np.fromiter(map(cache(lambda text: xxhash.xxh3_64_intdigest(text.encode())), shots.holds), np.uint64)
    inputs = [shots.id, shots.raw_stamp, np.nan_to_num(frames.moment), holds, shots.pin, shots.rejected]
    inputs += [shots.is_link, precedence.filing, precedence.corrected, screenshot, document]
    circle, former = _sums(numbers, inputs, evidence.model.identity), known.rows_of(shots.id)
    # Moving archived shots away leaves the relations as they are, unless one that is still here rested on them.
    leans_on_gone = shots.at("gone", shots.rows_of(known.at("leader", former, 0)), False)
    is_back = known.at("gone", former, False)
    stale = np.isin(
        numbers, numbers[(known.at("circle", former, 0) != circle) | (~shots.gone & (leans_on_gone | is_back))]
    )

    found = find_relations(frames, alike, precedence, stale)._asdict()
    found |= {name: shots.ids_at(found[name]) for name in ("leader", "whole", "related")}
    circle[np.isin(numbers, numbers[evidence.unread])] = 0  # so that they are tried again
    columns = {name: np.where(stale, own, known.at(name, former, 0)) for name, own in found.items()}
    return shots.replaced(circle=circle, **columns)


def _sums(numbers: Ints, columns: Sequence[NDArray[Any]], model: str) -> Ints:
    """For each row, a hash of the columns of all the rows that share its number."""
    versions = f"{__version__} {model} {sketches.VERSION} {quality.VERSION} {findings.VERSION}"
    hashes, sums = (
        np.full(len(numbers), xxhash.xxh3_64_intdigest(versions.encode()), np.uint64),
        np.zeros(len(numbers), np.uint64),
    )
    for column in columns:
        hashes = (hashes + column.astype(np.int64).view(np.uint64)) * _SCRAMBLE
        hashes ^= hashes >> np.uint64(29)
    np.add.at(sums, numbers, hashes)
    return sums[numbers].view(np.int64)
