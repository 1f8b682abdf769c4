"""What earlier releases stored opens whole.

Each archive holds drawn photos and the state that a release made of them, with a dry run beside the decisions.

1. Under `keep: 40%`. Three archived photos were moved away, and `lists.json` is what `rics list --json` printed.
2. Under `keep: 40%`. The machine's clock was ten years behind at first, two archived photos were moved away, and
   `6.jpg` got five stars just before its folder was renamed.
3. Under `keep: 50%`, with takes, a copy, a version, pins, three photos that were moved away, and a dry run of
   `--keep 5` that is yet to be carried out. `expected.json` is what the commands printed.
4. Under `keep: 3`, with dated photos and a face in `1.jpg`. A pass for Immich, where `6.jpg` is a favourite, was
   followed by one for digiKam, whose database gave `2.jpg` two stars.
5. Under `keep: 4` and `interests: {Mia: 1, kite: 0.5}`, with a dry run of `--keep 3`. Every third photo names Mia.
"""

import contextlib
import json
import sqlite3
import tarfile
from pathlib import Path

import pytest
import xxhash

from rics_plugin.app.review.outcome import describe
from rics_plugin.core.marks import Kind, kind_of, unpack_holdings
from rics_plugin.library.scan import stamp_of
from rics_plugin.signals import reader
from rics_plugin.signals.evidence import Evidence
from rics_plugin.store.decisions import DecisionStore
from rics_plugin.store.passes import Slot
from rics_plugin.store.records import PassReport
from rics_plugin.store.state import reading
from tests.servers import TOKEN, Immich
from tests.support import DATA, needs_data


def unpack(version, folder):
    with tarfile.open(Path(__file__).parents[1] / f"data/format-{version}.tar.xz") as archive:
        archive.extractall(folder, filter="data")


def as_if_never_moved(library):
    """Gives the state this test's folder, and the times that the files got when they were unpacked."""
    with contextlib.closing(sqlite3.connect(library.state / "catalogue.sqlite")) as db, db:
        db.execute("UPDATE roots SET folder = ?", (bytes(library.root),))
        db.execute("UPDATE notes SET json = replace(json, '/former/photos', ?)", (str(library.root),))
        for (path,) in db.execute("SELECT path FROM files").fetchall():
            if stamp := stamp_of(library.root / path.decode()):
                values = (str(stamp.mtime_ns), stamp.ctime_ns, path)
                db.execute("UPDATE files SET mtime_ns = ?, ctime_ns = ? WHERE path = ?", values)


@pytest.mark.parametrize("version", [1, 2, 3, 4, 5])
@pytest.mark.parametrize("slot", [[], ["--dry-run"]], ids=["in force", "dry run"])
def test_commands_that_only_read_work_before_the_first_pass(library, tmp_path, version, slot):
    unpack(version, tmp_path)
    as_if_never_moved(library)
    library.configure(host="none")
    files, status = library.snapshot(), library.json("status")
    kept, archived = (library.json("list", decision, *slot) for decision in ("--keep", "--archive"))
    assert kept and archived and (slot or len(kept) == status["keep"])
    for shot in kept + archived:
        explained = library.json("explain", shot["path"], *slot)
        assert shot.items() <= explained.items() and (explained["rank"] <= len(kept)) == (shot in kept)
    assert len(library.json("search", "animal", "--kept", *slot)) == len(kept)
    assert (
        library.json("search", "--like", archived[-1]["path"], "--kept", *slot)[0]["path"] == archived[-1]["stand_in"]
    )
    assert library.json("report", *slot)["without_thumbnail"] == 0 and library.json("doctor")["ok"]
    assert library.snapshot() == files


def test_format_3(library, tmp_path, monkeypatch):
    unpack(3, tmp_path)
    as_if_never_moved(library)
    library.configure(keep="50%", host="none")
    expected = json.loads((tmp_path / "expected.json").read_text().replace("/former", str(tmp_path)))
    for arguments, printed in expected.items():
        found = library.json(*arguments.split())
        assert (found if isinstance(found, list) else {key: found[key] for key in printed}) == printed, arguments
    monkeypatch.setattr(reader, "embed_files", lambda *_: pytest.fail("read again"))
    monkeypatch.setattr(Evidence, "_inspector", lambda self: pytest.fail("looked at again"))
    summary, steady = library.run(), expected["status"].keys() & set(PassReport._fields) - {"finished", "notes"}
    assert {name: summary[name] for name in steady} == {name: expected["status"][name] for name in steady}


