"""What is read of a catalogue, and how it and its folders are found."""

import os
import plistlib
import subprocess
import sys
import unicodedata
from pathlib import Path

import pytest

from rics_plugin.config import HostSettings, Settings
from rics_plugin.core.marks import Face, Kind, Marks, holdings_of, kind_of
from rics_plugin.hosts.found import hosts_of
from rics_plugin.hosts.lightroom import Lightroom
from rics_plugin.hosts.lightroom.folders import Folders
from rics_plugin.hosts.lightroom.reading import Catalogues, Reading
from rics_plugin.library.xmp.opinion import read_marks
from rics_plugin.library.xmp.packet import Packet
from tests.hosts.lightroom_catalogue import Lrcat
from tests.support import array, xmp


@pytest.fixture
def root(tmp_path):
    (tmp_path / "photos").mkdir()
    return tmp_path / "photos"


@pytest.fixture
def lrcat(tmp_path, root):
    (made := Lrcat(tmp_path / "lr/Photos.lrcat", root)).add("a.NEF")
    return made


def read(root, *catalogues, paths=None):
    reader = Catalogues([own.path for own in catalogues], Folders(paths or {}, [str(root)]), None)
    return Reading(reader.all_records(), dict)


def marks(root, lrcat, name="a.NEF"):
    return read(root, lrcat)[str(root / name)]


def test_an_imported_photo_has_no_marks(root, lrcat):
    lrcat.set("a.NEF", captureTime="2024-05-01T12:00:00", rating=0.0)
    lrcat.detail("AgLibraryIPTC", "a.NEF", caption="OLYMPUS DIGITAL CAMERA")
    lrcat.detail("AgHarvestedExifMetadata", "a.NEF", hasGPS=0)
    lrcat.detail("Adobe_AdditionalMetadata", "a.NEF", xmp=b"\0\0\0\7damaged")
    lrcat.packet("a.NEF", xmp())
    assert marks(root, lrcat) == Marks()


@pytest.mark.parametrize("is_deflated", [True, False])
def test_what_is_in_the_sidecar_too_is_held_once(root, lrcat, is_deflated):
    body = array("dc:title", "Dawn &amp; dusk", form="Alt") + array("dc:description", "Été", form="Alt")
    packet = xmp('xmp:Rating="3" xmp:Label="Red"', body + array("lr:hierarchicalSubject", "Places|Rome"))
    lrcat.set("a.NEF", rating=3.0, colorLabels="Red")
    lrcat.detail("AgLibraryIPTC", "a.NEF", caption="Été")
    lrcat.tag("a.NEF", "Places", "Rome")
    lrcat.tag("a.NEF", "rics", "rics-archive")
    lrcat.tag("a.NEF", "rics-keep")
    if is_deflated:
        lrcat.packet("a.NEF", packet)
    else:
        lrcat.detail("Adobe_AdditionalMetadata", "a.NEF", xmp=packet.decode())
    found = marks(root, lrcat)
    assert found == read_marks(Packet(packet))
    assert set(map(kind_of, found.held)) == {Kind.TITLE, Kind.CAPTION, Kind.LABEL}


def test_a_place_and_a_corrected_date_are_held(root, lrcat):
    lrcat.set("a.NEF", captureTime="1999-01-02T03:04:05.60", originalCaptureTime="2024-05-01T12:00:00")
    lrcat.detail("AgHarvestedExifMetadata", "a.NEF", hasGPS=1, gpsLatitude=41.9, gpsLongitude=12.5)
    assert {Kind.SET_DATE, Kind.POSITION} <= set(map(kind_of, holdings_of(marks(root, lrcat), Marks())))


def test_edits_are_held_by_their_settings(root, lrcat):
    for name in ("same.NEF", "other.NEF", "cropped.NEF", "reset.NEF"):
        lrcat.add(name)
    lrcat.develop("a.NEF", "Exposure2012 = 1")
    lrcat.develop("same.NEF", "Exposure2012 = 1", hasDevelopAdjustments=1)
    lrcat.develop("other.NEF", "Exposure2012 = 2")
    lrcat.develop("cropped.NEF", "CropTop = 0.1", hasDevelopAdjustmentsEx=-1.0, croppedWidth=4000.0)
    lrcat.detail("Adobe_libraryImageDevelopSnapshot", "reset.NEF", text="s = { Dehaze = 9 }", hasDevelopAdjustments=1.0)
    found = {Path(path).stem: own for path, own in read(root, lrcat).items()}
    assert all(own.edited for own in found.values())
    assert found["a"].held == found["same"].held and len({own.held for own in found.values()}) == 4


