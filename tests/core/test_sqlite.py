import contextlib
import sys
from pathlib import PurePosixPath, PureWindowsPath

import pytest

from rics_plugin.core.sqlite import connect, uri_of


@pytest.mark.parametrize(
    ("path", "uri"),
    [
        (PurePosixPath("/a/b.db"), "file:///a/b.db"),
        (PurePosixPath("/a\\b?#%.db"), "file:///a%5Cb%3F%23%25.db"),
        (PureWindowsPath(r"C:\My Photos\b.db"), "file:///C:/My%20Photos/b.db"),
        (PureWindowsPath(r"\\nas\photos\b.db"), "file:////nas/photos/b.db"),
        (PureWindowsPath(r"\\?\C:\b.db"), "file:////%3F/C:/b.db"),
    ],
)
def test_a_uri_names_no_server(path, uri):
    assert uri_of(path) == uri


def test_sqlite_opens_the_very_file(tmp_path):
    with contextlib.closing(connect(file := tmp_path / "100%41 #1 & \u00e9.db", "mode=rwc")) as db:
        db.execute("PRAGMA user_version = 7")
    assert file.stat().st_size
    share = PureWindowsPath(rf"\\?\{file}" if sys.platform == "win32" else f"/{file}")  # both begin with two slashes
    with contextlib.closing(connect(share, "mode=ro")) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (7,)
