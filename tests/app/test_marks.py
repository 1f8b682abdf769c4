"""Every mark of the user's counts, and gives the same holding wherever it is written."""

import json
import shutil
import time

import pytest
from PIL import ExifTags

from rics_plugin.core.marks import Kind, unpack_holdings
from tests.holdings import FACES, kinds, packet
from tests.internals import hinted, shots
from tests.support import NOON, array, exif, xmp

NOON_IN_UTC = 1714564800


def test_marks_beside_a_photo_pin_it_as_soon_as_they_come(library):
    library.fill(9)
    library.configure(keep=1, always_keep={"tags": ["Mia", "Noah"]})
    assert library.run()["notes"] == [f"always_keep.tags: '{name}' matches no photo." for name in ("Mia", "Noah")]
    sides = {
        "000_01.jpg.xmp": xmp('xmp:Rating="5" darktable:xmp_version="5"'),
        "001.jpg.supplemental-metadata.json": b'{"favorited": true}',
        "002.jpg.json": b'{"people": [{"name": "Mia"}]}',
        "003.xmp": packet(body=FACES[0]),
        "004.xmp": packet('xmpDM:good="True"'),
        "005.jpg.json": b'{"title": "005.jpg", "favor',
        "006.jpg.json": b'{"a":' + b"[" * 100_000,
        "007_01.jpg.xmp": b"<unclosed>",
    }
    for pinned, (name, data) in enumerate(sides.items(), 1):
        (library / name).write_bytes(data)
        summary = hinted(library, library / name)
        assert (summary["pinned"], summary["failed"], library.tag(f"{name[:3]}.jpg")) == (pinned, 0, "keep")
    assert [note for note in summary["notes"] if "always_keep.tags" in note] == [
        "always_keep.tags: 'Noah' matches no photo."
    ]
    assert "005.jpg.json: not valid JSON" in library.json("explain", "005.jpg")["explanation"]


def test_holdings_are_the_same_from_a_file_and_a_sidecar_and_stay_so(library):
    inside = exif(NOON, ImageDescription="Asleep", XPKeywords="cat\0".encode("utf-16-le"))
    inside.get_ifd(ExifTags.IFD.GPSInfo).update({1: "N", 2: (10.0, 30.0, 0.0), 3: "E", 4: (20.0, 30.0, 0.0)})
    library.add("inside.jpg", 0, exif=inside)
    library.add("beside.jpg", 1, exif=exif(NOON))
    beside = 'dc:description="Asleep" dc:subject="cat" exif:GPSLatitude="10.5" exif:GPSLongitude="20.5"'
    (library / "beside.xmp").write_bytes(packet(f'{beside} exif:DateTimeOriginal="2024-05-01T12:00:00.000+02:00"'))
    found = set()
    for _ in range(2):
        library.run("--resync")
        found |= {shot.holds for shot in shots(library).values()}
    (holds,) = found
    assert kinds(unpack_holdings(holds)) == {Kind.CAPTION, Kind.KEYWORD, Kind.POSITION, Kind.DATE}


def test_dates(library):
    for seed, name in enumerate(["zone", "moved", "set", "day"]):
        library.add(f"{name}.jpg", seed, exif=exif(NOON))
    library.add("takeout.jpg", 5), library.add("scan.jpg", 6), library.add("undated.jpg", 7)
    for name, seconds in (("zone", -7200), ("moved", 10**6), ("takeout", 5)):
        record = {"photoTakenTime": {"timestamp": str(NOON_IN_UTC + seconds)}}
        (library / f"{name}.jpg.json").write_text(json.dumps(record))
    saved = time.strftime("%FT%T", time.localtime((library / "undated.jpg").stat().st_mtime))
    for name, date in (("set", "2024-05-01T13:00"), ("day", "2024-05-01"), ("scan", "1965-06-01"), ("undated", saved)):
        (library / f"{name}.xmp").write_bytes(packet(f'photoshop:DateCreated="{date}"'))
    library.run()
    found = {name[:-4]: kinds(unpack_holdings(shot.holds)) for name, shot in shots(library).items()}
    assert {name for name in found if Kind.SET_DATE in found[name]} == {"moved", "set", "scan"}
    assert {name for name in found if Kind.DATE not in found[name]} == {"undated"}
    assert shots(library)["takeout.jpg"].taken == NOON_IN_UTC + 5


def test_a_wrong_clock_leaves_the_capture_time_alone(library):
    library.add("a.jpg", 0, exif=exif("2099:01:01 00:00:00"))
    library.run()
    assert shots(library)["a.jpg"].taken == 4070908800


@pytest.mark.parametrize("move", ["folder", "file", "copy", "no state", "newcomer", "late newcomer"])
def test_no_mark_inside_a_photo_is_missed(library, move):
    for seed in range(3):
        library.add(f"in/{seed}.jpg", seed, xmp=xmp('xmp:Rating="0"'))
    library.run()
    (library / "in/0.jpg.xmp").write_text((library / "in/0.jpg.xmp").read_text().replace('Rating="0"', 'Rating="2"'))
    if move == "late newcomer":
        (library / "in/0.jpg").unlink(), (library / "in/1.jpg").unlink()
        library.run()
    first = 10 * ("newcomer" in move)
    library.add("in/0.jpg", first, xmp=xmp('xmp:Rating="5"'))
    library.add("in/1.jpg", first + 1, xmp=xmp(body=array("dc:subject", "rics-always-keep")))
    if move == "folder":
        (library / "in").rename(library / "rome")
    elif move == "file":
        for file in list((library / "in").iterdir()):
            file.rename(library / f"rome-{file.name}")
    elif move == "copy":
        shutil.copytree(library / "in", library / "rome", copy_function=shutil.copyfile)
        shutil.rmtree(library / "in")
    elif move == "no state":
        shutil.rmtree(library.state)
    assert [library.run(*more)["pinned"] for more in (["--dry-run"], [], ["--resync"])] == [2, 2, 2]


def test_stars_that_were_taken_back_in_the_sidecar_stay_so_after_a_rename(library):
    library.add("in/a.jpg", 0, xmp=xmp('xmp:Rating="5"'))
    assert library.run()["pinned"] == 1
    (library / "in/a.jpg.xmp").write_text((library / "in/a.jpg.xmp").read_text().replace('Rating="5"', 'Rating="0"'))
    assert library.run()["pinned"] == 0
    (library / "in").rename(library / "rome")
    assert library.run()["pinned"] == 0
    library.add("rome/a.jpg", 1, xmp=xmp('xmp:Rating="5"'))
    assert library.run()["pinned"] == 1
