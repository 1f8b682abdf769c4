import pytest
from hypothesis import given
from hypothesis import strategies as st

from rics_plugin.hosts.digikam.fields import add_faces, dates_from_files, read_field, same, write_field
from rics_plugin.library.xmp.packet import Packet
from tests.holdings import packet

TAKEN = "2020-01-01T08:00:00"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("xmp:Rating", "4"),
        ("digiKam:PickLabel", "3"),
        ("digiKam:ColorLabel", "9"),
        ("tiff:Orientation", "8"),
        ("date", "1999-12-31T23:59:58"),
        ("dc:description", {"x-default": "Tom & <Jerry>", "fr-FR": "Été"}),
        ("dc:creator", ["Second", "First"]),
        ("photoshop:City", "Sydney"),
        ("contact", {"Iptc4xmpCore:CiAdrCity": "Leeds"}),
    ],
)
def test_what_is_written_is_read_back_over_the_cameras_values(name, value):
    write_field(name, packet := Packet(), value)
    assert read_field(name, Packet(packet.to_bytes()), {"orientation": 6, "taken": TAKEN}) == value


@given(st.floats(-90, 90), st.floats(1, 180), st.sampled_from([1, -1]))
def test_a_position_is_read_back_in_every_hemisphere(latitude, longitude, side):
    write_field("position", packet := Packet(), [latitude, side * longitude, None])
    assert read_field("position", packet, {})[:2] == pytest.approx([latitude, side * longitude], abs=1e-8)


def test_a_position_below_the_sea_is_written_as_the_standard_says():
    write_field("position", packet := Packet(), [-33.5, 151.25, -12.5])
    found = [packet.text(f"exif:GPS{name}") for name in ("Latitude", "Longitude", "Altitude", "AltitudeRef")]
    assert found == ["33,30.00000000S", "151,15.00000000E", "12500/1000", "1"]


def test_a_cleared_value_does_not_show_again_from_elsewhere():
    sidecar = Packet(packet('xmp:Rating="3" dc:description="Nap" exif:UserComment="Nap"'))
    for name in ("xmp:Rating", "dc:description"):
        write_field(name, sidecar, None)
        assert read_field(name, sidecar, {}) is None
    assert sidecar.get("xmp:Rating") == "0"


def test_gaps_are_filled_as_digikam_fills_them():
    sidecar, exif = Packet(packet('xmp:Label="Green" acdsee:caption="Nap"')), {"orientation": 6, "taken": TAKEN}
    found = [read_field(name, sidecar, exif) for name in ("digiKam:ColorLabel", "dc:title", "tiff:Orientation", "date")]
    assert found == ["4", "Nap", "6", TAKEN]


def test_a_new_title_leaves_the_other_languages():
    write_field("dc:title", sidecar := Packet(), {"x-default": "Nap", "fr-FR": "Sieste"})
    write_field("dc:title", sidecar, {"x-default": "Sleep"})
    assert sidecar.get("dc:title") == {"x-default": "Sleep", "fr-FR": "Sieste"}


@pytest.mark.parametrize(
    ("name", "one", "other", "expected"),
    [
        ("photoshop:City", " New  York", "New York", True),
        ("photoshop:City", "york", "York", False),
        ("dc:creator", [], None, True),
        ("dc:title", {"x-default": "Nap"}, {"x-default": "Nap", "fr-FR": "Sieste"}, True),
        ("dc:title", {"x-default": "Nap", "fr-FR": "Sieste"}, {"x-default": "Nap"}, False),
        ("position", [10, 20, 5], [10.000001, 20, None], True),
        ("position", [10, 20, 5], [10, 20.00001, 5], False),
    ],
)
def test_which_values_are_the_same(name, one, other, expected):
    assert same(name, one, other) == expected


def test_other_dates_count_only_where_the_cameras_two_disagree():
    sidecar = Packet(packet('xmp:ModifyDate="2021-02-03T04:05:06"'))
    assert dates_from_files(sidecar, {"taken": TAKEN, "digitised": TAKEN}) == {TAKEN}
    assert dates_from_files(sidecar, {"taken": TAKEN}) - {""} == {TAKEN, "2021-02-03T04:05:06"}


def test_a_face_is_added_unless_it_is_there_in_either_form():
    region = '<rdf:li MPReg:PersonDisplayName="Mia" MPReg:Rectangle="0.4, 0.4, 0.2, 0.2"/>'
    sidecar = Packet(packet(body=f"<MP:RegionInfo><rdf:Bag>{region}</rdf:Bag></MP:RegionInfo>"))
    faces = [["Mia", 0.5, 0.5, 0.2, 0.2], ["Noah", 0.5, 0.5, 0.2, 0.2], ["Mia", 0.1, 0.5, 0.2, 0.2]]
    add_faces(sidecar, faces)
    add_faces(again := Packet(sidecar.to_bytes()), faces)
    assert [name.text for name in again.descendants("mwg-rs:Name")] == ["Noah", "Mia"] and not again.changed
