"""Shots as cameras and apps name them, their side files, and files with several names."""

import contextlib
import os
import shutil
import subprocess
import sys
from itertools import permutations
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rics_plugin.library.families import digest_scan, family_of, scan_families
from rics_plugin.library.names import exposure_named
from rics_plugin.library.paths import Patterns
from rics_plugin.library.scan import Scan, Stamp, scan_library, split_suffix
from rics_plugin.library.shots import CAMERA, EXPORT, Facts, group_shots
from rics_plugin.library.side_files import SideFiles, leaving_with
from rics_plugin.sidecars.base import formats_beside_photos
from rics_plugin.sidecars.names import SidecarNames
from tests.internals import hinted
from tests.support import NOON, array, exif, picture, raw, video, xmp

PXL = "PXL_20231207_032108788"

ARCHIVE = xmp(body=array("dc:subject", "rics-always-archive"))


def grouped(*names, seconds=0):
    files = {f"/p/{name}": Facts(1, CAMERA, 1e9 + seconds * rank) for rank, name in enumerate(names)}
    return [[path[3:] for path in shot] for shot in group_shots(files, {})]


def listed(library, *arguments):
    return sorted(os.path.relpath(path, library.root) for path in library.rics("list", *arguments).out.decode().split())


@pytest.mark.parametrize(
    "names",
    [
        (f"{PXL}.RAW-01.MP.COVER.jpg", f"{PXL}.RAW-02.ORIGINAL.dng"),
        (f"{PXL}.MP.jpg", f"{PXL}.dng"),
        (f"{PXL}.PORTRAIT-01.COVER.jpg", f"{PXL}.PORTRAIT-02.ORIGINAL.jpg"),
        (f"{PXL}.LONG_EXPOSURE-01.COVER.jpg", f"{PXL}.LONG_EXPOSURE-02.ORIGINAL.jpg"),
        (f"{PXL}.NIGHT.RAW-01.COVER.jpg", f"Raw/{PXL}.NIGHT.RAW-02.ORIGINAL.dng"),
        ("00100lrPORTRAIT_00100_BURST20190511120000123_COVER.jpg", "00000PORTRAIT_00000_BURST20190511120000123.jpg"),
        ("20230610_120000_01.jpg", "20230610_120000_02.jpg"),
        ("Camera/20230610_120000.jpg", "Expert RAW/20230610_120000.dng"),
        ("trip/JPG/a.JPG", "trip/RAW/a.NEF"),
        ("trip/a.jpg", "trip/raw files/a.cr2"),
        ("trip/02_jpegs/a.jpg", "trip/01_CR3/a.CR3"),
        ("trip JPG/a.jpg", "trip RAW/a.raf"),
    ],
)
def test_one_shot(names):
    assert grouped(*names) == [list(names)]
    assert len({family_of(f"/p/{name}") for name in names}) == 1


@pytest.mark.parametrize(
    "names",
    [
        ("IMG_1234.HEIC", "IMG_E1234.HEIC"),
        ("a.jpg", "a-edited.jpg"),
        (f"{PXL}.PORTRAIT.jpg", f"{PXL}.PORTRAIT~2.jpg"),
        (f"{PXL}.MP.jpg", f"{PXL}.MP-edited.jpg"),
        ("20231207_101605_001.jpg", "20231207_101605_002.jpg"),
        ("Trip.DAY-01.jpg", "Trip.DAY-02.jpg"),
        ("trip/JPG/a.jpg", "trip/a.jpg"),
        ("one/JPG/a.jpg", "two/RAW/a.nef"),
    ],
)
def test_two_shots(names):
    assert len(grouped(*names)) == 2


def test_what_times_and_origins_say_of_a_name():
    assert len(grouped("JPG/a.jpg", "RAW/a.nef", seconds=3)) == 2
    assert len(grouped(f"{PXL}.RAW-01.COVER.jpg", f"{PXL}.RAW-02.ORIGINAL.dng", seconds=6)) == 1
    files = {"/20230610_120000.jpg": Facts(1, CAMERA, 1e9), "/20230610_120000_01.jpg": Facts(1, EXPORT, 1e9)}
    assert len(group_shots(files, {})) == 2