def test_format_4(library, tmp_path, monkeypatch):
    unpack(4, tmp_path)
    as_if_never_moved(library)
    monkeypatch.setattr(reader, "embed_files", lambda *_: pytest.fail("read again"))
    library.configure(keep=3)
    assert "digikam4.db: digiKam's database was here last time" in library.rics("run").err
    with reading(library.state) as catalogue:
        catalogue.roots.use([str(library.root)])
        synced = catalogue.synced.all()
        assert synced[str(library / "2.jpg")].carried["digikam"]["xmp:Rating"] == "2"
        assert catalogue.descriptions.facts(synced[str(library / "1.jpg")].content).marks.faces
    with contextlib.closing(server := Immich(library.root)):
        server.is_down = True
        monkeypatch.setenv("RICS_TOKEN", TOKEN)
        monkeypatch.setattr("rics_plugin.hosts.server.rest.BACKOFF_SECONDS", 0)
        library.configure(keep=3, host={"name": "immich", "url": server.url})
        summary = library.run(status=1)
    assert (summary["pinned"], summary["written"], library.tagged("keep")) == (1, 6, {"3.jpg", "5.jpg", "6.jpg"})
    repaired = (library / "2.jpg.xmp").read_text()
    assert "Rating>2<" in repaired and "2024-05" not in repaired


def test_format_5_keeps_its_decisions_until_a_fresh_ranking_is_asked_for(library, tmp_path, no_phrases):
    unpack(5, tmp_path)
    as_if_never_moved(library)
    library.configure(keep=4, host="none", interests={"Mia": 1, "kite": 0.5})
    assert "Mia (phrase)" in library.rics("status").out.decode()
    summary = library.run()
    assert (summary["embedded"], summary["written"]) == (0, 0)
    assert "fresh ranking" in summary["notes"][0] and "Mia (person Mia)" in library.rics("status").out.decode()
    assert library.run("--afresh", "--dry-run")["now_keep"] == 2
    assert len(library.json("list", "--keep", "--dry-run", "--changed")) == 2
    assert library.run()["written"] == 0
    assert library.run("--afresh")["notes"] == []
    assert library.tagged("keep") == {"trip/0.jpg", "trip/3.jpg", "trip/6.jpg", "scans/9.jpg"}


def test_a_dry_run_of_format_5_is_carried_out(library, tmp_path):
    unpack(5, tmp_path)
    library.configure(keep=3, host="none", interests={"Mia": 1, "kite": 0.5})
    library.run()
    assert library.tagged("keep") == {"scans/10.jpg", "scans/9.jpg", "trip/7.jpg"}


def test_a_dry_run_of_format_3_is_carried_out(library, tmp_path):
    unpack(3, tmp_path)
    library.configure(keep=5, host="none")
    assert library.run()["embedded"] == 0
    shown = json.loads((tmp_path / "expected.json").read_text())["list --keep --dry-run"]
    assert library.tagged("keep") == {own["path"].removeprefix("/former/photos/") for own in shown}


@pytest.mark.parametrize("version", [1, 2, 3, 4, 5])
def test_a_migration_that_fails_leaves_the_state_as_it_was(tmp_path, monkeypatch, version):
    def dump():
        with contextlib.closing(sqlite3.connect(tmp_path / "state/catalogue.sqlite")) as db:
            return [db.execute("PRAGMA user_version").fetchone(), *db.iterdump()]

    def interrupt(catalogue):
        raise KeyboardInterrupt

    unpack(version, tmp_path)
    before = dump()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("rics_plugin.store.migration._note_favours", interrupt)
        reading(tmp_path / "state").__enter__()
    assert dump() == before
    with reading(tmp_path / "state") as catalogue:
        catalogue.roots.use(["/former/photos"])
        assert DecisionStore(catalogue).ledger().gone.sum() == (0 if version >= 4 else 3)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_migration_gives_back_the_room_that_it_used(tmp_path, version):
    unpack(version, tmp_path)
    with reading(tmp_path / "state") as catalogue:
        assert catalogue.db.value("PRAGMA freelist_count") == 0


@pytest.mark.parametrize("reads_first", [True, False])
def test_format_1(library, tmp_path, reads_first):
    unpack(1, tmp_path)
    lists = (tmp_path / "lists.json").read_text()
    if reads_first:
        with reading(library.state) as catalogue:  # `list` would look for the photos, which have moved
            catalogue.roots.use(["/former/photos"])
            for arguments, shots in json.loads(lists.replace("ROOT", "/former/photos")).items():
                ledger = DecisionStore(catalogue, Slot.DRY_RUN if "--dry-run" in arguments else Slot.IN_FORCE).ledger()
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
    unpack(1, tmp_path)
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
    unpack(2, tmp_path)
    with reading(library.state) as catalogue:
        catalogue.roots.use(["/former/photos"])
        for slot, keepers in ((Slot.IN_FORCE, 4), (Slot.DRY_RUN, 2)):
            ledger = DecisionStore(catalogue, slot).ledger()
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
