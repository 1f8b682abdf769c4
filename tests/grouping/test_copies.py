"""Copies and versions, through the command."""

import os
import shutil

import numpy as np
import pytest
import rawpy
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from benchmarks.harness import DATA
from benchmarks.messy import video, with_date
from benchmarks.repeats import text_page
from rics_plugin.signals.evidence import Evidence
from rics_plugin.store import lineage as history
from tests.support import array, exif, needs_data, picture, xmp

FORMATS = DATA / "formats"


def taken(day, **tags):
    return exif(f"2023:06:{day + 1:02} 12:00:00", Make="Camera", **tags)


def original(library, name, seed, size=(1000, 750)):
    picture(seed, size).filter(ImageFilter.GaussianBlur(0.7)).save(library / name, quality=92, exif=taken(seed))
    return Image.open(library / name)


def why(library, name):
    found = library.json("explain", library / name)
    return found["relation"], found["relation_in_words"].replace(f"{library.root}/", "")


def watermarked(image):
    ImageDraw.Draw(image).text((image.width - 130, image.height - 30), "(c) a studio", "white", font_size=20)
    return image


def marked(image, shape, *arguments, **options):
    getattr(ImageDraw.Draw(image), shape)(*arguments, **options)
    return image


COPIES = {
    "turned.jpg": lambda image: image.transpose(Image.Transpose.ROTATE_90),
    "mirrored.jpg": lambda image: ImageOps.mirror(image).reduce(2),
    "bordered.jpg": lambda image: ImageOps.expand(image.reduce(2), 12, "white"),
    "watermarked.jpg": lambda image: watermarked(image.reduce(2)),
    "trimmed.jpg": lambda image: ImageOps.crop(image.reduce(2), 12),
    "enlarged.jpg": lambda image: image.resize((2000, 1500), Image.Resampling.BICUBIC),
    "converted.png": lambda image: image,
    "converted.webp": lambda image: image,
}

VERSIONS = {
    "cropped": lambda image: ImageOps.crop(image, 15),
    "straightened": lambda image: ImageOps.crop(image.rotate(2, Image.Resampling.BICUBIC), 30),
    "lighter": lambda image: ImageEnhance.Brightness(image).enhance(1.05),
    "sharpened": lambda image: image.filter(ImageFilter.UnsharpMask(2, 60, 2)),
    "drawn on": lambda image: marked(image, "ellipse", (400, 300, 480, 360), outline="red", width=4),
    "small and circled": lambda image: marked(image.reduce(2), "ellipse", (15, 250, 90, 360), outline="white", width=4),
    "small and blacked out": lambda image: marked(image.reduce(2), "rectangle", (20, 340, 150, 365), "black"),
    "small and labelled": lambda image: marked(
        ImageOps.expand(image.reduce(2), 30, "white"), "text", (30, 412), "Leeds, 1962", "black", font_size=16
    ),
    "small and grey": lambda image: image.reduce(2).convert("L"),
}


def test_what_was_made_from_a_photo_and_adds_nothing_is_archived(library):
    for seed, (name, change) in enumerate(COPIES.items()):
        change(original(library, f"{seed}.jpg", seed)).save(library / name, quality=88, exif=b"")
    library.run()
    assert library.tagged("archive") == set(COPIES)
    assert why(library, "bordered.jpg") == ("copy", "It is a copy of 2.jpg, which won because it has more pixels.")


def test_a_copy_with_another_date_is_a_copy_but_the_same_view_on_another_day_is_not(library):
    photo = original(library, "a.jpg", 0)
    (library / "shifted.jpg").write_bytes((library / "a.jpg").read_bytes().replace(b" 12:00:00", b" 14:00:00"))
    photo.reduce(2).save(library / "sent.jpg", quality=65, exif=exif("2025:07:04 00:00:00"))
    still = np.asarray(picture(1, (1000, 750)))
    for day in (1, 2, 3):
        grain = np.random.default_rng(day).normal(0, 3, still.shape)
        Image.fromarray((still + grain).clip(0, 255).astype(np.uint8)).save(library / f"{day}.jpg", exif=taken(day))
    library.run()
    assert library.tagged("archive") == {"shifted.jpg", "sent.jpg"}


def test_files_that_differ_only_in_their_metadata_are_not_decoded_again(library, monkeypatch):
    original(library, "a.jpg", 0)
    (library / "b.jpg").write_bytes(with_date((library / "a.jpg").read_bytes(), None) + bytes(9))
    monkeypatch.setattr(Evidence, "overlay", lambda *_: pytest.fail("decoded"))
    library.run()
    assert library.tagged("archive") == {"b.jpg"}


