"""After-pass commands, and the files in hooks/."""

import json
import os
import plistlib
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

HOOKS = Path(__file__).parents[2] / "hooks"

RECORD = "import os, sys; open(sys.argv[1], 'a').write(sys.stdin.read() + os.environ.get('RICS_TOKEN', '') + '\\n')"


def test_hooks_get_the_changes_without_a_shell_and_their_failures_stop_nothing(library, tmp_path, monkeypatch):
    monkeypatch.setenv("RICS_TOKEN", "secret")
    library.fill(3)
    commands = ["no-such-program", "false", "sleep 60", [sys.executable, "-c", RECORD, "$HOME; x"]]
    library.configure(keep=2, hooks={"after_pass": commands, "timeout": 2})
    library.run("--dry-run")
    result = library.rics("run")
    assert result.status == 0
    assert all(words in result.err for words in ("no-such-program: No such", "status 1", "stopped after 2 seconds"))
    library.configure(keep=3, hooks={"after_pass": commands[3:]})
    library.run()
    first, second = map(json.loads, (tmp_path / "$HOME; x").read_text().splitlines())
    assert [change["was"] for change in first["changes"]] == [None] * 3 and len(first["kept"]) == 2
    assert [(change["was"], change["decision"]) for change in second["changes"]] == [("archive", "keep")]


def test_the_mirror_follows_the_keepers_and_touches_nothing_else(library, tmp_path):
    library.fill(6, folder="a b")
    frame = tmp_path / "frame"
    library.configure(hooks={"after_pass": [[sys.executable, str(HOOKS / "mirror.py"), "frame"]]})

    def mirrored():
        return {str(file.relative_to(frame)) for file in frame.rglob("*.jpg")}

    library.run()
    assert mirrored() == library.tagged("keep")
    (frame / "own.jpg").write_text("the user's")
    library.run("--keep", "3")
    assert mirrored() == library.tagged("keep") | {"own.jpg"}
    for name in (edited := library.tagged("keep")):
        (frame / name).write_text("edited on the phone")
    library.run("--keep", "1")
    assert {(frame / name).read_text() for name in edited} == {"edited on the phone"}
    library.configure(hooks={"after_pass": [[sys.executable, str(HOOKS / "mirror.py"), "photos/copy"]]})
    assert "overlaps the library" in library.rics("run").err


@pytest.mark.skipif(sys.platform != "linux", reason="stands in for notify-send")
def test_the_notification_comes_only_with_changes(library, tmp_path, monkeypatch):
    (sender := tmp_path / "notify-send").write_text('#!/bin/sh\necho "$2" >>notified\n')
    sender.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    library.fill(3)
    library.configure(keep=2, hooks={"after_pass": str(HOOKS / "notify.py")})
    library.run(), library.run()
    (line,) = (tmp_path / "notified").read_text().splitlines()
    assert line.startswith("2 more to keep, and 1 more to archive.")


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="systemd is not installed")
def test_the_systemd_unit_is_valid(tmp_path):
    command = ["systemd-analyze", "--user", "verify", HOOKS / "rics.service"]
    result = subprocess.run(
        command, env=os.environ | {"XDG_RUNTIME_DIR": str(tmp_path)}, capture_output=True, text=True
    )
    assert result.returncode == 0 and "rics.service" not in result.stderr, result.stderr


def test_the_launchd_file_starts_the_daemon_and_keeps_its_log(home):
    (program := home / "rics-plugin/.venv/bin/rics").parent.mkdir(parents=True)
    program.write_text('#!/bin/sh\necho "$@" >&2\n')
    program.chmod(0o755)
    (home / "Library/Logs").mkdir(parents=True)
    subprocess.run(plistlib.loads((HOOKS / "rics.plist").read_bytes())["ProgramArguments"], check=True)
    assert (home / "Library/Logs/rics.log").read_text() == "watch\n"
