"""Which hosts the sidecars are written for."""

import contextlib
import sqlite3

import pytest

from rics_plugin.app.configuration import ConfigSource
from rics_plugin.hosts.found import hosts_of


@pytest.fixture
def install_host(home):
    def installing(name, folder):
        """With photos in `folder`."""
        (home / ".config/darktable").mkdir(parents=True, exist_ok=True)
        file = home / ".config/darktable/library.db"
        script = f"CREATE TABLE film_rolls AS SELECT '{folder}' AS folder"
        if name == "digikam":
            (home / ".config/digikamrc").write_text(f"[Database Settings]\nDatabase Name={home}")
            file, columns = (
                home / "digikam4.db",
                f"1 AS id, 'volumeid:?path={folder}' AS identifier, '/' AS specificPath",
            )
            script = f"CREATE TABLE AlbumRoots AS SELECT {columns}"
        with contextlib.closing(sqlite3.connect(file)) as db:
            db.execute(script)

    return installing


@pytest.mark.parametrize(
    ("host", "using", "idle", "expected"),
    [
        (None, "", "", "digikam"),
        (None, "darktable", "", "darktable"),
        (None, "", "darktable", "darktable"),
        (None, "digikam", "darktable", "digikam"),
        (None, "digikam darktable", "", "digikam darktable"),
        ("none", "digikam", "", "none"),
        ("immich", "", "digikam darktable", "immich"),
        ("immich", "digikam", "darktable", "immich digikam"),
        ({"name": "immich", "shared_with": "none"}, "digikam", "", "immich"),
        ({"name": "digikam", "shared_with": ["photoprism"]}, "", "", "digikam photoprism"),
        ({"database": "any.db"}, "", "darktable", "digikam"),
        ({"database": "library.db"}, "", "digikam", "darktable"),
        ({"database": "Mine.lrcat"}, "", "", "lightroom"),
        ({"writes_metadata": True}, "", "darktable", "digikam"),
    ],
)
def test_the_hosts_of_a_library(unindexed, install_host, home, host, using, idle, expected):
    for names, folder in ((using, unindexed.root), (idle, home)):
        for name in names.split():
            install_host(name, folder)
    unindexed.configure(**({"host": host} if host else {}))
    assert hosts_of(ConfigSource(unindexed.config).load()).names == expected.split()


def test_a_pass_says_for_whom_it_wrote(library, home):
    library.fill(1)
    assert b"written for digiKam, since no photo manager was found" in library.rics("run").out
    (home / ".config/darktable").mkdir(parents=True)
    (home / ".config/darktable/darktablerc").touch()
    for command in ("run", "status", "doctor"):
        assert b"written for darktable, found on this machine" in library.rics(command).out