def test_an_edit_and_its_original_both_stay_and_a_budget_never_parts_them(library):
    for seed, (name, change) in enumerate(VERSIONS.items()):
        change(original(library, f"{seed}.jpg", seed)).save(library / f"{name}.jpg", quality=95, exif=taken(seed))
    original(library, "IMG_1000.jpg", 15).save(library / "IMG_E1000.jpg", quality=95, exif=taken(15))
    library.fill(3, first=20)
    assert library.run()["archive"] == 0
    assert why(library, "IMG_E1000.jpg")[1].startswith("It is a version of IMG_1000.jpg, as its name says")
    assert why(library, "cropped.jpg")[0] == "version"
    assert library.run("--keep", "8")["keep"] == 8
    for pair in [*zip(range(15), VERSIONS, strict=False), ("IMG_1000", "IMG_E1000")]:
        assert len({library.tag(f"{name}.jpg") for name in pair}) == 1


@needs_data
def test_small_copies_of_small_photos_are_found(library):
    for number, file in enumerate(sorted((DATA / "coco/images").iterdir())[:10]):
        photo = Image.open(shutil.copyfile(file, library / f"{number}.jpg"))
        photo.resize((110, 110), Image.Resampling.BILINEAR).save(library / f"sent/{number}.jpg", quality=70)
    library.run()
    assert library.tagged("archive") == {f"sent/{number}.jpg" for number in range(10)}


def test_black_and_white_is_a_version_of_a_muted_photo(library):
    muted = ImageEnhance.Color(picture(1, (1000, 750))).enhance(0.06)
    muted.save(library / "muted.jpg", quality=92, exif=taken(0))
    muted.convert("L").save(library / "grey.jpg", quality=98, exif=taken(0))
    assert library.run()["archive"] == 0
    assert "version" in {library.json("explain", library / name)["relation"] for name in ("muted.jpg", "grey.jpg")}


def test_of_identical_files_the_one_that_holds_more_stays(library):
    holdings = [
        xmp(body=array("dc:description", "Asleep in the red chair", form="Alt")),
        xmp('xmp:Rating="2"'),
        xmp('xmlns:exif="http://ns.adobe.com/exif/1.0/" exif:GPSLatitude="10,30N" exif:GPSLongitude="20,30E"'),
    ]
    for seed, sidecar in enumerate(holdings):
        shutil.copy(library.add(f"2023/{seed}.jpg", seed), library / f"backup/{seed}.jpg")
        (library / f"backup/{seed}.jpg.xmp").write_bytes(sidecar)
    library.run()
    assert library.tagged("keep") == {f"backup/{seed}.jpg" for seed in range(3)}
    assert why(library, "2023/0.jpg")[1].endswith("it holds all that this one does, and more.")


def test_a_live_photo_and_a_tagged_still_of_it_both_stay_but_not_twice(library):
    library.add("phone/a.jpg", 0)
    (library / "phone/a.mov").write_bytes(video(b"1"))
    for folder in ("album", "backup"):
        shutil.copy(library / "phone/a.jpg", library / f"{folder}/a.jpg")
        (library / f"{folder}/a.jpg.xmp").write_bytes(xmp(body=array("dc:subject", "Holiday")))
    library.run()
    assert library.tagged("archive") == {"backup/a.jpg"}
    assert why(library, "phone/a.jpg")[1].endswith("this one has a video that the other lacks.")


def test_what_lies_behind_the_first_picture_counts(library):
    for number in (1, 2):
        for seed, suffix in enumerate(("gif", "tif")):
            picture(seed).save(
                library / f"{number}.{seed}.{suffix}", save_all=True, append_images=[picture(9 + number)]
            )
    library.add("still.jpg", 2, exif=taken(2))
    (library / "z motion.jpg").write_bytes((library / "still.jpg").read_bytes() + video(b"1").replace(b"qt  ", b"isom"))
    levels = np.asarray(picture(3).convert("L")).astype(np.uint16)
    Image.fromarray(levels * 257).save(library / "deep.png")
    Image.fromarray(levels.astype(np.uint8)).save(library / "a flat.png")
    for name, comment in (("bare.jpg", ""), ("z noted.jpg", "The house in Leeds")):
        library.add(name, 4, comment=comment)
    library.run()
    assert library.tagged("archive") == {"still.jpg", "a flat.png", "bare.jpg"}


def test_drawings_that_differ_only_in_their_transparency_all_stay(library):
    for colour in ("black", "white"):
        for shape in ("ellipse", "line"):
            image = Image.new("RGBA", (400, 400))
            getattr(ImageDraw.Draw(image), shape)((50, 50, 350, 350), colour, width=20)
            image.save(library / f"{colour} {shape}.png")
    assert library.run()["archive"] == 0


@pytest.mark.parametrize("suffix", ["png", "jpg"])
def test_screenshots_that_differ_in_one_digit_all_stay(library, suffix):
    for number, digit in enumerate("388"):
        page = text_page(0, 20)
        ImageDraw.Draw(page).text((80, 1500), f"Total 1{digit}.50", "black", font_size=14)
        page.save(library / f"{number}.{suffix}", quality=85, exif=exif(f"2023:06:01 12:00:0{2 * (digit == '3')}"))
    library.run()
    assert library.tagged("archive") == {f"2.{suffix}"}


