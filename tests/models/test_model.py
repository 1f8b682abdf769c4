import shutil

import numpy as np

from rics_plugin.models.network import Network
from rics_plugin.signals import reader
from tests.support import DATA, needs_data


def test_each_model_has_vectors_of_its_own(library):
    library.fill(5)
    library.run()
    library.configure(model="resnet18.a1_in1k", keep=2)
    assert library.run()["embedded"] == 5
    library.configure(model="resnet18.a1_in1k", keep=2, interests={"animal": 1})
    result = library.rics("run")
    assert result.status == 2 and "rics fit" in result.err
    library.configure(keep=2)
    assert library.run()["embedded"] == 0


def test_an_unknown_or_unreachable_model_is_explained(library, monkeypatch, tmp_path):
    library.fill(1)
    library.configure(model="resnet_50")
    result = library.rics("run")
    assert result.status == 2 and "no pretrained model of this name" in result.err
    library.configure()
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    monkeypatch.setenv("HF_HOME", str(tmp_path / "empty"))
    assert library.run()["embedded"] == 1
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "empty"))
    shutil.rmtree(library.state)
    result = library.rics("run")
    assert result.status == 1 and "hf download timm/vit_small_patch14_dinov2.lvd142m" in result.err


@needs_data
def test_the_torch_path_and_the_int8_export_can_share_a_matrix(model, monkeypatch):
    paths = sorted(map(str, (DATA / "series/images").iterdir()))[::10]

    def vectors():
        found = {path: reading.vector for batch in reader.embed_files(model, paths) for path, reading in batch}
        return np.array([found[path] for path in paths])

    exported = vectors()
    monkeypatch.setattr(reader, "GPU_WORTHWHILE_FROM", 0)
    monkeypatch.setattr(reader, "gpu_network", lambda model: Network(model.name))
    agreement = (exported * vectors()).sum(axis=1)
    assert agreement.min() > 0.97 and agreement.mean() > 0.985
