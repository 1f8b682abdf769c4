import json

import pytest

from tests.support import wait_until, watching


@pytest.fixture
def shoebox(library, install, tmp_path):
    install("rics.hosts", "shoebox", "Shoebox")
    (file := tmp_path / "shoebox.json").write_text("{}")
    library.fill(4)
    library.configure(keep=2, host={"name": "shoebox", "database": str(file)})
    return file


def test_its_stars_pin_and_it_is_told_the_tags(library, shoebox):
    assert library.run()["notes"] == ["The shoebox was told."]
    starred = min(library.tagged("archive"))
    shoebox.write_text(json.dumps({str(library / starred): 5}))
    assert starred.encode() not in library.rics("list", "--archive").out
    assert library.run()["pinned"] == 1 and library.tag(starred) == "keep"
    told = json.loads(shoebox.with_name("told.json").read_text())
    assert told == {str(library / f"{number:03}.jpg"): library.tag(f"{number:03}.jpg") for number in range(4)}


def test_a_dry_run_tells_it_nothing(library, shoebox):
    assert library.run("--dry-run")["pending"] == 4 and not shoebox.with_name("told.json").exists()


def test_doctor_clean_and_the_daemon_know_it(library, shoebox):
    assert b"shoebox: 4 photos fit." in library.rics("doctor").out
    library.run()
    starred = min(library.tagged("archive"))
    with watching(library) as (passes, _):
        wait_until(passes.read_text)
        shoebox.with_name("new").write_text(json.dumps({str(library / starred): 5}))
        shoebox.with_name("new").replace(shoebox)
        wait_until(lambda: library.tag(starred) == "keep", seconds=50)  # before a timed scan could find it
    assert b"Shake the shoebox." in library.rics("clean").out


def test_the_config_offers_it(unindexed, install):
    install("rics.hosts", "shoebox", "Shoebox")
    unindexed.configure(host="shoe")
    assert (
        "accepted: auto, digikam, darktable, lightroom, photoprism, immich, none or shoebox"
        in unindexed.rics("status").err
    )


def test_one_that_cannot_be_loaded_is_named(unindexed, install):
    install("rics.hosts", "shoebox", "Missing")
    unindexed.configure(host="shoebox")
    result = unindexed.rics("status")
    assert result.status == 1 and "the plug-in 'shoebox' in rics.hosts cannot be loaded" in result.err