def test_names_after_one_exposure():
    copies = ["IMG_O1234.HEIC", "img_1234 (1).jpg", "IMG_1234(2).jpg", "IMG_1234 copy 2.jpg", "IMG_1234 - Kopie.JPG"]
    edits = ["IMG_E1234.HEIC", "IMG_1234-edited.jpg", "IMG_1234-modifie\u0301(1).jpg", "IMG_1234-Edit-2.tif"]
    edits += ["IMG_1234_v1.jpg", "IMG_1234~2.jpg", "IMG_E1234 (1).jpg"]
    stem = exposure_named("/a/IMG_1234.JPG")[0]
    assert {exposure_named(f"/b/{name}") for name in copies} == {(stem, False)}
    assert {exposure_named(f"/b/{name}") for name in edits} == {(stem, True)}
    assert exposure_named(f"/{PXL}.PORTRAIT~2.jpg") == (exposure_named(f"/{PXL}.PORTRAIT.jpg")[0], True)
    assert exposure_named("/IMG_1235.jpg")[0] != stem and not exposure_named("/credit.jpg")[1]


def takeout_name(name, supplement, counter=""):
    return f"{(name + '.supplemental-metadata' * supplement)[:46]}{counter}.json"


@given(
    st.lists(st.sampled_from(["IMG", "_01", "_2023", ".", " ", "-", "12.30", "holiday in Rome", "é"]), max_size=9),
    st.sampled_from(["", "(1)"]),
    st.booleans(),
)
def test_side_files_are_found_and_lie_in_their_photos_family(parts, counter, supplement):
    stem = "p" + "".join(parts) + "x"
    photo, edit, json = (
        f"/d/{stem}{counter}.jpg",
        f"/d/{stem}-edited{counter}.jpg",
        takeout_name(f"{stem}.jpg", supplement, counter),
    )
    short = photo.removesuffix(".jpg")
    sides = [f"/d/{json}", f"{short}.AAE", f"{short}.on1", f"{short}.WAV", f"{photo}.pp3", f"{photo}.dop"]
    sidecars = [f"{short}.xmp", f"{photo}.xmp", f"{short}_01.jpg.xmp"]
    stamp = Stamp(0, 0, 0)
    found = SideFiles(Scan({photo: stamp}, sidecars=dict.fromkeys(sidecars, stamp), sides=dict.fromkeys(sides, stamp)))
    assert set(found.of(photo)) == {*sides, *sidecars} and found.of(edit) == [f"/d/{json}"]
    assert set(map(family_of, [edit, *sides, *sidecars])) == {family_of(photo)}


def test_a_side_file_stays_for_a_file_that_stays(tmp_path):
    staying = ["a-edited.jpg", "a.jpg.json", "b.dng", "b.xmp", "b.WAV", "c_01.jpg", "c_01.jpg.xmp", "c.jpg(1).json"]
    leaving = {
        "a.jpg": ["a.jpg.xmp"],
        "b.jpg": ["b.jpg.pp3"],
        "c.jpg": ["c.jpg.json", "c_02.jpg.xmp"],
        "IMG_1.HEIC": ["IMG_1.AAE", "IMG_1.HEIC.suppl.json", "IMG_O1.AAE"],
        "IMG_1-edited.jpg": [],
    }
    for name in (*staying, *leaving, *(side for sides in leaving.values() for side in sides)):
        (tmp_path / name).touch()
    found = leaving_with([[str(tmp_path / name)] for name in leaving], formats_beside_photos())
    assert [sorted(map(os.path.basename, sides)) for sides in found] == list(leaving.values())


def test_a_scan_of_some_families_sees_them_as_a_full_one_does(tmp_path):
    folders = ["RAW", "in/JPG", "in/RAW", "in", "in RAW", "in/private RAW", "in/.raw", "out/JPG", "JPG", "."]
    for folder in folders:
        (tmp_path / "top" / folder).mkdir(parents=True, exist_ok=True)
        for name in ("a.jpg", "a.dng", "a.xmp", "a.jpg.json", "b.jpg"):
            (tmp_path / "top" / folder / name).touch()
    (tmp_path / "top/in/NEF").symlink_to(tmp_path / "top/out/JPG")
    for roots in (["top"], ["top/RAW", "top/in"]):
        exclude = Patterns(["*.dng", "private*/"], roots := [str(tmp_path / root) for root in roots])
        for family, digest in digest_scan(scan_library(roots, exclude, formats_beside_photos())).items():
            assert digest_scan(scan_families([family], exclude, formats_beside_photos())) == {family: digest}


