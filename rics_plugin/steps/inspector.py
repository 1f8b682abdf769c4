"""What a worker does with one frame of a burst: decodes it again, at a size that shows missed focus."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image

from rics_plugin.features.embedder import CpuEmbedder
from rics_plugin.library.decode import Decoder
from rics_plugin.library.photo_file import PhotoFile
from rics_plugin.library.scan import Stamp, stamp_of
from rics_plugin.sampling.quality import INSPECTION_SIDE, TILES, Inspection
from rics_plugin.sampling.sketches import FINE_SIDE, make_sketch


@dataclass(frozen=True)
class Inspector:
    onnx_file: Path
    input_size: int

    @cached_property
    def _embedder(self) -> CpuEmbedder:
        return CpuEmbedder(self.onnx_file)

    def __call__(self, path: str) -> tuple[Stamp | None, bytes, bytes]:
        """The file's stamp, its inspection and its fine sketch. What cannot be had is empty."""
        try:
            with open(path, "rb") as stream:
                grey = _decode(PhotoFile(path, stream))
        except OSError:
            return None, b"", b""
        if not grey:
            return stamp_of(path), b"", b""
        small = grey.resize((self.input_size,) * 2, Image.Resampling.BICUBIC, reducing_gap=2).convert("RGB")
        attention = Image.fromarray(self._embedder.attention(np.asarray(small))).resize((TILES, TILES))
        inspection = Inspection.of(grey, np.asarray(attention))
        return stamp_of(path), inspection.to_bytes(), make_sketch(grey.reduce(4), FINE_SIDE)


def _decode(file: PhotoFile) -> Image.Image | None:
    # Of a camera newer than LibRaw there is only a preview, which may be small.
    for side in (INSPECTION_SIDE, INSPECTION_SIDE // 4)[: 1 + file.is_named_raw]:
        try:
            grey = Decoder(side, grey=True).decode(file).image
        except Exception as error:  # decoders raise anything on damaged files
            if getattr(error, "errno", None):
                raise
            continue
        return grey.resize((INSPECTION_SIDE,) * 2)
    return None
