"""Faces decide between takes, with the detector or with the boxes of a host."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageFilter

from benchmarks.best import FACE_MODEL
from benchmarks.harness import DATA
from rics_plugin.core.errors import RicsError
from rics_plugin.models.weights import Weights
from rics_plugin.signals.faces import Faces, shortfalls
from rics_plugin.store.decisions import DecisionStore
from rics_plugin.store.ledger import Basis
from rics_plugin.store.state import editing
from tests.support import needs_data, xmp

BLINK, OPEN = "08.jpg", "09.jpg"


def group(closed, smile=0.0, shift=0.0):
    ones = np.ones(len(closed))
    return Faces(
        np.arange(len(closed)) / 10 + shift, ones / 2, ones / 10, np.array(closed), smile * ones, ones, 3 * ones
    )


def scores(*takes):
    return shortfalls(takes).sum(axis=0)


def test_one_blink_outweighs_everyone_s_smile():
    blink, plain = scores(group([0, 0, 0, 1, 0, 0], smile=1), group([0] * 6, shift=0.04))
    assert plain > blink


def test_eyes_that_no_take_has_open_cost_nothing_and_hide_no_blink():
    assert scores(group([1.0]), group([1.0])).tolist() == [0, 0]
    asleep, blink_too = scores(group([1, 0, 0, 0]), group([1, 0, 1, 0]))
    assert asleep == 0 and blink_too < -0.5


def test_a_face_that_is_hidden_counts_against_a_take():
    assert scores(group([0, 0]), group([0]), group([0, 0])).argmin() == 1


@given(st.lists(st.lists(st.floats(0, 1), min_size=3, max_size=3), min_size=1, max_size=5), st.randoms())
def test_the_order_of_faces_plays_no_part(closed, random):
    takes, order = list(map(group, closed)), random.sample(range(3), 3)
    shuffled = [Faces(*np.array(takes[0])[:, order]), *takes[1:]]
    assert scores(*shuffled) == pytest.approx(scores(*takes)) and scores(*takes).max() <= 0


@pytest.fixture
def takes(library):
    """The frame with the blink is the sharper one."""
    for name, radius in ((BLINK, 0), (OPEN, 0.8)):
        with Image.open(DATA / "takes/portraits" / name) as frame:
            frame.filter(ImageFilter.GaussianBlur(radius)).save(library / name, quality=92, exif=frame.getexif())
    return library


@needs_data
def test_open_eyes_win_but_an_earlier_choice_stands_until_asked(takes, monkeypatch):
    monkeypatch.setattr(Weights, "path", refuse)
    takes.run()
    assert takes.tagged("keep") == {BLINK}
    with editing(takes.state) as catalogue:
        catalogue.roots.use([str(takes.root)])
        store = DecisionStore(catalogue)
        store.save_ledger(replace(store.ledger(), basis=Basis.EARLIER))
        catalogue.commit()
    takes.configure(face_model=FACE_MODEL)
    assert takes.run()["written"] == 0
    takes.run("--afresh")
    assert takes.tagged("keep") == {OPEN}
    assert "eyes closed" in takes.json("explain", BLINK)["explanation"]


def refuse(weights):
    raise RicsError("its weights could not be downloaded")


@needs_data
def test_without_the_detector_it_is_said_once_and_the_boxes_of_a_host_serve(takes, monkeypatch):
    asked = []
    monkeypatch.setattr(Weights, "path", lambda self: asked.append(self) or refuse(self))
    assert "face detector is missing" in takes.rics("run").err
    region = """<mwg-rs:Regions xmlns:mwg-rs="http://www.metadataworkinggroup.com/schemas/regions/"
        xmlns:stArea="http://ns.adobe.com/xmp/sType/Area#" rdf:parseType="Resource"><mwg-rs:RegionList><rdf:Bag>
        <rdf:li><rdf:Description mwg-rs:Name="Mia" mwg-rs:Type="Face">
        <mwg-rs:Area stArea:x="{}" stArea:y="{}" stArea:w="0.36" stArea:h="{}"/>
        </rdf:Description></rdf:li></rdf:Bag></mwg-rs:RegionList></mwg-rs:Regions>"""
    for name, box in ((BLINK, (0.51, 0.34, 0.39)), (OPEN, (0.58, 0.37, 0.41))):
        (takes / f"{name}.xmp").write_bytes(xmp(body=region.format(*box)))
    assert "detector" not in takes.rics("run").err and len(asked) == 1
    assert takes.tagged("keep") == {OPEN}
    assert "faces" in {own["check"] for own in takes.json("doctor")["findings"] if own["status"] == "warning"}

    monkeypatch.setattr(Weights, "path", lambda self: FACE_MODEL)
    takes.run("--afresh")
    assert "faces" not in {own["check"] for own in takes.json("doctor")["findings"]}


def test_a_face_model_that_is_none_is_refused(unindexed):
    unindexed.fill(1)
    unindexed.configure(face_model="yunet.onnx")
    result = unindexed.rics("run")
    assert result.status == 2 and "face_model" in result.err and "yunet.onnx" in result.err
    unindexed.configure(face_model=str(unindexed.config))
    assert "not the YuNet" in unindexed.rics("doctor").out.decode()
