"""Budgets, events and samplers, through the command."""

import shutil

import numpy as np
import pytest
from PIL import Image

from benchmarks.bursts import blurred
from benchmarks.repeats import shifted
from tests.scenes import shoot
from tests.support import exif, picture, xmp


@pytest.mark.parametrize("sampler", ["default", "paper"])
def test_accidents_go_first_under_a_budget_unless_starred(library, sampler):
    library.fill(8, first=10)
    noise = np.random.default_rng(0).integers(0, 14, (240, 320, 3), np.uint8)
    shoot(library, [Image.fromarray(noise), blurred(picture(2), 6), Image.new("RGB", (320, 240), "white")], gap=600)
    blurred(picture(3), 6).save(library / "meant.jpg", xmp=xmp('xmp:Rating="2"'))
    assert library.run()["archive"] == 0
    library.configure(keep=9, sampler=sampler)
    library.run()
    assert library.tagged("archive") == {"0.jpg", "1.jpg", "2.jpg"}


def test_missing_and_absurd_dates_do_no_harm(library):
    library.fill(6, first=10)
    library.run("--keep", "3")
    expected = library.tagged("keep")
    shutil.rmtree(library.state)
    for sidecar in library.snapshot("*.xmp"):
        sidecar.unlink()
    dates = [
        "0000:00:00 00:00:00",
        "1970:01:01 00:00:01",
        "2099:01:01 00:00:00",
        "2020:13:45 24:61:00",
        " ",
        "1904:01:01",
    ]
    for seed, date in enumerate(dates, 10):
        library.add(f"{seed:03}.jpg", seed, exif=exif(date))
    library.run("--keep", "3")
    assert library.tagged("keep") == expected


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


def test_each_sampler_acts_at_once_and_repeats_itself(library):
    library.fill(30)
    choices = []
    for sampler in ("default", "paper", "random", "paper", "random"):
        library.configure(keep=10, sampler=sampler)
        assert library.run()["keep"] == 10
        choices.append(frozenset(library.tagged("keep")))
    assert len(set(choices)) == 3 and choices[1:3] == choices[3:]
