"""Opens an SQLite file by its path."""

import os
import sqlite3
from pathlib import PurePath
from urllib.parse import quote

BUSY_SECONDS = 30.0


def uri_of(file: PurePath) -> str:
    """SQLite takes no server in a URI, so a UNC path goes in whole, after an empty one."""
    return f"file://{quote(os.fsencode('/' * (not file.as_posix().startswith('/')) + file.as_posix()), '/:')}"


def connect(file: PurePath, options: str, timeout: float = BUSY_SECONDS) -> sqlite3.Connection:
    return sqlite3.connect(f"{uri_of(file)}?{options}", uri=True, timeout=timeout)
