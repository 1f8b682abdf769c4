"""Works out all relations, but only in the clusters in which something has changed."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from rics_plugin import __version__
from rics_plugin.core.arrays import Ints, Mask, at_rows
from rics_plugin.grouping import sets
from rics_plugin.grouping.copies import Precedence, cover_copies
from rics_plugin.grouping.frames import Frames
from rics_plugin.grouping.pictures import find_pictures
from rics_plugin.grouping.relations import Relation, Relations
from rics_plugin.grouping.suspects import Pairs, components, find_clusters, in_succession, look_alikes
from rics_plugin.grouping.takes import Takes, cover_takes
from rics_plugin.library.names import name_number
from rics_plugin.models.head import Head
from rics_plugin.signals.evidence import Evidence
from rics_plugin.signals.merit import chance_of_people
from rics_plugin.signals.similarity.space import Space
from rics_plugin.store.ledger import Basis, Ledger

_MAYBE_SCREENSHOT, _MAYBE_DOCUMENT = 0.2, 0.02  # a false alarm only makes the tests stricter
_SCRAMBLE = np.uint64(0x9E3779B97F4A7C15)
_METADATA_BYTES = 50_000  # a keeper may be this much smaller, so that a metadata edit does not swap two takes


def with_relations(
    shots: Ledger, known: Ledger, precedence: Precedence, space: Space, head: Head | None, evidence: Evidence
) -> Ledger:
    if head:
        chances = head.probabilities(space.vectors, ("screenshot", "document"))
        screenshot, document = (chances > (_MAYBE_SCREENSHOT, _MAYBE_DOCUMENT)).T
    else:  # nothing can be ruled out, so all get the close comparison
        screenshot, document = np.zeros(len(shots), bool), np.ones(len(shots), bool)
    people = chance_of_people(space.vectors, head)
    frames = Frames(shots, space.vectors, screenshot, document, people, evidence)
    alike = look_alikes(frames, space.twins(frames.speaks))
    numbers = find_clusters(frames, alike)
    holds = np.fromiter(map(cache(lambda text: xxhash.xxh3_64_intdigest(text.encode())), shots.holds), np.uint64)
    inputs: list[NDArray[Any]] = [shots.id, shots.fingerprint, shots.raw_stamp, np.nan_to_num(frames.moment), holds]
    inputs += [shots.pin, shots.rejected, shots.is_link, precedence.filing, precedence.corrected, screenshot, document]
    sums, former = _sums(numbers, [*inputs, shots.basis > Basis.EARLIER]), known.rows_of(shots.id)
    # Moving archived shots away leaves the relations as they are, unless one that is still here rested on them.
    leans_on_gone = at_rows(shots.gone, shots.rows_of(at_rows(known.leader, former, 0)), False)
    is_unsound = ~shots.gone & (leans_on_gone | at_rows(known.gone, former, False))
    has_changed = at_rows(known.cluster_hash, former, 0) != sums ^ _salt(evidence)
    stale = np.isin(numbers, numbers[has_changed | is_unsound])
    found = find_relations(frames, alike, precedence, stale)._asdict()
    found |= {name: shots.ids_at(found[name]) for name in ("leader", "bundle", "related")}
    hashes = sums ^ _salt(evidence)  # the face detector may have come meanwhile
    hashes[np.isin(numbers, numbers[evidence.unread])] = 0  # so that they are tried again
    columns = {name: np.where(stale, own, at_rows(known.columns[name], former, 0)) for name, own in found.items()}
    return replace(shots, cluster_hash=hashes, **columns)


def _salt(evidence: Evidence) -> int:
    return name_number(f"{__version__} {evidence.versions}")


def _sums(numbers: Ints, columns: Sequence[NDArray[Any]]) -> Ints:
    """For each row, a hash of the columns of all the rows that share its number."""
    hashes, sums = np.zeros((2, len(numbers)), np.uint64)
    for column in columns:
        hashes = (hashes + column.astype(np.int64).view(np.uint64)) * _SCRAMBLE
        hashes ^= hashes >> np.uint64(29)
    np.add.at(sums, numbers, hashes)
    return sums[numbers].view(np.int64)


def find_relations(frames: Frames, alike: Pairs, precedence: Precedence, wanted: Mask) -> Relations:
    """Looks only at the `wanted` shots, which are whole clusters."""
    found, rows, alike = Relations.none(len(frames)), np.arange(len(frames)), alike.among(wanted)
    pictures = find_pictures(frames, Pairs.joined([alike, in_succession(frames, wanted & frames.speaks)]))
    cover_copies(frames, pictures, wanted, precedence, found)
    company = np.flatnonzero((found.related >= 0) & (found.leader == rows))
    units: list[tuple[Ints, Ints]] = [(company, found.related[company])]
    has_company = np.isin(rows, found.related[company[frames.shots.available[company]]])

    def note_set(kind: Relation, shots: Ints) -> None:
        found.relation[shots[found.related[shots] < 0]] = kind
        units.append((shots[:-1], shots[1:]))

    sources = wanted & (found.relation == Relation.NONE)
    brackets = list(sets.find_brackets(frames, frames.by_time(sources)))
    for shots in brackets:
        note_set(Relation.BRACKET, shots)
    for shots in sets.find_time_lapses(frames, sources):
        note_set(Relation.TIME_LAPSE, shots)

    free = wanted & np.isin(found.relation, [Relation.NONE, Relation.VERSION])
    source = np.where(found.relation == Relation.COPY, found.related, rows)
    alike = Pairs(source[source[alike.left]], source[source[alike.right]], alike.cosine).among(free)
    size = frames.shots.size
    takes = Takes(frames, size + precedence.kept * np.minimum(_METADATA_BYTES, size // 10))
    groups = takes.groups(Pairs.joined([alike, in_succession(frames, free)]))
    inspections, bursts = frames.evidence.inspect([group.tolist() for group in groups], frames.document), []
    for group in groups:
        if sets.is_stack(frames, group, inspections):
            note_set(Relation.FOCUS_STACK, group)
        else:
            bursts.append(group)
    cover_takes(takes, bursts, inspections, has_company, found)
    found.leader[:] = found.leader[found.leader]

    candidates = sources & np.isin(found.relation, [Relation.NONE, Relation.BRACKET])
    for shots in sets.find_panoramas(frames, frames.by_time(candidates), brackets):
        note_set(Relation.PANORAMA, shots)
    _, first, number, counts = np.unique(components(len(rows), units), True, True, True)
    return found._replace(bundle=np.where(counts[number] > 1, first[number], -1))
