"""A pass that looks only at what changed must end where one that looks at everything would."""

import os
import random
import shutil

import pytest

from benchmarks.bursts import blurred
from rics_plugin.app.passes.survey import Surveyor
from rics_plugin.core.errors import RicsError
from rics_plugin.signals.similarity import space
from tests.internals import hinted
from tests.scenes import shoot, view
from tests.support import array, xmp


def test_hints_and_config_edits_leave_nothing_for_a_full_pass_to_do(library, monkeypatch):
    monkeypatch.setattr(space, "ALWAYS_FRESH_BELOW", 0)
    monkeypatch.setattr("rics_plugin.library.index.FAMILIES_AT_ONCE", 3)
    library.fill(30, folder="a")
    shoot(library, [blurred(view(0), 2)])
    dice, settings = random.Random(0), {"keep": "40%"}
    library.configure(**settings)
    library.run()

    def rate():
        sidecar = library / f"{dice.choice(sorted(library.tagged('archive')))}.xmp"
        sidecar.write_bytes(xmp(f'xmp:Rating="{dice.choice([3, 5])}"', array("dc:subject", "Family")))
        return [sidecar]

    def copy():
        source = dice.choice(sorted(library.tagged("keep") - {"0.jpg"}))
        return [shutil.copy(library / source, library / f"b/{dice.random()}.jpg")]

    def delete():
        os.unlink(photo := library / dice.choice(sorted(library.tagged("keep"))))
        return [photo]

    def sharper():
        shoot(library, [view(1)], name="late", start=1)
        return [library.root]

    def edit(**changed):
        settings.update(changed)
        library.configure(**settings)
        return []

    steps = [rate, copy, sharper, rate, delete, rate, copy]
    for pins in ({"min_rating": 3}, {"tags": ["family"]}, {"paths": ["./a/001.jpg", "02*"]}, {}):
        steps.append(lambda pins=pins: edit(always_keep=pins))
    steps += [lambda: edit(exclude=["00*"]), lambda: edit(keep="60%"), lambda: edit(exclude=[]), delete]
    for step in steps:
        summary = hinted(library, *step())
        shots = [library.json("list", which) for which in ("--keep", "--archive")]
        assert summary["keep"] == len(library.tagged("keep")) and summary["archive"] == len(library.tagged("archive"))
        assert library.run("--resync")["written"] == 0
        assert [library.json("list", which) for which in ("--keep", "--archive")] == shots
        if step is sharper:
            assert library.json("explain", "0.jpg")["related_to"] == str(library / "late0.jpg")


def test_what_has_not_changed_is_not_looked_at(library, monkeypatch):
    library.fill(6)
    library.run()
    surveyed, shots = set(), Surveyor.shots
    monkeypatch.setattr(
        Surveyor, "shots", lambda self, part, visit: surveyed.update(part.contents) or shots(self, part, visit)
    )
    assert library.run()["written"] == 0 and not surveyed
    new, _ = library.add("new.jpg", 7), library.add("unannounced.jpg", 8)
    assert hinted(library, new)["photos"] == 7 and surveyed == {str(new)}
    assert library.run()["photos"] == 8


def test_one_hint_of_a_vanishing_disk_is_not_taken_for_a_deletion(library):
    library.fill(25, folder="disk")
    library.run()
    shutil.rmtree(library / "disk")
    with pytest.raises(RicsError, match="25 of 25 kept photos are missing"):
        hinted(library, library.root / "disk/000.jpg")


def test_stars_set_between_the_scan_and_the_write_are_seen_by_the_next_pass(library, monkeypatch):
    library.fill(4)
    library.run("--dry-run", "--keep", "2")
    photo, shots = library.json("list", "--archive", "--dry-run")[0]["path"], Surveyor.ledger

    def starring(*arguments):
        found = shots(*arguments)
        (library / f"{photo}.xmp").write_bytes(xmp('xmp:Rating="5"'))
        return found

    with monkeypatch.context() as patch:
        patch.setattr(Surveyor, "ledger", starring)
        library.run("--keep", "2")
    assert library.run("--keep", "2")["pinned"] == 1 and library.tag(photo) == "keep"


@pytest.mark.parametrize("damage", ["noise", "cut", "gone"])
def test_a_damaged_cache_changes_nothing(library, damage):
    library.fill(12)
    library.run("--keep", "6")
    expected = library.run("--keep", "4", "--dry-run")["information_retained"], library.json("explain", "000.jpg")
    for file in list((library.state / "cache").glob("*/*")):
        data = file.read_bytes()
        file.write_bytes(random.Random(0).randbytes(len(data)) if damage == "noise" else data[: len(data) // 2])
    if damage == "gone":
        shutil.rmtree(library.state / "cache")
    assert library.json("explain", "000.jpg") == expected[1]
    assert library.run("--keep", "4")["information_retained"] == expected[0]


def test_two_spellings_of_one_pinned_path_both_match(library):
    library.fill(2)
    library.configure(always_keep={"paths": ["./000.jpg", str(library / "000.jpg")]})
    summary = library.run()
    assert (summary["pinned"], summary["notes"]) == (1, [])
