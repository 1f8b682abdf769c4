"""Chooses which files of one picture stay: its source, and every copy that holds something the source lacks."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from rics_plugin.core.arrays import Ints, Mask
from rics_plugin.core.marks import Holdings, Kind, holding, name_kinds, unpack_holdings
from rics_plugin.grouping.frames import Frames, Round, in_rounds
from rics_plugin.grouping.pictures import Picture
from rics_plugin.grouping.relations import Relation, Relations, WonBy
from rics_plugin.grouping.suspects import same_raws
from rics_plugin.library.scan import is_raw, is_video
from rics_plugin.signals.evidence import PendingError
from rics_plugin.signals.findings import Examination
from rics_plugin.store.ledger import lead_path, unpack

_STRAY = re.compile(
    r"back.?up|sicherung|sauvegarde|respaldo|download|t[ée]l[ée]chargement|descarga|inbox|unsort|to.?sort|uploads|"
    r"whatsapp|telegram|messenger|recover|new folder|neuer ordner|duplicate|attachment|"
    r"(?<![^\W_])(?:bak|old(?= (?:laptop|pc|computer|phone|iphone|mac|disk|drive)|$)|copy|copies|kopie|dupes|te?mp|"
    r"dump|imports?|imported|incoming|misc|desktop|trash|dcim|\d{3}(?:apple|canon|nikon|msdcf|_\w{4})|(?:sd.?)?card|"
    r"usb|takeout|sent|received|exports?)(?![^\W_])",
    re.IGNORECASE,
)
_DATED = re.compile(r"(?<!\d)(?:19|20)\d\d(?:\d\d){0,2}(?!\d)")
_MOST_OF_IT = 0.6
_Twins = Mapping[int, list[int]]  # by the shot that speaks for them
_KEEPERS_TRIED = 16
_FULL_SIZE = 0.7  # of the source's pixels


def filing_of(paths: Sequence[str], events: Ints, contents: Ints, roots: Sequence[str]) -> Ints:
    """Higher is better. It is the same for all photos of one event in one folder, so that they stay together."""
    numbers: dict[str, int] = {}
    folder = np.array([numbers.setdefault(path.rpartition(os.sep)[0], len(numbers)) for path in paths], np.int64)
    strays, dated, named = np.array([_by_name(own, roots) for own in numbers], int).T[:, folder]
    # How much of its event lies in its folder, and how much of its folder is that event.
    _, place, together = np.unique(folder << 32 | events + 1, return_inverse=True, return_counts=True)
    in_event = np.bincount(events[np.unique(contents, return_index=True)[1]] + 1, minlength=events.max() + 2)
    is_gathered = (events >= 0) & (together[place] >= _MOST_OF_IT * in_event[events + 1])
    is_own = (events >= 0) & (together[place] >= _MOST_OF_IT * np.bincount(folder)[folder])
    return np.asarray(-16 * strays + 8 * dated + 4 * named + 2 * is_gathered + is_own)


def _by_name(folder: str, roots: Sequence[str]) -> tuple[int, bool, bool]:
    """How many of its names call it stray, whether one is dated, and whether it lies below the top of the library."""
    root = next((own for own in roots if (folder + os.sep).startswith(os.path.join(own, ""))), "")
    below = list(filter(None, folder[len(root) :].split(os.sep)))
    strays = sum(bool(_STRAY.search(name)) for name in (os.path.basename(root), *below))
    return strays, any(map(_DATED.search, below)), bool(below)


@dataclass(frozen=True)
class Precedence:
    """What decides between copies that are equal in themselves."""

    filing: Ints
    kept: Mask
    corrected: Mask  # pinned after it was archived, which must cost no keeper its place


class _File(NamedTuple):
    shot: int
    won_by: WonBy  # what the picture's source has over it
    look: Examination
    holds: Holdings


def cover_copies(frames: Frames, found: list[Picture], wanted: Mask, precedence: Precedence, into: Relations) -> None:
    twins = defaultdict(list)
    for shot in np.flatnonzero(wanted & ~frames.speaks).tolist():
        twins[int(frames.twin[shot])].append(shot)
    pictures, chosen = _with_lone_twins(frames, found, twins, wanted), {}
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
            if is_lone and of[other] is not of[alone] and is_raw(lead_path(frames.shots.files[alone])):
                of[other].copies[alone], of[alone] = WonBy.NONE, of[other]
    return [picture for picture in pictures if of[picture.source] is picture]


def _files_of(frames: Frames, twins: _Twins, picture: Picture, round: Round) -> tuple[Picture, list[_File]]:
    files = []
    for speaker, won_by in {picture.source: WonBy.NONE, **picture.copies}.items():
        for shot in (speaker, *twins.get(speaker, ())):
            try:
                # Identical files hold the same, unless they are RAWs, of which only the ends were compared.
                look = frames.evidence.examination(shot) if picture.copies or frames.shots.raw[shot] else Examination()
            except PendingError:
                round.is_waiting = True
                continue
            look = look or Examination(False, holds=frozenset([holding(Kind.FILE, str(shot))]))
            files.append(_File(shot, won_by, look, look.holds | _holdings(frames, shot, picture.source)))
    return picture, files


def _holdings(frames: Frames, shot: int, source: int) -> Holdings:
    shots = frames.shots
    holds, ((lead, _), *others) = set(unpack_holdings(shots.holds[shot])), unpack(shots.files[shot])
    for path, content in others:
        if not is_raw(path):
            holds.add(holding(Kind.VIDEO if is_video(path) else Kind.FILE, content))
    if not is_raw(lead) and shots.pixels[shot] >= _FULL_SIZE * shots.pixels[source]:
        holds.add(holding(Kind.FILE))  # a RAW alone does not hold the picture as the camera developed it
    if shots.named_edit[shot]:
        holds.add(holding(Kind.EDIT))
    return frozenset(holds)


def _merits(frames: Frames, file: _File, precedence: Precedence) -> list[tuple[WonBy, object]]:
    """Lowest best, the weightiest first."""
    shots, shot = frames.shots, file.shot
    folder, name = os.path.split(lead_path(shots.files[shot]))
    return [
        (WonBy.OPINION, frames.handicap[shot]),
        (file.won_by, file.won_by != WonBy.NONE),
        (WonBy.INTACT, not file.look.intact),
        (WonBy.KEPT_FIRST, precedence.corrected[shot]),
        (WonBy.ORIGIN, (-shots.origin[shot], -file.look.pedigree)),
        (WonBy.OPINION, (-shots.pin[shot], shots.rating[shot] < 0 or shots.pick[shot] < 0)),
        (WonBy.HOLDINGS, -len(file.holds)),
        (WonBy.FILING, -precedence.filing[shot]),
        (WonBy.KEPT_FIRST, not precedence.kept[shot]),
        (WonBy.NONE, (folder.count(os.sep), folder, len(name), name)),  # "a.jpg" before "a copy.jpg"
    ]


def _cover(frames: Frames, files: list[_File], precedence: Precedence, into: Relations) -> int:
    """Returns the source."""
    merits = {file.shot: _merits(frames, file, precedence) for file in files}
    source, *copies = sorted(files, key=lambda file: [merit for _, merit in merits[file.shot]])
    keepers = [source]
    for copy in copies:
        pairs = zip(merits[copy.shot], merits[source.shot], strict=True)
        won_by = next((won_by for (won_by, ours), (_, theirs) in pairs if ours != theirs), WonBy.NONE)
        is_shown = source.look.intact and copy.won_by != WonBy.DOUBT
        covering = (
            keeper
            for keeper in (source, *keepers[1:][-_KEEPERS_TRIED:])
            if (is_shown or frames.twin[keeper.shot] == frames.twin[copy.shot])
            and copy.holds <= keeper.holds | source.holds
        )
        keeper = next(covering, None) if frames.shots.available[copy.shot] else source
        if keeper and frames.shots.pin[copy.shot] <= 0:
            into.leader[copy.shot] = source.shot if is_shown else keeper.shot
            into.link(copy.shot, Relation.COPY, keeper.shot, won_by if keeper is source else WonBy.HOLDINGS)
        else:
            keepers.append(copy)
            doubt = WonBy.DOUBT if source.look.intact and copy.look.intact else WonBy.INTACT
            into.link(copy.shot, Relation.COPY, source.shot, won_by if is_shown or keeper else doubt)
            into.holds_more[copy.shot] = name_kinds(copy.holds - source.holds)
    return source.shot
