import subprocess
import sys

from rics_plugin.models import text


def test_the_text_model_loads_only_for_new_phrases(library, monkeypatch):
    asked, encode = [], text.encode
    monkeypatch.setattr(text, "encode", lambda phrases: asked.append(phrases) or encode(phrases))
    library.fill(3)
    for settings in ({"about": "I love dogs"}, {"about": "I love fog"}, {"about": "I hate fog", "keep": 1}):
        library.configure(**settings)
        library.run()
    library.configure(about="I love fog and rain")
    library.run()
    assert asked == [["fog"], ["rain"]]


def test_without_a_network_the_text_model_is_named_and_a_cached_one_works(library, monkeypatch, tmp_path):
    text.encode(["fog"])
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    library.fill(1)
    library.configure(about="I love fog")
    command = [sys.executable, "-m", "rics_plugin", "run", "--config", library.config]  # the hub reads these at import
    assert subprocess.run(command).returncode == 0
    monkeypatch.setenv("HF_HOME", str(tmp_path / "empty"))
    library.configure(about="I love rain")
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 1 and f"hf download {text.REPOSITORY}" in result.stderr
