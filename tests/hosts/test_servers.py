"""PhotoPrism and Immich, against local stand-ins."""

import contextlib
import shutil
import time
from pathlib import Path

import pytest

from rics_plugin.core.marks import Face
from tests.servers import TOKEN, Immich, PhotoPrism
from tests.servers.setup import agrees, marks_from_server, serving
from tests.support import array, xmp


@pytest.fixture(params=[PhotoPrism, Immich])
def server(request, library, monkeypatch):
    with serving(request.param(library.root), library, monkeypatch) as server:
        yield server


def test_decisions_flips_and_favourites_through_an_outage_and_a_clean(library, server):
    assert library.run("--dry-run")["queued"] == 0 and not server.shows("keep")
    assert library.run()["queued"] == 0 and agrees(server, library)
    server.calls.clear()
    library.run()
    assert len(server.calls) <= 5, "only the favourites are read, and which albums, people and tags there are"

    server.favourites = {favourite := min(library.tagged("archive"))}
    assert library.run()["pinned"] == 1 and favourite in server.shows("keep")

    server.is_down = True
    summary = library.run("--keep", "2", status=1)
    assert (summary["queued"], summary["pinned"], library.tag(favourite)) == (2, 1, "keep")
    assert "2 changes are queued" in library.rics("status").out.decode()
    server.is_down = False
    server.faults = [(503, None, {})] * 2
    assert library.run("--keep", "2")["queued"] == 0 and agrees(server, library)

    library.add("new.jpg", 50)
    assert library.run("--keep", "2")["queued"] == 1
    server.index()
    library.configure(keep=2, host=server.host, exclude=["000.jpg"])
    server.faults = [(401, None, {})]
    library.run(status=1)
    assert library.run()["queued"] == 0 and agrees(server, library)

    shutil.rmtree(library.state)
    assert library.json("clean", "--dry-run")["on_server"] in (8, 9), "with or without the excluded photo"
    assert agrees(server, library)
    library.json("clean")
    assert not server.shows("keep") | server.shows("archive")


def test_failures_are_named_and_the_token_never_shows(library, server, monkeypatch, tmp_path):
    def failure(command="run"):
        result = library.rics(command)
        text = result.out.decode() + result.err
        assert result.status == 1 and TOKEN not in text
        return text

    server.faults = [(200, b"<html>", {})]
    assert "not JSON" in failure()
    server.faults = [(200, {"hello": 1}, {})]
    assert f"not what {server.name} gives" in failure()
    server.calls.clear()
    server.faults = [(302, None, {"Location": f"{server.url}/elsewhere"})]
    assert "redirects" in failure() and len(server.calls) == 1
    monkeypatch.setenv("RICS_TOKEN", f"{TOKEN} too long")
    assert "refused" in failure() and "refused" in failure("doctor")
    monkeypatch.setenv("RICS_TOKEN", f"{TOKEN}\nX-Other: 1")
    assert "must hold the token" in failure()

    (tmp_path / "token").write_bytes(b"\xef\xbb\xbf" + TOKEN.encode() + b"\r\n")
    library.configure(keep=4, host=server.host | {"token_file": "token"})
    library.run()
    assert agrees(server, library) and library.json("doctor")["ok"]
    assert not any(TOKEN.encode() in file.read_bytes() for file in filter(Path.is_file, library.state.rglob("*")))

    library.configure(host=server.host | {"token_file": "token", "paths": {str(library.root): "wrong"}})
    assert "host.paths" in failure("doctor")


def test_a_server_that_hangs_is_given_up(library, server, monkeypatch):
    monkeypatch.setattr("rics_plugin.hosts.server.rest.READ_SECONDS", 0.05)
    monkeypatch.setattr(server, "route", lambda *request: time.sleep(0.3) or (204, None, {}))
    assert "timed out" in library.run(status=1)["host_error"]


