"""With the real digiKam."""

import os
import re
import shutil
import sqlite3

import pytest
from PIL import Image

from rics_plugin.app.passes.apply import Tagging
from rics_plugin.sidecars.xmp.merge import Edit
from tests.hosts.programs import DIGIKAM_7, DIGIKAM_8, OURS, Digikam
from tests.support import DATA, NOON, array, exif, needs_data, wait_until, watching, xmp

pytestmark = needs_data
in_both_versions = pytest.mark.parametrize("digikam", [DIGIKAM_7, DIGIKAM_8], indirect=True)
in_version_8 = pytest.mark.parametrize("digikam", [DIGIKAM_8], indirect=True)

DEFAULTS = {"READ_SIDECARS": 0, "RESCAN": 0, "CLEAN": 0}


@pytest.fixture(params=[DIGIKAM_7])
def digikam(request, library, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "digikam/home/.config"))
    return Digikam(library, tmp_path / "digikam", request.param)


def case(version, value):
    return pytest.param(*version.values, value, marks=version.marks)


def assert_nothing_lost(before, after, summary):
    unreadable = {os.path.basename(problem["path"]) for problem in summary["problems"]}
    assert all(name.startswith("raw-partial") for name in unreadable), summary["problems"]
    for name, (*texts, tags) in before.items():
        *texts_now, tags_now = after[name]
        assert [was if was in ("", "0") else now for was, now in zip(texts, texts_now, strict=True)] == texts, name
        assert tags_now >= {tag for tag in tags - OURS if not tag.endswith("Label None")}, name
        assert len(tags_now & OURS) == (name not in unreadable), name


@in_both_versions
def test_a_new_user_sees_in_every_format_one_tag_and_all_that_the_photos_alone_would_show(library, formats, digikam):
    photos = library.snapshot()
    before, details = digikam.scan(), digikam.details()
    # digiKam cannot read this file's metadata. It shows the file's time, and a caption that ImageMagick makes up.
    del before[unread := "avif-10bit-hdr-p3-nclx.avif"]
    details = {row for row in details if row[0] != unread}
    details -= {("tagged-img-8824.jpg", "2015-06-29T00:00:00", 1)}  # 8.6 finds its time only in the sidecar
    library.configure(keep="30%", host="none")
    summary = library.run()
    after = digikam.scan()
    assert_nothing_lost(before, after, summary)
    assert digikam.details() >= details
    assert sum("rics/rics-keep" in shown[-1] for shown in after.values()) == summary["keep"]
    library.configure(keep="30%")
    assert library.run()["problems"] == summary["problems"] and library.run()["written"] == 0
    assert library.snapshot().items() >= photos.items()


