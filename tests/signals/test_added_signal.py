import pytest
from PIL import Image, ImageChops

from rics_plugin.signals import reader
from tests.support import picture

TINTS = {"red": (255, 50, 255), "green": (50, 255, 255), "blue": (60, 60, 255)}


def test_it_is_measured_only_where_it_is_missing_and_steers_the_choice(library, install, monkeypatch):
    for seed, (name, tint) in enumerate([*TINTS.items()] * 2):
        grey = picture(seed).convert("L").convert("RGB")
        ImageChops.multiply(grey, Image.new("RGB", grey.size, tint)).save(library / f"{name}-{seed}.jpg")
    library.configure(keep=2)
    library.run()
    keepers = library.tagged("keep")

    install("rics.signals", "redness", "Redness")
    assert len(library.json("list", "--archive")) == 4
    assert library.run()["embedded"] == 0 and library.tagged("keep") == keepers  # it ranks afresh only on request
    with monkeypatch.context() as patch:
        patch.setattr(reader, "embed_files", lambda *_: pytest.fail("read again"))
        library.run("--afresh", "--resync")
    assert library.tagged("keep") == {"red-0.jpg", "red-3.jpg"}

    install("rics.signals", "redness", "Greenness")
    assert library.run("--afresh")["embedded"] == 0
    assert library.tagged("keep") == {"green-1.jpg", "green-4.jpg"}
