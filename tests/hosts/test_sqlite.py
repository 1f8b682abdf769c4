"""Reading a database that belongs to another program, in each state in which that can leave it."""

import contextlib
import shutil
import sqlite3
import subprocess
import sys

import pytest

from rics_plugin.hosts.sqlite import HostsFile

OWNER = """import sqlite3, sys
db = sqlite3.connect(sys.argv[1], isolation_level=None)
for line in sys.stdin:
    db.executescript(line)
    print(flush=True)
db.close()"""


@pytest.fixture
def owner(tmp_path, monkeypatch):
    """In a process of its own, since one process's locks do not hinder each other."""
    monkeypatch.setattr("rics_plugin.hosts.sqlite._PATIENCE_SECONDS", 0)
    (folder := tmp_path / "a #folder?").mkdir()
    command = [sys.executable, "-c", OWNER, folder / "host.db"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1) as process:
        process.file, process.run = (
            folder / "host.db",
            lambda sql: (print(sql, file=process.stdin), process.stdout.readline()),
        )
        yield process


def stars(db):
    return db.execute("SELECT stars FROM photos").fetchone()[0]


@pytest.mark.parametrize(
    "mode", ["journal_mode = DELETE", "journal_mode = WAL", "locking_mode = EXCLUSIVE; PRAGMA journal_mode = WAL"]
)
@pytest.mark.parametrize("state", ["running", "closed", "killed", "copied without its index"])
def test_it_sees_the_last_commit_and_leaves_no_trace(owner, tmp_path, mode, state):
    owner.run(f"PRAGMA {mode}; CREATE TABLE photos (stars); INSERT INTO photos VALUES (5);")
    path = owner.file
    if state == "copied without its index":
        path = shutil.copytree(path.parent, tmp_path / "copy", ignore=shutil.ignore_patterns("*-shm")) / path.name
    elif state != "running":
        (owner.kill if state == "killed" else owner.stdin.close)()
        owner.wait()
    before = {file: file.read_bytes() for file in path.parent.iterdir()}
    with contextlib.closing(HostsFile(path)) as file:
        version = file.version()
        assert file.ask(stars) == 5 and file.version() == version
        assert {file: file.read_bytes() for file in path.parent.iterdir()} == before
        if state == "running":
            owner.run("UPDATE photos SET stars = 4;")
            assert file.version() != version and file.ask(stars) == 4


def test_it_asks_again_if_the_program_starts_meanwhile(owner):
    with contextlib.closing(sqlite3.connect(owner.file)) as db:
        db.executescript("PRAGMA journal_mode = WAL; CREATE TABLE photos (stars); INSERT INTO photos VALUES (5);")
    edits = ["UPDATE photos SET stars = 4;"]
    assert HostsFile(owner.file).ask(lambda db: (stars(db), edits and owner.run(edits.pop()))[0]) == 4


def test_what_is_no_database_is_an_error(tmp_path):
    with pytest.raises(FileNotFoundError):
        HostsFile(tmp_path / "host.db").ask(stars)
    (tmp_path / "host.db").write_text("no database " * 100)
    with pytest.raises(sqlite3.DatabaseError, match="not a database"):
        HostsFile(tmp_path / "host.db").ask(stars)
