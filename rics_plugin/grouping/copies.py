"""Chooses which files of one picture stay: its source, and every copy that holds something the source lacks."""

import os
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from rics_plugin.core.arrays import Ints, Mask
from rics_plugin.core.holdings import Holdings, Kind, holding, name_kinds, unpack_holdings
from rics_plugin.grouping.frames import Frames, PendingError
from rics_plugin.grouping.pictures import Picture
from rics_plugin.grouping.relations import Edge, Relation, Relations
from rics_plugin.grouping.rounds import Round, in_rounds
from rics_plugin.grouping.suspects import same_raws
from rics_plugin.library.scan import RAW_SUFFIXES, VIDEO_SUFFIXES, split_suffix
from rics_plugin.signals.findings import Examination
from rics_plugin.store.ledger import lead_path, unpack

_KEEPERS_TRIED = 16
_FULL_SIZE = 0.7  # of the source's pixels


@dataclass(frozen=True)
class Precedence:
    """What decides between copies that are equal in themselves."""

    filing: Ints
    kept: Mask
    corrected: Mask  # pinned after it was archived, which must cost no keeper its place


class _File(NamedTuple):
    shot: int
    edge: Edge  # what the picture's source has over it
    look: Examination
    holds: Holdings


def cover_copies(
    frames: Frames, found: Iterable[Picture], wanted: Mask, precedence: Precedence, into: Relations
) -> None:
    twins = defaultdict(list)
    for shot in np.flatnonzero(wanted & ~frames.speaks).tolist():
        twins[int(frames.twin[shot])].append(shot)
    pictures, chosen = _with_lone_twins(frames, list(found), twins, wanted), {}
    for picture, files in in_rounds(pictures, partial(_files_of, frames, twins), frames.evidence):
        chosen[picture.source] = _cover(frames, files, precedence, into)
    for picture in pictures:
        if picture.original >= 0:
            into.link(chosen[picture.source], Relation.VERSION, chosen[picture.original])


def _with_lone_twins(frames: Frames, pictures: list[Picture], twins: Iterable[int], wanted: Mask) -> list[Picture]:
    """Adds the pictures of which there are only identical files, and a RAW on its own to the shot that also has it."""
    of = {shot: picture for picture in pictures for shot in (picture.source, *picture.copies)}
    left, right = (frames.twin[own[wanted[own]]].tolist() for own in same_raws(frames))
    for shot in (*twins, *left, *right):
        if shot not in of:
            pictures.append(of.setdefault(shot, Picture(shot)))
    originals = {picture.original for picture in pictures}
    for pair in zip(left, right, strict=True):
        for alone, other in (pair, pair[::-1]):
            is_lone = of[alone].source == alone and not of[alone].copies and alone not in originals
            if is_lone and of[other] is not of[alone] and _is_raw(lead_path(frames.shots.files[alone])):
                of[other].copies[alone], of[alone] = Edge.NONE, of[other]
    return [picture for picture in pictures if of[picture.source] is picture]


def _is_raw(path: str) -> bool:
    return split_suffix(path)[1] in RAW_SUFFIXES


def _files_of(
    frames: Frames, twins: Mapping[int, list[int]], picture: Picture, round: Round
) -> tuple[Picture, list[_File]]:
    files = []
    for speaker, edge in {picture.source: Edge.NONE, **picture.copies}.items():
        for shot in (speaker, *twins.get(speaker, ())):
            try:
                # Identical files hold the same, unless they are RAWs, of which only the ends were compared.
                look = frames.evidence.examination(shot) if picture.copies or frames.shots.raw[shot] else Examination()
            except PendingError:
                round.is_waiting = True
                continue
            look = look or Examination(False, holds=frozenset([holding(Kind.FILE, str(shot))]))
            files.append(_File(shot, edge, look, look.holds | _holdings(frames, shot, picture.source)))
    return picture, files


def _holdings(frames: Frames, shot: int, source: int) -> Holdings:
    shots = frames.shots
    holds, ((lead, _), *others) = set(unpack_holdings(shots.holds[shot])), unpack(shots.files[shot])
    for path, content in others:
        if not _is_raw(path):
            holds.add(holding(Kind.VIDEO if split_suffix(path)[1] in VIDEO_SUFFIXES else Kind.FILE, content))
    if not _is_raw(lead) and shots.pixels[shot] >= _FULL_SIZE * shots.pixels[source]:
        holds.add(holding(Kind.FILE))  # a RAW alone does not hold the picture as the camera developed it
    if shots.named_edit[shot]:
        holds.add(holding(Kind.EDIT))
    return frozenset(holds)


def _merits(frames: Frames, file: _File, precedence: Precedence) -> list[tuple[Edge, object]]:
    """Lowest best, the weightiest first."""
    shots, shot = frames.shots, file.shot
    folder, name = os.path.split(lead_path(shots.files[shot]))
    return [
        (Edge.OPINION, frames.standing[shot]),
        (file.edge, file.edge != Edge.NONE),
        (Edge.INTACT, not file.look.intact),
        (Edge.KEPT_FIRST, precedence.corrected[shot]),
        (Edge.ORIGIN, (-shots.origin[shot], -file.look.pedigree)),
        (Edge.OPINION, (-shots.pin[shot], shots.rating[shot] < 0 or shots.pick[shot] < 0)),
        (Edge.HOLDINGS, -len(file.holds)),
        (Edge.FILING, -precedence.filing[shot]),
        (Edge.KEPT_FIRST, not precedence.kept[shot]),
        (Edge.NONE, (folder.count(os.sep), folder, len(name), name)),  # "a.jpg" before "a copy.jpg"
    ]


def _cover(frames: Frames, files: list[_File], precedence: Precedence, into: Relations) -> int:
    """Returns the source."""
    merits = {file.shot: _merits(frames, file, precedence) for file in files}
    source, *copies = sorted(files, key=lambda file: [merit for _, merit in merits[file.shot]])
    keepers = [source]
    for copy in copies:
        pairs = zip(merits[copy.shot], merits[source.shot], strict=True)
        edge = next((edge for (edge, ours), (_, theirs) in pairs if ours != theirs), Edge.NONE)
        is_shown = source.look.intact and copy.edge != Edge.DOUBT
        covering = (
            keeper
            for keeper in (source, *keepers[1:][-_KEEPERS_TRIED:])
            if (is_shown or frames.twin[keeper.shot] == frames.twin[copy.shot])
            and copy.holds <= keeper.holds | source.holds
        )
        keeper = next(covering, None) if frames.shots.available[copy.shot] else source
        if keeper and frames.shots.pin[copy.shot] <= 0:
            into.leader[copy.shot] = source.shot if is_shown else keeper.shot
            into.link(copy.shot, Relation.COPY, keeper.shot, edge if keeper is source else Edge.HOLDINGS)
        else:
            keepers.append(copy)
            doubt = Edge.DOUBT if source.look.intact and copy.look.intact else Edge.INTACT
            into.link(copy.shot, Relation.COPY, source.shot, edge if is_shown or keeper else doubt)
            into.extra[copy.shot] = name_kinds(copy.holds - source.holds)
    return source.shot
