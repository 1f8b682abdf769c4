"""The promises about decisions, through the command."""

import os
import shutil

from tests.support import array, exif, xmp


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
