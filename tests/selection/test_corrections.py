"""A correction changes only that photo."""

import os
import shutil

import pytest
from PIL import Image, ImageOps

from benchmarks.bursts import blurred
from tests.scenes import shoot, view
from tests.support import array, picture, xmp

STARS = xmp('xmp:Rating="5"')

ARCHIVE = xmp(body=array("dc:subject", "rics-always-archive"))


def decided(library, which, *options):
    return {os.path.relpath(shot["path"], library.root) for shot in library.json("list", f"--{which}", *options)}


def mark(library, names, sidecar):
    for name in names:
        (library / f"{name}.xmp").write_bytes(sidecar)


@pytest.mark.parametrize("budget", ["30%", "200kb"])
@pytest.mark.parametrize("in_config", [False, True])
def test_pins_after_a_dry_run_are_kept_on_top_of_what_it_showed(library, budget, in_config):
    library.fill(30)
    library.run()
    library.run("--keep", budget, "--dry-run")
    shown, pins = decided(library, "keep", "--dry-run"), sorted(decided(library, "archive", "--dry-run"))[:5]
    if in_config:
        library.configure(always_keep={"paths": pins})
    else:
        mark(library, pins, STARS)
    library.run()  # as the daemon would, under its own budget
    for options in (["--dry-run"], [], []):
        summary = library.run("--keep", budget, *options)
        assert decided(library, "keep", *options) == shown | set(pins)
        assert summary["on_top"] == 5 and "is exceeded by" in summary["notes"][0]
    assert summary["over_budget"] == (5 if budget == "30%" else summary["keep_bytes"] - 200_000)


def test_a_first_choice_has_its_pins_inside_the_budget_and_so_has_a_fresh_one(library):
    library.fill(20)
    library.run()
    mark(library, ["000.jpg", "001.jpg"], STARS)
    library.configure(keep=6)
    assert library.run()["keep"] == 6
    mark(library, sorted(library.tagged("archive"))[:2], STARS)
    assert library.run()["keep"] == 8
    library.run("--afresh", "--dry-run")
    assert library.run()["keep"] == 8
    summary = library.run("--afresh")
    assert (summary["keep"], summary["pinned"], summary["over_budget"]) == (6, 4, 0)


def test_taking_a_correction_back_restores_the_choice(library):
    library.fill(20)
    library.configure(keep=6)
    library.run()
    kept = library.tagged("keep")
    pinned, dropped = min(library.tagged("archive")), min(kept)
    mark(library, [pinned], STARS)
    mark(library, [dropped], ARCHIVE)
    library.run()
    assert library.tagged("keep") == kept - {dropped} | {pinned}
    assert "on top of the budget" in library.json("explain", library / pinned)["explanation"]
    mark(library, [pinned, dropped], xmp())
    library.run()
    assert library.tagged("keep") == kept


def test_the_place_of_a_keeper_that_the_user_archived_stays_empty_after_it_is_moved(library):
    library.fill(20)
    library.configure(keep=6)
    library.run()
    dropped, *others = sorted(library.tagged("keep"))
    mark(library, [dropped], ARCHIVE)
    library.run()
    (library / dropped).unlink()
    library.run()
    assert library.tagged("keep") == set(others)


def test_a_copy_takes_over_when_its_archived_source_has_left(library):
    library.fill(4, first=10)
    shutil.copy(library.add("a.jpg", 0), library / "b.jpg")
    mark(library, ["010.jpg"], STARS)
    library.run("--keep", "2")
    library.configure(always_keep={"paths": ["011.jpg"]})
    library.run("--keep", "3", "--afresh")
    gone = min(library.tagged("archive") & {"a.jpg", "b.jpg"})
    (library / gone).unlink()
    assert library.run("--keep", "auto")["archive"] == 0


def test_pinning_every_keeper_changes_nothing(library):
    library.fill(12)
    library.configure(keep=3)
    library.run()
    mark(library, kept := library.tagged("keep"), STARS)
    library.run()
    assert library.tagged("keep") == kept


@pytest.mark.parametrize("budget", ["auto", "3"])
def test_stars_on_an_archived_copy_or_take_cost_no_keeper_its_place(library, budget):
    shoot(library, [view(0), blurred(view(1), 2)])
    shutil.copy(library.add("a.jpg", 5), library / "b.jpg")
    library.add("c.jpg", 6)
    library.configure(keep=budget)
    library.run()
    assert library.tagged("archive") == {"1.jpg", "b.jpg"}
    mark(library, ["1.jpg", "b.jpg"], STARS)
    assert library.run()["archive"] == 0


def test_a_caption_on_an_archived_copy_costs_no_keeper_its_place(library):
    library.fill(3, first=10)
    picture(0, (1000, 750)).save(library / "a.jpg", quality=92)
    Image.open(library / "a.jpg").reduce(2).save(library / "small.jpg")
    library.configure(keep=4)
    library.run()
    mark(library, ["small.jpg"], xmp(body=array("dc:description", "At the lake", form="Alt")))
    summary = library.run()
    assert (summary["archive"], summary["over_budget"]) == (0, 1)
    for budget in (3, 2, 1):
        library.run("--keep", budget)
        assert library.tag("a.jpg") == library.tag("small.jpg")


def test_a_pin_brings_its_source_and_versions_on_top(library):
    library.fill(6, first=10)
    picture(0, (1000, 750)).save(library / "a.jpg", quality=92)
    ImageOps.crop(Image.open(library / "a.jpg"), 40).save(library / "a-edited.jpg")
    Image.open(library / "a.jpg").reduce(2).save(library / "small.jpg")
    library.configure(keep=1)
    library.run()
    kept = library.tagged("keep")
    mark(library, ["small.jpg"], STARS)
    assert library.run()["over_budget"] == 3
    assert library.tagged("keep") == kept | {"a.jpg", "a-edited.jpg", "small.jpg"}


@pytest.mark.parametrize("budget", ["auto", "4"])
def test_what_a_photo_covered_gets_a_new_keeper_when_the_user_archives_it(library, budget):
    shoot(library, [view(0), blurred(view(1), 1.5), blurred(view(2), 4)])
    library.fill(8, first=10)
    library.configure(keep=budget)
    library.run()
    kept = library.tagged("keep")
    assert "0.jpg" in kept
    mark(library, ["0.jpg"], ARCHIVE)
    library.run()
    assert library.tagged("keep") == kept - {"0.jpg"} | {"1.jpg"}
