"""What `auto` archives, and how the user's marks choose among repeats."""

import shutil

import pytest
from PIL import ImageEnhance

from benchmarks.repeats import shifted, text_page
from tests.support import DATA, exif, needs_data, picture, xmp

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


@needs_data
def test_raws_with_one_stamp_are_each_examined(library, monkeypatch):
    """Two files that are written within one tick of the clock have the same times."""
    intact = (DATA / "formats/raw-pixel-7-test.dng").read_bytes()
    (library / "backup/2020/P.dng").write_bytes(intact)
    (library / "2020/P.dng").write_bytes(intact[:3_315_000] + bytes(75_000) + intact[3_390_000:])
    monkeypatch.setattr("rics_plugin.app.passes.gather.hash", lambda stamps: 1, raising=False)
    library.run()
    assert library.tag("backup/2020/P.dng") == "keep"
