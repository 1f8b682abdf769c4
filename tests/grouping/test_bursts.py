"""Bursts, sets and accidents, through the command."""

import shutil
from pathlib import Path

import pytest
from PIL import Image, ImageDraw

from benchmarks.bursts import blurred, lit
from benchmarks.repeats import look_alikes
from rics_plugin.signals.evidence import Evidence
from tests.scenes import SCENE, shoot, view
from tests.support import array, exif, picture, xmp


def shaky_burst(library):
    shoot(library, [lit(blurred(view(0), 1.2), 1.15), lit(view(1), 0.85), blurred(view(2), 5), blurred(view(3), 1.2)])


@pytest.mark.parametrize("budget", ["auto", "1"])
def test_the_sharp_frame_wins_over_lighter_ones(library, budget):
    shaky_burst(library)
    assert library.run("--keep", budget)["repeats"] == 3
    assert library.tagged("keep") == {"1.jpg"}


def test_frames_are_inspected_once_and_moving_them_away_changes_nothing(library, monkeypatch):
    shaky_burst(library)
    library.run()
    monkeypatch.setattr(Evidence, "_inspector", lambda self: pytest.fail("looked at again"))
    library.move_archive_away()
    shoot(library, [picture(2, (1600, 1200))], name="new", start=600)
    assert library.run()["written"] == 1
    assert library.tagged("keep") == {"1.jpg", "new0.jpg"}


def test_a_sharper_frame_that_arrives_late_takes_the_place(library):
    shoot(library, [blurred(view(0), 2)])
    library.fill(3, first=10)
    library.run("--keep", "4")
    shoot(library, [view(1)], name="late", start=1)
    library.run("--keep", "4")
    assert library.tagged("archive") == {"0.jpg"}


def test_the_best_take_stays_and_so_does_any_on_which_the_user_has_worked(library):
    shoot(library, [view(0), *(blurred(view(number), 2) for number in range(1, 7))])
    series = array("dc:subject", "Holiday")
    marks = ["", 'xmp:Rating="1"', 'crs:HasSettings="True"', 'xmp:Label="Red"', "", ""]
    for number, mark in enumerate(marks):
        caption = array("dc:description", "First steps", form="Alt") if number == 4 else ""
        (library / f"{number}.jpg.xmp").write_bytes(xmp(mark, series + caption))
    library.run()
    assert library.tagged("archive") == {"5.jpg", "6.jpg"}
    assert "you have worked on this one: it has a caption" in library.json("explain", "4.jpg")["explanation"]


def test_a_sharpened_export_does_not_displace_its_original(library):
    shoot(library, [blurred(view(), 1.5)])
    view().save(library / "export.jpg", quality=100, exif=exif("2024:05:01 00:00:00", Software="darktable"))
    library.run()
    assert library.tagged("keep") == {"0.jpg", "export.jpg"}


def test_a_soft_background_is_no_blur(library):
    subject = Image.new("L", SCENE.size)
    ImageDraw.Draw(subject).ellipse((500, 300, 1200, 1000), 255)
    scenes = [blurred(SCENE, 1.5), Image.composite(blurred(SCENE, 3), SCENE, subject)]
    scenes.append(Image.composite(SCENE, blurred(SCENE, 8), subject))
    shoot(library, [view(number, scene) for number, scene in enumerate(scenes)])
    library.run()
    assert library.tagged("keep") == {"2.jpg"}


def test_the_well_exposed_frame_wins(library):
    shoot(library, [lit(view(number), factor) for number, factor in enumerate((0.6, 1, 0.65))])
    library.run()
    assert library.tagged("keep") == {"1.jpg"}


@pytest.mark.parametrize(("gap", "kept"), [(1, 1), (8, 3)])
def test_a_moving_subject_is_a_burst_only_in_quick_succession(library, gap, kept):
    frames = [view() for _ in range(3)]
    for number, frame in enumerate(frames):
        frame.paste(picture(7, (300, 400)), (400 + 250 * number, 500))
    shoot(library, frames, gap)
    assert library.run()["keep"] == kept


def test_a_slow_pan_does_not_chain_into_one_group(library):
    wide = picture(1, (2400, 1800))
    shoot(library, [wide.crop((left, 600, left + 800, 1200)) for left in range(0, 1600, 80)], gap=0.2)
    library.run()
    takes = [[int(Path(shot[key]).stem) for key in ("path", "stand_in")] for shot in library.json("list", "--archive")]
    # Each frame is a tenth further on, and two tenths are another view. So a keeper covers only those next to it.
    assert {abs(take - keeper) for take, keeper in takes} == {1} and len(takes) >= 8


def test_pages_and_screens_in_quick_succession_are_no_burst(library):
    for number, (_, images) in enumerate(look_alikes(SCENE)):
        shoot(library, images[:3], name=f"{number}-", start=600 * number)
    assert library.run()["archive"] == 0


def stack():
    for top in range(0, 1200, 300):
        frame = blurred(view(), 3)
        frame.paste(view().crop((0, top, 1600, top + 300)), (0, top))
        yield frame


@pytest.mark.parametrize(
    ("frames", "biases"),
    [
        (lambda: [lit(view(), factor) for factor in (1, 0.9, 1.1)], (0, -0.3, 0.3)),
        (lambda: [lit(view(), factor) for factor in (0.7, 0.45, 1.1)], None),
        (lambda: [SCENE.crop((left, 200, left + 700, 1100)) for left in (0, 350, 700)], None),
        (stack, None),
        (lambda: list(stack())[::2], None),
    ],
    ids=["bracket", "bracket by hand", "panorama", "focus stack", "stack of two"],
)
def test_sets_stay_whole(library, frames, biases):
    shoot(library, frames := list(frames()), name="set/", biases=biases)
    shutil.copy(library / "set/1.jpg", library / "a copy of one.jpg")
    library.fill(6, first=10)
    assert library.run()["sets"] == 1
    assert library.tagged("archive") == {"a copy of one.jpg"}
    for budget in (7, 5, 1):
        assert library.run("--keep", budget)["keep"] == budget
        assert sum(name.startswith("set/") for name in library.tagged("keep")) in (0, len(frames))
    (library / "set/0.jpg.xmp").write_bytes(xmp('xmp:Rating="5"'))
    library.run("--keep", len(frames), "--afresh")
    assert library.tagged("keep") == {f"set/{number}.jpg" for number in range(len(frames))}