def test_only_confirmed_people_count(root, lrcat):
    lrcat.face("a.NEF", "Confirmed", (0.1, 0.2, 0.3, 0.6), userPick=1)
    lrcat.face("a.NEF", "Boxless", ("", "", None, None), userPick=1, userReject=0)
    lrcat.face("a.NEF", "Suggested", (0.5, 0.5, 0.6, 0.6))
    lrcat.face("a.NEF", "Denied", (0.5, 0.5, 0.6, 0.6), userPick=0, userReject=1)
    lrcat.tag("a.NEF", "Keyworded", kind="person")
    found = marks(root, lrcat)
    assert found.names == {"Confirmed", "Boxless", "Keyworded"}
    assert found.faces == {Face("Confirmed", 0.2, 0.4, 0.2, 0.4)}


def test_albums_are_the_collections_that_the_user_filled(root, lrcat):
    lrcat.collect("a.NEF", "Trips", "Rome")
    lrcat.collect("a.NEF", "Five stars", kind="smart_collection")
    lrcat.collect("a.NEF", "quick collection", system="1.0")
    lrcat.collect("a.NEF", "rics", "rics-keep")
    lrcat.collect("a.NEF", "rics-archive")
    assert marks(root, lrcat).albums == {"Trips/Rome"}


def test_a_keyword_that_is_its_own_parent_is_read(root, lrcat):
    lrcat.tag("a.NEF", "Loop")
    lrcat.sql("UPDATE AgLibraryKeyword SET parent = id_local")
    assert marks(root, lrcat).tags == {"Loop"}


def test_a_virtual_copy_counts_only_in_favour_of_its_master(root, lrcat):
    lrcat.virtual_copy("a.NEF", "bad", pick=-1.0)
    lrcat.tag("bad", "rics-always-archive")
    lrcat.collect("bad", "rics-always-archive")
    assert marks(root, lrcat) == Marks()
    lrcat.set("a.NEF", pick=-1.0)
    assert marks(root, lrcat).rejected
    lrcat.virtual_copy("a.NEF", "good", rating=5.0, pick=1.0)
    lrcat.develop("good", "ConvertToGrayscale = true")
    assert marks(root, lrcat)[:3] == (5, 1, True)


def test_a_jpeg_beside_its_raw_has_the_same_marks(root, lrcat):
    lrcat.add("b.CR2", beside="JPG,xmp", rating=4.0)
    found = {Path(path).name: own.rating for path, own in read(root, lrcat).items()}
    assert found == {"a.NEF": None, "b.CR2": 4, "b.JPG": 4}


def test_the_top_of_a_stack_of_several_photos_is_the_users_choice(root, lrcat):
    for name in ("a.JPG", "top.NEF", "under.NEF"):
        lrcat.add(name)
    for name, stack, position in (("a.NEF", 1, 1.0), ("a.JPG", 1, 2.0), ("under.NEF", 2, 2.0), ("top.NEF", 2, 1.0)):
        lrcat.detail("AgLibraryFolderStackImage", name, stack=stack, position=position)
    assert {path: own.held for path, own in read(root, lrcat).items() if own.held} == {f"{root}/top.NEF": {"group"}}


def test_a_second_catalogue_counts_in_favour(tmp_path, root, lrcat):
    other = Lrcat(tmp_path / "Other.lrcat", root)
    other.add("a.NEF", rating=4.0, pick=-1.0)
    other.add("b.NEF", pick=-1.0)
    assert dict(read(root, lrcat, other)) == {f"{root}/a.NEF": Marks(4), f"{root}/b.NEF": Marks(pick=-1)}


@pytest.mark.parametrize(
    ("there", "name", "mapped"),
    [
        ("D:/Photos", "2024/a.jpg", "d:\\photos\\"),
        ("D:", "Photos/2024/a.jpg", "D:/Photos"),
        ("D:/Photos/2024", "a.jpg", "D:/Photos"),
        ("//nas/share/Photos", "2024/a.jpg", "\\\\NAS\\share\\Photos"),
        ("\\\\nas\\share", "2024/a.jpg", "//nas/share"),
        ("/Volumes/E\u0301te\u0301", "2024/a.jpg", "/Volumes/\u00c9t\u00e9"),
    ],
)
def test_folders_of_another_machine_are_mapped(tmp_path, root, there, name, mapped):
    (lrcat := Lrcat(tmp_path / "Photos.lrcat", there)).add(name, rating=5.0)
    assert dict(read(root, lrcat, paths={root: mapped})) == {f"{root}/2024/a.jpg": Marks(5)}
    assert Folders({root: mapped}, [str(root)]).reach_library(lrcat.path)
    assert not read(root, lrcat) and not read(root, lrcat, paths={root: mapped.rstrip("\\")[:-1]})
    assert Folders({}, [str(root)]).reach_library(lrcat.path) is False


