from rics_plugin.core.marks import Marks
from rics_plugin.core.worth import holdings_of
from rics_plugin.hosts.digikam.opinion import record_marks
from rics_plugin.hosts.digikam.records import Record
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