@pytest.mark.parametrize(
    ("digikam", "clean"), [case(DIGIKAM_7, 0), case(DIGIKAM_7, 1), case(DIGIKAM_8, 1)], indirect=["digikam"]
)
def test_a_returning_user_loses_nothing_that_only_the_database_holds(library, formats, digikam, clean):
    digikam.scan(**DEFAULTS)
    digikam.set("*", creationDate="1999-12-31T23:59:58.000", rating=2)
    digikam.set("orientation-landscape-?.jpg", rating=5)
    digikam.set("jpeg-large-nikon-d500-*", rating=0, orientation=8)
    digikam.comment("*", 1, "Tom & <Jerry> 'ü'")
    digikam.comment("*", 3, "A title")
    digikam.comment("tagged-mongolels.jpg", 3, None)
    digikam.tag("*", "Trips", "Côte d'Azur")
    digikam.tag("gif-original.gif", "_Digikam_Internal_Tags_", "Pick Label Accepted")
    digikam.tag("webp-*", "_Digikam_Internal_Tags_", "Color Label Red")
    digikam.tag("jxl-chicken16.jxl", "rics", "rics-always-keep")
    digikam.untag("dachshund"), digikam.untag("hound")
    person = digikam.tag("orientation-landscape-?.jpg", "People", "Ann")
    digikam.sql("INSERT INTO TagProperties VALUES (?, 'person', 'Ann')", person)
    for image in digikam.images("orientation-landscape-?.jpg"):
        rectangle = '<rect x="180" y="240" width="360" height="120"/>'
        digikam.sql("INSERT INTO ImageTagProperties VALUES (?, ?, 'tagRegion', ?)", image, person, rectangle)
        digikam.sql(
            "INSERT INTO ImagePositions (imageid, latitudeNumber, longitudeNumber, altitude) "
            "VALUES (?, -33.5, 151.25, 12)",
            image,
        )
        digikam.sql("INSERT INTO ImageProperties VALUES (?, 'city', 'Sydney')", image)
        for name in ("creator", "creatorContactInfo.city"):
            digikam.sql("INSERT INTO ImageCopyright (imageid, property, value) VALUES (?, ?, 'Me')", image, name)
    before, details = digikam.scan(**DEFAULTS), digikam.details()
    database = (digikam.folder / "db/digikam4.db").read_bytes()

    summary = library.run("--keep", "20%")
    assert (digikam.folder / "db/digikam4.db").read_bytes() == database
    assert library.run("--keep", "20%")["written"] == 0
    after = digikam.scan(CLEAN=clean)
    # With digiKam's rescan off, cleared stars cannot be told from stars that another program added.
    before.pop("jpeg-large-nikon-d500-photo-40.jpg")
    assert_nothing_lost(before, after, summary)
    assert details - digikam.details() == set()
    assert "hound" not in after["jpeg-large-ilce-6000-photo-7.jpg"][-1]
    assert after["tagged-mongolels.jpg"][1] == ""
    pins = {"gif-original.gif", "jxl-chicken16.jxl", *(f"orientation-landscape-{n}.jpg" for n in range(1, 9))}
    assert library.tagged("keep") > pins and summary["keep"] == 20
    assert library.run("--keep", "20%")["written"] == 0


@in_both_versions
def test_edits_after_tagging_survive_the_rescan_and_a_flip(library, digikam):
    for seed in range(4):
        library.add(f"{seed}.jpg", seed, xmp=xmp('xmp:Rating="1"', array("dc:subject", "old")))
    digikam.scan()
    library.run()
    digikam.set("*", rating=3)  # while the rescan for our sidecars is still to come
    assert library.run()["written"] == 4
    assert {shown[0] for shown in digikam.scan().values()} == {"3"}

    digikam.set("0.jpg", rating=0)
    digikam.set("1.jpg", rating=5)
    digikam.comment("*", 1, "later")
    digikam.untag("old")
    digikam.tag("[023].jpg", "rics", "rics-always-archive")
    assert library.run()["written"] == 3
    after = digikam.scan()
    assert after["0.jpg"] == ("0", "", "later", {"rics/rics-archive", "rics/rics-always-archive"})
    assert after["1.jpg"] == ("5", "", "later", {"rics/rics-keep"})
    digikam.untag("rics-always-archive")
    assert library.run()["keep"] == 4
    assert digikam.scan()["0.jpg"][-1] == {"rics/rics-keep"}


def test_other_programs_sidecars_are_not_overwritten_from_a_stale_database(library, digikam):
    for seed, name in enumerate(("theirs", "both")):
        library.add(f"{name}.jpg", seed, exif=exif(Rating=1))
        (library / f"{name}.jpg.xmp").write_bytes(xmp('xmp:Rating="3"', array("dc:subject", "theirs")))
    digikam.scan(**DEFAULTS)
    digikam.set("both.jpg", rating=2)
    (problem,) = library.run()["problems"]
    assert (problem["kind"], problem["path"]) == ("held_back", str(library / "both.jpg")) and "stars" in problem[
        "cause"
    ]
    assert library.tag("both.jpg") is None
    assert digikam.scan()["theirs.jpg"] == ("3", "", "", {"theirs", "rics/rics-keep"})


@in_version_8
def test_real_sidecars_show_our_tag_and_all_they_showed_before(library, digikam):
    for seed, sidecar in enumerate(sorted((DATA / "sidecars").glob("*.xmp"))):
        library.add(f"{sidecar.stem}.jpg", seed)
        shutil.copyfile(sidecar, library / f"{sidecar.stem}.jpg.xmp")
    before = digikam.scan()
    summary = library.run("--keep", "50%")
    assert_nothing_lost(before, digikam.scan(), summary)
    assert not (library.state / "replaced.jsonl").exists()

    digikam.comment("photoshop-3.jpg", 3, "A new title")
    digikam.tag(
        "photoshop-3.jpg", "rics", f"rics-always-{'archive' if library.tag('photoshop-3.jpg') == 'keep' else 'keep'}"
    )
    library.run("--keep", "50%")
    assert digikam.scan()["photoshop-3.jpg"][1] == "A new title"
    assert "Un titre Francais" in (library / "photoshop-3.jpg.xmp").read_text()


