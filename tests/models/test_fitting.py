import json
from collections import defaultdict

import numpy as np
import pytest

from rics_plugin.core.arrays import unit
from rics_plugin.models.atlas import Atlas
from rics_plugin.models.fitting.dataset import read_dataset
from rics_plugin.models.fitting.mapping import fit_atlas
from tests.support import picture


def test_a_head_fitted_from_coco_annotations_steers_the_choice(library, tmp_path):
    """Triangles pose as animals. This shows that labels reach the choice, not how good a probe is."""
    (tmp_path / "set/annotations").mkdir(parents=True)
    for seed in range(100, 160):
        picture(seed).save(tmp_path / f"set/{seed}.jpg")
    annotations = {
        "images": [{"id": seed, "file_name": f"{seed}.jpg"} for seed in range(100, 160)],
        "annotations": [{"image_id": seed, "category_id": 7} for seed in range(100, 160, 5)],
        "categories": [{"id": 7, "name": "cat", "supercategory": "animal"}],
    }
    (file := tmp_path / "set/annotations/instances_val.json").write_text(json.dumps(annotations))
    assert read_dataset(file) == read_dataset(tmp_path / "set")
    assert library.json("fit", file)["categories"] == ["animal", "cat"]
    library.fill(40)
    for score, triangles in ((1, 6), (-1, 0)):
        library.configure(keep=6, interests={"animals": score}, focus=1)
        library.run()
        assert sum(int(name[:3]) % 5 == 0 for name in library.tagged("keep")) == triangles


def test_an_atlas_learns_what_siglip_would_say(tmp_path):
    random = np.random.default_rng(0)
    vectors, turn = unit(random.normal(size=(600, 16))), np.linalg.qr(random.normal(size=(24, 16)))[0].T
    meanings = defaultdict(lambda: unit(random.normal(size=16) @ turn))
    fit_atlas(vectors, vectors @ turn, lambda texts: np.array([meanings[own] for own in texts])).save(tmp_path / "a")
    atlas = Atlas.read(tmp_path / "a")
    assert np.allclose(np.column_stack([vectors, np.ones(600)]) @ atlas.to_siglip, vectors @ turn, atol=0.05)
    assert atlas.appeal(vectors).std() == pytest.approx(1, abs=0.01)
    assert atlas.word_for(atlas.words[[atlas.names.index("forests")]] @ turn.T) == "forests"