def test_a_damaged_file_never_wins(library):
    original(library, "2023/a.jpg", 0).reduce(2).save(library / "small.jpg")
    data = (library / "2023/a.jpg").read_bytes()
    (library / "2023/a.jpg").write_bytes(data[:-2] + b"\x55" * 40 + data[-2:])  # nothing that shows
    assert library.run()["archive"] == 0
    assert "damaged" in why(library, "small.jpg")[1]
    (library / "backup/a.jpg").write_bytes(data)
    library.run()
    assert library.tag("backup/a.jpg") == "keep" and library.tag("small.jpg") == "archive"


@needs_data
def test_a_raw_is_a_copy_only_if_all_its_sensor_data_is_the_same(library):
    for folder in ("2020", "backup"):
        shutil.copyfile(FORMATS / "raw-pixel-7-test.dng", library / f"{folder}/a.dng")
    library.run()
    assert library.tagged("archive") == {"backup/a.dng"}
    with (library / "2020/a.dng").open("r+b") as stream:
        stream.seek(3_315_000)
        stream.write(bytes(75_000))
    assert library.run()["embedded"] == 0
    assert library.tag("backup/a.dng") == "keep"


@needs_data
def test_a_raw_alone_is_a_copy_of_the_shot_that_also_has_its_jpeg(library):
    for folder in ("2020", "backup"):
        shutil.copyfile(FORMATS / "raw-canon-eos-6d.dng", library / f"{folder}/a.dng")
    with rawpy.imread(str(library / "2020/a.dng")) as raw:
        Image.fromarray(raw.postprocess()).save(library / "backup/a.jpg")
    library.run()
    assert library.tagged("archive") == {"2020/a.dng"}


@needs_data
@pytest.mark.parametrize("name", ["heic-img-2682.heic", "heic-iphone-15-pro.heic"])
def test_the_cameras_heic_wins_over_its_larger_jpeg(library, name):
    import pillow_heif

    image = pillow_heif.open_heif(shutil.copyfile(FORMATS / name, library / "phone/a.heic")).to_pillow()
    image.save(library / "2024/a.jpg", quality=95, exif=image.info["exif"], icc_profile=image.info["icc_profile"])
    library.run()
    assert library.tagged("archive") == {"2024/a.jpg"}


def test_the_filed_copy_stays_and_a_folders_photos_stay_together(library):
    for seed in range(4):
        photo = library.add(f"2019/2019-06 Wedding/IMG_{seed}.jpg", seed)
        shutil.copy(photo, library / f"{'Old laptop backup' if seed % 2 else 'Downloads'}/{seed}.jpg")
        photo = library.add(f"Anna/{'long name ' * (seed % 2)}{seed}.jpg", 10 + seed)
        shutil.copy(photo, library / f"Berta/{'long name ' * (1 - seed % 2)}{seed}.jpg")
    library.run()
    assert set(map(os.path.dirname, library.tagged("keep"))) == {"2019/2019-06 Wedding", "Anna"}
    assert why(library, "Downloads/0.jpg")[1].endswith("it is filed in a better place.")


def test_a_link_never_stands_in_for_a_file(library, tmp_path):
    picture(0, (1000, 750)).save(tmp_path / "elsewhere.jpg")
    (library / "2023/a.jpg").symlink_to(tmp_path / "elsewhere.jpg")
    Image.open(tmp_path / "elsewhere.jpg").reduce(2).save(library / "backup/small.jpg")
    library.run()
    assert library.tag("backup/small.jpg") == "keep"


def test_stars_on_a_copy_pin_its_source(library):
    library.fill(8, first=10)
    original(library, "original.jpg", 0).reduce(2).save(library / "mail.jpg", xmp=xmp('xmp:Rating="5"'))
    assert library.run("--keep", "3")["keep"] == 3
    assert library.tagged("keep") > {"original.jpg", "mail.jpg"}
    assert "mail.jpg, which is pinned" in library.json("explain", library / "original.jpg")["explanation"]


def test_copies_that_fill_the_library_are_found_and_followed_in_linear_time(library, monkeypatch):
    data = library.add("a/0.jpg", 0).read_bytes()
    for number in range(1, 240):
        (library / f"a/{number}.jpg").write_bytes(data + b"\0" * (number % 12))
    assert library.run()["keep"] == 1
    keeper, endings, calls = library.tagged("keep").pop(), history._endings, []
    monkeypatch.setattr(history, "_endings", lambda path: calls.append(path) or endings(path))
    (library / "a").rename(library / "b")
    summary = library.run()
    assert (summary["moved_away"], summary["written"], library.tagged("keep")) == (0, 0, {"b" + keeper[1:]})
    assert len(calls) <= 3 * 240
