import contextlib
import hashlib
import json
import shutil
from types import SimpleNamespace

import huggingface_hub
import numpy as np
import pytest
import safetensors.torch
import timm
import torch

from rics_plugin.core.errors import RicsError
from rics_plugin.models import network
from rics_plugin.models.model import DEFAULT_WEIGHTS, Model
from rics_plugin.models.network import Network
from rics_plugin.models.weights import Weights
from rics_plugin.signals.base import Workbench
from rics_plugin.store.matrix import FeatureMatrix
from rics_plugin.store.state import writing

TINY = Model("test_resnet.r160_in1k")
OLD, NEW = "a" * 40, "b" * 40
PINNED = Weights(f"timm/{TINY.name}", OLD, "model.safetensors", hashlib.sha256(b"old").hexdigest())


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Makes a file the newest version in a hub cache that is offline."""
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setattr(Model, "onnx_file", tmp_path / "model.onnx")
    folder = tmp_path / "hub" / f"models--timm--{TINY.name}"

    def publishing(revision, data):
        for file, content in ((f"snapshots/{revision}/model.safetensors", data), ("refs/main", revision.encode())):
            (folder / file).parent.mkdir(parents=True, exist_ok=True)
            (folder / file).write_bytes(content)
        return folder / "snapshots" / revision

    return publishing


def trained(seed):
    torch.manual_seed(seed)
    return safetensors.torch.save(timm.create_model(TINY.name, zero_init_last=False).state_dict())


def vector(of):
    return of.embed([np.full((of.size, of.size, 3), 90, np.uint8)]).tolist()


def test_the_cache_is_searched_by_checksum(publish):
    publish(NEW, b"old")
    assert PINNED.fetch() == NEW
    publish(NEW, b"new")
    with pytest.raises(RicsError, match=f"hf download timm/{TINY.name} --revision {OLD}"):
        PINNED.fetch()
    publish(OLD, b"damaged")
    with pytest.raises(RicsError, match=r"wrong checksum.*Delete .*models--timm--"):
        PINNED.fetch()


def test_a_named_model_stays_with_its_first_weights(publish):
    first = publish(OLD, trained(0))
    TINY.pin((before := Network(TINY.name)).weights)
    publish(NEW, trained(1))
    assert vector(Network(TINY.name)) == vector(before)
    shutil.rmtree(first)
    with pytest.raises(RicsError, match=f"--revision {OLD}"):
        Network(TINY.name)
    TINY.pin_file.unlink()
    assert vector(Network(TINY.name)) != vector(before)


def test_a_gpu_is_neither_used_nor_pinned_with_other_weights_than_an_older_export(publish, monkeypatch):
    publish(OLD, trained(0))
    exported = Network(TINY.name)
    session = SimpleNamespace(
        get_inputs=lambda: [SimpleNamespace(name="pixels")], run=lambda _, inputs: [exported.embed(inputs["pixels"])]
    )
    monkeypatch.setattr("rics_plugin.models.export.open_session", lambda file: session)
    publish(NEW, trained(1))
    with pytest.raises(RicsError, match="its vectors are not those of"):
        network.like_export(TINY, Network(TINY.name))
    assert TINY.weights() is None
    network.like_export(TINY, exported)
    assert TINY.weights().revision == OLD


def test_a_library_takes_no_vectors_from_other_weights(publish, tmp_path):
    @contextlib.contextmanager
    def bench():
        with writing(tmp_path / "state", []) as catalogue:
            yield Workbench(catalogue, FeatureMatrix(catalogue, TINY.identity), TINY, 1)
            catalogue.commit()

    TINY.pin(PINNED)
    with bench() as own:
        own.add({b"a": np.ones(4)})
    TINY.pin_file.unlink()
    TINY.info_file.write_text(json.dumps({"weights": PINNED._replace(revision=NEW, sha256="0")}))
    with bench() as own, pytest.raises(RicsError, match=f"other weights.*{OLD}"):
        own.add({b"b": np.ones(4)})
    assert own.matrix.length == 1
    own.matrix.file.unlink()
    with bench() as own:
        own.add({b"b": np.ones(4)})
        assert own.matrix.row_of(b"b") == 0


def test_a_damaged_pin_is_named(publish):
    TINY.pin(PINNED)
    TINY.pin_file.write_text("[")
    with pytest.raises(RicsError, match=r"json: damaged\. Delete it"):
        TINY.weights()


def test_the_default_loads_the_weights_that_the_head_is_fitted_to(model):
    assert network.like_export(model, Network(model.name)).weights == DEFAULT_WEIGHTS
