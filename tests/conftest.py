import os
import shutil
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import platformdirs
import pytest
from filelock import FileLock
from hypothesis import settings

from rics_plugin.models.model import Model
from rics_plugin.models.siglip import Siglip
from tests.support import DATA, Library

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)  # before `-m` selects
def pytest_collection_modifyitems(items):
    """Whatever needs the model is slow. That includes every test with a host, since a host needs a library."""
    for item in items:
        if "model" in item.fixturenames:
            item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="session", autouse=True)
def real_caches():
    """Tests get a home of their own, but share the real model with the user."""
    os.environ.setdefault("HF_HOME", os.path.expanduser(os.environ.get("XDG_CACHE_HOME", "~/.cache") + "/huggingface"))
    os.environ.setdefault("XDG_CACHE_HOME", platformdirs.user_cache_dir())


@pytest.fixture(scope="session")
def model(real_caches):
    (model := Model.named("default")).prepare()
    return model


@pytest.fixture(autouse=True)
def no_model_in_quick_tests(request, monkeypatch):
    """Otherwise a forgotten fixture would show only on a machine with an empty cache."""
    if "model" not in request.fixturenames:
        monkeypatch.setattr(Model, "prepare", lambda self: pytest.fail("this test needs the fixture `model`"))


@pytest.fixture
def no_phrases(monkeypatch):
    monkeypatch.setattr(Siglip, "prepare", lambda self: pytest.fail("SigLIP was asked for"))


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    folder = tmp_path / "home"
    folder.mkdir()
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(folder / ".config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(folder / ".local/share"))
    return folder


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Installs a class of `tests/toys.py` as pip would, for this process and those that it starts."""

    def installing(group, name, toy):
        (info := tmp_path / toy / "toys-1.0.dist-info").mkdir(parents=True)
        (info / "METADATA").write_text("Metadata-Version: 2.1\nName: toys\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[{group}]\n{name} = tests.toys:{toy}\n")
        monkeypatch.syspath_prepend(info.parent)
        monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(info.parent), str(Path(__file__).parents[1])]))

    return installing


@pytest.fixture
def unindexed(tmp_path, capfdbinary):
    """A library for commands that end before they embed a photo."""
    return Library(tmp_path, capfdbinary)


@pytest.fixture
def library(unindexed, model, monkeypatch):
    monkeypatch.setattr(
        "rics_plugin.app.passes.measure.time", SimpleNamespace(time=time.time, sleep=lambda seconds: None)
    )
    return unindexed


@pytest.fixture(scope="session")
def formats_index(model, tmp_path_factory):
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "formats"  # one for all test processes
    with FileLock(f"{folder}.lock"):
        if not folder.exists():
            shutil.copytree(DATA / "formats", folder / "photos", copy_function=shutil.copyfile)
            (folder / "config.yaml").write_text("{library: photos, state_dir: state, host: none}")
            command = [sys.executable, "-m", "rics_plugin", "run", "--dry-run", "--config", folder / "config.yaml"]
            subprocess.run(command, env=os.environ | {"XDG_DATA_HOME": str(folder)}, capture_output=True, check=True)
    return folder / "state"


@pytest.fixture
def formats(library, formats_index):
    """Fills the library with real files of every format, and spares it their decoding."""
    library.copy_in(file for file in (DATA / "formats").iterdir() if file.suffix not in (".md", ".tsv"))
    shutil.copytree(formats_index, library.state)
