"""Phrases, sentences, examples and samplers, through the command."""

import shutil

import pytest

from tests.support import needs_data, picture


def triangles(library):
    return sum(int(name[-7:-4]) % 5 == 0 for name in library.tagged("keep"))


def test_status_shows_how_everything_was_read(library):
    library.fill(3)
    about = "I love Dogs and the outdoors, but not cars. I grew up on a sheep farm in Wales."
    library.configure(keep=2, about=about, interests={"Photos of People": 0.5, "car": 0.2, "anmal": 1, "<b>'x": -1})
    summary = library.run()
    assert {(own["name"], own["kind"], own["score"]) for own in summary["interests"]} == {
        ("dog", "category", 1),
        ("outdoors", "phrase", 1),
        ("person", "category", 0.5),
        ("car", "category", 0.2),
        ("anmal", "phrase", 1),
        ("<b>'x", "phrase", -1),
    }
    status = library.rics("status").out.decode()
    for expected in ("more +1.00  dogs (category dog)", "none match", "Did you mean 'animal'?", "sheep farm", "(PI)"):
        assert expected in status


@needs_data
def test_real_clutter_is_archived_first(library):
    library.add_subjects(6, "flowers", "forest", "sea", "buildings")
    clutter = library.add_subjects(4, "screenshot", "document", "receipt")
    library.configure(keep=24, interests={"screenshots": -1, "document": -1})
    library.run()
    assert library.tagged("archive") == clutter


@pytest.mark.parametrize("network", ["default", "resnet18.a1_in1k"])
def test_examples_from_outside_the_library_steer_any_model(library, tmp_path, network):
    library.fill(40)
    (tmp_path / "shown").mkdir()
    for seed in range(100, 120, 5):
        picture(seed).save(tmp_path / f"shown/{seed}.jpg")
    (tmp_path / "shown/broken.jpg").write_text("no picture")
    kept = []
    for name in ("like", "unlike"):
        library.configure(keep=8, focus=1, model=network, examples={name: "shown"})
        assert "broken.jpg" in library.run()["notes"][0]
        kept.append(triangles(library))
    assert kept[0] >= 6 and kept[1] == 0, "of 8 keepers, where chance gives one or two"
    assert not list((tmp_path / "shown").glob("*.xmp"))
    assert library.run()["written"] == 0


def test_examples_that_were_archived_and_moved_away_still_count(library):
    library.fill(30)
    for seed in range(100, 120, 5):
        library.add(f"dull/{seed}.jpg", seed)
    library.configure(keep=10, focus=1, examples={"unlike": ["dull"]})
    library.run()
    library.move_archive_away()
    shutil.rmtree(library / "dull")
    assert library.run()["written"] == 0
    library.fill(10, first=200)
    library.run()
    assert triangles(library) == 0


def test_a_missing_example_is_refused_before_the_indexing(unindexed):
    unindexed.fill(1)
    unindexed.configure(examples={"like": ["gardn"]})
    result = unindexed.rics("run")
    assert result.status == 2 and "examples.like" in result.err and "gardn" in result.err
    assert unindexed.json("status")["indexed"] == 0
