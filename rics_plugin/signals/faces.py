"""What is known of the faces in a photo, and how photos compare by them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import scipy

from rics_plugin.core.arrays import Floats
from rics_plugin.core.marks import Face

# In the units of `frame_scores`, where 0.1 is a tenth more detail. A blink outweighs all else.
_BLINK, _SMILE, _SOFTNESS = 1.0, 0.6, 1.0
SURE_BLINK = 0.3  # a smaller gap between two photos' eyes is not put into words as one
_HIDDEN = 0.3  # a face that other takes show
_OTHERS = 0.3  # how much the other faces count beside the worst


class Faces(NamedTuple):
    """One value for each face that matters, the largest first."""

    x: Floats  # of the eyes, in shares of the picture
    y: Floats
    size: Floats
    closed: Floats  # the chance of closed eyes
    smile: Floats
    facing: Floats  # 0 in profile
    detail: Floats  # in levels. Blur, haze and lack of light all lower it, and more than enough adds little

    def to_bytes(self) -> bytes:
        return np.array(self, "<f2").tobytes()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Faces":
        return cls(*np.frombuffer(data, "<f2").astype(np.float32).reshape(len(cls._fields), -1))

    @property
    def qualities(self) -> Floats:
        """A row each for the eyes, the expression and the detail. Slight doubt about the eyes is mostly noise."""
        return np.array([-_BLINK * self.closed**2, _SMILE * (self.smile + self.facing), -_SOFTNESS / self.detail])


def pack_boxes(faces: Iterable[Face]) -> str:
    """Of upright faces."""
    return " ".join(sorted(f"{own.x:.3f},{own.y:.3f},{own.height:.3f}" for own in faces))


def unpack_boxes(boxes: str) -> list[list[float]]:
    return [list(map(float, own.split(","))) for own in boxes.split()]


def _worst_first(values: Floats) -> Floats:
    """Sums up over the faces, which are the last axis."""
    return np.asarray((values.min(axis=-1) + _OTHERS * values.mean(axis=-1)) / (1 + _OTHERS))


def portrait(faces: Faces) -> Floats:
    """The qualities of a photo with faces, to set against those of photos that may show other people."""
    return _worst_first(faces.qualities)


def shortfalls(takes: Sequence[Faces]) -> Floats:
    """A column of qualities for each take of the same people, where 0 has everyone at their best.

    Eyes that no take has open thus cost nothing.
    """
    cast = max(takes, key=lambda own: len(own.x))
    if not len(cast.x):
        return np.zeros((3, len(takes)))
    qualities = np.full((3, len(takes), len(cast.x)), np.nan)
    for place, own in enumerate(takes):
        apart = np.square(own.x[:, None] - cast.x) + np.square(own.y[:, None] - cast.y)
        faces, people = scipy.optimize.linear_sum_assignment(apart)
        qualities[:, place, people] = own.qualities[:, faces]
    lacks = qualities - np.nanmax(qualities, axis=1, keepdims=True)
    # A face that one take of many has is a passer-by's, or none at all.
    hidden = -_HIDDEN * (~np.isnan(lacks[0])).mean(axis=0) * np.array([0, 0, 1])[:, None, None]
    return _worst_first(np.where(np.isnan(lacks), hidden, lacks))
