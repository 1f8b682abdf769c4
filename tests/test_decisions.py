"""The promises about decisions, through the command."""

import os
import shutil

import pytest
from PIL import ImageEnhance

from benchmarks.repeats import shifted, text_page
from tests.support import array, exif, picture, xmp

CAMERA = exif("2024:05:01 12:00:00", Make="Nikon")


def test_auto_archives_repeats_and_nothing_else(library):
    photo = picture(1, (1200, 900))
    photo.save(library / "original.jpg", quality=95, exif=CAMERA)
    shutil.copy(library / "original.jpg", library / "original copy.jpg")
    photo.reduce(2).save(library / "small.jpg")
    photo.save(library / "export.jpg", quality=100, exif=exif("2024:05:01 12:00:00", Software="Adobe Lightroom"))
    shifted(photo, 0.01).save(library / "next frame.jpg", exif=exif("2024:05:01 12:00:01", Make="Nikon"))
    shifted(photo, 0.02).save(library / "next year.jpg", quality=95, exif=exif("2025:05:01 12:00:00"))
    ImageEnhance.Brightness(photo).enhance(0.5).save(library / "bracket.jpg", exif=CAMERA)
    photo.convert("L").save(library / "black and white.jpg")
    for seed in range(3):
        text_page(seed, 3).save(library / f"message {seed}.png")
    library.run()
    assert library.tagged("archive") == {"original copy.jpg", "small.jpg", "export.jpg", "next frame.jpg"}
    assert {shot["stand_in"] for shot in library.json("list", "--archive")} == {str(library / "original.jpg")}


def test_the_users_marks_choose_among_repeats(library):
    marks = [
        ('xmp:Rating="2"', ""),
        ("", 'xmp:Rating="-1"'),
        ('crs:HasSettings="True"', ""),
        ("", 'digiKam:PickLabel="1"'),
    ]
    for seed, pair in enumerate(marks):
        for name, attributes in zip((f"{seed} wins.jpg", f"{seed}.jpg"), pair, strict=True):
            library.add(name, seed)
            (library / f"{name}.xmp").write_bytes(xmp(attributes))
    library.run()
    assert library.tagged("keep") == {f"{seed} wins.jpg" for seed in range(4)}


@pytest.mark.parametrize("stars", [2, 5])
def test_a_starred_export_never_displaces_its_original(library, stars):
    photo = picture(1, (1200, 900))
    photo.save(library / "original.jpg", exif=CAMERA)
    photo.reduce(2).save(library / "export.jpg", xmp=xmp(f'xmp:Rating="{stars}"'))
    assert library.run()["archive"] == 0


def test_pins_and_overrides(library):
    library.fill(12)
    library.add("stars.jpg", 20, xmp=xmp('xmp:Rating="4"'))
    library.add("exif stars.jpg", 21, exif=exif(Rating=5))
    library.add("wedding/a.jpg", 22)
    sidecars = {
        "000": xmp(body=array("dc:subject", "rics-always-keep")),
        "001": xmp(body=array("lr:hierarchicalSubject", "Family|Ann")),
        "002": xmp('digiKam:PickLabel="3"'),
        "003": xmp('xmp:Rating="5"', array("digiKam:TagsList", "rics/rics-always-archive", form="Seq")),
    }
    for name, data in sidecars.items():
        (library / f"{name}.jpg.xmp").write_bytes(data)
    library.configure(keep=7, always_keep={"tags": ["family"], "paths": ["Wedding", "typo"]})
    summary = library.run()
    assert (summary["keep"], summary["pinned"]) == (7, 6)
    assert summary["notes"] == ["always_keep.paths: 'typo' matches no photo."]
    assert library.tagged("keep") > {"stars.jpg", "exif stars.jpg", "wedding/a.jpg", "000.jpg", "001.jpg", "002.jpg"}
    assert library.run("--keep", "6")["notes"][1].startswith("Your 6 pinned photos")
    assert library.tagged("archive") == {"003.jpg"}


def test_stars_added_inside_an_archived_photo_pin_it_and_reach_its_sidecar(library):
    for seed in range(4):
        library.add(f"{seed}.jpg", seed, xmp=xmp('xmp:Rating="0"'))
    library.run("--keep", "2")
    name = min(library.tagged("archive"))
    library.add(name, int(name[0]), xmp=xmp('xmp:Rating="5"', array("dc:subject", "new")))
    library.run("--keep", "2")
    sidecar = (library / f"{name}.xmp").read_text()
    assert library.tag(name) == "keep" and "Rating>5<" in sidecar and sidecar.count(">new<") == 3
    assert library.run("--keep", "2")["written"] == 0


