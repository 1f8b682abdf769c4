"""Finds each photo's most similar ones, and keeps those lists right as photos come and go."""

from typing import NamedTuple

import numpy as np

from rics_plugin.core.arrays import Floats, Ints, Mask, Vectors, in_blocks, some, spread_sample, unit

CLOSEST = 8  # of so many neighbours the plain cosine is kept too
_EXACT_UP_TO_PAIRS = 200_000_000
_PRODUCTS_AT_ONCE = 4_000_000
_GROUP = 8
_CELL_SIZE, _SAMPLE_PER_CELL, _ROUNDS = 300, 32, 5


def cosines(vectors: Vectors, left: Ints, right: Ints) -> Floats:
    result = np.empty(len(left), np.float32)
    for block in in_blocks(len(left), 128):
        result[block] = np.vecdot(vectors[left[block]], vectors[right[block]])
    return result


def nearest(points: Vectors, queries: Vectors, count: int, effort: int = 12) -> tuple[Ints, Floats]:
    """For each query its `count` most similar points, the closest first, and their similarities.

    Large searches are approximate. Each point is filed in its `effort` closest cells, and a query looks in its own.
    """
    count = min(count, len(points))
    if len(points) * len(queries) <= _EXACT_UP_TO_PAIRS or min(len(points), len(queries)) < 4 * effort * _CELL_SIZE / 3:
        return _exact(points, queries, count)
    centres = _cell_centres(points)
    filed = _exact(centres, points, min(effort, len(centres)))[0]
    homes = filed[:, :1] if queries is points else _exact(centres, queries, 1)[0]
    found, similarities = np.empty((len(queries), count), np.int32), np.empty((len(queries), count), np.float32)
    for members, asking in zip(_by_cell(filed, len(centres)), _by_cell(homes, len(centres)), strict=True):
        pool = members if len(members) >= count else np.arange(len(points))
        places, similarities[asking] = _exact(some(points, pool), some(queries, asking), count)
        found[asking] = pool[places]
    return found, similarities


def _exact(points: Vectors, queries: Vectors, count: int) -> tuple[Ints, Floats]:
    found, similarities = np.empty((len(queries), count), np.int32), np.empty((len(queries), count), np.float32)
    columns = points[:].T if len(queries) else np.empty(0)
    for block in in_blocks(len(queries), min(4096, max(32, _PRODUCTS_AT_ONCE // len(points)))):
        products = queries[block] @ columns
        best = _highest(products, count)
        found[block], similarities[block] = _closest_first(best, np.take_along_axis(products, best, axis=1))
    return found, similarities


def _highest(values: Floats, count: int) -> Ints:
    """The columns of each row's highest values. They lie in the groups of columns with the highest maxima."""
    if count == 1:
        return np.asarray(values.argmax(axis=1)[:, None])
    rows, groups = len(values), values.shape[1] // _GROUP
    if groups < 4 * count:
        return np.argpartition(values, -count)[:, -count:]
    best = np.argpartition(values[:, : _GROUP * groups].reshape(rows, _GROUP, groups).max(axis=1), -count)[:, -count:]
    rest = np.arange(_GROUP * groups, values.shape[1])
    columns = np.hstack([*(best + part * groups for part in range(_GROUP)), np.broadcast_to(rest, (rows, len(rest)))])
    return np.take_along_axis(columns, _highest(np.take_along_axis(values, columns, axis=1), count), axis=1)


def _closest_first(found: Ints, similarities: Floats) -> tuple[Ints, Floats]:
    order = np.argsort(-similarities, axis=1)
    return np.take_along_axis(found, order, axis=1), np.take_along_axis(similarities, order, axis=1)


def _cell_centres(points: Vectors) -> Floats:
    """Spherical k-means on a sample. Cells keep their size as a library grows, and so does the work per photo."""
    cells = max(1, len(points) // _CELL_SIZE)
    sample = spread_sample(points, _SAMPLE_PER_CELL * cells)
    centres = spread_sample(sample, cells)
    for _ in range(_ROUNDS):
        members = _by_cell(_exact(centres, sample, 1)[0], len(centres))
        centres = unit(np.array([sample[rows].sum(axis=0) for rows in members if len(rows)]))
    return centres


def _by_cell(cells: Ints, count: int) -> list[Ints]:
    """For each cell, the rows of `cells` that name it."""
    rows = np.argsort(cells.ravel(), kind="stable") // cells.shape[1]
    return np.split(rows, np.cumsum(np.bincount(cells.ravel(), minlength=count))[:-1])


class Neighbours(NamedTuple):
    """Each member's most similar members, itself among them, the closest first. Other rows mean nothing."""

    members: Mask
    found: Ints  # -1 for one that has left
    similarities: Floats
    cosines: Floats  # unwhitened, of the closest few

    def renumbered(self, former: Ints) -> "Neighbours":
        """`former` holds the row that each new row had, or -1."""
        now = np.full(len(self.members) + 1, -1, np.int32)
        now[former[former >= 0]] = np.flatnonzero(former >= 0)
        members = self.members[former] & (former >= 0)
        return Neighbours(members, now[self.found[former]], self.similarities[former], self.cosines[former])


def find_neighbours(
    vectors: Vectors, points: Vectors, members: Mask, count: int, effort: int, known: Neighbours | None = None
) -> Neighbours:
    """Of the `known` lists, only those that lose or gain a neighbour are worked on."""
    rows = np.flatnonzero(members)
    count, pool = min(count, len(rows)), some(points, rows)
    if known is None or known.found.shape[1] != count:
        blank = np.zeros((len(members), count), np.float32)
        known = Neighbours(np.zeros_like(members), blank.astype(np.int32), blank, blank[:, :CLOSEST].copy())
    elif np.array_equal(known.members, members) and known.found[rows].min() >= 0:
        return known
    _, found, similarities, plain = known
    intact = members & known.members & np.append(members, False)[found].all(axis=1)
    changed, intact_rows, new = (np.flatnonzero(mask) for mask in (members & ~intact, intact, members & ~known.members))
    places, similarities[changed] = nearest(pool, some(points, changed) if intact.any() else pool, count, effort)
    found[changed] = rows[places]
    if len(new) and intact.any():
        places, offered = nearest(some(points, new), some(points, intact_rows), count, effort)
        gains = offered[:, 0] > similarities[intact_rows, -1]
        gainers = intact_rows[gains]
        candidates = np.hstack([found[gainers], new[places[gains]]])
        both = _closest_first(candidates, np.hstack([similarities[gainers], offered[gains]]))
        found[gainers], similarities[gainers] = (values[:, :count] for values in both)
        changed = np.concatenate([changed, gainers])
    for block in in_blocks(len(changed), 32):
        own = changed[block]
        plain[own] = np.vecdot(vectors[found[own, :CLOSEST]], vectors[own][:, None])
    return Neighbours(members, found, similarities, plain)