@pytest.mark.parametrize("identifier", ["volumeid:?uuid=0000-1111&fileuuid=2", "volumeid:?path=%2Fin%2Fa%2Fcontainer"])
def test_the_collection_is_found_however_digikam_names_it_and_while_it_writes(
    library, digikam, identifier, monkeypatch
):
    shutil.copy(library.add("2020/a.jpg", 0), library / "2020/a copy.jpg")
    digikam.scan()
    digikam.set("a copy.jpg", rating=5)
    digikam.sql("UPDATE AlbumRoots SET identifier = ?, specificPath = '/photos'", identifier)
    monkeypatch.delenv("XDG_CONFIG_HOME")
    library.configure(library=str(library / "2020"), host={"name": "digiKam", "database": str(digikam.folder / "db")})
    busy = sqlite3.connect(digikam.folder / "db/digikam4.db")
    busy.execute("UPDATE ImageInformation SET rating = 0")
    library.run()
    busy.close()
    assert library.tagged("keep") == {"2020/a copy.jpg"}


def test_after_a_clean_it_shows_what_it_showed_before(library, digikam):
    patterns = ("tagged-*", "orientation-landscape-?.jpg", "heic-*", "png-*", "raw-canon*")
    library.copy_in(file for pattern in patterns for file in (DATA / "formats").glob(pattern))
    library.fill(3)
    (library / "000.xmp").write_bytes(xmp('xmp:Rating="2"', array("dc:subject", "mine")))
    digikam.scan()
    digikam.set("001.jpg", rating=3)
    digikam.tag("tagged-mongolels.jpg", "Only", "Here")
    before, details, photos = digikam.scan(), digikam.details(), library.snapshot().keys()
    library.run("--keep", "30%")
    digikam.scan()
    shutil.rmtree(library.state)
    library.json("clean")
    assert digikam.scan() == before and digikam.details() == details
    left = {file.name for file in library.snapshot().keys() - photos}
    # A few more stay, with values that digiKam read from the photo and we did not.
    assert left >= {"001.jpg.xmp", "tagged-mongolels.jpg.xmp"} and len(left) <= 5 and "002.jpg.xmp" not in left


USERS = [case(version, user) for version in (DIGIKAM_7, DIGIKAM_8) for user in ("new", "returning")]


@pytest.mark.parametrize(("digikam", "user"), [*USERS, case(DIGIKAM_8, "compatible")], indirect=["digikam"])
def test_short_and_long_names(library, digikam, user):
    for seed, name in enumerate(("short", "long", "both", "none")):
        library.add(f"{name}.jpg", seed, exif=exif(NOON, Rating=1))
    for name, stars in (("short.xmp", 3), ("long.jpg.xmp", 2), ("both.xmp", 3), ("both.jpg.xmp", 2)):
        (library / name).write_bytes(xmp(f'xmp:Rating="{stars}"', array("dc:subject", name)))
    settings = ["Use Compatible File Name"] * (user == "compatible")
    before = digikam.scan(*settings)
    if user != "new":
        digikam.set("*", rating=5, creationDate="1999-12-31T23:59:58.000")
        digikam.comment("*", 1, "Only here"), digikam.tag("*", "Only", "Here")
        before = {name: ("5", "", "Only here", row[3] | {"Only/Here"}) for name, row in before.items()}
    details, files = digikam.details(), library.snapshot().keys()
    if user == "new":
        shutil.rmtree(digikam.folder)
    assert library.run()["problems"] == [] and library.run()["written"] == 0
    assert digikam.scan(*settings) == {name: (*row[:3], row[3] | {"rics/rics-keep"}) for name, row in before.items()}
    assert digikam.details() == details and library.run()["written"] == 0
    if user == "new":
        library.json("clean")
        assert library.snapshot().keys() == files


