"""Finds a network's cached ONNX export, has it made if need be, and opens it, all without importing torch."""

import json
import logging
import platform
import subprocess
import sys
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock

from rics_plugin.core.errors import RicsError, UsageError

log = logging.getLogger(__name__)


class Exported(ABC):
    name: str

    @property
    @abstractmethod
    def identity(self) -> str:
        """Vectors are comparable only within one identity. It is safe as a file name."""

    @property
    @abstractmethod
    def exporter(self) -> str:
        """The module that makes the export when it is run with the name."""

    @property
    def announcement(self) -> str:
        return f"Fetching {self.name} and tuning it for this processor. This happens once."

    @property
    def onnx_file(self) -> Path:
        return platformdirs.user_cache_path("rics", appauthor=False) / f"{self.identity}-{_processor_kind()}.onnx"

    @property
    def info_file(self) -> Path:
        """Is written last."""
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
        log.info("%s", self.announcement)
        # In a process of its own, so that the daemon never holds torch's memory.
        command = [sys.executable, "-P", "-m", f"{__package__}.{self.exporter}", self.name]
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


def open_session(file: Path | str, briefly: bool = False) -> Any:
    """On one thread, since every core has a worker of its own. For a few calls, tuning takes longer than it saves."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    if briefly:
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        options.add_session_config_entry("session.disable_prepacking", "1")
    try:
        return onnxruntime.InferenceSession(file, options, ["CPUExecutionProvider"])
    except Exception as error:  # ONNX Runtime's errors derive from Exception directly
        raise RicsError(f"{file}: cannot be loaded ({error}). Delete it, and it is made again.") from error
