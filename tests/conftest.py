import os
import time
from types import SimpleNamespace

import platformdirs
import pytest
from hypothesis import settings

from rics_plugin.models.model import Model
from tests.support import Library

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def real_caches():
    """Tests get a home of their own, but share the real model with the user."""
    os.environ.setdefault("HF_HOME", os.path.expanduser(os.environ.get("XDG_CACHE_HOME", "~/.cache") + "/huggingface"))
    os.environ.setdefault("XDG_CACHE_HOME", platformdirs.user_cache_dir())
    Model.named("default").prepare()


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / ".config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(folder / ".local/share"))
    return folder


@pytest.fixture
def library(tmp_path, capfdbinary, monkeypatch):
    monkeypatch.setattr(
        "rics_plugin.app.passes.measure.time", SimpleNamespace(time=time.time, sleep=lambda seconds: None)
    )
    return Library(tmp_path, capfdbinary)
