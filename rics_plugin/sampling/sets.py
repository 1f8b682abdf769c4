"""Finds frames that were shot to be merged, and are worth little apart: brackets, panoramas and focus stacks."""

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise

import numpy as np

from rics_plugin.sampling.arrays import Ints
from rics_plugin.sampling.frames import BIAS_STEP, FRAME_MISFIT, Frames
from rics_plugin.sampling.neighbours import cosines
from rics_plugin.sampling.quality import Inspection, is_focus_stack

_GAP_SECONDS = 15
LONGEST_GAP_SECONDS = 35  # between the long exposures of a bracket
_RELATED_COSINE = 0.45
_LEVELS_PER_STOP = np.log(2) / 2.2  # through the sRGB curve
_MIN_SWEEP = 0.4  # frames
_MAX_FRAMES = 60  # a longer sweep is followed action, not a panorama


def _runs(frames: Frames, by_time: Ints, gap: float, joined: Callable[[int, int], bool]) -> Iterator[Ints]:
    """Stretches of two or more related shots, each joined to the one before."""
    close = np.flatnonzero(np.diff(frames.taken[by_time]) <= gap)
    close = close[cosines(frames.vectors, by_time[close], by_time[close + 1]) >= _RELATED_COSINE]
    links = np.array([place for place in close if joined(int(by_time[place]), int(by_time[place + 1]))], int)
    for run in np.split(links, np.flatnonzero(np.diff(links) > 1) + 1) if len(links) else ():
        yield by_time[run[0] : run[-1] + 2]


def find_brackets(frames: Frames, by_time: Ints) -> Iterator[Ints]:
    stops = np.log(frames.brightness + 4) / _LEVELS_PER_STOP

    def steps(one: int, other: int) -> bool:
        bias = abs(frames.exposure_bias[one] - frames.exposure_bias[other])
        declared = bias > BIAS_STEP or frames.bracketed[[one, other]].all()
        if not declared and frames.seconds_apart(one, other) > _GAP_SECONDS:
            return False
        found = frames.evidence.compare(one, other)
        return bool(found and not found.overlaps and found.correlation >= (0.3 if declared else 0.5))

    for run in _runs(frames, by_time, LONGEST_GAP_SECONDS, steps):
        bias = np.nan_to_num(frames.exposure_bias[run])
        if np.ptp(bias) > BIAS_STEP:
            for part in _without_a_step_twice(run, bias.round(1).tolist()):
                if len(part) > 2 or np.ptp(frames.exposure_bias[part]) >= 1 or frames.bracketed[part].all():
                    yield part
        elif frames.bracketed[run].all():
            yield from _without_a_step_twice(run, (4 * stops[run]).round().tolist())
        elif np.ptp(stops[run]) >= 1.6 and np.diff(np.sort(stops[run])).min() >= 0.5:  # bracketed by hand
            yield run


def _without_a_step_twice(run: Ints, steps: list[float]) -> Iterator[Ints]:
    start = 0
    for end in range(1, len(run) + 1):
        if end == len(run) or steps[end] in steps[start:end]:
            if end - start > 1:
                yield run[start:end]
            start = end


def find_panoramas(frames: Frames, by_time: Ints, brackets: Mapping[int, int]) -> Iterator[Ints]:
    """`brackets` numbers the bracket of a shot, since a panorama may be made of those."""
    moves: dict[int, tuple[float, float]] = {}

    def overlaps(one: int, other: int) -> bool:
        if brackets.get(one, -1) == brackets.get(other):
            return True
        found = None if frames.screenshot[one] else frames.evidence.compare(one, other)
        if found and found.overlaps:
            moves[other] = found.down, found.across
        return other in moves

    for run in _runs(frames, by_time, _GAP_SECONDS, overlaps):
        places = np.cumsum([moves.get(shot, (0, 0)) for shot in run.tolist()], axis=0)
        if np.ptp(places, axis=0).max() >= _MIN_SWEEP and len(run) <= _MAX_FRAMES:
            yield run


def is_stack(frames: Frames, group: Ints, inspections: Mapping[int, Inspection]) -> bool:
    """Nothing moves from frame to frame but the focus."""
    shots = sorted(group.tolist(), key=lambda shot: (frames.taken[shot], shot))
    if len(shots) < 3 or np.isnan(frames.taken[shots]).any() or not all(shot in inspections for shot in shots):
        return False
    return is_focus_stack([inspections[shot] for shot in shots]) and all(
        (found := frames.evidence.compare(one, other)) and not found.moved and found.misfit <= FRAME_MISFIT
        for one, other in pairwise(shots)
    )
