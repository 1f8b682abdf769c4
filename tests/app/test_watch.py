import contextlib
import errno
import json
import os
import threading
from types import SimpleNamespace

import pytest
from watchdog import events

from rics_plugin.app.configuration import ConfigSource
from rics_plugin.app.daemon import loop as daemon
from rics_plugin.app.daemon.watcher import Watcher
from rics_plugin.core.errors import RicsError
from rics_plugin.library.paths import Patterns
from tests.servers import TOKEN, PhotoPrism
from tests.support import picture, wait_until, watching, xmp


def test_the_daemon_follows_photos_sidecars_the_config_and_the_disk(library, tmp_path):
    library.fill(3)
    with watching(library) as (passes, log):
        wait_until(lambda: passes.read_text())
        assert library.json("status")["daemon_running"]
        assert library.json("status")["daemon"]["last_scan"]
        with pytest.raises(RicsError, match="already running"):
            daemon.Daemon(ConfigSource(library.config), print).run()
        assert len(passes.read_text().splitlines()) == 1, "our own writes started a pass"

        (tmp_path / "trip").mkdir()
        picture(7).save(tmp_path / "trip/a.jpg")
        (tmp_path / "trip").rename(library / "trip")
        wait_until(lambda: library.tag("trip/a.jpg") == "keep")

        library.configure(keep=2)
        wait_until(lambda: len(library.tagged("archive")) == 2)
        good = tmp_path / "good.yaml"
        good.write_text(library.config.read_text())
        library.configure(keep="0.3")
        wait_until(lambda: "last good config" in log.read_text())
        assert "0.3" in library.rics("status", "--config", good).out.decode()
        (tmp_path / "new.yaml").write_text(good.read_text() + "examples: {like: nowhere}\n")
        (tmp_path / "new.yaml").replace(library.config)
        wait_until(lambda: "nowhere" in log.read_text())
        starred = min(library.tagged("archive"))
        (library / f"{starred}.xmp").write_bytes(xmp('xmp:Rating="5"'))
        wait_until(lambda: library.tag(starred) == "keep" and len(library.tagged("archive")) == 1)

        library.configure(keep=2)
        library.root.rename(tmp_path / "away")
        wait_until(lambda: "the folder is gone" in log.read_text())
        (tmp_path / "away").rename(library.root)
        wait_until(lambda: not library.json("status")["failure"])
        library.add("late.jpg", 8)
        wait_until(lambda: library.tag("late.jpg"), seconds=45)
    assert all(json.loads(line)["failed"] == 0 for line in passes.read_text().splitlines())


def test_half_a_copy_waits_and_10000_files_at_once_are_all_tagged(library, tmp_path):
    library.fill(5)
    with watching(library) as (passes, _):
        wait_until(lambda: passes.read_text())
        picture(9).save(tmp_path / "whole.jpg")
        whole = (tmp_path / "whole.jpg").read_bytes()
        with (library / "slow.jpg").open("wb", buffering=0) as stream:
            stream.write(whole[:4000])
            wait_until(lambda: len(passes.read_text().splitlines()) > 1)
            assert library.tag("slow.jpg") is None
            stream.write(whole[4000:])
        photos = [(library / f"{seed:03}.jpg").read_bytes() for seed in range(5)]
        for number in range(10_000):
            (library / f"import/{number // 500}/copy {number}.jpg").write_bytes(photos[number % 5])
        wait_until(lambda: '"photos": 10006' in passes.read_text(), seconds=240)
    assert library.tagged("keep") == {"slow.jpg", *(f"{seed:03}.jpg" for seed in range(5))}
    assert sum(name.endswith(".xmp") for _, _, names in os.walk(library.root) for name in names) == 10_006


def test_queued_changes_reach_a_server_that_comes_back(library, monkeypatch):
    monkeypatch.setenv("RICS_TOKEN", TOKEN)
    library.fill(2)
    with contextlib.closing(PhotoPrism(library.root)) as server:
        server.index()
        server.faults = [(401, None, {})]
        library.configure(host={"name": server.name, "url": server.url, "paths": {str(library.root): server.folder}})
        with watching(library) as (_, log):
            wait_until(lambda: len(server.shows("keep")) == 2, seconds=45)
    assert "2 changes are queued" in log.read_text()


def test_timed_scans_alone_are_enough_when_the_watch_limit_is_reached(library, monkeypatch, caplog):
    def refuse(observer):
        raise OSError(errno.ENOSPC, "inotify watch limit reached")

    monkeypatch.setattr("rics_plugin.app.daemon.watcher.Observer.start", refuse)
    monkeypatch.setattr("rics_plugin.app.daemon.watcher.log.handlers", [caplog.handler])
    monkeypatch.setattr(daemon, "SHORTEST_PAUSE_SECONDS", 0.1)
    monkeypatch.setattr(daemon, "PAUSE_PER_SECOND_OF_WORK", 0)
    passes = []
    running = daemon.Daemon(ConfigSource(library.config), passes.append)
    thread = threading.Thread(target=running.run)
    thread.start()
    try:
        wait_until(lambda: passes)
        library.add("a.jpg", 0)
        wait_until(lambda: library.tag("a.jpg"))
        wait_until(lambda: passes[-1].photos)
        count, scans = len(passes), set()
        wait_until(lambda: scans.add(library.json("status")["daemon"]["last_scan"]) or len(scans) > 2)
        assert len(passes) == count, "a timed scan that finds nothing is not reported"
    finally:
        running.stopping.set()
        thread.join()
    assert "max_user_watches" in caplog.text


@pytest.mark.parametrize(
    ("name", "matters"),
    [
        ("a.JPG", True),
        ("b.xmp", True),
        (".rics-1.tmp", False),
        ("@eaDir/a.jpg", False),
        ("x/a.jpg", False),
    ],
)
def test_which_events_matter(tmp_path, name, matters):
    watcher = Watcher([str(tmp_path)], Patterns(["x"], [str(tmp_path)]))
    watcher.dispatch(events.FileModifiedEvent(str(tmp_path / name)))
    assert watcher.take_hints() == ({str(tmp_path / name)} if matters else set())


def test_lost_events_ask_for_a_scan(tmp_path):
    watcher = Watcher([str(tmp_path)], Patterns([], []))
    watcher.dispatch(events.EventsLostEvent(str(tmp_path)))
    assert watcher.has_hints and watcher.take_hints() is None


def test_the_watcher_notices_side_files():
    watcher = Watcher(["/p"], Patterns(["old/", "*.json"], ["/p"]))
    for name in ("a.jpg.json", "a.AAE", "a.txt", "old/a.AAE"):
        watcher.on_any_event(SimpleNamespace(src_path=f"/p/{name}", dest_path="", is_directory=False))
    assert watcher.take_hints() == {"/p/a.jpg.json", "/p/a.AAE"}
