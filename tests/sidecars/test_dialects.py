"""What a sidecar holds for each host, and what becomes of it when the hosts change."""

import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from rics_plugin.app.passes.survey import Surveyor
from rics_plugin.library.xmp import keywords
from rics_plugin.library.xmp.packet import Packet
from rics_plugin.sidecars.dialect import Dialect, Dialects
from rics_plugin.sidecars.xmp.shape import mark_as_ours, reshape, trimmed
from rics_plugin.store.records import Seed
from tests.support import NOON, array, exif, xmp

DATES = 'xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" photoshop:DateCreated="2024-05-01T12:00:00+02:00"'
SERVER = Dialect(hides_photo=False)
READERS = [
    Dialects(own) for own in ([Dialect()], [SERVER], [SERVER, Dialect()], [SERVER, Dialect(reads_comment=False)])
]


def sidecar(library, name="a.jpg.xmp"):
    return Packet((library / name).read_bytes())


def edit(library, change):
    change(packet := sidecar(library))
    (library / "a.jpg.xmp").write_bytes(packet.to_bytes())


def as_immich_saves(library, *tags):
    edit(library, lambda packet: packet.set("digiKam:TagsList", list(tags), "rdf:Seq"))


@pytest.fixture
def dated(library):
    packet = xmp(f'xmp:Rating="2" {DATES}', array("dc:subject", "dog"))
    library.add("a.jpg", 0, exif=exif(NOON, UserComment=b"ASCII\0\0\0mode 7"), xmp=packet)


@pytest.mark.parametrize("host", ["immich", "photoprism"])
def test_a_server_gets_only_keywords(library, dated, host):
    library.configure(host=host)
    library.run()
    own = {re.sub("{.*}", "", tag) for tag in sidecar(library).properties() if "rics" not in tag}
    assert own == {"TagsList", "hierarchicalSubject", "subject"}
    assert sidecar(library).get("digiKam:TagsList") == ["dog", "rics/rics-keep"] and library.run()["written"] == 0


@pytest.mark.parametrize("is_state_lost", [False, True])
def test_a_repair_leaves_what_the_user_has_set(library, dated, is_state_lost):
    library.run()
    assert sidecar(library).text("dc:description") == "mode 7" and sidecar(library).text("photoshop:DateCreated")
    corrected = {"exif:DateTimeOriginal": "1999-01-01T08:00:00+01:00", "xmp:Rating": "3"}
    edit(library, lambda packet: [packet.set(*pair) for pair in corrected.items()])
    library.configure(host="immich", **({"state_dir": "new"} if is_state_lost else {}))
    if is_state_lost:
        (library.state / "catalogue.sqlite").unlink()
    assert library.run()["written"] == 1 and library.run()["written"] == 0
    repaired = sidecar(library)
    assert {name: repaired.get(name) for name in corrected} == corrected
    assert not (repaired.get("dc:description") or repaired.get("photoshop:DateCreated"))


def test_another_programs_sidecar_is_not_repaired(library, dated):
    (library / "a.jpg.xmp").write_bytes(xmp(f'xmp:Rating="2" {DATES}'))
    library.configure(host="immich")
    library.run()
    assert sidecar(library).get("xmp:Rating") == "2" and sidecar(library).get("photoshop:DateCreated")


@given(
    st.lists(st.sampled_from(READERS), min_size=2, max_size=5),
    st.sampled_from(["2024-05-01T12:00:00", "", "2001-01-01"]),
)
def test_a_reshaped_sidecar_says_what_a_new_one_would(readers, taken):
    body = array("dc:subject", "dog") + array("dc:description", "mode 7", form="Alt")
    seed = Seed(xmp(f'xmp:Rating="2" {DATES}', body), {"taken": taken})
    mark_as_ours(packet := trimmed(seed, readers[0].trims), readers[0].trims)
    for dialects in readers:
        reshape(packet, seed, dialects)
    new = trimmed(seed, readers[-1].trims)
    for name in ("xmp:Rating", "dc:subject", "dc:description", "exif:UserComment", "photoshop:DateCreated"):
        assert packet.get(name) == new.get(name)


@pytest.mark.parametrize("first_host", ["immich", "digikam"])
def test_a_tag_that_is_removed_in_immich_stays_removed(library, first_host):
    library.add("a.jpg", 0), library.add("b.jpg", 1)
    library.configure(host=first_host)
    library.run()
    as_immich_saves(library, "rics/rics-keep", "rics/rics-always-archive", "Trips/Rome")
    assert library.run()["archive"] == 1 and "Rome" in sidecar(library).get("dc:subject")
    library.configure(host="immich")
    library.run()
    as_immich_saves(library, "rics/rics-archive", "Trips/Rome")
    assert library.run()["archive"] == 0 and keywords.users_tags(sidecar(library)) == [("Trips", "Rome")]
    as_immich_saves(library)
    library.run()
    assert keywords.users_tags(sidecar(library)) == [] and library.tag("a.jpg") == "keep"
    assert library.run()["written"] == 0


def test_what_another_program_adds_beside_immich_is_not_taken_for_removed(library, dated):
    library.configure(host="immich")
    library.run()
    edit(library, lambda packet: keywords.HIERARCHY.add(packet, [("rics", "rics-always-keep")]))
    as_immich_saves(library, "rics/rics-keep")
    assert library.run()["pinned"] == 1 and keywords.users_tags(sidecar(library)) == [("rics", "rics-always-keep")]


def test_what_we_copied_beside_a_short_name_does_not_overrule_it(library):
    library.add("a.jpg", 0, exif=exif(Rating=5))
    (library / "a.xmp").write_bytes(xmp('xmp:Rating="2"'))
    assert library.run()["pinned"] == 0 and sidecar(library).get("xmp:Rating") == "5"
    assert library.run("--resync")["pinned"] == 0


@pytest.mark.parametrize("orientation", [1, 6])
def test_a_faces_box_reaches_the_marks_upright(library, monkeypatch, orientation):
    spaces = (
        'xmlns:r="http://www.metadataworkinggroup.com/schemas/regions/" xmlns:a="http://ns.adobe.com/xmp/sType/Area#"'
    )
    area = '<r:Area a:x="0.2" a:y="0.4" a:w="0.1" a:h="0.3"/>'
    regions = array("r:RegionList", f'<rdf:Description r:Name="Mia">{area}</rdf:Description>')
    packet = xmp(spaces, f'<r:Regions rdf:parseType="Resource">{regions}</r:Regions>')
    library.add("a.jpg", 0, exif=exif(Orientation=orientation), xmp=packet)
    faces, entry = set(), Surveyor.entry
    monkeypatch.setattr(Surveyor, "entry", lambda self, shot: faces.update(shot.marks.faces) or entry(self, shot))
    library.run()
    box = (0.2, 0.4, 0.1, 0.3) if orientation == 1 else (0.6, 0.2, 0.3, 0.1)
    assert faces == {("Mia", *box, True)}
