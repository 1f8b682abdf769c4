import csv
import struct

import psutil
import pytest

from rics_plugin.library.decode import Decoder
from rics_plugin.signals.reader import PhotoReader
from tests.support import DATA, exif, needs_data, picture, xmp


@pytest.mark.parametrize("date", ["0000:00:00 00:00:00", "2020:01:01 24:00:00", "2150:01:01 10:00:00", "    :  :  "])
def test_absurd_dates_are_unknown(tmp_path, date):
    picture(1).save(tmp_path / "a.jpg", exif=exif(date))
    assert PhotoReader(Decoder(168), None)(str(tmp_path / "a.jpg")).description[0].taken is None


@needs_data
def test_real_files_give_what_exiftool_reads():
    with (DATA / "formats/expected.tsv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t"))
    for row in rows:
        reading = PhotoReader(Decoder(168), None)(str(DATA / "formats" / row["file"]))
        if reading.error:
            assert row["file"].startswith("raw-partial"), (row["file"], reading.error)
            continue
        facts, seed = reading.description
        assert (facts.marks.rating or 0) == int(row["rating"] or 0), row["file"]
        for keyword in filter(None, row["keywords"].split("|")):
            assert f">{keyword.strip()}" in seed.xmp.decode(), row["file"]
        if "taken" in seed.exif:
            assert seed.exif["taken"].replace("-", ":").replace("T", " ") == row["capture_time"][:19], row["file"]
        if not row["file"].startswith("raw"):
            assert facts.pixels == int(row["width"]) * int(row["height"]), row["file"]


@needs_data
def test_a_raw_is_not_read_in_full_but_an_edit_inside_it_is_seen(tmp_path):
    original = (DATA / "formats/raw-canon-eos-6d.dng").read_bytes()
    place = original.index(struct.pack("<HH", 700, 1))  # the XMP's entry in the directory
    readings = []
    for stars in (1, 5):
        packet = xmp(f'xmp:Rating="{stars}"')
        moved = original[: place + 4] + struct.pack("<II", len(packet), len(original)) + original[place + 12 :]
        (file := tmp_path / "é.dng").write_bytes(moved + packet + bytes(30_000_000))
        before = psutil.Process().io_counters().read_chars
        readings.append(PhotoReader(Decoder(168), None)(str(file)))
        spent = psutil.Process().io_counters().read_chars - before
    assert spent < 2_000_000 and readings[0].content != readings[1].content
    assert [reading.description[0].marks.rating for reading in readings] == [1, 5]
