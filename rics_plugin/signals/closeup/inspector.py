"""What a worker does when photos need a closer look than indexing gave them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from PIL import Image

from rics_plugin.library.decode import Decoder
from rics_plugin.library.scan import stamp_of
from rics_plugin.models.expressions import Expressions
from rics_plugin.models.model import CpuEmbedder, Model
from rics_plugin.signals import findings
from rics_plugin.signals.closeup.examination import examine
from rics_plugin.signals.closeup.overlay import overlay
from rics_plugin.signals.closeup.people import show_same_people
from rics_plugin.signals.closeup.plate import Plate
from rics_plugin.signals.closeup.portraits import FaceReader
from rics_plugin.signals.closeup.viewer import Viewer, decode
from rics_plugin.signals.findings import INSPECTION_SIDE, TILES, Inspection, Request
from rics_plugin.signals.sketches import FINE_SIDE, make_sketch


@dataclass(frozen=True)
class Inspector(Viewer):
    model: Model
    input_size: int

    @cached_property
    def _embedder(self) -> CpuEmbedder:
        return CpuEmbedder(self.model.onnx_file)

    @cached_property
    def _faces(self) -> FaceReader:
        return FaceReader(self._embedder, Expressions.load(self.model))

    def look(self, request: Request) -> tuple[bytes, bytes]:
        look, paths, face_hints = request
        if face_hints:
            return self._faces(paths[0], face_hints), b""
        if look == findings.SHARPNESS:
            return self._sharpness(paths[0])
        if look == findings.EXAMINATION:
            return examine(paths).to_bytes(), b""
        one, other = (_plate(path, stamp_of(path)) for path in paths)
        found = overlay(one, other).to_bytes() if look == findings.OVERLAY else bytes([show_same_people(one, other)])
        return found, b""

    def _sharpness(self, path: str) -> tuple[bytes, bytes]:
        """At a size that shows missed focus."""
        grey = decode(Decoder(INSPECTION_SIDE, grey=True), path)
        small = grey.resize((self.input_size,) * 2, Image.Resampling.BICUBIC, reducing_gap=2).convert("RGB")
        attention = Image.fromarray(self._embedder.attention(np.asarray(small))).resize((TILES, TILES))
        return Inspection.of(grey, np.asarray(attention)).to_bytes(), make_sketch(grey.reduce(4), FINE_SIDE)


@lru_cache(maxsize=2)
def _plate(path: str, stamp: object) -> Plate:
    """One photo is often compared with several in a row."""
    return Plate(path)
