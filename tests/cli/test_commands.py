import json
import shutil
import subprocess
import sys

import pytest

from rics_plugin.cli import main
from rics_plugin.hosts.base import HOSTS


def test_a_newcomer_needs_no_config_and_a_second_run_does_nothing(library):
    library.fill(10)
    shutil.copy(library / "000.jpg", library / "000 copy.jpg")
    photos = library.snapshot()
    first = library.call("run", library.root)
    assert first.status == 0 and b"11 photos" in first.out and b"keep: 30%" in first.out
    assert library.snapshot("*.jpg") == photos
    everything = library.snapshot()
    second = json.loads(library.call("run", library.root, "--json").out)
    counts = {"photos": 11, "embedded": 0, "keep": 10, "archive": 1, "written": 0, "unreadable": 0}
    assert second.items() >= counts.items()
    assert library.snapshot() == everything
    assert library.call("list", "--archive").out == bytes(library / "000 copy.jpg") + b"\n"
    assert b"Daemon: not running" in library.call("status").out


def test_init_writes_a_config_that_run_finds_and_never_overwrites_one(library, home):
    library.root = library.root.rename(library.root.with_name("it's: #1"))
    library.fill(2)
    assert b"Read from sidecar files" in library.call("init", library.root).out
    assert json.loads(library.call("run", "--json").out)["keep"] == 2
    (config := home / ".config/rics/config.yaml").write_text(edited := config.read_text() + "# mine\n")
    result = library.call("init", library.root)
    assert result.status == 2 and "--force" in result.err and config.read_text() == edited


def test_a_dry_run_can_be_listed_and_decides_nothing(library):
    library.fill(4)
    summary = library.run("--dry-run", "--keep", "1")
    assert (summary["archive"], summary["written"], summary["pending"]) == (3, 0, 4)
    assert len(library.json("list", "--archive", "--dry-run")) == 3
    assert library.rics("list", "--archive").status == 1


def test_interests_under_auto_are_said_to_be_idle(library):
    library.fill(10)
    library.run()
    library.configure(interests={"animal": 1})
    result = library.rics("run")
    assert b"no effect yet" in result.out and b"keep: 50%" in result.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["run"], "no library"),
        (["status"], "no library"),
        (["run", ""], "empty path"),
        (["run", "nowhere"], "not a folder"),
        (["run", ".", "--keep", "0.3"], "write 30%"),
        (["run", "--config", "missing.yaml"], "missing.yaml: No such file"),
        (["fit", "."], "holds no labels"),
        (["list"], "--keep --archive"),
    ],
)
def test_wrong_calls_exit_with_2(unindexed, monkeypatch, arguments, message):
    monkeypatch.chdir(unindexed.root)
    result = unindexed.call(*arguments)
    assert (result.status, result.out) == (2, b"") and message in result.err


def test_a_library_whose_disk_is_gone_exits_with_1(library):
    library.run()
    library.root.rmdir()
    result = library.rics("run")
    assert result.status == 1 and f"{library.root}: the folder is gone" in result.err


@pytest.mark.parametrize(
    ("command", "unwanted"),
    [
        ("status", "numpy PIL torch"),
        ("list --keep", "scipy PIL torch"),
        ("run", "torch onnxruntime scipy.sparse scipy.ndimage cv2 rawpy"),
    ],
)
def test_commands_import_only_what_they_need(library, command, unwanted):
    library.fill(1)
    library.run()
    code = "import sys; from rics_plugin.cli import main; assert not main(); print(*sys.modules)"
    arguments = [sys.executable, "-c", code, *command.split(), "--config", library.config]
    modules = subprocess.run(arguments, capture_output=True, text=True, check=True).stdout.split()
    assert set(modules).isdisjoint(unwanted.split())


@pytest.mark.parametrize("host", HOSTS.names())
def test_the_daemon_imports_nothing_large(unindexed, host):
    unindexed.configure(host=host)
    code = """import sys, pathlib, rics_plugin.cli.watch
from rics_plugin.app.daemon.loop import ConfigSource, Patterns, Watcher, hosts_of, sidecar_folder
settings = ConfigSource(pathlib.Path(sys.argv[1])).load()
hosts_of(settings).watched_files(), Watcher([], Patterns([], []), sidecar_folder(settings))
print(*sys.modules)"""
    modules = subprocess.check_output([sys.executable, "-c", code, unindexed.config], text=True).split()
    assert set(modules).isdisjoint(["numpy", "PIL", "lxml", "urllib3", "pebble"])


def test_a_nul_in_an_example_or_an_argument_is_a_usage_error(unindexed, capfdbinary):
    unindexed.configure(examples={"like": ["x\0"]})
    result = unindexed.rics("run")
    assert result.status == 2 and "examples.like" in result.err
    for arguments, name in ((["run", "x\0"], "LIBRARY"), (["search", "x\ud800"], "TEXT")):
        with pytest.raises(SystemExit, match="2"):
            main(arguments)
        assert f"argument {name}: found" in capfdbinary.readouterr().err.decode()
