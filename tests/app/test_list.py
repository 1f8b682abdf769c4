"""A decision is checked when it is acted on: by `list`, and as its tag is written."""

import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from rics_plugin.app.passes import pipeline
from rics_plugin.app.passes.apply import Tagging
from rics_plugin.sidecars.xmp.merge import Edit
from rics_plugin.store.decisions import DecisionStore
from rics_plugin.store.state import pass_lock, writing
from tests.support import array, xmp

COPY, KEEPER, OTHER = "000 copy.jpg", "000.jpg", "001 copy.jpg"

STARS = xmp('xmp:Rating="5"')


@pytest.fixture
def twins(library):
    library.fill(2)
    for name in ("000", "001"):
        shutil.copy(library / f"{name}.jpg", library / f"{name} copy.jpg")
    return library


def listed(library, *arguments):
    result = library.rics("list", "--archive", *arguments)
    assert result.status == 0, result.err
    return {os.path.relpath(path, library.root) for path in result.out.decode().splitlines()}, result.err


def writes(name, content):
    return lambda library: (library / name).write_bytes(content)


def tags(name, tag):
    return writes(f"{name}.xmp", xmp(body=array("dc:subject", tag)))


EVENTS = {
    "pinned by its 5 stars": writes(f"{COPY}.xmp", STARS),
    "pinned by your tag": tags(COPY, "rics-always-keep"),
    "(stars)": writes("000 copy.xmp", xmp('xmp:Rating="2"')),
    "(keyword)": tags(COPY, "Grandma"),
    "cannot be read": writes(f"{COPY}.xmp", b"<torn"),
    "always_keep.paths": lambda library: library.configure(always_keep={"paths": [COPY]}),
    f"{COPY} has been excluded": lambda library: library.configure(exclude=[COPY]),
    f"{COPY} has been changed": lambda library: library.add(COPY, 7),
    f"{COPY} is gone": lambda library: (library / COPY).unlink(),
    "beside it, 000 copy.dng": writes("000 copy.dng", b"raw"),
    "beside it, 000 copy.mov": writes("000 copy.mov", b"video"),
    f"{KEEPER}, which is gone": lambda library: (library / KEEPER).unlink(),
    f"{KEEPER}, which has been changed": writes(KEEPER, b""),
    f"{KEEPER}, which has been excluded": lambda library: library.configure(exclude=[KEEPER]),
    "which has been tagged rics-always-archive": tags(KEEPER, "rics-always-archive"),
    "which has been rejected": writes(f"{KEEPER}.xmp", xmp('xmp:Rating="-1"')),
}


@pytest.mark.parametrize("cause", EVENTS)
def test_what_no_longer_holds_is_left_out_with_its_cause(twins, cause):
    twins.run()
    EVENTS[cause](twins)
    files, catalogue = twins.snapshot(), (twins.state / "catalogue.sqlite").read_bytes()
    names, err = listed(twins, "--sidecars")
    assert names == {OTHER, f"{OTHER}.xmp"} and cause in err and str(twins / COPY) in err
    assert [shot["path"] for shot in twins.json("list", "--archive")] == [str(twins / OTHER)]
    assert twins.snapshot() == files and (twins.state / "catalogue.sqlite").read_bytes() == catalogue


def test_a_rewritten_sidecar_or_a_starred_keeper_hides_nothing(twins):
    twins.run()
    (twins / f"{COPY}.xmp").write_bytes((twins / f"{COPY}.xmp").read_bytes() + b"\n")
    (twins / f"{KEEPER}.xmp").write_bytes(STARS)
    with pass_lock(twins.state):
        assert listed(twins) == ({COPY, OTHER}, "")


def test_a_keeper_must_still_hold_what_the_copy_does(twins):
    for name in (COPY, KEEPER):
        tags(name, "Grandma")(twins)
    twins.run()
    (twins / f"{KEEPER}.xmp").unlink()
    assert listed(twins)[0] == {OTHER}


def test_a_dry_run_neither_hides_a_change_nor_is_listed_unchecked(twins):
    twins.run("--dry-run")
    (twins / f"{COPY}.xmp").write_bytes(STARS)
    assert listed(twins, "--dry-run")[0] == {OTHER}
    twins.run()
    assert COPY not in listed(twins, "--dry-run")[0]
    twins.add(OTHER, 7)
    twins.run("--dry-run")
    assert OTHER not in listed(twins)[0]