@in_version_8
def test_groups_and_versions_survive_and_no_leader_takes_a_keeper_along(library, digikam):
    library.fill(2)
    for name in ("leader.jpg", "version.jpg", "plain.jpg"):
        Image.open(library / "000.jpg").save(library / name, quality=50 + len(name))
    digikam.scan()
    relations = [(*digikam.images("001.jpg"), *digikam.images("leader.jpg"), 2)]
    relations += [(*digikam.images("version.jpg"), *digikam.images("000.jpg"), 1)]
    for relation in relations:
        digikam.sql("INSERT INTO ImageRelations VALUES (?, ?, ?)", *relation)
    library.run()
    assert library.tagged("archive") == {"plain.jpg"}
    digikam.scan()
    digikam.tag("leader.jpg", "rics", "rics-always-archive")
    library.configure(always_keep={"paths": ["001.jpg"]})
    assert "leads a group" in library.run()["notes"][0] and library.tag("leader.jpg") != "archive"
    assert "rics/rics-archive" not in digikam.scan()["leader.jpg"][-1]
    assert set(digikam.sql("SELECT * FROM ImageRelations")) == set(relations)


@in_version_8
def test_digikam_8_is_not_asked_for_clean_up_and_gets_no_files_beside_its_database(library, digikam):
    library.fill(3)
    digikam.scan(CLEAN=0)
    digikam.sql("PRAGMA journal_mode = WAL"), digikam.set("000.jpg", rating=5)
    files = sorted(digikam.database.parent.iterdir())
    assert not any(file.name.startswith("digikam4.db-") for file in files)
    doctor = library.rics("doctor").out.decode()
    assert "Clean up" not in doctor and '"Rescan" is not safe' in doctor and "Image tags" in doctor
    assert library.run()["pinned"] == 1 and sorted(digikam.database.parent.iterdir()) == files


@in_version_8
def test_a_folder_that_it_shares_with_a_server_shows_all_it_showed_before(library, formats, digikam):
    before, details = digikam.scan(), digikam.details()
    library.configure(host="immich")
    summary = library.run()
    assert summary["hosts"] == ["immich", "digikam"]
    assert_nothing_lost(before, digikam.scan(), summary)
    assert {row[0] for row in details - digikam.details()} <= {"avif-10bit-hdr-p3-nclx.avif"}


@in_version_8
def test_the_time_of_a_files_birth_does_not_become_a_capture_time(library, digikam):
    shutil.copy(library.add("a.jpg", 0), library / "a copy.jpg")
    for name in ("a.jpg", "a copy.jpg"):
        os.utime(library / name, (10**9, 10**9))
    digikam.scan()
    assert library.run()["archive"] == 1 and not any("Date" in file.read_text() for file in library.root.glob("*.xmp"))


def test_doctor_knows_when_clean_up_is_safe_and_how_to_clear_stale_tags(library, digikam):
    def findings(check, status=0):
        found = library.json("doctor", status=status)["findings"]
        return " ".join(own["message"] for own in found if own["check"] == check)

    library.fill(6)
    digikam.scan(**DEFAULTS)
    assert '"Read from sidecar files" is off' in findings("digikam settings") and "is safe" in findings("clean up")
    digikam.comment("000.jpg", 1, "Only here")
    assert "not safe" in findings("clean up") and "000.jpg" in findings("clean up")
    for budget in ("4", "2"):
        library.run("--keep", budget)
        digikam.scan(CLEAN=0)
    assert findings("stale tags").startswith("2 photos") and "is safe" in findings("clean up")
    assert library.run("--keep", "2", "--resync")["written"] == 2
    shown = digikam.scan()
    assert findings("stale tags").startswith("No photo") and shown["000.jpg"][2] == "Only here"
    assert all(row[-1] & OURS == {f"rics/rics-{library.tag(name)}"} for name, row in shown.items())


def test_a_star_in_the_database_wakes_the_daemon_and_holds_if_the_database_goes(
    library, digikam, tmp_path, monkeypatch
):
    library.fill(4)
    digikam.scan(**DEFAULTS)
    library.configure(keep=2)
    with watching(library):
        wait_until(lambda: len(library.tagged("archive")) == 2)
        digikam.tag(starred := min(library.tagged("archive")), "rics", "rics-always-keep")
        wait_until(lambda: library.tag(starred) == "keep", seconds=45)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    assert "was here last time" in library.rics("run").err


