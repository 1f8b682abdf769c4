"""Immich: what a refresh could erase, its sidecar job, and its users. All against the stand-in."""

from dataclasses import replace
from datetime import datetime

import pytest

from tests.servers import Immich
from tests.servers.immich import ALL_RIGHTS, LEAST_RIGHTS
from tests.servers.setup import agrees, marks_from_server, serving
from tests.support import NOON, array, exif, xmp

EDITS = {
    "stars": 2,
    "description": "Café & harbour",
    "taken": datetime.fromisoformat("2024-05-01T14:00:00+02:00"),
    "place": (-33.8568, 151.2153),
}
each_key = pytest.mark.parametrize("rights", [ALL_RIGHTS, LEAST_RIGHTS], ids=["all rights", "least rights"])


@pytest.fixture
def server(library, monkeypatch):
    with serving(Immich(library.root), library, monkeypatch) as server:
        yield server


@pytest.fixture(params=["few", "many"])
def either_way(request, monkeypatch):
    """Few files are looked up, and for many all assets are listed."""
    if request.param == "many":
        monkeypatch.setattr("rics_plugin.hosts.immich.snapshot.FEW", 0)


def users_tags(asset):
    return {tag for tag in asset.tags if tag not in ("rics/rics-keep", "rics/rics-archive")}


def edits_of(asset):
    return {name: getattr(asset, name) for name in EDITS}


def asked_for(server):
    ids = (path.removeprefix("/api/assets/") for method, path in server.calls if method == "GET")
    return {server.assets[own].name for own in ids if own in server.assets}


@each_key
def test_what_only_immich_holds_survives_tagging_a_flip_and_clean(library, server, either_way, rights):
    server.rights = rights
    library.add("dated.jpg", 20, exif=exif(NOON), xmp=xmp(body=array("lr:hierarchicalSubject", "Sea|Beach")))
    server.index()
    tags = {"Sea/Beach", "Sea", "Trips/2024"}
    asset = server.assets[server["dated.jpg"].id] = replace(server["dated.jpg"], tags=set(tags), **EDITS)
    library.run()
    assert agrees(server, library) and (users_tags(asset), edits_of(asset)) == (tags, EDITS)
    assert "DateTimeOriginal" not in (library / "trip & co/000.jpg.xmp").read_text()

    for other in server.assets.values():
        other.tags.add("Later")
    asset.stars = 1
    library.run("--keep", "1")
    assert agrees(server, library) and all("Later" in other.tags for other in server.assets.values())
    assert library.run("--keep", "1")["written"] == 0

    asset.tags.add("Last")
    assert library.json("clean")["problems"] == [] and not server.shows("keep") | server.shows("archive")
    assert (asset.tags, edits_of(asset)) == (tags | {"Later", "Last"}, EDITS | {"stars": 1})


def test_of_many_assets_only_those_with_the_users_tags_are_asked_for(library, server, monkeypatch):
    monkeypatch.setattr("rics_plugin.hosts.immich.snapshot.FEW", 0)
    server[tagged := server.names[2]].tags = {"Trips/2024"}
    library.run()
    assert asked_for(server) == {tagged}
    server.calls.clear()
    library.configure(keep=4, host=server.host, always_keep={"tags": ["Other"]})
    library.run()
    assert asked_for(server) <= {tagged} and ("POST", "/api/assets/jobs") not in server.calls


def test_sidecars_written_in_an_outage_are_compared_before_immich_is_told(library, server):
    server[name := server.names[0]].tags, server.is_down = {"Mine"}, True
    assert library.run(status=1)["written"] == 8
    server.is_down = False
    assert library.run()["queued"] == 0 and agrees(server, library) and users_tags(server[name]) == {"Mine"}

    server[name].tags.add("Too")
    server.is_down = True
    assert len(library.json("clean", status=1)["problems"]) == 8 and agrees(server, library)
    server.is_down = False
    library.json("clean")
    assert server[name].tags == {"Mine", "Too"}