def test_budgets_are_met_and_only_flips_are_written(library):
    library.fill(30)
    assert [offer["photos"] for offer in library.run()["offers"]] == [21, 15, 9]
    assert library.run("--keep", "50%")["written"] == 15
    half = library.tagged("keep")
    assert library.run("--keep", "9")["written"] == 6
    assert library.tagged("keep") < half
    summary = library.run("--keep", "200kb")
    assert 200_000 - max(file.stat().st_size for file in library.root.glob("*.jpg")) < summary["keep_bytes"] <= 200_000
    assert library.run("--keep", "200kb")["written"] == 0


def test_each_event_keeps_a_photo(library):
    library.fill(12)
    for frame in range(3):
        shifted(picture(0), 0.1 + frame / 10).save(
            library / f"party/{frame}.jpg", exif=exif(f"2020:01:01 20:0{frame}:00")
        )
    library.run("--keep", "1")
    assert library.tagged("keep").pop().startswith("party/")


def test_moving_the_archived_away_changes_nothing_even_when_the_state_is_lost(library):
    library.fill(35)
    library.run()
    library.configure(keep="30%")
    library.run()
    library.move_archive_away()
    before = library.snapshot()
    summary = library.run()
    assert (summary["keep"], summary["archive"], summary["moved_away"]) == (11, 0, 24)
    shutil.rmtree(library.state)
    assert "--forget-moved" in library.run()["notes"][0]
    assert library.snapshot() == before
    library.fill(10, first=100)
    assert library.run()["keep"] == 14
    assert library.run("--forget-moved")["keep"] == 6


def test_a_deleted_keeper_is_replaced_by_one_it_stood_in_for(library):
    library.fill(30)
    library.configure(keep=8)
    library.run()
    archived = library.json("list", "--archive")
    keeper = archived[0]["stand_in"]
    before = library.tagged("keep")
    (library / keeper).unlink()
    library.run()
    (heir,) = library.tagged("keep") - before
    assert str(library / heir) in {shot["path"] for shot in archived if shot["stand_in"] == keeper}
    assert (library / f"{keeper}.xmp").exists()


def test_a_keeper_that_rots_loses_its_tag_and_its_copy_takes_over(library):
    shutil.copy(library.add("a.jpg", 0), library / "backup/a.jpg")
    library.run()
    (library / "a.jpg").write_bytes(bytes(999))
    library.run()
    assert (library.tag("a.jpg"), library.tag("backup/a.jpg")) == (None, "keep")


def test_an_excluded_photo_loses_our_tag_and_keeps_the_rest(library):
    library.fill(25, folder="private")
    library.add("a.jpg", 99)
    (library / "private/000.jpg.xmp").write_bytes(xmp(body=array("dc:subject", "mine")))
    library.run()
    library.configure(exclude=["private"])
    assert library.run()["photos"] == 1
    assert library.tagged("keep") == {"a.jpg"}
    assert ">mine<" in (library / "private/000.jpg.xmp").read_text()
    assert library.run()["written"] == 0


def test_a_half_mounted_library_stops_the_pass_until_it_returns(library, tmp_path):
    library.fill(6)
    library.fill(44, first=100, folder="nas")
    library.configure(keep=40)
    library.run()
    before = library.snapshot()
    (library / "nas").rename(tmp_path / "unmounted")
    result = library.rics("run")
    assert result.status == 1 and "--accept-missing" in result.err
    assert "kept photos are missing" in library.json("status")["failure"]
    (tmp_path / "unmounted").rename(library / "nas")
    assert library.run()["embedded"] == 0
    assert library.snapshot() == before
    shutil.rmtree(library / "nas")
    assert library.run("--accept-missing")["keep"] == 6


def test_a_folder_that_cannot_be_listed_is_not_deleted(library, monkeypatch):
    library.fill(2, folder="shut")
    library.run()
    scandir = os.scandir

    def refusing(path):
        if str(path).endswith("shut"):
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    monkeypatch.setattr(os, "scandir", refusing)
    result = library.rics("run")
    assert result.status == 1 and "shut: Permission denied" in result.err


def test_the_same_library_gives_the_same_decisions_however_it_was_indexed(library):
    library.fill(10, first=10)
    library.run("--dry-run", "--keep", "3")
    assert not library.snapshot("*.xmp")
    library.fill(10)
    library.run("--keep", "6")
    first = library.tagged("keep")
    shutil.rmtree(library.state)
    for sidecar in library.snapshot("*.xmp"):
        sidecar.unlink()
    library.run("--keep", "6")
    assert library.tagged("keep") == first
