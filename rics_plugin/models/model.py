"""Names an image model, pins its weights and runs its export."""

import contextlib
import json
import os
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

import numpy as np
import platformdirs
from numpy.typing import NDArray

from rics_plugin.core.errors import RicsError
from rics_plugin.models.exported import Exported, open_session
from rics_plugin.models.weights import Weights

DEFAULT_MODEL = "vit_small_patch14_dinov2.lvd142m"
# The shipped head and the thresholds are fitted to these.
DEFAULT_WEIGHTS = Weights(
    f"timm/{DEFAULT_MODEL}",
    "4610ca143709d58a633b6397a74412c2c3842454",
    "model.safetensors",
    "04d27f3400d059fc0cfd7d17dd1909a75bf3ea8fb3eeb48b97cb99e57ee20081",
)
PAPER_MODEL = "resnext101_32x8d.fb_wsl_ig1b_ft_in1k"
DEFAULT_SIZE = 168
# Raise this when decoding, input size or pooling change. Every library is then embedded again.
RECIPE = 1


@dataclass(frozen=True)
class Model(Exported):
    name: str
    exporter = "network"

    @classmethod
    def named(cls, name: str) -> "Model":
        return cls({"default": DEFAULT_MODEL, "paper": PAPER_MODEL}.get(name, name.removeprefix("timm/")))

    @property
    def identity(self) -> str:
        return f"{quote(self.name, safe='')}-r{RECIPE}"

    @property
    def pin_file(self) -> Path:
        """Not in the cache, since it must outlast the export."""
        return platformdirs.user_data_path("rics", appauthor=False) / "weights" / f"{self.identity}.json"

    def weights(self) -> Weights | None:
        """Those that it is pinned to. Any model but the default is pinned when it is first loaded."""
        if self.name == DEFAULT_MODEL:
            return DEFAULT_WEIGHTS
        for file in filter(os.path.exists, (self.pin_file, self.info_file)):
            try:
                if stored := json.loads(file.read_bytes()).get("weights"):
                    return Weights(*stored)
            except (ValueError, TypeError, AttributeError) as error:
                raise RicsError(f"{file}: damaged. Delete it, and it is made again.") from error
        return None

    def pin(self, weights: Weights | None) -> None:
        if weights and not self.weights():
            with contextlib.suppress(OSError):  # in a container, only the cache may be writable
                self.pin_file.parent.mkdir(parents=True, exist_ok=True)
                (temporary := self.pin_file.with_suffix(".tmp")).write_text(json.dumps({"weights": weights}))
                temporary.replace(self.pin_file)


class CpuEmbedder:
    """One photo a call: dynamic int8 over a batch would make a vector depend on its neighbours."""

    def __init__(self, onnx_file: Path) -> None:
        self._session = open_session(onnx_file)

    def embed(self, image: NDArray[np.uint8]) -> NDArray[np.float32]:
        vector: NDArray[np.float32] = self._session.run(None, {"pixels": image[np.newaxis]})[0][0]
        return vector

    def attention(self, image: NDArray[np.uint8]) -> NDArray[np.float32]:
        """Where the model looks, as a square map with a mean of about 1."""
        attention: NDArray[np.float32] = self._session.run(None, {"pixels": image[np.newaxis]})[1][0]
        return attention
