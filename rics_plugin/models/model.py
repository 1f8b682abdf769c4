"""Names a model, finds its cached export and runs that, all without importing torch."""

import contextlib
import json
import logging
import os
import platform
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import quote

import numpy as np
import platformdirs
from filelock import FileLock
from numpy.typing import NDArray

from rics_plugin.core.errors import RicsError, UsageError
from rics_plugin.models.weights import Weights

log = logging.getLogger(__name__)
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
class Model:
    name: str

    @classmethod
    def named(cls, name: str) -> "Model":
        return cls({"default": DEFAULT_MODEL, "paper": PAPER_MODEL}.get(name, name.removeprefix("timm/")))

    @property
    def identity(self) -> str:
        """Vectors are comparable only within one identity. It is safe as a file name."""
        return f"{quote(self.name, safe='')}-r{RECIPE}"

    @property
    def onnx_file(self) -> Path:
        return platformdirs.user_cache_path("rics", appauthor=False) / f"{self.identity}-{_processor_kind()}.onnx"

    @property
    def info_file(self) -> Path:
        return self.onnx_file.with_suffix(".json")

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

    def prepare(self) -> int:
        """Downloads and exports the model if need be, and returns its input size."""
        if not self.is_exported():
            self.onnx_file.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(self.onnx_file.with_suffix(".lock")):
                if not self.is_exported():
                    self._export()
        return int(json.loads(self.info_file.read_text())["size"])

    def is_exported(self) -> bool:
        return self.info_file.exists() and self.onnx_file.exists()

    def _export(self) -> None:
        log.info("Fetching %s and tuning it for this processor. This happens once.", self.name)
        # In a process of its own, so that the daemon never holds torch's memory.
        command = [sys.executable, "-P", "-m", "rics_plugin.models.network", self.name]
        download_bar = None if sys.stderr.isatty() else subprocess.DEVNULL
        result = subprocess.run(
            command, stdout=subprocess.PIPE, stderr=download_bar, start_new_session=True, errors="replace"
        )
        if result.returncode:
            lines = result.stdout.splitlines() or [f"export ended with {result.returncode}"]
            error = UsageError if result.returncode == UsageError.exit_status else RicsError
            raise error(f"model {self.name}: {lines[-1]}")


def _processor_kind() -> str:
    """An int8 export is checked on the processor that made it, and a home folder may be shared."""
    info = Path("/proc/cpuinfo")
    return platform.machine() + ("-vnni" if info.exists() and "vnni" in info.read_text() else "")


def open_session(file: Path | str) -> Any:
    """On one thread, since every core has a worker of its own."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    try:
        return onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors derive from Exception directly
        raise RicsError(f"{file}: cannot be loaded ({error}). Delete it, and it is made again.") from error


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
