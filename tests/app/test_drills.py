"""Faults. After each, nothing is lost, no sidecar is torn, and the tags are those of an undisturbed run."""

import builtins
import errno
import os
import random
import resource
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import pytest

from rics_plugin.app.review.outcome import describe
from rics_plugin.core import workers
from rics_plugin.sidecars import files
from rics_plugin.signals import reader
from rics_plugin.signals.reader import PhotoReader
from rics_plugin.store.decisions import DecisionStore
from rics_plugin.store.state import reading
from tests.support import array, picture, xmp

OWN = xmp('xmp:Rating="2"', array("dc:subject", "mine"))


def contents(library):
    return {file: data for file, (data, _) in library.snapshot().items()}


@pytest.fixture
def expected(library):
    """What an undisturbed run leaves. The library is then untagged again, but indexed."""
    library.fill(6, folder="a")
    library.fill(6, first=6, folder="b")
    library.configure(keep=5)

    def reset():
        for sidecar in library.snapshot("*.xmp"):
            sidecar.unlink()
        for name in ("a/000", "a/001", "b/006", "b/007"):
            (library / f"{name}.jpg.xmp").write_bytes(OWN)

    reset()
    library.run("--dry-run")
    shutil.copytree(library.state, saved := library.state.with_name("indexed"))
    library.run()
    result = contents(library)
    reset()
    shutil.rmtree(library.state)
    saved.rename(library.state)
    return result


def assert_recovers(library, expected):
    assert all(data in (OWN, expected[file]) for file, data in contents(library).items())
    library.run()
    assert contents(library) == expected


def test_sigkill_at_50_moments(library, expected):
    command = [sys.executable, Path(__file__).with_name("kill_drill.py"), library.config]
    environment = os.environ | {"OMP_NUM_THREADS": "1"}
    assert subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True).stdout == b"50\n"
    assert contents(library) == expected


@pytest.mark.parametrize("fault", [errno.ENOSPC, errno.EROFS, errno.EACCES])
def test_a_full_disk_or_a_read_only_folder(library, expected, monkeypatch, fault):
    def failing(path, mode):
        if mode == "xb" and "/b/" in path:
            if fault == errno.ENOSPC:
                Path(path).write_text("<half")
            raise OSError(fault, os.strerror(fault))
        return builtins.open(path, mode)

    with monkeypatch.context() as patch:
        patch.setattr(files, "open", failing, raising=False)
        summary = library.run(status=1)
    assert [problem["path"] for problem in summary["problems"]] == [str(library / "b")] and summary["pending"] == 6
    assert_recovers(library, expected)


@pytest.mark.parametrize("room", [10_000, 100_000])
def test_no_room_for_the_state(library, expected, room):
    shutil.rmtree(library.state)
    limit = partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room))
    command = [sys.executable, "-m", "rics_plugin", "run", "--config", library.config]
    result = subprocess.run(command, preexec_fn=limit, capture_output=True, text=True)
    assert result.returncode == 1 and "catalogue.sqlite" in result.stderr and "Traceback" not in result.stderr
    assert_recovers(library, expected)


@pytest.mark.parametrize("tagged", [False, True])
@pytest.mark.parametrize("listings", [1, 2])
def test_the_library_goes_away_in_mid_scan(library, expected, monkeypatch, tmp_path, tagged, listings):
    scandir, calls = os.scandir, []

    def unplugging(path):
        calls.append(path)
        if len(calls) == listings + 1:
            library.root.rename(tmp_path / "away")
        return scandir(path)

    if tagged:
        library.run()
    with monkeypatch.context() as patch:
        patch.setattr(os, "scandir", unplugging)
        assert library.rics("run").status == 1
    (tmp_path / "away").rename(library.root)
    assert_recovers(library, expected)


def test_a_host_edits_a_sidecar_as_we_write_it(library, expected, monkeypatch):
    sidecar, fsync = library / "a/000.jpg.xmp", os.fsync

    def editing(descriptor):
        if b"theirs" not in sidecar.read_bytes() and "/a/" in os.readlink(f"/proc/self/fd/{descriptor}"):
            for file in library.snapshot("00[01].jpg.xmp"):
                file.write_bytes(OWN.replace(b"mine", b"theirs"))
        fsync(descriptor)

    monkeypatch.setattr(os, "fsync", editing)
    library.run()
    edited = {
        file: data.replace(b"mine", b"theirs") for file, data in expected.items() if file.stem in ("000.jpg", "001.jpg")
    }
    assert contents(library) == expected | edited


@dataclass(frozen=True)
class FragileReader(PhotoReader):
    def __call__(self, path):
        if path.endswith("crash.jpg"):
            os.abort()
        if path.endswith("hang.jpg"):
            time.sleep(600)
        return super().__call__(path)


def test_a_decoder_that_hangs_or_crashes(library, expected, monkeypatch):
    shutil.rmtree(library.state)
    bad = [library.add(name, 99) for name in ("a/0crash.jpg", "a/0hang.jpg")]
    monkeypatch.setattr(reader, "PhotoReader", FragileReader)
    monkeypatch.setattr(reader, "in_workers", partial(workers.in_workers, time_limit=5))
    assert [problem["path"] for problem in library.run()["problems"]] == list(map(str, bad))
    assert contents(library) == expected | {file: file.read_bytes() for file in bad}


@pytest.mark.parametrize("pattern", ["catalogue.sqlite", "*.f16"])
@pytest.mark.parametrize("damage", ["all", "middle", "cut"])
def test_a_damaged_state_file(library, expected, pattern, damage):
    library.run("--keep", "4")
    (file,) = library.state.glob(pattern)
    data, half = file.read_bytes(), file.stat().st_size // 2
    noise = random.Random(0).randbytes(len(data))
    file.write_bytes(
        {"all": noise, "middle": data[: half // 2] + noise[half:] + data[-(half // 2) :], "cut": data[:half]}[damage]
    )
    library.run()
    assert contents(library) == expected


def test_a_year_of_adding_moving_away_and_editing_the_config(library):
    dice, base, percent, relied_on = random.Random(0), 0, 30, {}
    for month in range(12):
        for scene in range(100 * month, 100 * month + 4):
            for frame in range(3):
                left, top = dice.randrange(300), dice.randrange(200)
                picture(scene, (620, 440)).crop((left, top, left + 320, top + 240)).save(
                    library / f"{month}/{scene}-{frame}.jpg"
                )
        base += 12
        shrinks = month == 9
        percent += -10 if shrinks else 5 * (month % 4 == 3)
        examples = {dice.choice(["like", "unlike"]): [min(library.tagged("keep"))]} if month % 3 == 2 else {}
        library.configure(keep=f"{percent}%", examples=examples, sampler="paper" if month == 6 else "default")
        summary = library.run()
        assert summary["photos"] + summary["moved_away"] == base
        assert summary["keep"] == len(library.tagged("keep")) and abs(summary["keep"] - base * percent / 100) < 1
        with reading(library.state) as catalogue:
            catalogue.roots.use([str(library.root)])
            ledger = DecisionStore(catalogue).ledger()
        now = {shot["path"]: shot["stand_in"] for shot in describe(ledger[~ledger.kept], ledger)}
        for path, stand_in in relied_on.items() if not shrinks else ():
            assert library.tag(stand_in) == "keep", (month, path)
        assert all(library.tag(stand_in) == "keep" for stand_in in now.values())
        if month % 2:
            library.move_archive_away()
        relied_on = {path: stand_in for path, stand_in in now.items() if not os.path.exists(path)}
    assert len(relied_on) > 80