def test_albums_and_people_pin_and_are_read_only_when_they_change(library, server):
    server.albums, server.people = {"Book": set(), "Other": set(server.names)}, {"": set(server.names)}
    library.configure(keep=4, host=server.host, always_keep={"tags": ["Albums/Book", "Grandmother"]})
    assert library.run()["pinned"] == 0
    in_album, portrait, *others = sorted(library.tagged("archive"))
    server.albums["Book"], server.people["Grandmother"] = {in_album}, {portrait}
    assert library.rics("list", "--archive").out.decode().splitlines() == [str(library / name) for name in others]
    assert library.run()["pinned"] == 2 and {in_album, portrait} <= server.shows("keep")
    assert marks_from_server(library, in_album).albums == {"Book", "Other"}
    assert marks_from_server(library, portrait).faces == {Face("Grandmother", 0.375, 0.5, 0.25, 0.5, is_upright=True)}
    assert marks_from_server(library, others[0]).names == set()

    server.calls.clear()
    assert library.run()["pinned"] == 2 and len(server.calls) <= 6
    server.is_down = True
    assert library.run("--resync", status=1)["pinned"] == 2
    server.is_down = False
    server.albums["Book"] = set()
    assert library.run()["pinned"] == 1


def test_a_change_that_no_count_shows_is_found_in_time(library, server, monkeypatch):
    server.albums = {"Book": {server.names[0]}}
    library.run()
    server.albums = {"Book": {server.names[1]}}
    monkeypatch.setattr("rics_plugin.hosts.server.listings.TRUSTED_SECONDS", 0)
    library.run()
    assert marks_from_server(library, server.names[0]) is None
    assert marks_from_server(library, server.names[1]).albums == {"Book"}


def test_one_new_photo_lists_no_other(library, server):
    library.run()
    library.add("new|1.jpg", 50)
    library.run()
    server.index()
    server.exchanges.clear()
    assert library.run()["queued"] == 0 and agrees(server, library)
    assert "trip & co" not in str(server.exchanges)


@pytest.mark.parametrize("server", [PhotoPrism], indirect=True)
def test_albums_that_may_no_longer_be_read_hold_as_last_seen(library, server):
    server.albums = {"Book": {server.names[0]}}
    library.configure(keep=4, host=server.host, always_keep={"tags": ["Book"]})
    library.run()
    server.denied = {"/api/v1/albums"}
    first, second = library.run(), library.run()
    assert "albums cannot be read" in first["notes"][0] and (second["notes"], second["pinned"]) == ([], 1)
    assert "albums cannot be read" in library.rics("doctor").out.decode()


def test_photoprism_keeps_the_yaml_keyword_and_all_its_own_without_a_connection(library, tmp_path):
    library.add("plain.jpg", 1)
    library.add("worded.jpg", 2, xmp=xmp(body=array("dc:subject", "beach")))
    with contextlib.closing(PhotoPrism(library.root, folder := tmp_path / "sidecar")) as server:
        host = {"name": server.name, "paths": {str(library.root): server.folder}}
        library.configure(host=host, sidecar={"format": "yaml", "folder": str(folder)})
        library.run()
        server.index()
    assert server.keywords == {"plain.jpg": {"grey", "rics-keep"}, "worded.jpg": {"beach", "grey", "rics-keep"}}
    assert library.run()["written"] == 0 and not server.calls


@pytest.mark.parametrize("server", [PhotoPrism], indirect=True)
def test_one_keeper_keeps_a_photoprism_stack_and_other_labels_stay(library, server):
    library.add("trip & co/000.png", 60)
    server.index()
    server.favourites = {"trip & co/000.png"}
    library.run("--keep", "2")
    assert "trip & co/000.jpg" in server.shows("keep") - server.shows("archive")
    library.json("clean")
    assert all(labels == {"cat"} for labels in server.labels.values())


@pytest.mark.parametrize("host", [{"url": f"http://me:{TOKEN}@nas"}, {"token": TOKEN}, {"token_env": TOKEN}])
def test_a_secret_in_the_config_is_refused_without_being_repeated(unindexed, host):
    unindexed.configure(host={"name": "immich"} | host)
    result = unindexed.rics("run")
    assert result.status == 2 and "host." in result.err and TOKEN not in result.err


def test_a_fault_of_ours_is_not_blamed_on_the_server(library, server, monkeypatch):
    def faulty(self, path):
        raise KeyError("ours")

    monkeypatch.setattr("rics_plugin.library.paths.PathMap.to_local", faulty)
    with pytest.raises(KeyError, match="ours"):
        library.run()
