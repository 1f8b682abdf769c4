"""Which files count, and how they form shots."""

import os
import shutil

from tests.support import NOON, exif, picture, raw, video, xmp


def test_clutter_links_and_special_files(library, tmp_path):
    library.add("real.JPG", 0)
    for clutter in ("@eaDir/a", ".dtrash/a", "#recycle/a", "$RECYCLE.BIN/a", "._a", "P.photoslibrary/a"):
        library.add(f"{clutter}.jpg", 1)
    picture(2).save(tmp_path / "outside.jpg")
    links = {"a link.jpg": "real.JPG", "loop": "..", "dangling.jpg": "no", "x.jpg": "../outside.jpg", "y.jpg": "x.jpg"}
    for name, target in links.items():
        (library / name).symlink_to(target)
    os.mkfifo(library / "pipe.jpg")
    summary = library.run()
    assert (summary["photos"], summary["unreadable"]) == (2, 0)
    assert {file.name for file in library.root.rglob("*.xmp")} == {"real.JPG.xmp", "x.jpg.xmp"}


def test_odd_names_survive_the_catalogue_and_the_pipe(library):
    names = [os.fsdecode(b"caf\xe9.jpg"), "caf\u00e9.jpg", "cafe\u0301.jpg", "<a> & 'b'.jpg", "two\nlines.jpg"]
    for seed, name in enumerate(names):
        library.add(name, seed)
    (library / os.fsdecode(b"bad\xff\x1b.jpg")).write_text("text")
    assert b"bad\\xff\\x1b.jpg: not a picture" in library.rics("run").out
    assert library.tagged("keep") == set(names)
    assert set(library.rics("list", "--keep", "-0").out.split(b"\0")[:-1]) == {os.fsencode(library / n) for n in names}
    assert library.rics("list", "--keep").status == 1
    assert library.run()["embedded"] == 0


def test_a_bad_file_is_named_once_and_retried_when_it_changes(library, monkeypatch):
    library.add("jpeg inside.HEIC", 0, format="JPEG")
    whole = library.add("half.jpg", 1).read_bytes()
    (library / "half.jpg").write_bytes(whole[:3000].ljust(len(whole), b"\0"))
    (library / "empty.png").touch()
    library.add("bad xmp.jpg", 2, xmp=xmp(body="<unclosed>"))
    causes = {os.path.basename(problem["path"]): problem["cause"] for problem in library.run()["problems"]}
    assert causes.keys() == {"half.jpg", "empty.png", "bad xmp.jpg"}
    assert "truncated" in causes["half.jpg"] and "embedded XMP" in causes["bad xmp.jpg"]
    assert library.tagged("keep") == {"jpeg inside.HEIC"}
    with monkeypatch.context() as patch:
        patch.setattr("rics_plugin.signals.reader.embed_files", None)
        assert library.run()["unreadable"] == 3
    (library / "half.jpg").write_bytes(whole)
    assert library.run()["unreadable"] == 2
    assert library.tag("half.jpg") == "keep"


def test_a_file_that_is_still_growing_waits(library, monkeypatch):
    library.add("done.jpg", 0)
    growing = library.add("growing.jpg", 1)
    with growing.open("ab", buffering=0) as stream, monkeypatch.context() as patch:
        patch.setattr("rics_plugin.app.passes.measure.time.sleep", lambda seconds: stream.write(b"more"))
        patch.setattr("rics_plugin.app.passes.measure.time.time", lambda: 0)
        summary = library.run()
    assert (summary["photos"], summary["still_copying"], summary["unreadable"]) == (1, 1, 0)
    assert library.run()["photos"] == 2


def test_shots(library):
    for name, seed in (("pair.JPG", 0), ("live.heic", 1), ("film.jpg", 2), ("reused.jpg", 3)):
        library.add(name, seed, exif=exif(NOON).tobytes())
    (library / "pair.CR2").write_bytes(raw(0))
    (library / "reused.NEF").write_bytes(raw(4, "2019:01:01 08:00:00"))
    (library / "live.MOV").write_bytes(video(3))
    (library / "film.mp4").write_bytes(video(300))
    (library / "alone.mov").write_bytes(video(3))
    library.add("1.jpg", 5), library.add("1.png", 6)
    summary = library.run()
    assert (summary["photos"], summary["embedded"], summary["written"]) == (7, 7, 7)
    assert library.tagged(None) == {"film.mp4", "alone.mov"}

    library.run("--keep", "1")
    assert library.tag("pair.CR2") == library.tag("pair.JPG")
    assert library.tag("live.MOV") == library.tag("live.heic")
    shots = library.json("list", "--archive") + library.json("list", "--keep")
    assert all(shot["bytes"] == sum(map(os.path.getsize, shot["files"])) for shot in shots)


def test_a_late_partner_gets_its_shots_tag(library):
    library.fill(4)
    library.run("--keep", "2")
    before = library.tagged("keep")
    for seed in range(4):
        (library / f"{seed:03}.ARW").write_bytes(raw(seed))
    assert library.run("--keep", "2")["photos"] == 4
    assert library.tagged("keep") == before | {name.replace("jpg", "ARW") for name in before}


def test_different_pictures_that_share_a_sidecar_are_both_kept(library):
    library.add("a.png", 1), library.add("a.jpg", 2)
    shutil.copy(library / "a.jpg", library / "better.jpg")
    (library / "better.xmp").write_bytes(xmp('xmp:Rating="5"'))
    (library / "a.xmp").write_bytes(xmp())
    assert library.run()["archive"] == 0
    assert library.run()["written"] == 0
