"""Fills in the ledger's copies, bursts and sets. Only circles in which something changed are worked out again."""

import os
from collections.abc import Sequence
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from rics_plugin import __version__
from rics_plugin.features.head import Head
from rics_plugin.sampling import quality, sketches
from rics_plugin.sampling.arrays import Ints, Mask
from rics_plugin.sampling.frames import Frames
from rics_plugin.sampling.repeats import Worth, find_circles, find_repeats
from rics_plugin.sampling.space import Space
from rics_plugin.steps.evidence import CachedEvidence
from rics_plugin.store.ledger import Ledger

_METADATA_BYTES = 50_000  # a keeper may be this much smaller, so that a metadata edit does not swap two copies
_MAYBE_SCREENSHOT, _MAYBE_DOCUMENT = 0.2, 0.02  # a false alarm only makes the test for repeats stricter
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)


def relate(
    shots: Ledger, known: Ledger, kept: Mask, space: Space, head: Head | None, evidence: CachedEvidence
) -> Ledger:
    if head:
        chances = head.probabilities(space.vectors, ("screenshot", "document"))
        screenshot, document = (chances > (_MAYBE_SCREENSHOT, _MAYBE_DOCUMENT)).T
    else:  # nothing can be ruled out, so all get the close comparison
        screenshot, document = np.zeros(len(shots), bool), np.ones(len(shots), bool)
    measures = (shots.pixels, shots.origin, shots.taken, shots.exposure_bias, shots.bracketed, shots.brightness)
    frames = Frames(space.vectors, *measures, shots.clarity, screenshot, document, evidence)
    twins, opinions = space.twins(), _opinions(shots)
    numbers = find_circles(frames, twins)
    circle = _sums(numbers, [shots.id, *opinions, shots.has_tags, screenshot, document], evidence.model.identity)
    former = known.rows_of(shots.id)
    stale = known.at("circle", former, 0) != circle
    stale = np.isin(numbers, numbers[stale])

    worth = Worth(np.zeros(len(shots), int), np.zeros(len(shots), int))
    worth.opinion[stale] = _ranks([column[stale] for column in opinions])
    worth.file[stale] = _ranks(_merits(shots[stale], kept[stale]))
    repeats = find_repeats(frames, twins, worth, shots.available, stale)
    found = repeats._replace(leader=shots.id[repeats.leader], whole=shots.ids_at(repeats.whole))._asdict()
    circle[np.isin(numbers, numbers[evidence.unread])] = 0  # so that they are tried again
    columns = {name: np.where(stale, own, known.at(name, former, 0)) for name, own in found.items()}
    return shots.replaced(circle=circle, **columns)


def _opinions(shots: Ledger) -> list[NDArray[Any]]:
    """What the user says, the weightiest first. Shots that have left come last."""
    return [~shots.gone, shots.pin, ~shots.rejected, shots.rating, shots.pick, shots.edited]


def _merits(shots: Ledger, kept: Mask) -> list[NDArray[Any]]:
    name_length = np.array([len(os.path.basename(path)) for path in shots.paths], int)  # "a.jpg" before "a copy.jpg"
    depth = np.array([path.count(os.sep) for path in shots.paths], int)
    size = shots.size + kept * np.minimum(_METADATA_BYTES, shots.size // 10)  # detail takes bytes
    return [~shots.gone, shots.origin, shots.pixels, shots.has_tags, size, -name_length, -depth]


def _ranks(keys: Sequence[NDArray[Any]]) -> Ints:
    """0 for the rows with the highest keys, 1 for the next, and so on."""
    table = -np.array(keys, np.int64)
    order = np.lexsort(table[::-1])
    ranks = np.zeros(len(order), int)
    ranks[order[1:]] = np.cumsum(np.diff(table[:, order]).any(axis=0))
    return ranks


def _sums(numbers: Ints, columns: Sequence[NDArray[Any]], model: str) -> Ints:
    """For each row, a hash of the columns of all the rows that share its number."""
    rules = xxhash.xxh3_64_intdigest(f"{__version__} {model} {sketches.VERSION} {quality.VERSION}".encode())
    hashes, sums = np.full(len(numbers), rules, np.uint64), np.zeros(len(numbers), np.uint64)
    for column in columns:
        hashes = (hashes + column.astype(np.uint64)) * _SCRAMBLE
        hashes ^= hashes >> np.uint64(29)
    np.add.at(sums, numbers, hashes)
    return sums[numbers].view(np.int64)