def test_the_pins_of_the_pass_count_without_its_config(twins):
    twins.configure(state_dir="", always_keep={"tags": ["Family"]}, exclude=["none"])
    twins.run()
    tags(COPY, "Family")(twins)
    result = twins.call("list", "--archive", twins.root)
    assert result.out == bytes(twins / OTHER) + b"\n" and "always_keep.tags" in result.err


@pytest.mark.parametrize(("column", "starred"), [("bundle", 0), ("related", 0), ("related", 1)])
def test_a_pin_takes_its_set_and_its_versions_off_the_list(library, column, starred):
    library.fill(5)
    library.run("--keep", "1")
    with writing(library.state, [str(library.root)]) as catalogue:
        ledger = DecisionStore(catalogue).ledger()
        rows = np.flatnonzero(~ledger.kept)
        ledger.columns[column][rows[: 2 if column == "bundle" else 1]] = ledger.id[rows[1]]
        DecisionStore(catalogue).save_ledger(ledger)
        catalogue.commit()
    names = [os.path.basename(path) for path in ledger[rows].paths]
    (library / f"{names[starred]}.xmp").write_bytes(STARS)
    found, err = listed(library)
    assert found == set(names[2:]) and "belongs with" in err


def test_of_an_older_releases_repeats_only_identical_copies_are_listed(twins):
    with Image.open(twins / "001.jpg") as image:
        image.save(twins / OTHER, quality=60)
    twins.run()
    with writing(twins.state, [str(twins.root)]) as catalogue:
        store = DecisionStore(catalogue)
        store.save_ledger(replace(store.ledger(), raw_stamp=0))
        catalogue.db.execute("DELETE FROM notes WHERE name IN ('settings', 'register')")
        catalogue.commit()
    names, err = listed(twins)
    assert names == {COPY} and "taken for a repeat by an older rics" in err


def test_keepers_that_have_gone_are_not_listed(twins):
    twins.run()
    (twins / KEEPER).unlink()
    assert twins.rics("list", "--keep").out == bytes(twins / "001.jpg") + b"\n"


def test_it_refuses_after_a_refused_pass_until_a_real_one_goes_through(twins, monkeypatch):
    monkeypatch.setattr("rics_plugin.store.lineage.MISSING_COUNT", 0)
    twins.run()
    (twins / KEEPER).unlink()
    assert twins.rics("run").status == 1
    twins.run("--dry-run", "--accept-missing")
    for decision in ("--archive", "--keep"):
        result = twins.rics("list", decision)
        assert (result.status, result.out) == (1, b"") and "not mounted" in result.err
    twins.run("--accept-missing")
    assert listed(twins) == ({OTHER}, "")


def test_it_refuses_after_a_pass_that_was_cut_short(twins, monkeypatch):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    twins.run()
    with monkeypatch.context() as patch:
        patch.setattr(Tagging, "run", interrupt)
        assert twins.rics("run", "--keep", "1").status == 130
    assert "cut short" in twins.rics("list", "--archive").err and "cut short" in twins.json("status")["failure"]
    twins.run("--dry-run")
    assert twins.rics("list", "--archive").status == 1
    twins.run()
    assert twins.rics("list", "--archive").status == 0


@pytest.mark.parametrize("sidecar", [f"{COPY}.xmp", "000 copy.xmp"])
@pytest.mark.parametrize("step", [(Tagging, "run"), (Edit, "write")], ids=["deciding", "writing"])
@pytest.mark.parametrize("rounds", [1, 3])
def test_a_star_that_comes_during_a_pass_is_not_missed(twins, monkeypatch, sidecar, step, rounds):
    original, starred = getattr(*step), []

    def starring(*arguments):
        if not starred:
            starred.append((twins / sidecar).write_bytes(STARS))
        return original(*arguments)

    monkeypatch.setattr(*step, starring)
    monkeypatch.setattr(pipeline, "_MOST_ROUNDS", rounds)
    summary = twins.run()
    if rounds == 1:  # the daemon's next pass follows at once on this count
        assert twins.tag(COPY) is None and summary["still_copying"] == 1
        twins.run()
    assert (twins.tag(COPY), twins.tag(OTHER)) == ("keep", "archive")
