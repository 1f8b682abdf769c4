"""Every mark of the user's counts, and gives the same holding wherever it is written."""

import json
import shutil
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags

from rics_plugin.core.holdings import Kind, kind_of, unpack_holdings
from rics_plugin.core.marks import Marks, marks_from_json
from rics_plugin.core.worth import holdings_of
from rics_plugin.hosts.digikam.opinion import record_marks
from rics_plugin.hosts.digikam.records import Record
from rics_plugin.library.xmp.keywords import set_decision
from rics_plugin.library.xmp.opinion import read_edits, read_marks
from rics_plugin.library.xmp.packet import NAMESPACES, Packet
from rics_plugin.sidecars.foreign import read_side_file
from rics_plugin.sidecars.yml import YamlSidecar
from rics_plugin.store.ledger import load_ledger
from rics_plugin.store.records import Seed
from rics_plugin.store.state import reading
from tests.support import DATA, array, exif, needs_data, xmp
from tests.test_finding import NOON
from tests.test_incremental import hinted

MORE = ("exif", "photoshop", "xmpDM", "mwg-rs", "MP", "MPReg", "acdsee-rs", "Iptc4xmpExt")
NOON_IN_UTC = 1714564800
FACES = [
    '<mwg-rs:Regions rdf:parseType="Resource"><mwg-rs:RegionList><rdf:Bag><rdf:li>'
    '<rdf:Description mwg-rs:Name="Mia" mwg-rs:Type="Face"/></rdf:li></rdf:Bag></mwg-rs:RegionList></mwg-rs:Regions>',
    '<MP:RegionInfo><rdf:Bag><rdf:li MPReg:PersonDisplayName="Mia"/></rdf:Bag></MP:RegionInfo>',
    '<acdsee-rs:Regions><rdf:Bag><rdf:li rdf:parseType="Resource"><acdsee-rs:Name>mia</acdsee-rs:Name></rdf:li>'
    "</rdf:Bag></acdsee-rs:Regions>",
    array("Iptc4xmpExt:PersonInImage", "Mia"),
    array("Iptc4xmpExt:PersonInImage", "Mia") + array("digiKam:TagsList", "People/Mia"),
]


def packet(attributes="", body=""):
    return xmp(" ".join([*(f'xmlns:{prefix}="{NAMESPACES[prefix]}"' for prefix in MORE), attributes]), body)


def held(attributes="", body=""):
    return holdings_of(read_marks(Packet(packet(attributes, body))), Marks())


def kinds(holdings):
    return set(map(kind_of, holdings))


def shots(library):
    with reading(library.state) as catalogue:
        catalogue.use_roots([str(library.root)])
        ledger = load_ledger(catalogue).present
    return {path.rpartition("/")[2]: ledger.entry(row) for row, path in enumerate(ledger.paths)}


@pytest.mark.parametrize(
    ("kind", "spellings", "other"),
    [
        (Kind.TITLE, ['dc:title="Nap"', 'acdsee:caption=" nap "'], 'dc:title="Map"'),
        (Kind.CAPTION, ['dc:description="Caf\u00e9"', 'exif:UserComment="Cafe\u0301"'], 'dc:description="\u2764"'),
        (Kind.LABEL, ['xmp:Label="Red"', 'digiKam:ColorLabel="1"', 'darktable:colorlabels="0"'], 'xmp:Label="Blue"'),
        (Kind.KEYWORD, ['digiKam:TagsList="a/b"', 'lr:hierarchicalSubject="a|b" dc:subject="a"'], 'dc:subject="c"'),
        (Kind.STARS, ['xmp:Rating="2"', 'MicrosoftPhoto:Rating="25"'], 'xmp:Rating="3"'),
        (
            Kind.EDIT,
            ['crs:Exposure2012="0.7"', 'crs:Exposure2012="0.7" crs:HasSettings="True" crs:RawFileName="b.nef"'],
            'crs:Exposure2012="0.8"',
        ),
        (
            Kind.POSITION,
            [
                'exif:GPSLatitude="48,51.5010N" exif:GPSLongitude="2,17,24W"',
                'exif:GPSLatitude="48.85835" exif:GPSLongitude="-2.29"',
            ],
            'exif:GPSLatitude="48.859" exif:GPSLongitude="-2.29"',
        ),
    ],
)
def test_one_value_is_one_holding(kind, spellings, other):
    (found,) = set(map(held, spellings))
    assert kinds(found) == kinds(held(other)) == {kind} and not held(other) <= found


@pytest.mark.parametrize(
    "nothing",
    [
        'dc:description="OLYMPUS DIGITAL CAMERA  "',
        r'dc:description="DCIM\100GOPRO\GOPR1785."',
        'exif:UserComment="filter: 0; fileterIntensity: 0.0; module: photo; touch: (0.4, 0.5);"',
        'exif:GPSLatitude="0,0N" exif:GPSLongitude="0,0E"',
        'exif:DateTimeOriginal="1970-01-01T00:00:00"',
        'lr:hierarchicalSubject="darktable|format|jpg"',
        'digiKam:TagsList="rics/rics-always-keep" dc:subject="rics-archive"',
        'digiKam:ColorLabel="0" digiKam:PickLabel="0" xmp:Rating="-1" xmpDM:good="False"',
        'crs:Version="11" crs:CameraProfile="Adobe Standard" crs:Exposure2012="0.00"',
    ],
)
def test_what_nobody_said_is_no_holding(nothing):
    assert not held(nothing)


