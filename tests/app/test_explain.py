import shutil

from benchmarks.bursts import blurred
from tests.scenes import shoot, view
from tests.support import array, xmp


def test_every_kind_of_decision_is_explained(library, monkeypatch):
    shoot(library, [blurred(view(0), 2), view(1)])
    library.fill(12, first=10)
    shutil.copy(library / "010.jpg", library / "010 copy.jpg")
    (library / "1.jpg.xmp").write_bytes(xmp())
    (library / "010.jpg.xmp").write_bytes(xmp('xmp:Rating="5"', array("dc:subject", "Family")))
    (library / "011.jpg.xmp").write_bytes(xmp(body=array("dc:subject", "rics-always-archive")))
    (library / "broken.jpg").write_bytes(b"")
    library.add("scans/a.jpg", 30)
    library.configure(keep=6, always_keep={"tags": "family"}, exclude="scans", examples={"like": "012.jpg"})
    assert library.rics("explain", library / "010.jpg").status == 1
    library.run("--dry-run")
    assert "would be kept" in library.json("explain", "010.jpg")["explanation"]
    library.run()
    monkeypatch.chdir(library.root)
    for name, words in {
        "010.jpg": ["is kept", "5 stars", "'family'", "010 copy.jpg (a repeat)", "rank is 1 of 15"],
        "010 copy.jpg": ["is archived", "010.jpg, which won because it is pinned", "similarity 1.00"],
        "0.jpg": ["1.jpg, which won because it is sharper"],
        "011.jpg": ["rics-always-archive", "rank is 15 of 15"],
        "012.jpg": ["want more of: photos like your examples.like"],
        "broken.jpg": ["no tag", "the file is empty"],
        "scans/a.jpg": ["no tag", "'scans' under exclude"],
    }.items():
        result = library.rics("explain", name)
        assert result.status == 0 and all(own in result.out.decode() for own in words), result.out

    shots = {shot["path"]: library.json("explain", shot["path"]) for shot in library.json("list", "--archive")}
    for path, found in shots.items():
        assert path in [own["path"] for own in library.json("explain", found["stand_in"])["stands_in_for"]]
    assert sorted(found["rank"] for found in shots.values()) == list(range(7, 16))
    next_in_rank = min(shots, key=lambda path: shots[path]["rank"])
    library.run("--keep", "7")
    assert library.tag(next_in_rank) == "keep"

    library.move_archive_away()
    library.run("--keep", "7")
    assert library.json("explain", "010 copy.jpg")["moved_away"]
    assert library.rics("explain", "never.jpg").status == 2
    assert "no decision yet" in library.rics("explain", library.add("new.jpg", 31)).err


def test_a_photo_names_its_own_library(library, tmp_path):
    library.fill(1)
    (tmp_path / "other").mkdir()
    for root in (library.root, tmp_path / "other"):
        library.call("run", root)
    assert b"is kept" in library.call("explain", library / "000.jpg").out
