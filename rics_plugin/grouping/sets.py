"""Finds frames that are worth little apart: brackets, panoramas, focus stacks and time-lapses."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

import numpy as np

from rics_plugin.core.arrays import Ints, Mask
from rics_plugin.grouping.clocks import FEWEST_LAPSED, steady_runs
from rics_plugin.grouping.frames import BIAS_STEP, Frames
from rics_plugin.grouping.suspects import VIEW_COSINE
from rics_plugin.grouping.takes import FRAME_MISFIT
from rics_plugin.signals.findings import Inspections, frames_for_all_detail
from rics_plugin.signals.similarity.neighbours import cosines
from rics_plugin.signals.sketches import Comparison

_Joined = Callable[[int, int], bool]
_GAP_SECONDS = 15
_LONGEST_GAP_SECONDS = 35  # between the long exposures of a bracket
_RELATED_COSINE, _SWEPT_COSINE = 0.45, 0.25
_SURE_CORRELATION = 0.9
_LEVELS_PER_STOP = np.log(2) / 2.2  # through the sRGB curve
_MIN_SWEEP = 0.4  # frames
_MAX_FRAMES = 60  # a longer sweep is followed action, not a panorama
_FEWEST_MOVING, _LAPSE_SAMPLES = 15, 24
_WIND, _BY_HAND = 0.007, 0.02  # of the frame
_DARK_LEVELS = 4  # frames that differ no more may be too dark to show whether they moved


def _runs(frames: Frames, by_time: Ints, gap: float, cosine: float, joined: _Joined) -> Iterator[Ints]:
    """Stretches of two or more related shots, each joined to the one before."""
    close = np.flatnonzero(np.diff(frames.moment[by_time]) <= gap)
    close = close[cosines(frames.vectors, by_time[close], by_time[close + 1]) >= cosine]
    links = np.array([place for place in close if joined(int(by_time[place]), int(by_time[place + 1]))], int)
    for run in np.split(links, np.flatnonzero(np.diff(links) > 1) + 1) if len(links) else ():
        yield by_time[run[0] : run[-1] + 2]


def find_brackets(frames: Frames, by_time: Ints) -> Iterator[Ints]:
    stops = np.log(frames.shots.brightness + 4) / _LEVELS_PER_STOP

    def steps(one: int, other: int) -> bool:
        bias = abs(frames.shots.exposure_bias[one] - frames.shots.exposure_bias[other])
        declared = bias > BIAS_STEP or frames.shots.bracketed[[one, other]].all()
        if not declared and frames.seconds_apart(one, other) > _GAP_SECONDS:
            return False
        found = frames.evidence.compare(one, other)
        return bool(found and not found.overlaps and found.correlation >= (0.3 if declared else 0.7))

    for run in _runs(frames, by_time, _LONGEST_GAP_SECONDS, _RELATED_COSINE, steps):
        bias = np.nan_to_num(frames.shots.exposure_bias[run])
        if np.ptp(bias) > BIAS_STEP:
            for part in _without_a_step_twice(run, bias.round(1).tolist()):
                if len(part) > 2 or np.ptp(frames.shots.exposure_bias[part]) >= 1 or frames.shots.bracketed[part].all():
                    yield part
        elif frames.shots.bracketed[run].all():
            yield from _without_a_step_twice(run, (4 * stops[run]).round().tolist())
        elif np.ptp(stops[run]) >= 1.6 and np.diff(np.sort(stops[run])).min() >= 0.5:  # bracketed by hand
            found = frames.evidence.compare(*run[:2].tolist())
            if len(run) > 2 or (found and found.misfit <= FRAME_MISFIT):
                yield run


def _without_a_step_twice(run: Ints, steps: list[float]) -> Iterator[Ints]:
    start = 0
    for end in range(1, len(run) + 1):
        if end == len(run) or steps[end] in steps[start:end]:
            if end - start > 1:
                yield run[start:end]
            start = end


def find_panoramas(frames: Frames, by_time: Ints, brackets: Sequence[Ints]) -> Iterator[Ints]:
    """A panorama takes in the brackets that it is made of."""
    bracket = {shot: number for number, shots in enumerate(brackets) for shot in shots.tolist()}
    moves: dict[int, Comparison] = {}

    def overlaps(one: int, other: int) -> bool:
        if bracket.get(one, -1) == bracket.get(other):
            return True
        found = None if frames.screenshot[one] else frames.evidence.compare(one, other)
        if found and found.overlaps:
            moves[other] = found
        return other in moves

    for run in _runs(frames, by_time, _GAP_SECONDS, _SWEPT_COSINE, overlaps):
        steps = [moves[shot] for shot in run.tolist() if shot in moves]
        places = np.cumsum([(0, 0), *((step.down, step.across) for step in steps)], axis=0)
        # One step may be only a change of framing.
        is_meant = len(steps) > 1 or any(step.correlation >= _SURE_CORRELATION for step in steps)
        if np.ptp(places, axis=0).max() >= _MIN_SWEEP and is_meant and len(run) <= _MAX_FRAMES:
            yield run


def find_time_lapses(frames: Frames, wanted: Mask) -> Iterator[Ints]:
    """One view at even intervals, from a tripod. A camera that moves must keep a timer's beat for longer."""
    for run in steady_runs(frames.moment, frames.shots.pixels, wanted):
        cuts = np.flatnonzero(cosines(frames.vectors, run[:-1], run[1:]) < VIEW_COSINE) + 1
        for part in np.split(run, cuts):
            if len(part) < FEWEST_LAPSED:
                continue
            samples = np.unique(np.linspace(0, len(part) - 2, _LAPSE_SAMPLES).astype(int))
            found = [frames.evidence.compare(int(part[place]), int(part[place + 1])) for place in samples]
            moves = [1 if not own else 0 if own.levels <= _DARK_LEVELS else own.moved for own in found]
            gaps = np.diff(frames.moment[part])
            is_long = len(part) >= _FEWEST_MOVING and gaps.min() >= 1
            is_exact = np.ptp(gaps) <= (0 if gaps.min() < 3 else 2)
            if (is_long and is_exact) or np.quantile(moves, 0.7) <= (_BY_HAND if is_long else _WIND):
                yield part


def is_stack(frames: Frames, group: Ints, inspections: Inspections) -> bool:
    """Nothing moves from frame to frame but the focus. By hand, more must speak for it than on a tripod."""
    shots = sorted(group.tolist(), key=lambda shot: (frames.moment[shot], shot))
    if np.isnan(frames.moment[shots]).any() or not all(shot in inspections for shot in shots):
        return False
    if (needed := frames_for_all_detail([inspections[shot] for shot in shots])) == 1:
        return False
    return all(
        (found := frames.evidence.compare(one, other))
        and found.misfit <= FRAME_MISFIT
        and (found.is_still or (needed > 2 and found.moved <= _BY_HAND))
        for one, other in pairwise(shots)
    )
