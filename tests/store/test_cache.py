"""Nothing is embedded twice, and the state survives what happens to it."""

import signal
import sqlite3
import subprocess
import sys

import pytest

from rics_plugin.signals import reader
from tests.support import wait_until


def start(library):
    command = [sys.executable, "-m", "rics_plugin", "run", "--config", library.config]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def test_moves_renames_and_swaps_embed_nothing_and_keep_their_verdicts(library, monkeypatch):
    library.fill(8, folder="old")
    library.configure(keep=3)
    library.run()
    (library / "old").rename(library / "new")
    with monkeypatch.context() as patch:
        patch.setattr(reader, "embed_files", None)
        assert library.run()["written"] == 0
    kept, (archived, other, *_) = min(library.tagged("keep")), sorted(library.tagged("archive"))
    (library / kept).rename(library / "swap")
    (library / archived).rename(library / kept)
    (library / "swap").rename(library / archived)
    (library / other).rename(library / "without sidecar.jpg")
    summary = library.run()
    assert (summary["embedded"], summary["written"], summary["moved_away"]) == (0, 3, 0)
    assert [library.tag(name) for name in (kept, archived, "without sidecar.jpg")] == ["archive", "keep", "archive"]


def test_the_default_state_follows_a_library_to_a_new_mount_and_a_new_folder(library, tmp_path, home):
    library.fill(10)
    assert library.call("run", library.root, "--keep", "30%").status == 0
    library.config.write_text("")
    library.move_archive_away()
    library.root = library.root.rename(tmp_path / "remounted")
    summary = library.run(library.root, "--keep", "30%")
    assert (summary["embedded"], summary["written"], summary["moved_away"], summary["notes"]) == (0, 0, 7, [])
    (tmp_path / "another").mkdir()
    library.config.write_text("library: [another, remounted]\nkeep: 30%")
    assert library.run()["embedded"] == 0
    assert len(list(home.rglob("catalogue.sqlite"))) == 1


@pytest.mark.parametrize(("stop", "status"), [(signal.SIGINT, 130), (signal.SIGKILL, -9)])
def test_a_stopped_run_resumes_and_status_works_meanwhile(library, stop, status):
    library.fill(300)
    process = start(library)
    wait_until(lambda: library.json("status")["indexed"])
    assert library.json("status")["pass_running"]
    process.send_signal(stop)
    errors = process.communicate()[1]
    assert process.returncode == status and "Traceback" not in errors
    assert not library.snapshot("*.xmp")
    indexed, summary = library.json("status")["indexed"], library.run()
    assert 0 < indexed < 300 and (summary["embedded"], summary["photos"]) == (300 - indexed, 300)


def test_two_runs_at_once_take_turns(library):
    library.fill(40)
    outputs = sorted(process.communicate()[0] for process in [start(library), start(library)])
    assert "Embedded 0 and tagged 0." in outputs[0] and "Embedded 40 and tagged 40." in outputs[1]


def test_a_shortened_matrix_is_filled_again(library):
    library.fill(6)
    library.run("--keep", "3")
    (matrix,) = library.state.glob("*.f16")
    matrix.write_bytes(matrix.read_bytes()[:-2000])
    summary = library.run("--keep", "3")
    assert (summary["embedded"], summary["written"]) == (2, 0)


def test_a_newer_or_damaged_catalogue_gets_advice(library):
    library.run()
    with sqlite3.connect(library.state / "catalogue.sqlite") as db:
        db.execute("PRAGMA user_version = 99")
    db.close()
    assert "upgrade rics" in library.rics("run").err
    (library.state / "catalogue.sqlite").write_text("rubbish" * 999)
    result = library.rics("status")
    assert result.status == 1 and "`rics run` indexes again" in result.err
