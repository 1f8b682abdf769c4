"""Exports a torch network in the fastest form that agrees with float32 on this machine."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnxruntime.quantization import QuantType, quantize_dynamic
from PIL import Image, ImageDraw

from rics_plugin.core.errors import RicsError, cause
from rics_plugin.models.exported import open_session

MIN_AGREEMENT = 0.97
T = TypeVar("T")


def agreement(onnx_file: Path, inputs: NDArray[Any], vectors: NDArray[np.float32]) -> float:
    session = open_session(onnx_file)
    found = [session.run(None, {session.get_inputs()[0].name: own[np.newaxis]})[0][0] for own in inputs]
    return float(np.vecdot(vectors, np.array(found)).mean())


def to_onnx(
    network: torch.nn.Module, input_name: str, inputs: NDArray[Any], folder: Path
) -> tuple[Path, dict[str, Any]]:
    """A file in `folder`, and how it came out. The network's first output are unit vectors."""
    exact, smaller = folder / f"{input_name}-float32.onnx", folder / f"{input_name}-int8.onnx"
    with torch.no_grad():
        vectors = network(torch.from_numpy(inputs))[0].numpy()
    example = torch.from_numpy(inputs[:1])
    torch.onnx.export(
        network, (example,), exact, input_names=[input_name], opset_version=20, external_data=False, verbose=False
    )
    # Without VNNI instructions 8-bit weights can saturate, where 7-bit ones cannot.
    for precision, file in (("int8", smaller), ("int7", smaller), ("float32", exact)):
        if file == smaller:
            _quantise(exact, smaller, reduce_range=precision == "int7")
        if (found := agreement(file, inputs, vectors)) >= MIN_AGREEMENT:
            return file, {"precision": precision, "agreement": found}
    raise RicsError("its ONNX export does not give the model's results; choose another model")


def _quantise(source: Path, target: Path, reduce_range: bool) -> None:
    graph = onnx.load(source)
    del graph.graph.value_info[:]  # the exporter's shapes clash with those that the quantiser infers
    quantize_dynamic(
        graph, target, ["MatMul"], per_channel=True, reduce_range=reduce_range, weight_type=QuantType.QInt8
    )


def trial_images(size: int, count: int = 8) -> NDArray[np.uint8]:
    """Overlapping discs have much the statistics of a photograph (the dead leaves model)."""
    images = []
    for seed in range(count):
        random = np.random.default_rng(seed)
        image = Image.new("RGB", (2 * size, 2 * size))
        draw = ImageDraw.Draw(image)
        for rank in range(1, 300):
            x, y = random.uniform(0, 2 * size, 2)
            draw.circle((x, y), size * rank**-0.7, fill=tuple(random.integers(0, 256, 3).tolist()))
        images.append(np.array(image.reduce(2)))
    return np.stack(images)


def run_exporter(load: Callable[[], T], export: Callable[[T], None]) -> int:
    """The exit status. The last line on standard output says why it failed."""
    try:
        loaded = load()
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # the download had a bar to show; the exporter only chatters
        export(loaded)
    except Exception as error:
        print(" ".join(cause(error).split())[:500])
        return getattr(error, "exit_status", 1)
    return 0
