"""Whole passes with Lightroom Classic as the host, and a made-up catalogue."""

import os
import plistlib
import re
import shutil

import pytest

from benchmarks.harness import DATA
from rics_plugin.app.passes.apply import Tagger, Tagging
from rics_plugin.hosts.sqlite import HostsFile
from tests.hosts.lightroom_catalogue import Lrcat
from tests.hosts.lightroom_plugin import needs_lua, update_collections
from tests.support import NOON, exif, needs_data, raw


@pytest.fixture
def lrcat(library, tmp_path):
    made = Lrcat(tmp_path / "lr/Photos.lrcat", library.root)
    library.configure(host={"name": "lightroom", "database": str(made.path)})
    return made


def add_twins(library, lrcat, *stems):
    for stem in stems:
        shutil.copy(library.add(f"{stem}.jpg", ord(stem[0])), library / f"{stem} copy.jpg")
        lrcat.add(f"{stem}.jpg")
        lrcat.add(f"{stem} copy.jpg")


def files_in(folder):
    return {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in folder.iterdir()}


@needs_data
def test_a_raw_gets_the_short_name_and_a_clean_leaves_all_as_it_was(library, lrcat):
    for seed, name in enumerate(("alone.NEF", "pair.CR2", "edited.ARW", "open.dng")):
        (library / name).write_bytes(raw(seed, f"202{seed}:05:01 12:00:00"))
        lrcat.add(name, beside="JPG" if name == "pair.CR2" else None)
    library.add("pair.JPG", 1, exif=exif(NOON.replace("2024", "2021")))
    library.add("plain.jpg", 5)
    shutil.copyfile(DATA / "sidecars/lightroom-2.xmp", library / "edited.xmp")
    before, catalogue = library.snapshot(), files_in(lrcat.path.parent)
    assert library.run()["keep"] == 5
    made = {file.name for file in library.snapshot().keys() - before.keys()}
    assert made == {"alone.xmp", "pair.xmp", "open.dng.xmp", "plain.jpg.xmp"}
    assert all("rics|rics-keep" in (library / name).read_text() for name in (*made, "edited.xmp"))
    after, plugin = library.snapshot(), files_in(library.state / "rics.lrplugin")
    assert library.run("--resync")["written"] == 0 and library.snapshot() == after
    assert files_in(library.state / "rics.lrplugin") == plugin
    assert b"Update the rics collections" in library.rics("clean").out
    assert library.snapshot().keys() == before.keys() and files_in(lrcat.path.parent) == catalogue
    was, now = before[library / "edited.xmp"][0], (library / "edited.xmp").read_bytes()
    assert b"rics" not in now and set(re.split(rb"[\s<>]+", was)) <= set(re.split(rb"[\s<>]+", now))


def test_marks_in_the_catalogue_decide_and_lapse(library, lrcat):
    add_twins(library, lrcat, *"abcde")
    library.configure(host={"database": str(lrcat.path.parent)}, always_keep={"tags": ["Albums/Book"]})
    assert library.run()["hosts"] == ["lightroom"] and len(library.tagged("archive")) == 5
    lrcat.set("a copy.jpg", rating=5.0)
    lrcat.develop("b copy.jpg", "Exposure2012 = 1")
    lrcat.collect("c copy.jpg", "Book")
    lrcat.collect("d copy.jpg", "rics", "rics-always-keep")
    lrcat.tag("e.jpg", "rics", "rics-always-archive")
    library.run()
    assert {f"{stem} copy.jpg" for stem in "abcde"} <= library.tagged("keep") and library.tag("e.jpg") == "archive"
    lrcat.sql("DELETE FROM AgLibraryCollectionImage")
    assert library.run()["pinned"] == 1


def test_an_unchanged_catalogue_is_not_read_again(library, lrcat, monkeypatch):
    add_twins(library, lrcat, "a")
    lrcat.add("LATE.jpg", rating=5.0)
    library.run()
    with monkeypatch.context() as patch:
        patch.setattr(HostsFile, "ask", lambda *_: pytest.fail("the catalogue was read"))
        library.add("late.jpg", 7)
        assert library.run()["pinned"] == 1 and library.rics("list", "--archive").out.endswith(b"a copy.jpg\n")
    lrcat.sql("DELETE FROM Adobe_images WHERE rating")
    assert library.run()["pinned"] == 0


def test_it_is_read_while_lightroom_holds_it(library, lrcat):
    add_twins(library, lrcat, "a")
    with lrcat.held():
        lrcat.set("a copy.jpg", pick=1.0)
        names = os.listdir(lrcat.path.parent)
        assert library.run()["pinned"] == 1 and os.listdir(lrcat.path.parent) == names


