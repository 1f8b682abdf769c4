"""What all the workers share that look at a photo again."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from PIL import Image

from rics_plugin.core.arrays import Floats
from rics_plugin.core.errors import BadFileError
from rics_plugin.core.progress import track
from rics_plugin.core.workers import in_workers
from rics_plugin.library.decode import Decoder
from rics_plugin.library.scan import is_raw, stamp_of
from rics_plugin.models.model import CpuEmbedder
from rics_plugin.models.siglip import SIGLIP, SIZE, WIDTH
from rics_plugin.signals.findings import SECOND_LOOK, Request, Sight

_SMALL_PREVIEW = 160


class Viewer(ABC):
    def __call__(self, request: Request) -> Sight:
        try:
            found = self.look(request)
        except MemoryError:
            return Sight([])
        except Exception as error:  # decoders raise anything on damaged files
            if getattr(error, "errno", None):  # the disk's fault, not the file's
                return Sight([])
            found = b"", b""
        return Sight(list(map(stamp_of, request.paths)), *found)

    @abstractmethod
    def look(self, request: Request) -> tuple[bytes, bytes]:
        """A sight's finding and its fine sketch."""


def decode(decoder: Decoder, path: str) -> Image.Image:
    try:
        return decoder.decode_at(path).image
    except BadFileError:
        if not is_raw(path):
            raise
        # Of a camera newer than LibRaw there is only a preview, which may be small.
        small = replace(decoder, size=max(_SMALL_PREVIEW, decoder.size // 4)).decode_at(path).image
        return small if decoder.keeps_shape else small.resize((decoder.size,) * 2)


@dataclass(frozen=True)
class SiglipViewer(Viewer):
    @cached_property
    def _embedder(self) -> CpuEmbedder:
        return CpuEmbedder(SIGLIP.onnx_file)

    def __call__(self, request: Request) -> Sight:
        _ = self._embedder  # a damaged export is no fault of the photo
        return super().__call__(request)

    def look(self, request: Request) -> tuple[bytes, bytes]:
        return self._embedder.embed(np.asarray(decode(Decoder(SIZE), request.paths[0]))).tobytes(), b""


def second_looks_at(paths: list[str], workers: int) -> Floats:
    """Of photos that are no part of a library. Zeros for one that cannot be read."""
    SIGLIP.prepare()
    requests = {Request(SECOND_LOOK, (path,)): row for row, path in enumerate(paths)}
    looks = np.zeros((len(paths), WIDTH), np.float32)
    for request, sight in track(in_workers(SiglipViewer(), requests, workers), "Second look", len(paths)):
        if isinstance(sight, Sight) and sight.finding:
            looks[requests[request]] = np.frombuffer(sight.finding, np.float32)
    return looks
