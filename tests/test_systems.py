"""What Windows and macOS do otherwise, acted out on whichever system runs the tests."""

import contextlib
import ntpath
import os
import stat
from datetime import datetime
from pathlib import Path, PureWindowsPath
from types import SimpleNamespace

import numpy as np
import pytest

from rics_plugin.app.passes import measure
from rics_plugin.app.report import contents
from rics_plugin.config import Settings, schema
from rics_plugin.core import system, text
from rics_plugin.core.errors import BadSidecarError, ChangedMeanwhileError
from rics_plugin.grouping import copies
from rics_plugin.library import families, names, paths, scan
from rics_plugin.library.decode import Decoder
from rics_plugin.library.paths import PathMap, Patterns
from rics_plugin.library.scan import Stamp, scan_library, stamp_of
from rics_plugin.sidecars import base, files
from rics_plugin.signals.reader import PhotoReader
from tests.support import picture

ROOTS = [r"D:\Photos", "D:\\", "\\\\nas\\photos\\"]
COMPOSED, DECOMPOSED = "caf\u00e9", "cafe\u0301"


def with_changes(original, **changes):
    return SimpleNamespace(**{name: getattr(original, name) for name in dir(original) if name[0] != "_"} | changes)


@pytest.fixture
def windows(monkeypatch):
    for module in (system, scan, schema):
        monkeypatch.setattr(module, "WINDOWS", True)
    monkeypatch.setattr(system, "_PAUSES", (0, 0))


@pytest.fixture
def windows_paths(monkeypatch):
    for module in (paths, families, names, base, contents, copies):
        monkeypatch.setattr(module, "os", with_changes(os, path=ntpath, sep="\\"))
    for module in (paths, contents):
        monkeypatch.setattr(module, "Path", PureWindowsPath)
    monkeypatch.setattr(paths, "real_path", ntpath.normpath)


@pytest.fixture
def macos(monkeypatch):
    monkeypatch.setattr(system, "MACOS", True)
    monkeypatch.setattr(system, "WINDOWS", False)

    def lexists(path):
        return text.fold(os.path.basename(path)) in map(text.fold, os.listdir(os.path.dirname(path)))

    monkeypatch.setattr(system, "os", with_changes(os, path=with_changes(os.path, lexists=lexists)))


def test_a_stamp_is_the_same_by_path_and_by_open_file(windows):
    before_3_12 = SimpleNamespace(st_size=1, st_mtime_ns=2, st_ctime_ns=3)
    by_path, by_file = (with_changes(before_3_12, st_birthtime_ns=3, st_ctime_ns=own) for own in (3, 9))
    assert Stamp.of(before_3_12) == Stamp.of(by_path) == Stamp.of(by_file) == (1, 2, 3)


def test_elsewhere_a_stamp_has_the_time_of_the_last_change(monkeypatch):
    monkeypatch.setattr(scan, "WINDOWS", False)
    assert Stamp.of(SimpleNamespace(st_size=1, st_mtime_ns=2, st_ctime_ns=9, st_birthtime_ns=3)) == (1, 2, 9)


def test_a_file_that_was_created_long_ago_may_still_be_growing(windows, tmp_path):
    (file := tmp_path / "a.jpg").write_bytes(b"12")
    assert measure._still_changing({str(file): Stamp(1, 0, 0)}, 1000, 2) == {str(file)}


def test_a_scan_does_not_believe_the_listing(windows, tmp_path, monkeypatch):
    (file := tmp_path / "a.jpg").write_bytes(b"12")
    os.link(file, tmp_path / "b.jpg")
    stale = with_changes(file.stat(), st_size=0, st_ino=0, st_dev=0, st_nlink=0)
    entries = [with_changes(entry, stat=lambda: stale) for entry in os.scandir(tmp_path) if entry.is_file()]
    monkeypatch.setattr(scan, "os", with_changes(os, scandir=lambda folder: contextlib.nullcontext(entries)))
    found = scan_library([str(tmp_path)])
    assert found.photos == {entry.path: stamp_of(file) for entry in entries}
    assert found.links == {str(tmp_path / "b.jpg"): str(file)}


def test_a_junction_is_not_followed_but_a_mounted_disk_is(windows, tmp_path, monkeypatch):
    for name in ("junction", "disk"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "a.jpg").write_text(name)
    path = with_changes(os.path, ismount=lambda folder: folder.endswith("disk"))
    tagged = SimpleNamespace(st_reparse_tag=0xA0000003)
    monkeypatch.setattr(system, "os", with_changes(os, path=path, lstat=lambda folder: tagged))
    assert list(scan_library([str(tmp_path)]).photos) == [str(tmp_path / "disk/a.jpg")]


@pytest.mark.parametrize(
    ("name", "marks"), [("windows", {"st_file_attributes": 0x400020}), ("macos", {"st_flags": 0x40000020})]
)
def test_a_placeholder_is_not_downloaded(name, marks, request, tmp_path, monkeypatch):
    request.getfixturevalue(name)
    picture(0).save(photo := str(tmp_path / "a.jpg"))
    assert PhotoReader(Decoder(32))(photo).content
    monkeypatch.setattr(system, "os", with_changes(os, stat=lambda path: SimpleNamespace(**marks)))
    reading = PhotoReader(Decoder(32))(photo)
    assert "only in the cloud" in reading.error and reading.stamp is None  # so the next pass asks again


