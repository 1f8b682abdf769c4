"""Names for the array types that pass between the samplers, and the arithmetic that they share."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, TypeAlias, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating]
Ints: TypeAlias = NDArray[np.integer]
Mask: TypeAlias = NDArray[np.bool_]
Texts: TypeAlias = NDArray[Any]
Array = TypeVar("Array", bound=NDArray[Any])
RowFunction: TypeAlias = Callable[[Floats], Floats]

_BLOCK = 512


def in_blocks(length: int, size: int = _BLOCK) -> Iterator[slice]:
    """A block of vectors fits into the processor's cache."""
    return (slice(start, start + size) for start in range(0, length, size))


def at_rows(column: Array, rows: Ints, otherwise: object) -> Array:
    """Gives `otherwise` for a row of -1."""
    return cast(Array, np.append(column, np.array(otherwise, column.dtype))[rows])


def widen(values: Floats) -> Floats:
    """To float32. Moving the bits of finite float16 values is over three times as fast as NumPy's cast."""
    if values.dtype != np.float16:
        return values
    bits = values.view(np.int16).astype(np.int32)
    bits <<= 13
    bits &= ~0x70000000
    wide = bits.view(np.float32)
    wide *= 2.0**112
    return wide


@dataclass(frozen=True)
class Rows:
    """Some rows of a stored matrix, which are read only as they are asked for."""

    stored: Floats
    rows: Ints
    # Gives a named function of every stored row, which it has worked out before where it could.
    derive: Callable[[str, RowFunction], Floats] | None = None

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.rows), self.stored.shape[1]

    def __getitem__(self, index: Any) -> Floats:
        rows = self.rows[index]
        if np.ndim(rows) != 1 or len(rows) <= _BLOCK:
            return widen(self.stored[rows])
        result = np.empty((len(rows), self.shape[1]), np.float32)
        for block in in_blocks(len(rows)):
            result[block] = widen(self.stored[rows[block]])
        return result


Vectors: TypeAlias = Floats | Rows


def some(vectors: Vectors, index: Ints | Mask) -> Vectors:
    return replace(vectors, rows=vectors.rows[index]) if isinstance(vectors, Rows) else vectors[index]


def per_row(vectors: Vectors, function: RowFunction) -> Floats:
    first = function(vectors[:1])
    result = np.empty((len(vectors), *first.shape[1:]), first.dtype)
    for block in in_blocks(len(vectors)):
        result[block] = function(vectors[block])
    return result


def remembered(vectors: Vectors, name: str, function: RowFunction) -> Rows:
    """As `per_row`, but for stored vectors it is worked out once. `name` changes whenever the function does."""
    if isinstance(vectors, Rows) and vectors.derive:
        return Rows(vectors.derive(name, function), vectors.rows)
    return Rows(per_row(vectors, function), np.arange(len(vectors)))


def unit(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9))


def sigmoid(logits: Floats) -> Floats:
    """In float64, where sure matches still differ."""
    return np.asarray(np.exp(-np.logaddexp(0, -logits.astype(np.float64))))


def spread_sample(vectors: Vectors, size: int) -> Floats:
    return np.ascontiguousarray(vectors[:: -(-len(vectors) // size)], np.float32)
