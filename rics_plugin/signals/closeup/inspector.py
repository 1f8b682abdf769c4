"""What a worker does when photos need a closer look than indexing gave them."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from PIL import Image

from rics_plugin.core.errors import BadFileError
from rics_plugin.library.decode import Decoder
from rics_plugin.library.scan import is_raw, stamp_of
from rics_plugin.models.model import CpuEmbedder
from rics_plugin.signals import findings
from rics_plugin.signals.closeup.examination import examine
from rics_plugin.signals.closeup.overlay import overlay
from rics_plugin.signals.closeup.people import show_same_people
from rics_plugin.signals.closeup.plate import Plate
from rics_plugin.signals.findings import INSPECTION_SIDE, TILES, Inspection, Look, Request, Sight
from rics_plugin.signals.sketches import FINE_SIDE, make_sketch


@dataclass(frozen=True)
class Inspector:
    onnx_file: Path
    input_size: int

    @cached_property
    def _embedder(self) -> CpuEmbedder:
        return CpuEmbedder(self.onnx_file)

    def __call__(self, request: Request) -> Sight:
        try:
            found = self._look(*request)
        except MemoryError:
            return Sight([])
        except Exception as error:  # decoders raise anything on damaged files
            if getattr(error, "errno", None):  # the disk's fault, not the file's
                return Sight([])
            found = b"", b""
        return Sight(list(map(stamp_of, request.paths)), *found)

    def _look(self, look: Look, paths: tuple[str, ...]) -> tuple[bytes, bytes]:
        if look == findings.SHARPNESS:
            return self._sharpness(paths[0])
        if look == findings.EXAMINATION:
            return examine(paths).to_bytes(), b""
        one, other = (_plate(path, stamp_of(path)) for path in paths)
        found = overlay(one, other).to_bytes() if look == findings.OVERLAY else bytes([show_same_people(one, other)])
        return found, b""

    def _sharpness(self, path: str) -> tuple[bytes, bytes]:
        """At a size that shows missed focus."""
        grey = _decode(path)
        small = grey.resize((self.input_size,) * 2, Image.Resampling.BICUBIC, reducing_gap=2).convert("RGB")
        attention = Image.fromarray(self._embedder.attention(np.asarray(small))).resize((TILES, TILES))
        return Inspection.of(grey, np.asarray(attention)).to_bytes(), make_sketch(grey.reduce(4), FINE_SIDE)


@lru_cache(maxsize=2)
def _plate(path: str, stamp: object) -> Plate:
    """One photo is often compared with several in a row."""
    return Plate(path)


def _decode(path: str) -> Image.Image:
    try:
        return Decoder(INSPECTION_SIDE, grey=True).decode_at(path).image
    except BadFileError:
        if not is_raw(path):
            raise
        # Of a camera newer than LibRaw there is only a preview, which may be small.
        return Decoder(INSPECTION_SIDE // 4, grey=True).decode_at(path).image.resize((INSPECTION_SIDE,) * 2)