@pytest.mark.parametrize("is_edited", [False, True])
def test_a_sidecar_that_is_open_for_a_moment_is_waited_for(windows, tmp_path, monkeypatch, is_edited):
    (sidecar := tmp_path / "a.xmp").write_text("old")

    def refuse_once(*paths):
        files.os.replace = os.replace
        if is_edited:
            sidecar.write_text("the user's")
        raise PermissionError

    monkeypatch.setattr(files, "os", with_changes(os, replace=refuse_once))
    with pytest.raises(ChangedMeanwhileError) if is_edited else contextlib.nullcontext():
        files.write_sidecar(str(sidecar), b"new", stamp_of(sidecar), [])
    assert [file.read_text() for file in tmp_path.iterdir() if file.is_file()] == ["the user's" if is_edited else "new"]


def test_a_read_only_sidecar_is_named_and_leaves_no_temporary_file(windows, tmp_path):
    (sidecar := tmp_path / "a.xmp").write_text("old")
    sidecar.chmod(0o444)
    with pytest.raises(BadSidecarError, match="read-only"):
        files.write_sidecar(str(sidecar), b"new", stamp_of(sidecar), [])
    assert [file.read_text() for file in tmp_path.iterdir() if file.is_file()] == ["old"]


def test_the_finder_locks_by_a_flag(macos):
    assert system.is_locked(SimpleNamespace(st_mode=0o644, st_flags=stat.UF_IMMUTABLE))
    assert not system.is_locked(SimpleNamespace(st_mode=0o444, st_flags=0))


@pytest.mark.parametrize("root", ROOTS)
@pytest.mark.parametrize(
    ("remote", "is_relative", "there"),
    [
        ("/mnt/photos", False, "/mnt/photos/2020/a.jpg"),
        ("family", True, "family/2020/a.jpg"),
        ("E:/Pictures/", False, r"E:\Pictures\2020\a.jpg"),
        ("E:\\", False, r"E:\2020\a.jpg"),
        (r"\\store\all", False, r"\\store\all\2020\a.jpg"),
    ],
)
def test_each_side_has_its_own_separator(windows_paths, root, remote, is_relative, there):
    mapped, here = PathMap({PureWindowsPath(root): remote}, [root], is_relative), ntpath.join(root, "2020", "a.jpg")
    assert mapped.to_server(here) == there
    assert mapped.to_local(there) == mapped.to_local(there.replace("\\", "/")) == here


@pytest.mark.parametrize("root", ROOTS)
def test_without_a_mapping_both_see_the_same_folder(windows_paths, root):
    photo = ntpath.join(root, "2020", "a.jpg")
    assert PathMap({}, [root], is_relative=False).to_local(photo) == photo
    folder = base.SidecarFolder(PureWindowsPath(r"C:\side"), SimpleNamespace(written=".yml"), PathMap({}, [root], True))
    assert folder.name_of(photo) == r"C:\side\2020\a.yml"


@pytest.mark.parametrize("root", ROOTS)
def test_patterns_families_filing_and_the_report_under_a_windows_root(windows_paths, root):
    top, dated, raw = (ntpath.join(root, name) for name in ("a.jpg", r"2020\a.jpg", r"RAW\a.nef"))
    for pattern in ("./2020/a.jpg", r".\2020", ntpath.join(root, "2020").upper()):
        assert [Patterns([pattern], [root]).matches(own) for own in (dated, top)] == [True, False]
    assert families.family_of(raw) == families.family_of(top) != families.family_of(dated)
    filing = copies.filing_of([top, ntpath.join(root, r"Rome\a.jpg"), dated], np.full(3, -1), np.arange(3), [root])
    assert filing.tolist() == [0, 4, 12]
    urls = [own["url"] for own in contents._names(SimpleNamespace(paths=[top, dated]), [root])["folders"]]
    assert [f"{url}/a.jpg" for url in urls] == [PureWindowsPath(own).as_uri() for own in (top, dated)]


def test_a_hook_keeps_its_backslashes(windows):
    (command,) = Settings(hooks={"after_pass": [r'C:\Tools\py.exe "D:\My hooks\" #1']}).hooks.after_pass
    assert command.words == (r"C:\Tools\py.exe", "D:\\My hooks\\", "#1")


def test_what_a_server_or_the_user_spells_otherwise_is_found(macos, tmp_path):
    (photo := tmp_path / "Photos" / DECOMPOSED / "a.jpg").parent.mkdir(parents=True)
    photo.touch()
    root, typed = tmp_path / "Photos", tmp_path / "photos" / COMPOSED
    assert PathMap({root: "/mnt"}, [], False).to_local(f"/mnt/{COMPOSED}/a.jpg") == str(photo)
    assert Settings(library=str(typed)).roots == [str(photo.parent)]
    assert Patterns([str(typed)], [str(root)]).matches(str(photo))
    assert system.real_path(root / "new") == str(root / "new")


def test_the_attributes_of_a_sidecar_are_no_sidecar(tmp_path):
    for name in ("a.yml", "._a.yml"):
        (tmp_path / name).touch()
    folder = base.SidecarFolder(tmp_path, SimpleNamespace(written=".yml"), PathMap({}, [], True))
    assert [Path(file).name for file in folder.files()] == ["a.yml"]


def test_a_file_time_of_1970_is_recognised_where_it_has_no_local_time(monkeypatch):
    class Early(datetime):
        def timestamp(self):
            raise OSError

    monkeypatch.setattr(text, "datetime", Early)
    assert text.is_file_time(0, 0) and not text.is_file_time(60, 0)
