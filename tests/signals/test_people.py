"""Names in interests, about, always_keep and search, and the photos that people and folders are owed."""

from pathlib import Path

import pytest

from benchmarks import best
from benchmarks.bursts import exif_at
from benchmarks.harness import workspace
from rics_plugin.core.marks import Marks
from rics_plugin.signals.taste.about import read_about
from rics_plugin.signals.taste.people import find_names, name_words
from tests.support import name_people, needs_data

NAMES = {"Mia Berg", "Mia Cole", "Tom", "Zoë", "Rose", "Will", "Anne-Marie Lake"}
MIAS = ("Mia Berg", "Mia Cole")


@pytest.mark.parametrize(
    ("phrase", "people", "rest"),
    [
        ("mia", (MIAS,), ""),
        ("mia cole", (("Mia Cole",),), ""),
        ("zoe", (("Zoë",),), ""),
        ("anne marie", (("Anne-Marie Lake",),), ""),
        ("mia and tom", (MIAS, ("Tom",)), ""),
        ("kids mia", (MIAS,), ""),
        ("tom at the beach", (("Tom",),), "beach"),
        ("tom's birthday", (("Tom",),), "birthday"),
        ("rose", (("Rose",),), ""),
        ("aunt rose", (("Rose",),), ""),
        ("rose garden", (), "rose garden"),
        ("lake", (), "lake"),
    ],
)
def test_a_phrase_names_people(phrase, people, rest):
    assert find_names(phrase, NAMES) == (people, rest)


@pytest.mark.parametrize(
    ("text", "scores"),
    [
        ("I love Will and Zoë", {"will": 1, "zoë": 1}),
        ("Mia and Tom matter most", {"mia": 1, "tom": 1}),
        ("Mia, Tom", {"mia": 0.7, "tom": 0.7}),
        ("I will never delete dogs", {"dogs": 1}),
    ],
)
def test_sentences_know_the_names(text, scores):
    assert read_about(text, name_words(NAMES)).scores == scores


def test_tags_under_people_are_names():
    tags = {"People", "People/Family", "People/Family/Mia", "People/Unknown", "Places/Rome", "people/tom"}
    assert Marks(tags=frozenset(tags), names=frozenset({"Tom"})).people == ["Mia", "Tom"]


def test_a_loved_person_is_kept_found_and_pinned_with_no_download(library, no_phrases):
    library.fill(30)
    hers = {f"{number:03}.jpg" for number in range(0, 30, 3)}
    for name in hers:
        name_people(library / name, "Mia Berg", *["Tom"] * (name == "003.jpg"))
    for settings in ({"about": "I love my daughter Mia"}, {"interests": {"mia": 1}}, {"always_keep": {"tags": "Mia"}}):
        library.configure(keep=11, **settings)
        library.run("--afresh")
        assert hers < library.tagged("keep")
    assert {Path(shot["path"]).name for shot in library.json("search", "Mia")} == hers
    assert [Path(shot["path"]).name for shot in library.json("search", "Mia and Tom")] == ["003.jpg"]

    library.configure(keep=11, interests={"Mia": 1})
    library.run("--afresh")
    name_people(library / (late := min(library.tagged("archive"))), "Mia Berg")
    assert library.run()["written"] == 2 and library.tagged("keep") == hers | {late}


def test_each_event_folder_and_named_person_keeps_a_photo(library):
    for number in range(20):
        library.add(f"trip/{number}.jpg", 5 * number, exif=exif_at(600 * number + 86400 * (number >= 10)))
    for number, name in ((1, "Mia"), (2, "Tom"), (11, "Mia")):
        name_people(library / f"trip/{number}.jpg", name)
    library.add("scans/old.jpg", 200)
    library.add("ab/cd/stray.jpg", 205)
    library.run("--keep", "6")
    assert library.tagged("keep") >= {"trip/1.jpg", "trip/2.jpg", "trip/11.jpg", "scans/old.jpg"}
    assert "the only photo of Mia that day" in library.json("explain", "trip/11.jpg")["explanation"]
    assert "one photo kept of its folder" in library.json("explain", "scans/old.jpg")["explanation"]


@needs_data
def test_my_kids_are_the_named_people_whose_photos_show_children(model):
    with workspace() as work:
        assert next(best.kids_archived(work, count=12, others=40)) == ("I love my kids", 0)
        assert work.rics("status")["interests"][0]["people"] == ["Mia Berg", "Tom Berg"]
