"""What is no take: other people, scans with one date, time-lapses. And what is."""

import shutil
from pathlib import Path

import pytest
from PIL import ImageDraw

from benchmarks.best import FACE_MODEL
from benchmarks.bursts import blurred, exif_at, lit
from benchmarks.harness import DATA
from benchmarks.repeats import text_page
from tests.scenes import shoot, view
from tests.support import exif, needs_data, picture


def with_person(frame, shirt, height, left=750):
    draw, width = ImageDraw.Draw(frame), height // 8
    draw.ellipse((left - width // 2, 1000 - height, left + width // 2, 1000 - height + width), (240, 200, 170))
    draw.rectangle((left - width, 1000 - height + width, left + width, 1000), shirt)
    return frame


@pytest.mark.parametrize(("gap", "height"), [(None, 200), (1, 200), (20, 450)])
def test_other_people_in_front_of_one_backdrop_all_stay(library, gap, height):
    for number, shirt in enumerate(["red", "navy", "white", None]):
        frame = with_person(view(number % 2), shirt, height) if shirt else view(number % 2)
        frame.save(library / f"{number}.jpg", exif=exif_at(gap * number) if gap else b"")
    assert library.run()["archive"] == 0


def test_the_same_person_a_second_later_is_a_take(library):
    shoot(library, [with_person(view(number), "red", 450, 750 + 30 * number) for number in range(3)])
    assert library.run()["archive"] == 2
    found = library.json("explain", library / library.tagged("archive").pop())
    assert (found["relation"], found["related_to"]) == ("take", found["stand_in"])


def test_times_seconds_apart_make_takes_even_of_a_crop(library):
    shoot(library, [view(), blurred(view(), 1.5).crop((20, 20, 1580, 1180))], gap=2)
    library.run()
    assert library.tagged("archive") == {"1.jpg"}


@pytest.mark.parametrize("name", ["1.tif", "1.psd"])
def test_a_take_stays_with_an_edit_that_has_its_name(library, name):
    shoot(library, [view(0), blurred(view(1), 2), blurred(view(2), 2)])
    view(1).convert("L").save(library / name, "TIFF", exif=exif("2024:05:01 00:00:01", Software="Photoshop"))
    library.run()
    assert library.tagged("archive") == {"2.jpg"}


def test_a_damaged_take_never_wins(library):
    shoot(library, [view(0), blurred(view(1), 1.5), blurred(view(2), 4)])
    data = (library / "0.jpg").read_bytes()
    (library / "0.jpg").write_bytes(data[:-40] + data[-2:])
    library.run()
    assert library.tagged("keep") == {"0.jpg", "1.jpg"}


@pytest.mark.parametrize("date", ["1985:01:01 12:00:00", "2003:05:17 10:15:00"])
def test_one_date_on_a_batch_of_scans_makes_no_burst(library, date):
    for number in range(3):
        frame = view(number)
        frame.paste(picture(7, (300, 400)), (400 + 250 * number, 500))
        frame.save(library / f"{number}.jpg", exif=exif(date))
        text_page(number, 30).save(library / f"letter {number}.jpg", exif=exif(date))
    assert library.run()["archive"] == 0


@pytest.mark.parametrize("gap", [1, 5, 600])
def test_a_time_lapse_stays_whole(library, gap):
    scene = view().reduce(2)
    for number in range(9):
        frame = lit(scene, 1 - number / 100)
        ImageDraw.Draw(frame).ellipse((100 + 8 * number, 50, 160 + 8 * number, 90), "white")
        frame.save(library / f"lapse/{number}.jpg", exif=exif_at(7 + gap * number))
    library.fill(6, first=10)
    summary = library.run()
    assert (summary["archive"], summary["sets"]) == (0, 1)
    assert library.json("explain", library / "lapse/4.jpg")["relation"] == "time-lapse"
    library.run("--keep", "11")
    assert sum(name.startswith("lapse") for name in library.tagged("keep")) in (0, 9)


def test_a_long_burst_by_hand_is_no_time_lapse(library):
    shoot(library, [view(number).reduce(2) for number in range(10)])
    summary = library.run()
    assert (summary["sets"], summary["keep"]) == (0, 1)


@needs_data
def test_real_series_are_thinned_by_a_third_and_hold_no_set(library):
    shutil.copytree(DATA / "takes", library.root, dirs_exist_ok=True, copy_function=shutil.copyfile)
    library.configure(face_model=FACE_MODEL)
    summary = library.run("--dry-run")
    assert summary["archive"] >= summary["photos"] / 3 and summary["sets"] == 0
    with_people = {f"{number}.jpg" for number in (10, 11, 12)}
    for shot in library.json("list", "--archive", "--dry-run"):
        assert Path(shot["path"]).parent == Path(shot["stand_in"]).parent, "covered by another series"
        if Path(shot["path"]).parent.name == "forest":
            assert len({Path(shot[key]).name in with_people for key in ("path", "stand_in")}) == 1
