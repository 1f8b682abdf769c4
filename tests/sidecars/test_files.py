"""The writer's rules, on files."""

import errno
import json
import os
import shutil

import pytest

from rics_plugin.library.xmp.keywords import set_decision
from rics_plugin.library.xmp.packet import Packet
from rics_plugin.sidecars import files
from rics_plugin.sidecars.xmp.merge import read_sidecar
from tests.support import DATA, array, exiftool, needs_data, needs_exiftool, xmp


def test_existing_names_are_updated_and_no_other_is_made(library):
    for seed, name in enumerate(("short", "both", "upper")):
        library.add(f"{name}.jpg", seed, xmp=xmp('xmp:Label="Red"'))
    for name in ("short.xmp", "both.xmp", "both.jpg.xmp", "upper.XMP"):
        (library / name).write_bytes(xmp('xmp:Rating="3"'))
    library.configure(host="immich")
    library.run()
    sidecars = {file.name: Packet(file.read_bytes()) for file in library.root.glob("*.[xX][mM][pP]")}
    assert sidecars.keys() == {"short.xmp", "both.xmp", "both.jpg.xmp", "upper.XMP", "upper.jpg.xmp"}
    assert all((packet.get("rics:Decision"), packet.get("xmp:Rating")) == ("keep", "3") for packet in sidecars.values())
    assert library.run()["written"] == 0


def test_a_list_that_we_add_does_not_hide_embedded_keywords(library):
    library.add("a.jpg", 0, xmp=xmp(body=array("dc:subject", "inside")))
    (library / "a.jpg.xmp").write_bytes(xmp('xmp:Rating="2"'))
    library.run()
    assert Packet((library / "a.jpg.xmp").read_bytes()).get("digiKam:TagsList") == ["inside", "rics/rics-keep"]


def test_a_sidecar_that_does_not_parse_is_left_alone_and_its_photo_kept(library):
    shutil.copy(library.add("a.jpg", 0), library / "a copy.jpg")
    (library / "a copy.jpg.xmp").write_bytes(broken := xmp('xmp:Rating="5"')[:-30])
    library.add("blank.jpg", 1)
    (library / "blank.jpg.xmp").touch()
    (problem,) = library.run(status=1)["problems"]
    assert problem["path"].endswith("a copy.jpg.xmp") and "not well-formed" in problem["cause"]
    assert (library / "a copy.jpg.xmp").read_bytes() == broken
    assert b"a copy.jpg" in library.rics("list", "--keep").out
    assert library.tag("blank.jpg") == "keep"


def test_a_stale_tag_from_a_host_is_put_right(library):
    library.add("a.jpg", 0)
    library.run()
    sidecar = library / "a.jpg.xmp"
    sidecar.write_text(sidecar.read_text().replace("/rics-keep", "/rics-archive"))
    assert library.run()["written"] == 1
    assert library.tag("a.jpg") == "keep"


def test_modes_owners_and_times(library):
    photo, other = library.add("a.jpg", 0), library.add("b.jpg", 1)
    photo.chmod(0o444)
    os.utime(photo, (2**32, 2**32))
    (old := library / "b.jpg.xmp").write_bytes(xmp())
    old.chmod(0o660)
    if os.geteuid() == 0:
        os.chown(photo, 1000, 1000), os.chown(old, 1001, 1001)
    before, umask = old.stat(), os.umask(0o077)
    try:
        library.run()
    finally:
        os.umask(umask)
    new, after = (library / "a.jpg.xmp").stat(), old.stat()
    assert (new.st_mode & 0o777, new.st_uid, new.st_mtime) == (0o644, photo.stat().st_uid, 2**32 + 3)
    assert (after.st_mode, after.st_uid, after.st_gid) == (before.st_mode, before.st_uid, before.st_gid)
    assert after.st_mtime_ns >= max(before.st_mtime_ns, other.stat().st_mtime_ns) + 3 * 10**9


def test_an_edit_between_our_read_and_our_write_survives(library, monkeypatch):
    library.add("a.jpg", 0)
    (library / "a.jpg.xmp").write_bytes(xmp())
    edits = [xmp('xmp:Label="Racing"')]
    monkeypatch.setattr(files.shutil, "copystat", lambda *_: edits and (library / "a.jpg.xmp").write_bytes(edits.pop()))
    library.run()
    assert "Racing" in (library / "a.jpg.xmp").read_text() and library.tag("a.jpg") == "keep"
    assert len(list(library.root.iterdir())) == 2


@pytest.mark.parametrize("number", [errno.EROFS, errno.ENOSPC])
def test_a_folder_that_takes_no_writes_gets_one_error_and_stays_pending(library, monkeypatch, number):
    library.fill(3, folder="shut")
    library.add("a.jpg", 9)
    replace = os.replace

    def refusing(source, target):
        if "shut" in os.path.basename(os.path.dirname(target)):
            raise OSError(number, os.strerror(number))
        replace(source, target)

    with monkeypatch.context() as patch:
        patch.setattr(os, "replace", refusing)
        summary = library.run(status=1)
    assert summary["problems"] == [{"kind": "failed", "path": str(library / "shut"), "cause": os.strerror(number)}]
    assert (summary["written"], summary["pending"], len(os.listdir(library / "shut"))) == (1, 3, 3)
    (library / "shut/.rics-left-by-a-kill.tmp").touch()
    assert library.run()["written"] == 3
    assert len(os.listdir(library / "shut")) == 6


@needs_data
@needs_exiftool
def test_real_sidecars_keep_all_their_values_through_tagging_and_a_flip(library):
    for seed, sidecar in enumerate(sorted((DATA / "sidecars").glob("*.xmp"))):
        library.add(f"{sidecar.stem}.jpg", seed)
        shutil.copyfile(sidecar, library / f"{sidecar.stem}.jpg.xmp")

    def values():
        found = json.loads(exiftool("-j", "-G1", "-a", "-struct", "-n", "-b", "-XMP:all", "-ext", "xmp", library.root))
        return {file.pop("SourceFile"): file for file in found}

    def without_ours(value, decision):
        if isinstance(value, list):
            return [item for item in value if not str(item).endswith(f"rics-{decision}")]
        ours = f'<Category Assigned="0">rics<Category Assigned="1">rics-{decision}</Category></Category>'
        return value.replace(ours, "") if isinstance(value, str) else value

    before = values()
    assert len(before) > 50
    for decision, write in (("keep", library.run), ("archive", lambda: flip_all(library))):
        write()
        assert len(library.tagged(decision)) == len(before)
        for file, after in values().items():
            for name, value in before[file].items():
                assert without_ours(after[name], decision) == value, (file, name)


def flip_all(library):
    """Pins stay kept under any budget, so this flips through the writer itself."""
    for sidecar in library.root.glob("*.xmp"):
        packet, stamp = read_sidecar(str(sidecar))
        set_decision(packet, "archive")
        files.write_sidecar(str(sidecar), packet.to_bytes(), stamp, [str(sidecar.with_suffix(""))])


def test_few_sidecars(library):
    library.fill(8)
    library.configure(keep=6, sidecar={"only_archived": True})
    assert library.run()["written"] == len(library.snapshot("*.xmp")) == 2
    archived = library.tagged("archive")
    shutil.rmtree(library.state)
    assert library.run()["written"] == 0
    library.run("--keep", "7")
    assert len(library.tagged("keep")) == 1 and library.tagged("keep") < archived
