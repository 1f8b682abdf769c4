"""What earlier releases stored opens whole.

Each archive holds drawn photos and the state that a release made of them under `keep: 40%`. For format 1, three
archived photos were moved away, and `lists.json` is what `rics list --json` printed. For format 2, the machine's
clock was ten years behind at first, two archived photos were moved away, and `6.jpg` got five stars just before its
folder was renamed.
"""

import contextlib
import json
import sqlite3
import tarfile
from pathlib import Path

import pytest
import xxhash

from rics_plugin.app.review.outcome import describe
from rics_plugin.core.holdings import Kind, kind_of, unpack_holdings
from rics_plugin.store.ledger import load_ledger
from rics_plugin.store.state import reading
from tests.support import DATA, needs_data


@pytest.mark.parametrize("reads_first", [True, False])
def test_format_1(library, tmp_path, reads_first):
    with tarfile.open(Path(__file__).parent / "data/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    lists = (tmp_path / "lists.json").read_text()
    if reads_first:
        with reading(library.state) as catalogue:  # `list` would look for the photos, which have moved
            catalogue.use_roots(["/former/photos"])
            for arguments, shots in json.loads(lists.replace("ROOT", "/former/photos")).items():
                ledger = load_ledger(catalogue, draft="--dry-run" in arguments)
                assert describe(ledger[~ledger.gone & (ledger.kept == ("--keep" in arguments))], ledger) == shots
    library.configure(keep="40%", host="none")
    keepers, summary = library.tagged("keep"), library.run()
    assert (summary["embedded"], summary["written"], summary["moved_away"], summary["over_budget"]) == (0, 1, 3, 1)
    assert library.tagged("keep") == keepers | {"trip/0.png"}  # the JPEG was made from it
    for decision in ("--keep", "--archive"):
        expected = json.loads(lists.replace("ROOT", str(library.root)))[decision]
        listed = library.json("list", decision)
        assert [own["files"] for own in listed if "0.png" not in own["path"]] == [
            own["files"] for own in expected if "0.png" not in own["path"]
        ]


@needs_data
def test_a_raw_that_format_1_hashed_in_full_is_still_recognised(library, tmp_path):
    with tarfile.open(Path(__file__).parent / "data/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    raw = (DATA / "formats/raw-canon-eos-6d.dng").read_bytes()
    with contextlib.closing(sqlite3.connect(library.state / "catalogue.sqlite")) as db, db:
        (old,) = db.execute("SELECT content FROM files WHERE path = ?", (b"trip/2.jpg",)).fetchone()
        for table in ("files", "facts", "details", "vectors", "synced", "verdicts"):
            db.execute(f"UPDATE {table} SET content = ? WHERE content = ?", (xxhash.xxh3_128_digest(raw), old))
        db.execute("UPDATE files SET path = ?, size = ? WHERE path = ?", (b"trip/2.dng", len(raw), b"trip/2.jpg"))
    (library / "trip/2.jpg").unlink()
    (library / "renamed.dng").write_bytes(raw)
    summary = library.run("--keep", "40%")
    assert (summary["embedded"], summary["moved_away"], library.tag("renamed.dng")) == (0, 3, "keep")


def test_format_2(library, tmp_path):
    with tarfile.open(Path(__file__).parent / "data/format-2.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    with reading(library.state) as catalogue:
        catalogue.use_roots(["/former/photos"])
        for draft, keepers in ((False, 4), (True, 2)):
            ledger = load_ledger(catalogue, draft)
            assert (len(ledger.present), ledger.gone.sum(), ledger.kept.sum()) == (8, 3, keepers)
            for shot in map(ledger.entry, range(len(ledger))):
                assert shot.taken == 1718020800 + 86400 * int(Path(shot.path).stem)
                assert shot.stem and {Kind.CAPTION, Kind.DATE} <= set(map(kind_of, unpack_holdings(shot.holds)))
    keepers = library.tagged("keep")
    library.configure(keep="40%", host="none")
    summary = library.run()
    assert (summary["embedded"], summary["pinned"]) == (0, 1)
    assert library.tagged("keep") - keepers == {"trip/6.jpg"}
    assert library.run()["written"] == 0 and library.tag("trip/6.jpg") == "keep"
