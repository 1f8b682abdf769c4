"""`rics clean`, without a host."""

import shutil

import pytest

from rics_plugin.store.state import daemon_lock
from tests.support import array, exif, xmp


@pytest.mark.parametrize("state_is_lost", [False, True])
def test_clean_removes_what_is_ours_and_nothing_else(library, state_is_lost):
    library.fill(5)
    library.add("rich.jpg", 9, xmp=xmp('xmp:Rating="3"', array("dc:subject", "dog")), exif=exif(ImageDescription="Hi"))
    library.add("hidden/a.jpg", 10)
    (library / "000.xmp").write_bytes(xmp(body=array("digiKam:TagsList", "rics/rics-always-keep", "a/b", form="Seq")))
    photos = library.snapshot("*.jpg")
    library.run("--keep", "3")
    added = library / "001.jpg.xmp"
    added.write_text(
        added.read_text()
        .replace("<dc:subject", "<dc:source>mine</dc:source><dc:subject")
        .replace(' rdf:about=""', ' rdf:about="" xmlns:dc="http://purl.org/dc/elements/1.1/"')
    )
    (library / "002.jpg").unlink()
    del photos[library / "002.jpg"]
    library.configure(exclude=["hidden"])
    if state_is_lost:
        shutil.rmtree(library.state)

    before = library.snapshot()
    planned = library.json("clean", "--dry-run")
    assert library.snapshot() == before
    assert library.json("clean") == planned | {"dry_run": False} and (planned["edited"], planned["deleted"]) == (2, 6)
    left = {file.name: data.decode() for file, (data, _) in library.snapshot("*.xmp").items()}
    assert left.keys() == {"000.xmp", "001.jpg.xmp"} and library.snapshot("*.jpg") == photos
    assert ">mine<" in left["001.jpg.xmp"] and "rics" not in left["001.jpg.xmp"]
    assert "rics/rics-always-keep" in left["000.xmp"] and "rics-keep" not in left["000.xmp"]
    assert library.json("clean")["edited"] == 0
    assert library.run("--keep", "3")["written"] == 5


def test_clean_waits_for_the_daemon_to_be_stopped(library):
    library.run()
    with daemon_lock(library.state):
        assert "Stop it first" in library.rics("clean").err
