"""Runs the model: its export on one core, or torch on a GPU."""

import logging
import platform
import shutil
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from rics_plugin.core.errors import RicsError
from rics_plugin.models.model import Model

if TYPE_CHECKING:
    from rics_plugin.models.network import Network

log = logging.getLogger(__name__)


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


def gpu_network(model: Model) -> "Network | None":
    # Importing torch takes seconds, so look for a sign of a GPU first.
    if not (shutil.which("nvidia-smi") or (platform.system(), platform.machine()) == ("Darwin", "arm64")):
        return None
    from rics_plugin.models.network import Network, accelerator

    if (device := accelerator()) is None:
        return None
    try:
        network = Network(model.name).to(device)
        network.embed([np.zeros((network.size, network.size, 3), np.uint8)])
    except (RuntimeError, RicsError) as error:  # a card too old for this torch, or one that is full
        log.warning("Using the processor, because %s failed: %s", device, error)
        return None
    return network
