"""With the real darktable."""

import os
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image

from tests.internals import shots
from tests.support import DATA, array, needs_data, xmp

pytestmark = [needs_data, pytest.mark.skipif(not shutil.which("darktable"), reason="darktable is not installed")]

RAWS = ("raw-canon-eos-d30-crw.CRW", "raw-pixel-7-test.dng")


@pytest.fixture
def darktable(library, tmp_path):
    def shown(**switches):
        command = ["bash", DATA.parent / "hosts/darktable_tags.sh", library.root, tmp_path / "darktable"]
        environment = os.environ | {f"DT_{name}": value for name, value in switches.items()}
        output = subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout
        rows = (line.split("\t") for line in output.splitlines())
        return {name: (*texts, set(filter(None, tags.split(";")))) for name, *texts, tags in rows}

    return shown


@pytest.mark.parametrize("first", ["darktable", "rics"])
def test_tags_a_flip_a_stale_echo_and_a_clean(library, darktable, tmp_path, first):
    library.fill(5)
    library.add("own.jpg", 9, xmp=xmp('xmp:Rating="3"', array("dc:subject", "dog")))
    before = darktable(WRITE_SIDECARS="on import" if first == "darktable" else "never")
    if first == "rics":
        shutil.rmtree(tmp_path / "darktable")

    def with_our_tags(*more):
        return {name: (*row[:3], row[3] | {f"rics/rics-{library.tag(name)}", *more}) for name, row in before.items()}

    library.configure(host="darktable")
    assert library.run("--keep", "4")["pinned"] == 0
    assert darktable() == with_our_tags()
    library.run("--keep", "2")
    flipped = with_our_tags("edited")
    darktable(REREAD="0", ATTACH_TAG="edited")
    assert sum("rics|rics-keep" in file.read_text() for file in library.root.glob("*.xmp")) == 4, "old tags are back"
    library.run("--keep", "2")
    assert library.run("--keep", "2")["written"] == 0
    assert darktable() == flipped
    library.json("clean")
    assert darktable() == {name: (*row[:3], row[3] | {"edited"}) for name, row in before.items()}


def test_its_rewriting_a_sidecar_changes_no_holding(library, darktable):
    library.add("undated.jpg", 0, xmp=xmp('xmp:Label="Red"', array("lr:hierarchicalSubject", "pets|dog")))
    library.copy_in(DATA / "formats" / name for name in (RAWS[1], "jpeg-large-hochuferweg.jpg"))
    library.configure(host="darktable")
    library.run()
    before = {name: shot.holds for name, shot in shots(library).items()}
    darktable()
    library.run()
    assert all("darktable:xmp_version" in file.read_text() for file in library.root.glob("*.xmp"))
    assert {name: shot.holds for name, shot in shots(library).items()} == before


@pytest.mark.parametrize("name", RAWS)
def test_our_sidecar_leaves_the_default_development_of_a_raw_alone(library, tmp_path, name):
    def developed(label):
        core = ["--core", "--configdir", tmp_path / label, "--disable-opencl", "--conf", "write_sidecar_files=never"]
        command = ["darktable-cli", library / name, tmp_path / f"{label}.png", "--width", "200", *core]
        subprocess.run(command, capture_output=True, check=True)
        return np.asarray(Image.open(tmp_path / f"{label}.png"), int)

    library.copy_in([DATA / "formats" / name])
    plain = developed("plain")
    library.run()
    assert library.tag(name) == "keep" and np.abs(developed("tagged") - plain).max() <= 1
