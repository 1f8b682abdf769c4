"""PhotoPrism and Immich, against local stand-ins."""

import shutil
import time
from pathlib import Path

import pytest

from rics_plugin.hosts import immich, photoprism
from tests.servers import TOKEN, Immich, PhotoPrism


@pytest.fixture(params=[PhotoPrism, Immich])
def server(request, library, monkeypatch):
    monkeypatch.setenv("RICS_TOKEN", f"{TOKEN}\n")
    monkeypatch.setattr("rics_plugin.hosts.server.BACKOFF_SECONDS", 0)
    for client in (immich, photoprism):
        monkeypatch.setattr(client, "PAGE", 3)
    library.fill(8, folder="trip & co")
    server = request.param(library.root)
    server.index()
    server.archived = {server.names[5]}
    server.host = {"name": server.name, "url": server.url + "/", "paths": {str(library.root): server.folder}}
    library.configure(keep=4, host=server.host)
    yield server
    server.close()


def agrees(server, library):
    return all(server.shows(decision) == library.tagged(decision) for decision in ("keep", "archive"))


def test_decisions_flips_and_favourites_through_an_outage_and_a_clean(library, server):
    assert library.run("--dry-run")["queued"] == 0 and not server.shows("keep")
    assert library.run()["queued"] == 0 and agrees(server, library)
    server.calls.clear()
    library.run()
    assert len(server.calls) == 2, "only the favourites are read"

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


@pytest.mark.parametrize("server", [Immich], indirect=True)
def test_immichs_sidecar_job(library, server, monkeypatch):
    server.job_status = 400
    assert library.run(status=1)["queued"] == 8
    server.job_status = 403
    assert "Discover" in library.run()["notes"][0]
    server.job_status = 200
    library.run("--resync")
    assert agrees(server, library)
    monkeypatch.setattr("rics_plugin.hosts.server.READ_SECONDS", 0.05)
    monkeypatch.setattr(server, "route", lambda *request: time.sleep(0.3) or (204, None, {}))
    assert "timed out" in library.run(status=1)["host_error"]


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