@pytest.fixture
def twins(library, digikam):
    """A keeper and its copy, of which digiKam would meet the copy first. It knows another photo, and neither."""
    library.add("other.jpg", 1)
    digikam.scan()
    shutil.copy(library.add("z/a.jpg", 0), library / "backup/a.jpg")
    library.configure(always_keep={"paths": ["z"]})
    return "z/a.jpg", "backup/a.jpg"


def ours(shown, names):
    return ["+".join(sorted(tag.removeprefix("rics/rics-") for tag in shown[name][-1] & OURS)) for name in names]


@pytest.mark.parametrize("only_archived", [False, True])
def test_no_moment_at_which_all_identical_copies_can_go(library, digikam, twins, only_archived):
    library.configure(always_keep={"paths": ["z"]}, sidecar={"only_archived": only_archived})
    for _ in range(2):
        summary = library.run()
        assert library.tag(twins[1]) is None and summary["pending"] == 1 and "1 copies wait" in summary["notes"][0]
    assert "archive" not in ours(digikam.scan(), twins)
    assert library.run()["notes"] == []
    assert ours(digikam.scan(), twins) == ["" if only_archived else "keep", "archive"]
    assert library.run()["written"] == 0


def test_a_copy_that_was_tagged_before_there_was_a_database_waits_too(library, digikam, twins, monkeypatch, tmp_path):
    with monkeypatch.context() as patch:
        patch.setenv("XDG_CONFIG_HOME", str(tmp_path))
        library.run()
    assert library.tag(twins[1]) == "archive"
    library.run()
    assert "archive" not in ours(digikam.scan(), twins)


@pytest.mark.parametrize("settings", ["right", "no rescan", "no rescan, unknown to rics"])
def test_a_stale_tag_is_mended_once_or_the_pass_says_why_not(library, digikam, twins, settings, monkeypatch, tmp_path):
    rescan, pins = int(settings == "right"), {"paths": ["z"]}
    library.configure(always_keep=pins, host="none")
    library.run()
    assert ours(digikam.scan(RESCAN=rescan), twins) == ["archive", "archive"]
    if "unknown" in settings:
        monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))
    library.configure(always_keep=pins, host={"database": str(digikam.folder / "db")})
    assert (library.run()["written"] > 0) == (settings != "no rescan") and library.run()["written"] == 0
    assert ours(digikam.scan(RESCAN=rescan), twins) == ["keep" if rescan else "archive", "archive"]
    for _ in range(2):
        summary = library.run()
        assert summary["written"] == 0 and any("from mending" in note for note in summary["notes"]) != rescan


def test_stars_that_digikam_took_from_a_twin_do_not_replace_the_keepers(library, digikam, twins):
    for name, stars in zip(twins, (5, 2), strict=True):
        (library / f"{name}.xmp").write_bytes(xmp(f'xmp:Rating="{stars}"'))
    assert digikam.scan()[twins[0]][0] == "2"
    library.configure()
    for _ in range(2):
        library.run()
        digikam.scan()
    assert re.search(r'Rating(="|>)5', (library / f"{twins[0]}.xmp").read_text()) and library.tag(twins[0]) != "archive"


@pytest.mark.parametrize("step", [(Tagging, "run"), (Edit, "write")], ids=["deciding", "writing"])
def test_a_star_in_the_database_counts_during_a_pass_and_for_the_list(library, digikam, monkeypatch, step):
    for seed, name in enumerate("ab"):
        shutil.copy(library.add(f"{name}.jpg", seed), library / f"{name} copy.jpg")
    digikam.scan()
    original = getattr(*step)
    monkeypatch.setattr(*step, lambda *arguments: digikam.set("a copy.jpg", rating=5) or original(*arguments))
    library.run()
    assert library.tag("a copy.jpg") == "keep" and b"b copy" in library.rics("list", "--archive").out
    digikam.set("b copy.jpg", rating=4)
    result = library.rics("list", "--archive")
    assert b"b copy" not in result.out and "its 4 stars" in result.err