def test_a_caption_that_resembles_a_cameras_is_held():
    for text in ("Our new digital camera", "Created with love", "Left: Mia; middle: Noah; right: Ada;"):
        assert kinds(held(f'dc:description="{text}"')) == {Kind.CAPTION}


def test_names_picks_and_edits():
    (found,) = {held(body=body) for body in FACES}
    assert Kind.NAME in kinds(found) and held('dc:subject="Mia"') < found
    assert kinds(held('xmpDM:good="True"')) == {Kind.PICK}
    for applied, edits in (("True", 0), ("False", 1)):
        inside = Packet(packet(f'crs:HasSettings="True" crs:AlreadyApplied="{applied}"'))
        assert len(read_edits(inside, is_developed=True)) == edits


@needs_data
def test_our_tag_changes_nothing_that_a_real_sidecar_holds():
    for file in (DATA / "sidecars").glob("*.xmp"):
        before = holdings_of(read_marks(sidecar := Packet(file.read_bytes())), Marks())
        set_decision(sidecar, "archive")
        assert holdings_of(read_marks(Packet(sidecar.to_bytes())), Marks()) == before, file.name


@needs_data
def test_what_photoprism_made_up_is_no_holding():
    text = (DATA / "sidecars/photoprism-1.yml").read_text()
    assert not YamlSidecar(text.encode()).marks.held
    assert kinds(YamlSidecar(f"TitleSrc: manual\n{text}".encode()).marks.held) == {Kind.TITLE}


def test_digikams_database_gives_the_holdings_that_a_sidecar_would():
    def in_database(**values):
        seed = Seed(Packet().to_bytes(), {"modified": "2020-01-01T08:00:00"})
        return holdings_of(record_marks(Record("", values), frozenset(), lambda: seed), Marks())

    values = {"dc:title": {"x-default": "Nap"}, "digiKam:ColorLabel": "1", "faces": [["Mia", 0.5, 0.5, 0.1, 0.1]]}
    written = 'dc:title="Nap" xmp:Label="Red" exif:GPSLatitude="10.5" exif:GPSLongitude="20.5"'
    found = in_database(**values, position=[10.5, 20.5, None], date="1999-01-01T08:00:00")
    assert found == held(f'{written} exif:DateTimeOriginal="1999-01-01T08:00:00"', FACES[0])
    assert not in_database(date="2020-01-01T08:00:00")


@given(st.frozensets(st.text('ab"é')), st.frozensets(st.tuples(*[st.floats(-90, 90)] * 2)))
def test_marks_are_stored_whole(names, places):
    marks = Marks(3, -1, True, names=names, dates=frozenset(map(sum, places)), places=places)
    assert marks_from_json(marks.to_json()) == marks


@pytest.mark.parametrize(
    ("name", "text", "stars", "pick", "expected"),
    [
        ("a.pp3", "[Version]\r\nVersion=346\r\n[General]\r\nRank=4\r\nColorLabel=1\r\n", 4, 0, {Kind.LABEL}),
        ("a.pp3", "[General]\nRank=0\n[Exposure]\nCompensation=1", None, 0, {Kind.EDIT}),
        ("a.dop", "Items = {\n{\nRating = 0,\n},\n{\nRating = 5,\nShouldProcess = 0,\n}}", 5, 1, {Kind.EDIT}),
        ("a.on1", '{"photos": {"1": {"metadata": {"Rating": 4}}}}', 4, 0, {Kind.EDIT}),
        ("a.AAE", "<key>adjustmentEditorBundleID</key><string>com.apple.mobileslideshow<", None, 0, {Kind.EDIT}),
        ("a.AAE", "<key>adjustmentEditorBundleID</key>\n<string>com.apple.camera<", None, 0, {Kind.FILE}),
        ("a.WAV", "RIFF", None, 0, {Kind.MEMO}),
        ("a.json", '\ufeff{"favorited": true, "description": "Nap", "title": "a.jpg"}', None, 1, {Kind.CAPTION}),
        ("a.json", '{"people": 1, "photoTakenTime": {"timestamp": "1e999"}, "geoData": []}', None, 0, set()),
        ("a.json", "", None, 0, set()),
    ],
)
def test_side_files(tmp_path, name, text, stars, pick, expected):
    (tmp_path / name).write_text(text)
    marks = read_side_file(str(tmp_path / name)).marks
    assert (marks.rating, marks.pick, kinds(marks.held), marks.edited) == (stars, pick, expected, Kind.EDIT in expected)


def test_marks_beside_a_photo_pin_it_as_soon_as_they_come(library):
    library.fill(9)
    library.configure(keep=1, always_keep={"tags": ["Mia", "Noah"]})
    assert len(library.run()["notes"]) == 2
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
