"""Groups files into shots: RAW+JPEG, or a Live Photo with its video."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from rics_plugin.core.marks import Marks
from rics_plugin.library.links import Links, connected
from rics_plugin.library.names import home_folder, shot_stem
from rics_plugin.library.scan import Scan, is_raw, split_suffix

SAME_MOMENT_SECONDS = 2
LIVE_VIDEO_SECONDS = 8
LIVE_VIDEO_BYTES = 100_000_000
# A video's clock is UTC and a photo's is local.
TIME_ZONE_SECONDS = 15 * 3600
EXPORT, CAMERA, RAW = range(3)
# Such a name is proof enough, and a Pixel dates the parts of a long exposure seconds apart.
_NAMED_TO_THE_MILLISECOND = re.compile(r"(_\d{8}_\d{9}|BURST\d{14,})$")


class Facts(NamedTuple):
    """What a file's content says about it."""

    pixels: int = 0  # 0 for a video
    origin: int = EXPORT  # how close to the sensor: EXPORT, CAMERA or RAW
    taken: float | None = None  # the camera's clock, in seconds
    exposure_bias: float | None = None
    duration: float | None = None
    bracketed: bool = False  # the camera was set to bracket
    marks: Marks = Marks()


def possible_live_videos(scan: Scan) -> list[str]:
    stems = set(map(shot_stem, scan.photos)) if scan.videos else set()
    small = (path for path, stamp in scan.videos.items() if stamp.size <= LIVE_VIDEO_BYTES)
    return [path for path in small if shot_stem(path) in stems and split_suffix(path)[1] in (".mov", ".mp4", ".mp")]


def group_shots(files: Mapping[str, Facts], links: Links) -> list[list[str]]:
    """Each shot's files, led by the one that shows it best. Videos without a photo are left out."""

    def rank(path: str) -> tuple[object, ...]:
        return not files[path].pixels, is_raw(path), -files[path].origin, "COVER" not in os.path.basename(path), path

    by_stem = defaultdict(list)
    for path in sorted(files):
        by_stem[shot_stem(path)].append(path)
    by_home = defaultdict[tuple[str, str], list[list[str]]](list)
    for stem, paths in by_stem.items():
        folder, name = os.path.split(stem)
        by_home[home_folder(folder), name] += _in_one_folder(sorted(paths, key=rank), files)
    shots = {shot[0]: shot for near in by_home.values() for shot in near}
    lead_of = {path: lead for lead, shot in shots.items() for path in shot if files[path].pixels}
    pairs = [pair for near in by_home.values() for pair in _across_folders(near, files)]
    pairs += [(lead_of[name], lead_of[lead]) for name, lead in links.items() if name in lead_of and lead in lead_of]
    for lead, leads in connected(pairs).items():
        if lead == leads[0]:
            joined = sorted((path for own in leads for path in shots.pop(own)), key=rank)
            shots[joined[0]] = joined
    return list(shots.values())


def _in_one_folder(paths: list[str], files: Mapping[str, Facts]) -> list[list[str]]:
    shots: list[list[str]] = []
    for path in paths:
        if partner := next((shot for shot in shots if _belongs(path, shot[0], files)), None):
            partner.append(path)
        elif files[path].pixels:
            shots.append([path])
    return shots


def _across_folders(shots: list[list[str]], files: Mapping[str, Facts]) -> Iterator[tuple[str, str]]:
    """Each RAW that is alone in its folder, with the picture of the same moment that lacks a RAW."""
    if len(shots) < 2:
        return
    free = sorted((shot[0] for shot in shots if not any(map(is_raw, shot))), key=lambda path: -files[path].origin)
    for raw in (shot[0] for shot in shots if is_raw(shot[0])):
        if partner := next((path for path in free if _belongs(raw, path, files)), None):
            free.remove(partner)
            yield raw, partner


def _belongs(path: str, lead: str, files: Mapping[str, Facts]) -> bool:
    ours, theirs = files[path], files[lead]
    apart = None if ours.taken is None or theirs.taken is None else abs(ours.taken - theirs.taken)
    if not ours.pixels:
        return (ours.duration or 0) <= LIVE_VIDEO_SECONDS and (apart or 0) <= TIME_ZONE_SECONDS
    if len({split_suffix(os.path.basename(own))[0] for own in (path, lead)}) > 1:
        if _NAMED_TO_THE_MILLISECOND.search(shot_stem(path)):
            return True
        if ours.origin == EXPORT:  # editors too number their files _01 and _02
            return False
    if apart is None:  # 1.jpg and 1.png without dates may well be different pictures
        return is_raw(path) and not is_raw(lead)
    return apart <= SAME_MOMENT_SECONDS
