"""With the real darktable."""

import os
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from tests.hosts.programs import DARKTABLES, OURS, Darktable, differences
from tests.internals import shots
from tests.support import DATA, array, exif, needs_data, xmp

pytestmark = needs_data

RAWS = ("raw-canon-eos-d30-crw.CRW", "raw-pixel-7-test.dng")
LAZY = {"WRITE_SIDECARS": "after edit"}
MUTE = {"WRITE_SIDECARS": "never"}
TITLE, CAPTION = 2, 3
in_version_5 = pytest.mark.parametrize("darktable", DARKTABLES[1:], indirect=True)


@pytest.fixture(params=DARKTABLES)
def darktable(request, library, tmp_path, home):
    """Its library lies where rics looks for it, so no config names it."""
    (home / ".config").mkdir()
    (home / ".config/darktable").symlink_to(tmp_path / "darktable/config")
    return Darktable(library, tmp_path / "darktable", request.param)


def with_our_tags(library, before, *more):
    ours = {name: {f"rics/rics-{tag}"} if (tag := library.tag(name)) else set() for name in before}
    return {name: (*row[:3], row[3] - OURS | ours[name] | {*more}) for name, row in before.items()}


@pytest.mark.parametrize("first", ["darktable", "rics"])
def test_tags_a_flip_a_stale_echo_and_a_clean(library, darktable, first):
    library.fill(5)
    library.add("own.jpg", 9, xmp=xmp('xmp:Rating="3"', array("dc:subject", "dog")))
    before = darktable.scan(WRITE_SIDECARS="on import" if first == "darktable" else "never")
    if first == "rics":
        shutil.rmtree(darktable.folder)
    library.configure(host="darktable")
    assert library.run("--keep", "4")["pinned"] == 0
    assert not differences(with_our_tags(library, before), darktable.scan())
    library.run("--keep", "2")
    flipped = with_our_tags(library, before, "edited")
    darktable.scan(REREAD=0, ATTACH_TAG="edited")
    if darktable.writes_sidecars:
        assert sum("rics|rics-keep" in file.read_text() for file in library.root.glob("*.xmp")) == 4, (
            "old tags are back"
        )
    library.run("--keep", "2")
    assert library.run("--keep", "2")["written"] == 0
    assert darktable.scan() == flipped
    library.json("clean")
    assert darktable.scan() == {name: (*row[:3], row[3] | {"edited"}) for name, row in before.items()}


def test_a_new_user_sees_in_every_format_what_the_photos_alone_would_show(library, formats, darktable):
    before, details = darktable.scan(**MUTE), darktable.details()
    shutil.rmtree(darktable.folder)
    library.configure(host="darktable")
    library.run()
    for name, was, now in differences(with_our_tags(library, before), darktable.scan(**MUTE)):
        # It overlooks some titles and captions in a photo, and all that a GIF says.
        assert all(old in ("", new) for old, new in zip(was[:3], now, strict=False)), name
        assert was[3] == now[3] or name.endswith(".gif")
    assert {row[:2] for row in details - darktable.details()} == {(RAWS[0], 0)}, "the owner's name in its maker note"


def test_a_returning_user_loses_nothing_that_only_the_library_holds(library, formats, darktable):
    darktable.scan(**MUTE)
    darktable.rate("orientation-landscape-?.jpg", 5), darktable.rate("webp-*", -1), darktable.rate("png-*", 0)
    darktable.rate("jpeg-large-nikon-d610-*", 1)
    darktable.text("heic-*", CAPTION, "Tom & <Jerry> 'ü'"), darktable.text("tagged-mongolels.jpg", TITLE, None)
    darktable.text("tiff-*", 0, "Me"), darktable.text("tiff-*", 5, "A note")
    darktable.add("color_labels", "avif-*", 0), darktable.add("color_labels", "[ag]*if*", 3)
    darktable.tag("j*", "Trips|Côte d'Azur"), darktable.tag("gif-original.gif", "rics|rics-always-keep")
    darktable.untag("hound")
    darktable.set("tagged-*", datetime_taken=63_082_281_598_250_000, latitude=-33.5, longitude=151.25)
    before, details = darktable.scan(**MUTE, REREAD=0), darktable.details()
    files = {file: file.read_bytes() for file in darktable.database.parent.iterdir()}

    summary = library.run("--keep", "20%")
    assert {file: file.read_bytes() for file in darktable.database.parent.iterdir()} == files
    assert (summary["hosts"], summary["held_back"], summary["keep"]) == (["darktable"], 0, 20)
    assert library.tagged("keep") > {"gif-original.gif", *(f"orientation-landscape-{n}.jpg" for n in range(1, 9))}
    assert library.run("--keep", "20%")["written"] == 0
    changed = {row[0] for row in differences(with_our_tags(library, before), darktable.scan(**MUTE))}
    gaining = changed | {row[0] for row in darktable.details() - details}
    assert gaining <= {"gif-original.gif", "raw-raw-kodak-dc50-e.KDC"}, "what it could not read in them"
    assert darktable.details() >= details
    assert library.run("--keep", "20%")["written"] == 0


