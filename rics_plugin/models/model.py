"""Names a model, finds its cached export and runs that, all without importing torch."""

import json
import logging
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

log = logging.getLogger(__name__)
DEFAULT_MODEL = "vit_small_patch14_dinov2.lvd142m"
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
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=download_bar, start_new_session=True)
        if result.returncode:
            lines = result.stdout.decode(errors="replace").splitlines() or [f"export ended with {result.returncode}"]
            error = UsageError if result.returncode == UsageError.exit_status else RicsError
            raise error(f"model {self.name}: {lines[-1]}")


def download_failure(error: Exception, what: str) -> str:
    """The cause and the remedy. `what` are the arguments that `hf download` needs."""
    from huggingface_hub.constants import HF_HUB_CACHE

    return (
        f"could not be downloaded ({type(error).__name__}). Run again with a network, or run `hf download {what}` "
        f"on another machine and copy the folder that it makes there into {HF_HUB_CACHE}"
    )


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