def test_stars_hold_when_lightroom_turns_to_another_catalogue(library, home, tmp_path):
    lrcat = Lrcat(tmp_path / "lr/Photos.lrcat", library.root)
    add_twins(library, lrcat, "a")
    lrcat.set("a copy.jpg", rating=5.0)
    (settings := home / "Library/Preferences/com.adobe.LightroomClassicCC7.plist").parent.mkdir(parents=True)
    for current in (lrcat, Lrcat(tmp_path / "lr/Clients.lrcat", tmp_path / "lr")):
        settings.write_bytes(plistlib.dumps({"libraryToLoad20": str(current.path)}))
        assert library.run()["pinned"] == 1
    lrcat.path.rename(lrcat.path.with_name("Photos-v13.lrcat"))
    settings.write_bytes(plistlib.dumps({"libraryToLoad20": str(lrcat.path.with_name("Photos-v13.lrcat"))}))
    assert library.run()["pinned"] == 1


@pytest.mark.parametrize("step", [(Tagger, "apply"), (Tagging, "_jobs")])
def test_a_star_counts_during_a_pass_and_for_the_list(library, lrcat, monkeypatch, step):
    add_twins(library, lrcat, "a", "b")
    original = getattr(*step)
    monkeypatch.setattr(*step, lambda *arguments: lrcat.set("a copy.jpg", rating=5.0) or original(*arguments))
    library.run()
    assert library.tagged("archive") == {"b copy.jpg"}
    lrcat.set("b copy.jpg", rating=4.0)
    result = library.rics("list", "--archive")
    assert not result.out and "its 4 stars" in result.err


@pytest.mark.parametrize(
    ("harm", "cause"),
    [
        (lambda own: own.path.unlink(), "No such file"),
        (lambda own: own.path.write_bytes(b"no database" * 99), "not a database"),
        (lambda own: own.sql("DROP TABLE AgLibraryKeywordImage"), "no such table"),
        (lambda own: own.sql("UPDATE AgLibraryRootFolder SET absolutePath = 'F:/photos/'"), "now has none"),
    ],
)
def test_stars_do_not_lapse_with_their_catalogue(library, home, harm, cause):
    lrcat = Lrcat(home / "Pictures/Lightroom/Photos.lrcat", library.root)
    add_twins(library, lrcat, "a")
    lrcat.set("a copy.jpg", rating=5.0)
    assert library.run()["hosts"] == ["lightroom"]
    before = library.snapshot()
    harm(lrcat)
    result = library.rics("run")
    assert result.status == 1 and f"{lrcat.path}: " in result.err and cause in result.err
    assert "A real run would stop" in library.rics("run", "--dry-run").err and library.snapshot() == before
    library.configure(host={"name": "lightroom", "writes_metadata": True})
    assert library.run()["pinned"] == 0


def test_the_pass_and_the_doctor_say_what_is_missing(library, lrcat):
    def findings():
        return library.rics("doctor").out.decode()

    add_twins(library, lrcat, "a")
    lrcat.sql("UPDATE AgLibraryRootFolder SET absolutePath = 'D:/Photos/'")
    assert "set host.paths" in library.run()["notes"][0] and "has none of these photos" in findings()
    library.configure(host={"database": str(lrcat.path), "paths": {str(library.root): "D:\\Photos"}})
    library.add("new.jpg", 3)
    assert "has 2 of 3 photo files" in findings() and "has not been made yet" in findings()
    library.run("--dry-run")
    plugin = str(library.state / "rics.lrplugin")
    assert not os.path.exists(plugin) and plugin in library.run()["notes"][0] and plugin in findings()
    assert not library.run()["notes"]
    lrcat.path.write_bytes(b"no database" * 99)
    assert "not a database" in findings() and library.rics("doctor").status == 1


@needs_lua
def test_the_plug_in_shows_each_choice_until_the_clean(library, lrcat):
    odd = 'b "]] é\\\n'
    add_twins(library, lrcat, "a", odd)
    photos = {name: {"uuid": lrcat.uuid(name)} for name in lrcat.images}

    def shown():
        before = {"rics/rics-keep": list(photos), "rics/rics-archive": list(photos)}
        found = update_collections(library.state / "rics.lrplugin", photos, before)
        return found["rics/rics-keep"], found["rics/rics-archive"]

    library.run()
    assert shown() == ({"a.jpg", f"{odd}.jpg"}, {"a copy.jpg", f"{odd} copy.jpg"})
    photos["a copy.jpg"]["lastEditTime"] = 800_000_000.5
    assert shown()[1] == {f"{odd} copy.jpg"}
    lrcat.set("a copy.jpg", touchTime=800_000_000.5)
    library.run()
    assert shown() == (library.tagged("keep"), library.tagged("archive")) and len(shown()[1]) == 2
    library.run("--keep", "1")
    assert shown() == (library.tagged("keep"), library.tagged("archive")) and len(shown()[1]) == 3
    library.json("clean", "--dry-run")
    assert shown()[0]
    library.json("clean")
    assert shown() == (set(), set())
    library.run()
    assert shown() == (library.tagged("keep"), library.tagged("archive"))
