"""Keeps what takes a while to work out from stored decisions, for as long as they stand."""

import contextlib
import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

import numpy as np
import xxhash
from numpy.typing import NDArray

from rics_plugin import __version__
from rics_plugin.store.arrays import read_cache, write_cache


def cached(file: Path, inputs: Iterable[NDArray[Any] | str], compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    digest = xxhash.xxh3_128(__version__.encode())
    for part in inputs:
        digest.update(os.fsencode(part) if isinstance(part, str) else part.tobytes())
    if (result := read_cache(file).get(key := digest.hexdigest())) is None:
        result = compute()
        with contextlib.suppress(OSError):  # the state may be another user's
            write_cache(file, {key: result})
    return np.asarray(result)