def test_clean_refreshes_no_photo_that_it_could_not_compare(library, server):
    library.run()
    (library / f"{(name := server.names[0])}.xmp").unlink()
    server[name].tags.add("Mine")
    assert name in library.json("clean")["notes"][0]
    assert "Mine" in server[name].tags and server.shows("keep") | server.shows("archive") == {name}


def test_tags_that_vanish_together_with_ours_come_back_but_for_an_order_to_archive(library, server):
    server[name := server.names[0]].tags = {"Mine", "rics-always-archive"}
    library.run("--keep", "100%")
    server[name].tags = set()
    assert library.run("--keep", "100%")["queued"] == 1 and library.tag(name) == "keep"
    library.run("--keep", "100%", "--resync")
    assert server[name].tags == {"Mine", "rics/rics-keep"}


def test_a_tag_given_while_sidecars_are_written_holds_the_job_back(library, server, monkeypatch):
    server.rights = LEAST_RIGHTS  # with many files, the next pass must then know to ask for this one
    monkeypatch.setattr("rics_plugin.hosts.immich.snapshot.FEW", 0)
    route, asset = server.route, server[server.names[0]]

    def tagging_meanwhile(*request):
        asset.tags |= {"Late"} if library.tag(asset.name) else set()
        return route(*request)

    monkeypatch.setattr("rics_plugin.hosts.immich.database._FRESH_SECONDS", -1)
    monkeypatch.setattr(server, "route", tagging_meanwhile)
    assert (library.run()["queued"], server.jobs) == (8, 0)
    monkeypatch.setattr(server, "route", route)
    assert library.run()["queued"] == 0 and agrees(server, library) and users_tags(asset) == {"Late"}


@pytest.mark.parametrize("can_write", [True, False])
def test_a_tag_that_the_user_removes_stays_away(library, server, can_write):
    tags = {"Sea/Beach", "Stays", "rics/rics-always-archive"}
    lists = array("lr:hierarchicalSubject", *(tag.replace("/", "|") for tag in tags))
    library.add("own.jpg", 20, xmp=xmp(body=lists + array("dc:subject", "Beach", "Stays", "rics-always-archive")))
    server.index()
    library.run("--keep", "100%")
    assert server.shows("archive") == {"own.jpg"} and users_tags(server["own.jpg"]) == tags

    server["own.jpg"].tags = {"Stays", "rics/rics-archive"}
    if can_write:
        server.save_tags("own.jpg", server["own.jpg"].tags)
    assert library.rics("list", "--archive").out == b""
    for flags in ([], ["--resync"]):
        library.run("--keep", "100%", *flags)
        assert server["own.jpg"].tags == {"Stays", "rics/rics-keep"}
    assert "Beach" not in (text := (library / "own.jpg.xmp").read_text()) and "always" not in text


def test_an_override_that_only_immich_holds_counts_until_the_sidecar_drops_it(library, server):
    library.run()
    server[name := min(library.tagged("archive"))].tags.add("rics-always-keep")
    assert name not in library.rics("list", "--archive").out.decode()
    assert library.run()["pinned"] == 1 and server[name].tags == {"rics-always-keep", "rics/rics-keep"}
    sidecar = library / f"{name}.xmp"
    sidecar.write_text(sidecar.read_text().replace("<rdf:li>rics-always-keep</rdf:li>", ""))
    assert library.run()["pinned"] == 0 and "<rdf:li>rics-always-keep" not in sidecar.read_text()


def test_stars_that_only_immich_holds_stop_a_flip(library, server):
    library.run()
    for name in (keepers := library.tagged("keep")):
        server[name].stars = 5
    assert library.run("--keep", "1")["pinned"] >= 3 and keepers <= server.shows("keep")


