"""Measures the faces that matter in a photo."""

from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np

from rics_plugin.library.decode import Decoder
from rics_plugin.models.expressions import Expressions
from rics_plugin.models.faces import Detector, Pixels, Spot, evenly_lit
from rics_plugin.models.model import DEFAULT_SIZE, CpuEmbedder
from rics_plugin.signals.closeup.viewer import decode
from rics_plugin.signals.faces import Faces, unpack_boxes
from rics_plugin.signals.findings import FaceHints

_SIDE = 720  # a quarter of 12 MP, which JPEG decodes quickly
_SMALLEST_PIXELS = 16  # below this, eyes cannot be read
_BYSTANDER = 0.35  # of the size of the largest face
_MOST_FACES = 16
_detector = cache(Detector)


@dataclass(frozen=True)
class FaceReader:
    embedder: CpuEmbedder
    expressions: Expressions | None

    def __call__(self, path: str, hints: FaceHints) -> bytes:
        pixels = np.asarray(decode(Decoder(_SIDE, keeps_shape=True), path))
        height, width = pixels.shape[:2]
        named = [Spot.in_box(x * width, y * height, high * height) for x, y, high in unpack_boxes(hints.boxes)]
        found = _detector(hints.detector)(pixels) if hints.detector else []
        largest = max((own.size for own in found), default=0)
        # Whoever has a name is no bystander.
        spots = [own for own in found if own.size >= _BYSTANDER * largest or any(_is_one(own, box) for box in named)]
        spots += [box for box in named if not any(_is_one(own, box) for own in found)]
        spots = sorted((own for own in spots if own.size >= _SMALLEST_PIXELS), key=lambda own: -own.size)
        rows = [
            (*own.eyes / (width, height), own.size / (width * height) ** 0.5, *self._measure(pixels, own))
            for own in spots[:_MOST_FACES]
        ]
        return Faces(*np.reshape(rows, (-1, len(Faces._fields))).T).to_bytes()

    def _measure(self, pixels: Pixels, spot: Spot) -> tuple[float, ...]:
        face = spot.cut_out(pixels, DEFAULT_SIZE)
        closed, smile = self.expressions(self.embedder.embed(evenly_lit(face))) if self.expressions else (0, 0)
        rim = DEFAULT_SIZE // 8  # hair and backdrop
        levels = cv2.cvtColor(face[rim:-rim, rim:-rim], cv2.COLOR_RGB2GRAY).astype(np.float32)
        calm, soft = (cv2.GaussianBlur(levels, (0, 0), radius) for radius in (0.8, 2.5))  # the first leaves noise out
        return closed, smile, spot.facing, float(np.abs(calm - soft).mean() + 0.2)


def _is_one(found: Spot, box: Spot) -> bool:
    return bool(np.linalg.norm(found.eyes - box.eyes) < max(found.size, box.size) / 2)