def test_a_catalogue_on_the_photos_disk_needs_no_mapping(tmp_path, root):
    (lrcat := Lrcat(tmp_path / "lr/Photos.lrcat", "E:/photos", "../photos/")).add("a.NEF", rating=2.0)
    assert marks(root, lrcat).rating == 2


def test_case_and_accents_may_differ_unless_that_makes_another_file(root, lrcat):
    lrcat.add(unicodedata.normalize("NFD", "Été/Café.JPG"), rating=5.0)
    for name in ("a.NEF", "A.nef"):
        (root / name).touch()
    found = read(root, lrcat)
    assert found[f"{root}/été/café.jpg"].rating == 5
    assert (f"{root}/A.nef" in found) == (len(os.listdir(root)) == 1)


def lua(text):
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\\n") + '"'


def preferences(home, monkeypatch, system, current, *recent):
    table = "recentLibraries = {\n" + "".join(f"\t{lua(str(own))},\n" for own in recent) + "}\n"
    values = {"libraryToLoad20": str(current), "recentLibraries20": table}
    data = ("prefs = {\n" + "".join(f"\t{key} = {lua(own)},\n" for key, own in values.items()) + "}\n").encode()
    startup = "Adobe/Lightroom/Preferences/Lightroom Classic CC 7 Startup Preferences.agprefs"
    file = home / ("Roaming" if system == "windows" else "Library/Application Support") / startup
    if system == "plist":
        file = home / "Library/Preferences/com.adobe.LightroomClassicCC7.plist"
        data = plistlib.dumps(values, fmt=plistlib.FMT_BINARY)
    monkeypatch.setenv("APPDATA", str(home / "Roaming"))
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(data)
    return file


def watched(root, **settings):
    return list(map(Path, Lightroom(HostSettings(**settings), [str(root)], None).watched_files()[::2]))


@pytest.mark.parametrize("system", ["windows", "macos", "plist"])
def test_its_settings_name_the_catalogues(tmp_path, root, home, monkeypatch, system):
    settings = Settings().in_folders([str(root)])
    assert hosts_of(settings).names == ["digikam"]
    names = ('Été "24" \\ -v13-3', 'Été "24" \\ -v12', "Second", "Backups/2024-05-01 1203/Second")
    current, outdated, second, backup = (Lrcat(tmp_path / f"lr/{name}.lrcat", root).path for name in names)
    unrelated = Lrcat(tmp_path / "lr/Clients.lrcat", tmp_path / "lr").path
    preferences(home, monkeypatch, system, current, backup, unrelated, tmp_path / "gone.lrcat", outdated, second)
    assert hosts_of(settings).names == ["lightroom"]
    assert watched(root) == [current, second]


@pytest.mark.parametrize("system", ["windows", "plist"])
def test_with_damaged_settings_the_usual_place_is_tried(root, home, monkeypatch, system):
    file = preferences(home, monkeypatch, system, "/nowhere.lrcat")
    file.write_bytes(file.read_bytes()[:40])
    assert Lightroom(HostSettings(), [str(root)], None).has_library() is False
    usual = Lrcat(home / "Pictures/Lightroom/Lightroom Catalog.lrcat", root).path
    assert watched(root) == [usual]


def test_the_config_may_name_its_folder(root, lrcat):
    lrcat.path.with_name("._Photos.lrcat").touch()
    Lrcat(lrcat.path.parent / "Backups/2024-05-01 1203/Photos.lrcat", root)
    assert watched(root, database=lrcat.path.parent) == watched(root, database=lrcat.path) == [lrcat.path]


def test_finding_it_imports_nothing_large(root, home):
    Lrcat(home / "Pictures/Lightroom/Photos.lrcat", root)
    script = (
        "import sys; from rics_plugin.config import Settings; from rics_plugin.hosts.found import hosts_of;"
        "hosts = hosts_of(Settings().in_folders(sys.argv[1:]));"
        "print(*hosts.names, len(hosts.watched_files()), *{'numpy', 'PIL', 'lxml', 'urllib3'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script, root], text=True) == "lightroom 2\n"
