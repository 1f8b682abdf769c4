"""What hardly anyone wants in place of their own photos: screenshots, memes, and frames that the light has spoilt."""

import numpy as np

from rics_plugin.core.arrays import Floats, Ints, Vectors, sigmoid
from rics_plugin.models.atlas import Atlas
from rics_plugin.models.head import MATCH, Head
from rics_plugin.store.ledger import Ledger

GRAPHICS = ("screenshot", "meme")
_GRAPHIC, _SPOILT = 0.3, 0.7  # their favour
_SUSPECT, _SURE = 0.07, 0.2  # one photo in a hundred reaches the first
_FINE_FROM, _PER_APPEAL = 0.5, 2  # a fine landscape is like a phone's wallpaper
_FULL_FOLDER, _FULL_FROM, _FOLDER_LOGIT = (0.5, 0.8), 10, 3


def graphic_chances(shots: Ledger, vectors: Vectors, head: Head | None, atlas: Atlas | None) -> Floats:
    """That each is a screenshot or a meme. Many memes are plain photos, and only their folder gives them away."""
    if not head:
        return np.zeros(len(shots))
    logits = np.logaddexp(*head.logits(vectors, GRAPHICS).T)
    if atlas:
        is_sure = sigmoid(logits) >= MATCH
        logits -= _PER_APPEAL * (atlas.appeal(vectors) - _FINE_FROM).clip(0) * ~is_sure
    logits[~np.isnan(shots.exposure_bias) | (shots.names != "")] = -np.inf  # a camera took it, or it shows someone
    _, folders, sizes = np.unique(shots.folder, return_inverse=True, return_counts=True)
    shares = np.bincount(folders, sigmoid(logits) >= MATCH) / sizes * (sizes >= _FULL_FROM)
    return sigmoid(logits + np.interp(shares, _FULL_FOLDER, (0, _FOLDER_LOGIT))[folders])


def how_spoilt_photos(shots: Ledger, vectors: Vectors, head: Head | None) -> Ints:
    """Paper and screens are white of their own."""
    is_page = (head.probabilities(vectors, ("document", *GRAPHICS)) >= MATCH).any(axis=1) if head else False
    return np.where(is_page, 0, shots.spoilt)


def default_favour(graphic: Floats, spoilt: Ints) -> Floats:
    return np.asarray(_GRAPHIC ** np.interp(graphic, (_SUSPECT, _SURE), (0, 1)) * np.where(spoilt, _SPOILT, 1))
