"""What a head is fitted on: a COCO-format data set, and drawn screenshots, documents and memes."""

import json
import random
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from PIL import Image

from rics_plugin.core.errors import UsageError, cause
from rics_plugin.core.progress import track
from rics_plugin.library.decode import Decoder
from rics_plugin.library.scan import scan_library
from rics_plugin.models.categories import plain
from rics_plugin.models.fitting.keepsakes import crayon_drawing, old_print, paper_collage
from rics_plugin.models.fitting.memes import captioned, comic, meme
from rics_plugin.models.fitting.papers import document, receipt
from rics_plugin.models.fitting.screens import screenshot

_EXPECTED = "a COCO instances file (images, annotations, categories), or a labels.json of supercategories by image"
_KINDS = (
    *[(screenshot, {"screenshot"})] * 4,
    *[(document, {"document"})] * 2,
    (receipt, {"document", "receipt"}),
    *((draw, {"meme"}) for draw in (meme, meme, meme, captioned, captioned, captioned, comic, comic)),
    *((draw, set[str]()) for draw in (old_print, old_print, old_print, crayon_drawing, paper_collage)),
)
_FEWEST, _MOST, _PHOTOS_PER_DRAWING = 100, 2800, 2


def read_dataset(dataset: Path) -> dict[str, set[str]]:
    """Each image's path with its categories and supercategories. `dataset` is the label file or its folder."""
    dataset = dataset.expanduser().absolute()
    if dataset.is_dir():
        folder = dataset
        patterns = ("labels.json", "annotations/instances*.json", "instances*.json", "*.json", "annotations/*.json")
        files = next(filter(None, (sorted(folder.glob(pattern)) for pattern in patterns)), [])
    else:
        folder = dataset.parent.parent if dataset.parent.name == "annotations" else dataset.parent
        files = [dataset]
    if not files:
        raise UsageError(f"{dataset}: holds no labels; accepted: {_EXPECTED}")
    labels: dict[str, set[str]] = defaultdict(set)
    for file in files:
        try:
            _add_labels(json.loads(file.read_bytes()), labels)
        except (OSError, ValueError) as error:
            raise UsageError(f"{file}: {cause(error)}") from error
        except (KeyError, TypeError, AttributeError) as error:
            raise UsageError(f"{file}: not in a known format ({error!r}); accepted: {_EXPECTED}") from error
    photos = sorted(scan_library([str(folder)]).photos)
    images = {path: labels[Path(path).stem] for path in photos if Path(path).stem in labels}
    if not images:
        raise UsageError(f"{folder}: holds none of the {len(labels)} labelled images")
    return images


def _add_labels(document: Any, labels: dict[str, set[str]]) -> None:
    if "annotations" not in document:
        for name, entry in document.items():
            labels[Path(name).stem].update(map(plain, entry["supercategories"] + entry.get("categories", [])))
        return
    names = {
        category["id"]: {plain(category[key]) for key in ("name", "supercategory") if category.get(key)}
        for category in document.get("categories", [])
    }
    by_id = {image["id"]: labels[Path(image["file_name"]).stem] for image in document["images"]}
    for annotation in document["annotations"]:
        if "caption" not in annotation:
            by_id.get(annotation["image_id"], set()).update(names[annotation["category_id"]])


def draw_clutter(photos: Sequence[str], folder: Path) -> dict[str, set[str]]:
    """Each new file's path with its names. `photos` lend them their pictures and tables."""
    dice = random.Random(0)

    def photo() -> Image.Image:
        return Decoder(256).decode_at(dice.choice(photos)).image

    drawn, count = {}, min(_MOST, max(_FEWEST, len(photos) // _PHOTOS_PER_DRAWING))
    for number in track(range(count), "Drawing clutter", count):
        draw, names = _KINDS[number % len(_KINDS)]
        draw(dice, photo).save(file := folder / f"{number}.jpg", quality=90)
        drawn[str(file)] = names
    return drawn
