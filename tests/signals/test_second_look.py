"""Phrases: the download, the shortlist, and the look that the daemon completes."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

from rics_plugin.models.siglip import SIGLIP, Siglip
from rics_plugin.signals.taste import second_look
from rics_plugin.signals.taste.phrases import SHORTLIST
from tests.support import needs_data, wait_until, watching


def test_categories_need_no_siglip_and_a_phrase_is_read_and_looked_for_once(library, monkeypatch):
    asked, encode = [], Siglip.encode
    monkeypatch.setattr(Siglip, "encode", lambda self, texts: asked.append(texts[1::2]) or encode(self, texts))
    library.fill(3)
    library.configure(about="I love dogs")
    assert library.run()["second_look"] is None and not asked
    library.configure(about="I love fog")
    assert library.run()["second_look"] == 3
    monkeypatch.setattr(second_look, "_viewer", lambda: pytest.fail("looked at again"))
    for settings in ({"about": "I hate fog", "keep": 1}, {"about": "I love fog and rain"}):
        library.configure(**settings)
        library.run()
    assert asked == [["fog"], ["rain"]]


def test_without_a_network_the_download_is_named_with_its_size(library, monkeypatch, tmp_path, model):
    library.fill(1)
    library.run()
    (cache := tmp_path / "cache/rics").mkdir(parents=True)
    for file in (model.onnx_file, model.info_file):
        (cache / file.name).symlink_to(file)
    for name, value in (("HF_HUB_OFFLINE", 1), ("HF_HOME", tmp_path / "empty"), ("XDG_CACHE_HOME", cache.parent)):
        monkeypatch.setenv(name, str(value))
    command = [sys.executable, "-m", "rics_plugin", "search", "fog", "--config", library.config]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1 and "813 MB" in result.stderr and f"hf download {SIGLIP.name}" in result.stderr


@needs_data
def test_a_search_keeps_its_looks_and_the_daemon_completes_them(library, monkeypatch):
    fish = library.add_subjects(12, "fish")
    library.add_subjects(13, "flowers", "forest", "night")
    library.configure(keep=14, workers=2)
    library.run("--dry-run")
    found = library.json("search", "aquariums", "--limit", 12)
    assert {str(Path(shot["path"]).relative_to(library.root)) for shot in found} == fish
    with monkeypatch.context() as patch:
        patch.setattr(second_look, "_viewer", lambda: pytest.fail("looked at again"))
        assert library.json("search", "aquariums", "--limit", 12) == found

    library.configure(keep=14, interests={"aquariums": 1})
    with watching(library) as (passes, _):
        wait_until(lambda: '"second_look": 51' in passes.read_text())
    first, last = map(json.loads, passes.read_text().splitlines())
    assert first["second_look"] == SHORTLIST and last["written"] <= 2
    assert last["interests"][0]["photos"] == 12 and len(fish & library.tagged("keep")) >= 8
    assert library.run()["written"] == 0 and "second look is complete" in library.rics("status").out.decode()