def test_the_files_of_a_shot_arrive_in_any_order(library):
    for seed, order in enumerate(permutations(["jpg", "raw", "video"])):
        stem, files = f"PXL_20240501_12000000{seed}", []
        for kind in order:
            if kind == "jpg":
                files.append(library.add(f"JPG/{stem}.RAW-01.MP.COVER.jpg", seed, exif=exif(NOON)))
            else:
                files.append(library / (f"RAW/{stem}.RAW-02.ORIGINAL.dng" if kind == "raw" else f"JPG/{stem}.MP"))
                files[-1].write_bytes(raw(seed) if kind == "raw" else video(2 + seed))
            summary = hinted(library, files[-1])
        assert (summary["photos"], summary["moved_away"]) == (seed + 1, 0) and all(map(library.tag, files))
    assert library.run("--resync")["written"] == 0


@pytest.mark.parametrize("form", ["xmp", "yaml"])
def test_a_shot_in_two_of_the_librarys_folders(library, tmp_path, form):
    for seed in range(3):
        library.add(f"JPG/{seed}.jpg", seed, exif=exif(NOON))
        (library / f"RAW/{seed}.nef").write_bytes(raw(seed))
    settings = {"library": [str(library.root / name) for name in ("JPG", "RAW")]}
    if form == "yaml":
        settings = {"sidecar": {"format": "yaml", "folder": str(tmp_path / "yaml")}}
    library.configure(keep=1, **settings)
    assert library.run()["photos"] == 3
    jpeg, nef = listed(library, "--keep")
    assert nef == f"RAW/{jpeg[4]}.nef" and library.run("--resync")["written"] == 0
    sidecars = (tmp_path / "yaml").rglob("*.yml") if form == "yaml" else library.root.rglob("*.xmp")
    assert sorted("rics-keep" in file.read_text() for file in sidecars) == [False] * 4 + [True] * 2


def test_side_files_leave_with_their_shot_and_darktables_versions_get_its_tag(library):
    library.fill(2)
    (library / "000.jpg.xmp").write_bytes(ARCHIVE)
    (library / "000_01.jpg.xmp").write_bytes(xmp('xmp:Label="Red"'))
    for name in (sides := ["000.AAE", "000.WAV", "000.jpg.dop", "000.jpg.json", "000.jpg.pp3", "000.on1"]):
        (library / name).write_text("side file")
    library.run()
    assert listed(library, "--archive", "--sidecars") == sorted([*sides, "000.jpg", "000.jpg.xmp", "000_01.jpg.xmp"])
    assert library.tag("000_01.jpg") == "archive"
    library.json("clean")
    assert "rics-archive" not in (library / "000_01.jpg.xmp").read_text()


@pytest.mark.parametrize("was_included", [False, True])
def test_the_sidecar_of_an_excluded_raw_is_not_its_neighbours(library, was_included):
    library.fill(2, first=1)
    library.add("a.jpg", 0), (library / "a.dng").write_bytes(raw(0))
    (library / "a.xmp").write_bytes(ARCHIVE if was_included else xmp(body=array("dc:subject", "dog")))
    if was_included:
        library.run()
    (library / "a.jpg.xmp").write_bytes(ARCHIVE)
    library.configure(exclude=["*.dng"])
    library.run()
    assert "rics-archive" not in (library / "a.xmp").read_text()
    assert "rics-archive" in (library / "a.jpg.xmp").read_text()
    assert listed(library, "--archive", "--sidecars") == ["a.jpg", "a.jpg.xmp"]
    assert library.run()["written"] == 0


