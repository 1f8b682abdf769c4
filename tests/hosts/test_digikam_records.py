import pytest
from PIL import ExifTags, Image, ImageOps

from rics_plugin.core.marks import Marks, holdings_of
from rics_plugin.hosts.digikam.carry import record_marks
from rics_plugin.hosts.digikam.records import COLUMNS, Record, make_records, tag_paths
from rics_plugin.library.xmp.packet import Packet
from rics_plugin.store.records import Seed
from tests.holdings import FACES, held


def test_digikams_database_gives_the_holdings_that_a_sidecar_would():
    def in_database(**values):
        seed = Seed(Packet().to_bytes(), {"modified": "2020-01-01T08:00:00"})
        return holdings_of(record_marks(Record("", values), frozenset(), lambda: seed), Marks())

    values = {"dc:title": {"x-default": "Nap"}, "digiKam:ColorLabel": "1", "faces": [["Mia", 0.5, 0.5, 0.1, 0.1]]}
    written = 'dc:title="Nap" xmp:Label="Red" exif:GPSLatitude="10.5" exif:GPSLongitude="20.5"'
    found = in_database(**values, position=[10.5, 20.5, None], date="1999-01-01T08:00:00")
    assert found == held(f'{written} exif:DateTimeOriginal="1999-01-01T08:00:00"', FACES[0])
    assert not in_database(date="2020-01-01T08:00:00")


INTERNAL = "_Digikam_Internal_Tags_"
TAGS = {1: ("People", "Mia"), 2: (INTERNAL, "Pick Label Accepted"), 3: (INTERNAL, "Color Label Blue"), 4: ("AC/DC",)}


def record(**tables):
    """Of photo 7, from its rows without that number."""
    tables = {"Images": [("2020-01-01T08:00:00",)]} | tables
    return make_records({name: [(7, *row) for row in tables.get(name, ())] for name in COLUMNS}, TAGS, "db")[7]


def test_rows_become_the_properties_of_a_sidecar():
    found = record(
        ImageInformation=[(4, "1999-12-31 23:59:58.000", 6, 400, 300)],
        ImageTags=[(1,), (2,), (3,), (99,)],
        ImageComments=[(1, "fr-FR", "Me", None, "Sieste"), (2, None, None, None, "News"), (3, None, None, None, "Nap")],
        ImagePositions=[(0.0, 151.25, None)],
        ImageCopyright=[("creator", "A; B", None), ("creatorContactInfo.city", "Leeds", None)],
        ImageProperties=[("city", "Sydney", None), ("scene", "01;02", None)],
    )
    assert found.obstacle is None and found.values == {
        "identity": "db/7",
        "xmp:Rating": "4",
        "date": "1999-12-31T23:59:58",
        "tiff:Orientation": "6",
        "tags": [["People", "Mia"]],
        "digiKam:PickLabel": "3",
        "digiKam:ColorLabel": "5",
        "dc:description": {"fr-FR": "Sieste"},
        "digiKam:CaptionsAuthorNames": {"fr-FR": "Me"},
        "photoshop:Headline": "News",
        "dc:title": {"x-default": "Nap"},
        "position": [0.0, 151.25, None],
        "dc:creator": ["A; B"],
        "contact": {"Iptc4xmpCore:CiAdrCity": "Leeds"},
        "photoshop:City": "Sydney",
        "Iptc4xmpCore:Scene": ["01", "02"],
    }


def test_blank_values_are_left_out():
    found = record(
        ImageInformation=[(-1, None, 0, None, None)],
        ImageTagProperties=[(1, "tagRegion", None)],
        ImageComments=[(1, None, "Me", None, " ")],
        ImagePositions=[(None, None, 12)],
        ImageProperties=[("city", "", None)],
    )
    assert found.values == {"identity": "db/7"}


def test_what_no_sidecar_can_express_is_an_obstacle():
    assert "'AC/DC' has a /" in record(ImageTags=[(4,)]).obstacle
    assert "several captions" in record(ImageComments=[(1, None, None, None, text) for text in "ab"]).obstacle


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_face_on_the_upright_photo_is_placed_on_the_stored_one(orientation):
    stored = Image.new("L", (400, 200))
    stored.paste(255, (40, 20, 120, 80))
    stored.getexif()[ExifTags.Base.Orientation] = orientation
    left, top, right, bottom = ImageOps.exif_transpose(stored).getbbox()
    rectangle = f'<rect x="{left}" y="{top}" width="{right - left}" height="{bottom - top}"/>'
    found = record(
        ImageInformation=[(0, None, orientation, *stored.size)], ImageTagProperties=[(1, "tagRegion", rectangle)]
    )
    assert found.values["faces"] == [["Mia", 0.2, 0.25, 0.2, 0.3]]


def test_tags_that_are_ours_ignored_or_cut_off_from_the_root_have_no_path():
    tree = [(2, 1, "Mia"), (1, 0, "People"), (3, 1, "Unknown"), (4, 0, "rics-keep"), (5, 6, "a"), (6, 5, "b")]
    assert tag_paths(tree, ignored={3}) == {1: ("People",), 2: ("People", "Mia")}


@pytest.mark.parametrize(
    ("stored", "milliseconds", "expected"),
    [
        ("08:00:00", 999, True),
        ("08:00:00", 1000, False),
        ("08:00:00.250", 250, True),
        ("08:00:00.250", 251, False),
        ("?", 0, False),
    ],
)
def test_a_scan_is_matched_to_a_files_time_as_finely_as_it_was_stored(stored, milliseconds, expected):
    assert Record(f"2020-01-01T{stored}", {}).scanned_at((1577865600_000 + milliseconds) * 10**6) == expected
