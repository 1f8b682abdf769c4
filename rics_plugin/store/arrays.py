"""Keeps named arrays and long texts in the catalogue, where they change in one transaction with the rest.

Arrays that can be made again go into files of their own.
"""

import contextlib
import io
import os
import sqlite3
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
import xxhash
from numpy.typing import NDArray

from rics_plugin import __version__
from rics_plugin.core.system import patiently
from rics_plugin.store.catalogue import Catalogue

_TEXT = ".text"


def save_arrays(catalogue: Catalogue, name: str, arrays: Mapping[str, Any]) -> None:
    texts = {key: value for key, value in arrays.items() if isinstance(value, str)}
    stored = {key: value for key, value in arrays.items() if key not in texts}
    stored |= {key + _TEXT: np.frombuffer(os.fsencode(text), np.uint8) for key, text in texts.items()}
    np.savez(stream := io.BytesIO(), allow_pickle=False, **stored)
    catalogue.db.put("blobs", name, stream.getbuffer())


def load_blob(catalogue: Catalogue, name: str) -> bytes:
    return bytes(catalogue.db.value("SELECT data FROM blobs WHERE name = ?", name) or b"")


def load_arrays(catalogue: Catalogue, name: str) -> dict[str, Any]:
    """Empty if there are none of this name."""
    if not (data := load_blob(catalogue, name)):
        return {}
    try:
        with np.load(io.BytesIO(data)) as stored:
            return {
                key.removesuffix(_TEXT): os.fsdecode(value.tobytes()) if key.endswith(_TEXT) else value
                for key, value in stored.items()
            }
    except (BadZipFile, ValueError, EOFError) as error:
        raise sqlite3.DatabaseError(f"its {name} is damaged") from error


def read_cache(file: Path) -> dict[str, Any]:
    """Empty if it is missing or damaged."""
    try:
        with np.load(file) as stored:
            return dict(stored)
    except (OSError, BadZipFile, ValueError, EOFError):
        return {}


def write_cache(file: Path, arrays: Mapping[str, Any]) -> None:
    file.parent.mkdir(parents=True, exist_ok=True)
    np.savez(temporary := file.with_suffix(".new.npz"), **arrays)
    patiently(lambda: os.replace(temporary, file))


def cached(file: Path, inputs: Iterable[NDArray[Any] | str], compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    digest = xxhash.xxh3_128(__version__.encode())
    for part in inputs:
        digest.update(os.fsencode(part) if isinstance(part, str) else part.tobytes())
    if (result := read_cache(file).get(key := digest.hexdigest())) is None:
        result = compute()
        with contextlib.suppress(OSError):  # the state may be another user's
            write_cache(file, {key: result})
    return np.asarray(result)