def test_hard_links_are_one_photo(library, tmp_path, monkeypatch):
    monkeypatch.setattr("rics_plugin.library.index.FAMILIES_AT_ONCE", 1)
    library.fill(3)
    os.link(library / "001.jpg", tmp_path / "outside.jpg")
    library.run()
    os.link(library / "000.jpg", library / "best/z.jpg")
    summary = hinted(library, library / "best/z.jpg")
    assert (summary["photos"], summary["archive_bytes"], library.tag("best/z.jpg")) == (3, 0, "keep")
    (library / "best/z.jpg.xmp").write_bytes(ARCHIVE)
    assert hinted(library, library / "best/z.jpg.xmp")["archive_bytes"] == os.path.getsize(library / "000.jpg")
    assert listed(library, "--archive") == ["000.jpg", "best/z.jpg"] and library.tag("000.jpg") == "archive"
    shutil.rmtree(library / "best")
    assert (library.run()["photos"], listed(library, "--archive")) == (3, [])


def test_marks_under_a_symbolic_links_name_count_and_it_gets_no_tag(library):
    library.fill(3)
    shutil.copy(library / "000.jpg", library / "best/a.jpg")
    library.run()
    (library / "best/a.jpg").unlink()
    for link, target in (("a", "000"), ("b", "001"), ("c", "002")):
        (library / f"best/{link}.jpg").symlink_to(library / f"{target}.jpg")
    (library / "best/b.jpg.xmp").write_bytes(xmp('xmp:Rating="5"'))
    assert (library.run()["pinned"], library.tagged(None)) == (1, {"best/a.jpg", "best/b.jpg", "best/c.jpg"})
    library.configure(always_keep={"paths": ["c.jpg"]})
    assert library.run()["pinned"] == 2
    assert library.json("explain", "best/b.jpg")["path"] == str(library / "001.jpg")


def test_a_folder_that_is_mounted_twice(library):
    library.fill(4, folder="photos")
    (library / "share").mkdir()

    def mounted(script):
        command = ["unshare", "-m", "sh", "-ec", f"mount --bind photos share; {script}", sys.executable, library.config]
        return subprocess.run(command, cwd=library.root, capture_output=True, text=True)

    if not shutil.which("unshare") or mounted("true").returncode:
        pytest.skip("this user cannot make a bind mount")
    run = '"$0" -m rics_plugin run --config "$1" --keep 3 >&2'
    done = mounted(f'{run}; {run}; "$0" -m rics_plugin list --archive --config "$1"')
    assert done.stdout.split() == [str(library / name) for name in library.tagged("archive")], done.stderr
    assert (len(library.tagged("keep")), len(library.tagged("archive"))) == (3, 1)


@pytest.mark.parametrize("number", [0, 7])
def test_inode_numbers_that_tell_nothing_join_no_files(tmp_path, monkeypatch, number):
    for name in ("a/x.tif", "b/x.tif", "b/y.tif"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        picture(len(name)).save(tmp_path / name)
    real_stat, real_scandir = os.stat, os.scandir

    def blank(status):
        same = {"st_ino": number, "st_dev": 1, "st_nlink": 2, "st_mtime_ns": 0, "st_ctime_ns": 0}
        return SimpleNamespace(st_mode=status.st_mode, st_size=status.st_size, **same)

    def scandir(folder):
        with real_scandir(folder) as listing:
            entries = [
                SimpleNamespace(
                    name=e.name, path=e.path, is_dir=e.is_dir, is_symlink=e.is_symlink, stat=lambda e=e: blank(e.stat())
                )
                for e in listing
            ]
        return contextlib.nullcontext(entries)

    with monkeypatch.context() as patch:
        patch.setattr(os, "stat", lambda path: blank(real_stat(path)))
        patch.setattr(os, "scandir", scandir)
        scan = scan_library([str(tmp_path)], Patterns((), ()))
    assert (len(scan.photos), scan.links) == (3, {})


@given(st.lists(st.sampled_from(["a", "b c", "JPG", "jpg", "cr2", "xmp", "", "2020"]), max_size=4))
def test_a_photo_its_partners_and_its_sidecars_are_one_family(parts):
    photo = ".".join(["/x.jpg/p", *parts, "jpg"])
    stem = split_suffix(photo)[0]
    relatives = [f"{stem}.CR2", f"{stem}.mov", *SidecarNames([f"{stem}.xmp", f"{photo}.XMP"]).existing(photo)]
    assert set(map(family_of, relatives)) == {family_of(photo)}
