"""Fits the atlas to the vectors that the image model and SigLIP give for the same photos. It needs no labels."""

from collections.abc import Callable, Sequence

import numpy as np

from rics_plugin.core.arrays import Floats
from rics_plugin.models.atlas import Atlas
from rics_plugin.models.siglip import phrase_vectors

_RIDGE = 0.7  # for vectors scaled to unit spread
_TRAITS = (
    (("a good photo", "a stunning professional photograph"), ("a bad photo", "a poor amateur snapshot")),
    (("a photo of a child", "a photo of a little kid"), ("a photo of an adult", "a photo of a grown-up")),
    (
        ("a portrait of a person", "a photo of people smiling at the camera"),
        ("a photo of a place", "a photo of a crowd from behind"),
    ),
)
_SUBJECTS = """
    flowers, plants, trees, forests, gardens, parks, fields, mountains, glaciers, snow, deserts, lakes, rivers,
    waterfalls, the sea, beaches, sunsets, the sky, night scenes, fireworks, landscapes, buildings, churches, bridges,
    streets, cities, markets, shops, interiors, kitchens, bathrooms, offices, restaurants, food, cakes, drinks, fruit,
    animals, dogs, cats, birds, horses, farm animals, wildlife, insects, fish, aquariums, people, portraits, selfies,
    children, babies, groups of people, crowds, parties, weddings, graduations, concerts, stage shows, sports, skiing,
    surfing, hiking, theme parks, cars, motorcycles, bicycles, buses, trains, boats, airplanes, signs, statues, art,
    drawings, toys, clothes, computers, documents, receipts, screenshots, memes"""


def fit_atlas(vectors: Floats, looks: Floats, encode: Callable[[Sequence[str]], Floats]) -> Atlas:
    """`looks` are SigLIP's vectors, and `encode` gives its vectors of texts."""
    centre, mean = vectors.mean(axis=0), looks.mean(axis=0)
    inputs = vectors - centre
    ridge = _RIDGE * vectors.var(axis=0).sum() * np.eye(len(centre))
    weights = np.linalg.solve(inputs.T @ inputs + ridge, inputs.T @ (looks - mean))
    poles = np.column_stack([encode(high).sum(axis=0) - encode(low).sum(axis=0) for high, low in _TRAITS])
    traits = weights @ poles / (inputs @ weights @ poles).std(axis=0)
    names = [name.strip() for name in _SUBJECTS.split(",")]
    to_siglip = np.vstack([weights, mean - centre @ weights])
    return Atlas(names, to_siglip, phrase_vectors(names, encode), np.vstack([traits, -centre @ traits]))
