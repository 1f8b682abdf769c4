"""One mark of the user's gives one holding, however it is written."""

import pytest

from rics_plugin.core.marks import Kind, Marks, holdings_of
from rics_plugin.library.xmp.keywords import set_decision
from rics_plugin.library.xmp.opinion import read_edits, read_marks
from rics_plugin.library.xmp.packet import Packet
from tests.holdings import FACES, held, kinds, packet
from tests.support import DATA, needs_data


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
