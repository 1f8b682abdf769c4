"""Works out all relations: first copies and versions, then sets, then takes."""

import numpy as np

from rics_plugin.core.arrays import Ints, Mask
from rics_plugin.grouping import sets
from rics_plugin.grouping.copies import Precedence, cover_copies
from rics_plugin.grouping.frames import Frames
from rics_plugin.grouping.pictures import find_pictures
from rics_plugin.grouping.relations import Relation, Relations
from rics_plugin.grouping.suspects import Pairs, components, in_succession
from rics_plugin.grouping.takes import Takes, cover_takes

_METADATA_BYTES = 50_000  # a keeper may be this much smaller, so that a metadata edit does not swap two takes


def find_relations(frames: Frames, alike: Pairs, precedence: Precedence, wanted: Mask) -> Relations:
    """Looks only at the `wanted` shots, which are whole circles."""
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
    return found._replace(whole=np.where(counts[number] > 1, first[number], -1))
