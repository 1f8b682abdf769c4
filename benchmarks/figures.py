"""The paper's figures: t-SNE maps of categories, popularity and samples, and a query's 15 neighbours."""

import io
from pathlib import Path

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch, Rectangle
from PIL import Image, ImageOps
from sklearn.decomposition import PCA
from sklearn.manifold import TSNE

from benchmarks.coco import CocoLibrary, image, labels
from rics_plugin.models.categories import CATEGORIES
from rics_plugin.models.head import Head
from rics_plugin.models.model import Model
from rics_plugin.selection.paper import paper_popularity
from rics_plugin.signals.taste.taste import feature_weights, popularity

_PALETTE = [colormaps["tab20"](place) for place in (1, 8, 16, 6, 12, 18, 2, 4, 0, 10, 3, 9)]
COLOURS, GREY = dict(zip(CATEGORIES, _PALETTE, strict=True)), (0.82, 0.82, 0.82, 1)
NEIGHBOURS, SAMPLE = 15, 150
TASTES = (("animal", "food", "vehicle"), ("accessory", "outdoor", "furniture"))


def _grid(rows: int, columns: int, inches: float) -> tuple[Figure, np.ndarray]:
    figure = Figure((columns * inches, rows * inches + 0.4), layout="constrained")
    panels = figure.subplots(rows, columns, squeeze=False)
    for panel in panels.flat:
        panel.set_axis_off()
    return figure, panels


def _save(figure: Figure, stem: Path, name: str, legend: set[str], photos: bool = False) -> None:
    handles = [Patch(color=COLOURS[category], label=category) for category in CATEGORIES if category in legend]
    figure.legend(handles=handles, loc="outside lower center", ncols=6, frameon=False)
    figure.savefig(drawn := io.BytesIO(), dpi=80)
    picture = Image.open(drawn).convert("RGB")
    (picture if photos else picture.quantize(128)).save(f"{stem}-{name}.png", optimize=True)


def _scatter(panel: Axes, places: np.ndarray, colours: np.ndarray, title: str) -> None:
    on_top = np.argsort((colours != GREY).any(axis=1), kind="stable")
    panel.scatter(*places[on_top].T, s=5, c=colours[on_top], linewidths=0)
    panel.set_title(title, fontsize=10)


def _colours(library: CocoLibrary, shown: tuple[str, ...]) -> np.ndarray:
    """A photo takes the colour of its rarest category."""
    colours = np.tile(GREY, (len(library.names), 1))
    for members, name in sorted(((library.liked([name]), name) for name in shown), key=lambda pair: -pair[0].sum()):
        colours[members] = COLOURS[name]
    return colours


def draw_maps(
    library: CocoLibrary, vectors: np.ndarray, tastes: tuple[tuple[str, ...], ...], sizes: tuple[int, ...], stem: Path
) -> None:
    places = TSNE(random_state=0, metric="cosine").fit_transform(PCA(64, random_state=0).fit_transform(vectors))
    figure, panels = _grid(1, 1, 8)
    _scatter(panels[0, 0], places, _colours(library, CATEGORIES), "Supercategories")
    _save(figure, stem, "categories", set(CATEGORIES))

    head = Head.read(library.work.head_file(Model.named(library.model)))
    figure, panels = _grid(len(tastes), 3, 3.8)
    for row, taste in zip(panels, tastes, strict=True):
        _scatter(row[0], places, _colours(library, taste), f"True labels: {', '.join(taste)}")
        scores, energies = np.ones(len(taste)), head.energies[[head.names.index(name) for name in taste]]
        estimates = {
            "Popularity in paper": paper_popularity(vectors, feature_weights(energies, scores)),
            "Popularity in default": popularity(head.probabilities(vectors, taste), scores, 0.5),
        }
        for panel, (title, values) in zip(row[1:], estimates.items(), strict=True):
            low, high = np.percentile(values, (1, 99))
            figure.colorbar(panel.scatter(*places.T, s=5, c=values, vmin=low, vmax=high, linewidths=0), shrink=0.6)
            panel.set_title(title, fontsize=10)
    _save(figure, stem, "popularity", set().union(*tastes))

    figure, panels = _grid(len(tastes) * len(sizes), 4, 2.6)
    for row, (taste, size) in zip(panels, ((taste, size) for taste in tastes for size in sizes), strict=True):
        choices = {sampler: library.choice(size, taste, sampler) for sampler in ("random", "paper", "default")}
        choices["oracle"], colours = library.oracle(size, taste, 1)[0], _colours(library, taste)
        for panel, sampler in zip(row, ("random", "oracle", "paper", "default"), strict=True):
            _scatter(panel, places[choices[sampler]], colours[choices[sampler]], f"{sampler}, M = {size:,}")
    _save(figure, stem, "samples", set().union(*tastes))


def draw_neighbours(library: CocoLibrary, vectors: np.ndarray, stem: Path, photos: bool) -> None:
    """The query is the first photo that shows animals and nothing else."""
    query = next(row for row, name in enumerate(library.names) if labels()[name]["supercategories"] == ["animal"])
    samples = {"Whole library": np.arange(len(vectors)), "random": library.choice(SAMPLE, (), "random")}
    for taste in TASTES:
        for sampler in ("paper", "default"):
            samples[f"{sampler}, liking\n{', '.join(taste)}"] = library.choice(SAMPLE, taste, sampler)
    figure = Figure((13, 5.4), layout="constrained")
    panel = figure.subplots()
    for line, (title, sample) in enumerate(samples.items()):
        sample = sample[sample != query]
        closest = sample[np.argsort(-vectors[sample] @ vectors[query])[:NEIGHBOURS]]
        panel.text(-0.2, line + 0.45, title, ha="right", va="center", fontsize=9)
        for place, row in enumerate(closest):
            label = labels()[library.names[row]]
            if photos:
                thumbnail = ImageOps.fit(Image.open(image(library.names[row])).convert("RGB"), (92, 72))
                panel.imshow(thumbnail, extent=(place, place + 0.92, line + 0.72, line))
            else:
                words = "\n".join(name[:10] for name in label["categories"][:3])
                panel.text(place + 0.46, line + 0.7, words, ha="center", va="bottom", fontsize=7.5)
            for part, name in enumerate(label["supercategories"]):
                width = 0.92 / len(label["supercategories"])
                panel.add_patch(Rectangle((place + part * width, line + 0.74), width, 0.14, color=COLOURS[name]))
    subject = ", ".join(labels()[library.names[query]]["categories"])
    panel.set(xlim=(0, NEIGHBOURS), ylim=(len(samples), 0), title=f"The nearest to a photo of: {subject}")
    panel.set_axis_off()
    _save(figure, stem, "neighbours", set(CATEGORIES), photos)