def test_a_value_on_which_immich_and_the_sidecar_differ_holds_back_the_photo_and_the_job(library, server):
    (sidecar := library / f"{server.names[0]}.xmp").write_bytes(own := xmp(body="<xmp:Rating>1</xmp:Rating>"))
    server[server.names[0]].stars = 2
    summary = library.run()
    assert "differ on its stars" in summary["problems"][0]["cause"] and server.names[0] in summary["notes"][0]
    assert (sidecar.read_bytes(), server[server.names[0]].stars, server.jobs) == (own, 2, 0)
    server[server.names[0]].stars = 1
    assert library.run()["queued"] == 0 and agrees(server, library)


def test_a_sidecar_that_is_repaired_is_read_again(library, server):
    library.add("junk.jpg", 20, exif=exif(NOON, UserComment=b"ASCII\0\0\0mode 7 af 3"))
    library.configure(keep=4, host={"name": "none"})
    library.run()
    server.index()
    assert server["junk.jpg"].description
    library.configure(keep=4, host=server.host)
    library.run()
    assert server["junk.jpg"].description == "" and "DateTimeOriginal" not in (library / "junk.jpg.xmp").read_text()


def test_the_sidecar_job_is_started_for_many_photos_at_once(library, server, monkeypatch):
    library.configure(host=server.host)
    library.run()
    for number in (1, 2):
        library.add(f"new {number}.jpg", 50 + number)
        server.index()
        summary = library.run()
        assert (summary["queued"], server.jobs) == (number, 1) and "The first pass after" in summary["notes"][0]
    with monkeypatch.context() as later:
        later.setattr("rics_plugin.hosts.immich.visit.JOB_PAUSE_SECONDS", 0)
        assert (library.run()["queued"], server.jobs) == (0, 2) and agrees(server, library)

    library.add("tagged before Immich finds it.jpg", 60)
    library.run()
    server.index()
    assert (library.run()["queued"], server.jobs) == (0, 2)
    library.add("urgent.jpg", 61)
    server.index()
    assert (library.run("--resync")["queued"], server.jobs) == (0, 3) and agrees(server, library)


def test_a_sidecar_job_that_runs_or_may_not_be_started(library, server):
    server[name := server.names[0]].tags = {"Mine"}
    server.job_status = 400
    assert library.run()["queued"] == 8
    server.job_status = 403
    summary = library.run()
    assert "Discover" in summary["notes"][0] and summary["queued"] == 1 and server[name].tags == {"Mine"}
    server.job_status = 200
    assert library.run()["queued"] == 0 and agrees(server, library) and users_tags(server[name]) == {"Mine"}


@each_key
def test_partners_trash_and_lost_files(library, server, either_way, rights):
    server.rights = rights
    shared, theirs, trashed, lost = server.names[:4]
    for name in (shared, theirs):
        server.add(name, "partner")
    del server.assets[server[theirs].id]
    server[trashed].is_trashed = server[lost].is_offline = True
    server.favourites = {theirs, lost}
    summary = library.run("--keep", "100%")
    assert (summary["pinned"], summary["queued"]) == (2, 1) and "Another user" in str(summary["notes"])
    server[lost].is_offline = False
    assert library.run("--keep", "3")["queued"] == 0
    assert server.shows("archive") == library.tagged("archive") and len(server.shows("archive")) == 5


def test_missing_rights_are_named_once(library, server):
    server.rights = LEAST_RIGHTS
    notes = " ".join(library.run()["notes"])
    assert all(right in notes for right in ("album.read", "person.read", "tag.read")) and agrees(server, library)
    assert library.run()["notes"] == []


def test_a_person_found_in_a_new_photo_counts_at_once(library, server):
    server.people = {"Grandmother": set()}
    library.run()
    server[name := server.names[0]].added = "2999-01-01T00:00:00.000Z"
    server.people["Grandmother"].add(name)
    library.run()
    assert marks_from_server(library, name).names == {"Grandmother"}