@pytest.mark.parametrize("first", ["darktable", "rics"])
def test_short_and_long_names(library, darktable, first):
    for seed, name in enumerate(("short", "long", "both")):
        library.add(f"{name}.jpg", seed, xmp=xmp(body=array("dc:subject", "inside") * (name == "short")))
    for name, stars in (("short.xmp", 3), ("long.jpg.xmp", 2), ("both.xmp", 3), ("both.jpg.xmp", 2)):
        (library / name).write_bytes(xmp(f'xmp:Rating="{stars}"', array("dc:subject", name).replace("><", ">\n<")))
    before, files = darktable.scan(**MUTE), library.snapshot().keys()
    if first == "rics":
        shutil.rmtree(darktable.folder)
    library.configure(host="darktable")
    library.run()
    assert not differences(with_our_tags(library, before), darktable.scan(**MUTE)) and library.run()["written"] == 0
    library.json("clean")
    assert library.snapshot().keys() == files


@in_version_5
def test_stars_and_tags_that_change_after_tagging(library, darktable):
    library.fill(4)
    darktable.scan(**LAZY)
    library.configure(keep=2)
    library.run()
    starred, kept = min(library.tagged("archive")), min(library.tagged("keep"))
    darktable.rate(starred, 4), darktable.tag(kept, "rics|rics-always-archive")
    assert starred.encode() not in library.rics("list", "--archive").out
    library.run()
    shown = darktable.scan(**MUTE)
    assert shown[starred] == ("4", "", "", {"rics/rics-keep"}) and "rics/rics-archive" in shown[kept][-1]
    darktable.rate(starred, 1), darktable.untag("rics|rics-always-archive")
    assert library.run()["pinned"] == 0 and "always" not in (library / f"{kept}.xmp").read_text()
    assert darktable.scan(**MUTE)[starred][0] == "1"


@in_version_5
def test_the_later_word_counts_before_the_first_pass(library, darktable):
    names = ("read.jpg", "unread.jpg", "inside.jpg")
    for seed, name in enumerate(names):
        library.add(name, seed)
    (library / "read.jpg.xmp").write_bytes(xmp('xmp:Rating="2"'))
    darktable.scan(**MUTE)
    darktable.rate("read.jpg", 5)
    (library / "unread.jpg.xmp").write_bytes(xmp('xmp:Rating="5"'))
    os.utime(library.add("inside.jpg", 2, exif=exif(Rating=5)), (10**9, 10**9))
    assert library.run()["pinned"] == 3
    assert darktable.scan(**MUTE) == dict.fromkeys(names, ("5", "", "", {"rics/rics-keep"}))


@in_version_5
def test_what_cannot_be_carried_holds_the_photo_back(library, darktable):
    for seed, name in enumerate(("edited", "both")):
        library.add(f"{name}.jpg", seed, exif=exif(Rating=2))
    shutil.copy(library / "edited.jpg", library / "a copy.jpg")
    darktable.scan(**MUTE)
    darktable.add("history_hash", "edited.jpg", b"basic", None, b"current", None)
    darktable.rate("both.jpg", 3)
    (library / "both.jpg.xmp").write_bytes(xmp('xmp:Rating="5"'))
    summary = library.run()
    assert [problem["cause"].split(",")[0] for problem in summary["problems"]] == [
        "darktable and the files differ in stars",
        "its edits are only in darktable's library",
    ]
    assert "write sidecar files" in summary["notes"][0] and not (library / "edited.jpg.xmp").exists()
    assert {b"edited.jpg", b"both.jpg"} == {line.split(b"/")[-1] for line in library.rics("list", "--keep").out.split()}


@in_version_5
def test_a_duplicates_stars_pin_and_hold_if_the_library_goes(library, darktable, home):
    library.fill(3)
    library.configure(keep=2)
    darktable.scan(**MUTE)
    darktable.sql(
        "INSERT INTO images (film_id, filename, version, flags) SELECT film_id, filename, 1, 5 FROM images WHERE id = 2"
    )
    assert library.run()["pinned"] == 1 and "its 5 stars" in library.rics("explain", "001.jpg").out.decode()
    assert b"has 3 of the 3 photo files" in library.rics("doctor").out
    (home / ".config/darktable").unlink()
    assert "darktable's database was here last time" in library.rics("run").err


@pytest.mark.parametrize("darktable", DARKTABLES[:1], indirect=True)
def test_its_rewriting_a_sidecar_changes_no_holding(library, darktable):
    library.add("undated.jpg", 0, xmp=xmp('xmp:Label="Red"', array("lr:hierarchicalSubject", "pets|dog")))
    library.copy_in(DATA / "formats" / name for name in (RAWS[1], "jpeg-large-hochuferweg.jpg"))
    library.configure(host="darktable")
    library.run()
    before = {name: shot.holds for name, shot in shots(library).items()}
    darktable.scan()
    library.run()
    assert all("darktable:xmp_version" in file.read_text() for file in library.root.glob("*.xmp"))
    assert {name: shot.holds for name, shot in shots(library).items()} == before


@pytest.mark.skipif(not shutil.which("darktable-cli"), reason="darktable is not installed")
@pytest.mark.parametrize("name", RAWS)
def test_our_sidecar_leaves_the_default_development_of_a_raw_alone(library, tmp_path, name):
    def developed(label):
        core = ["--core", "--configdir", tmp_path / label, "--disable-opencl", "--conf", "write_sidecar_files=never"]
        command = ["darktable-cli", library / name, tmp_path / f"{label}.png", "--width", "200", *core]
        subprocess.run(command, capture_output=True, check=True)
        return np.asarray(Image.open(tmp_path / f"{label}.png"), int)

    library.copy_in([DATA / "formats" / name])
    plain = developed("plain")
    library.run()
    assert library.tag(name) == "keep" and np.abs(developed("tagged") - plain).max() <= 1
