import json
from pathlib import Path

from rics_plugin.models.fitting.dataset import read_dataset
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
    library.configure(interests={"sunsets": 1})
    result = library.rics("run")
    assert result.status == 2 and "without captions" in result.err

    captions = [{"image_id": seed, "caption": "Many squares." if seed % 5 else "A sunset."} for seed in range(100, 160)]
    file.with_name("captions_val.json").write_text(json.dumps(annotations | {"annotations": captions}))
    assert library.json("fit", file)["phrases"]
    library.run()
    found = [int(Path(shot["path"]).stem) for shot in library.json("search", "sunsets", "--limit", 8)]
    assert sorted(found) == list(range(0, 40, 5))
