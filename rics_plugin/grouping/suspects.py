"""Finds the pairs of shots that are worth comparing. A likeness found here is only a suspicion."""

from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple

import numpy as np
import scipy  # its parts load when they are first used, and most passes group nothing

from rics_plugin.core.arrays import Floats, Ints, Mask
from rics_plugin.grouping.clocks import steady_runs
from rics_plugin.grouping.frames import RETAKE_SECONDS, Frames
from rics_plugin.signals.similarity.neighbours import Neighbours, cosines

VIEW_COSINE = 0.7  # real blurred frames lie at 0.76 to 0.91 from their sharp twin
COPY_COSINE = 0.85
SOFT_CLARITY = 0.42
OUTLINE_LEVELS = 2
_WORTH_A_LOOK = 0.3  # whitened similarity
_NEXT_IN_LINE, _CLOSEST_OUTLINES = 3, 6


class Pairs(NamedTuple):
    left: Ints
    right: Ints
    cosine: Floats

    @classmethod
    def of(cls, frames: Frames, left: Ints, right: Ints) -> "Pairs":
        return cls(left, right, cosines(frames.vectors, left, right))

    @classmethod
    def joined(cls, parts: Iterable["Pairs"]) -> "Pairs":
        """Each pair once, the closest first."""
        one, other, cosine = map(np.concatenate, zip(*parts, strict=True))
        left, right = np.minimum(one, other).astype(np.int64), np.maximum(one, other).astype(np.int64)
        once = np.unique(left << 32 | right, return_index=True)[1]
        order = once[np.argsort(-cosine[once], kind="stable")]
        return cls(left[order], right[order], cosine[order]).where(left[order] != right[order])

    def where(self, wanted: Mask) -> "Pairs":
        return Pairs(self.left[wanted], self.right[wanted], self.cosine[wanted])

    def among(self, shots: Mask) -> "Pairs":
        return self.where(shots[self.left] & shots[self.right])

    def groups(self, linked: Callable[[int, int, float], bool]) -> list[Ints]:
        """Connected shots. A pair is tested only if it would join two groups."""
        if not len(self.left):
            return []
        joined = scipy.cluster.hierarchy.DisjointSet(np.union1d(self.left, self.right).tolist())
        for one, other, cosine in zip(*(column.tolist() for column in self), strict=True):
            if not joined.connected(one, other) and linked(one, other, cosine):
                joined.merge(one, other)
        return [np.array(sorted(group)) for group in joined.subsets() if len(group) > 1]


def components(length: int, links: Iterable[tuple[Ints, Ints]]) -> Ints:
    """Numbers the groups of rows that the links connect."""
    ends = tuple(map(np.concatenate, zip(*links, strict=True)))
    graph = scipy.sparse.coo_array((np.ones(len(ends[0]), bool), ends), (length, length))
    return np.asarray(scipy.sparse.csgraph.connected_components(graph, directed=False)[1])


def _followers(line: Ints, steps: int = _NEXT_IN_LINE) -> tuple[Ints, Ints]:
    """Each shot with the next few in the line."""
    ahead = range(1, steps + 1)
    return np.concatenate([line[:-step] for step in ahead]), np.concatenate([line[step:] for step in ahead])


def _sharing(keys: Ints, line: Ints, steps: int = _NEXT_IN_LINE) -> tuple[Ints, Ints]:
    left, right = _followers(line[np.argsort(keys[line], kind="stable")], steps)
    return left[same := keys[left] == keys[right]], right[same]


def look_alikes(frames: Frames, neighbours: Neighbours) -> Pairs:
    """By their vectors, their outlines or their names, at whatever times they were taken."""
    # Whitening discounts what all photos share, which in a library full of copies is everything.
    is_close = (neighbours.similarities > _WORTH_A_LOOK) | (neighbours.cosines >= COPY_COSINE)
    left, column = np.nonzero(is_close & (neighbours.cosines >= VIEW_COSINE) & frames.speaks[:, None])
    found = Pairs(left, neighbours.found[left, column], neighbours.cosines[left, column])
    soft = np.minimum(frames.shots.clarity[found.left], frames.shots.clarity[found.right]) < SOFT_CLARITY
    is_soon = frames.dates_apart(found.left, found.right) <= RETAKE_SECONDS
    may_be_copy = (found.cosine >= COPY_COSINE) | frames.differ_in_size(found.left, found.right)
    found = found.where(may_be_copy | is_soon | (soft & ~frames.unrelated(found.left, found.right)))
    return Pairs.joined([found, *(Pairs.of(frames, *own) for own in (*_same_outlines(frames), _named_alike(frames)))])


def _same_outlines(frames: Frames) -> Iterator[tuple[Ints, Ints]]:
    """A picture that was turned has another vector. Crowds of equal outlines are searched as one."""
    rows = np.flatnonzero(frames.speaks)
    yield _sharing(frames.shots.outline, rows, 1)
    rows = rows[np.unique(frames.shots.outline[rows], return_index=True)[1]]
    tree = scipy.spatial.KDTree(points := frames.outlines[rows], balanced_tree=False)
    found = tree.query(points, _CLOSEST_OUTLINES, p=np.inf, distance_upper_bound=OUTLINE_LEVELS + 0.5, workers=-1)[1]
    left, column = np.nonzero((found < len(rows)) & (found != np.arange(len(rows))[:, None]))
    yield rows[left], rows[found[left, column]]


def _named_alike(frames: Frames) -> tuple[Ints, Ints]:
    """An edit and the file that it is named after."""
    shots = frames.shots
    rows = np.flatnonzero(np.isin(shots.stem, shots.stem[shots.named_edit]))
    left, right = _sharing(shots.stem, rows[np.argsort(shots.taken[rows], kind="stable")], 8)
    wanted = (shots.named_edit[left] != shots.named_edit[right]) & ~(frames.dates_apart(left, right) > 0)
    return frames.twin[left[wanted]], frames.twin[right[wanted]]


def _soon_after(frames: Frames, wanted: Mask, steps: int) -> tuple[Ints, Ints]:
    left, right = _followers(frames.by_time(wanted), steps)
    return left[soon := frames.seconds_apart(left, right) <= RETAKE_SECONDS], right[soon]


def in_succession(frames: Frames, wanted: Mask) -> Pairs:
    return Pairs.of(frames, *_soon_after(frames, wanted, _NEXT_IN_LINE))


def same_raws(frames: Frames) -> tuple[Ints, Ints]:
    return _sharing(frames.shots.raw, np.flatnonzero(frames.shots.raw), 1)


def find_clusters(frames: Frames, alike: Pairs) -> Ints:
    """Numbers the groups of shots such that a shot's relations depend on its own group alone."""
    lapses = (_followers(run, 1) for run in steady_runs(frames.moment, frames.shots.pixels, frames.speaks))
    links = [alike[:2], (np.arange(len(frames)), frames.twin), same_raws(frames), _soon_after(frames, frames.speaks, 1)]
    return components(len(frames), [*links, *lapses])
