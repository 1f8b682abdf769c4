"""Exports a model for the CPU, in the fastest form that agrees with float32 on this machine."""

import json
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
import onnx
import torch
from numpy.typing import NDArray
from onnxruntime.quantization import QuantType, quantize_dynamic
from PIL import Image, ImageDraw

from rics_plugin.core.errors import RicsError, cause
from rics_plugin.models.embedder import CpuEmbedder
from rics_plugin.models.model import Model
from rics_plugin.models.network import Network

MIN_AGREEMENT = 0.97


def export(model: Model, network: Network) -> None:
    images = [_test_image(network.size, seed) for seed in range(8)]
    expected = network.embed(images)
    with tempfile.TemporaryDirectory(dir=model.onnx_file.parent) as folder:
        exact, candidate = Path(folder, "float32.onnx"), Path(folder, "int8.onnx")
        example = torch.from_numpy(images[0][np.newaxis])
        torch.onnx.export(
            network, (example,), exact, input_names=["pixels"], opset_version=20, external_data=False, verbose=False
        )
        # Without VNNI instructions 8-bit weights can saturate, where 7-bit ones cannot.
        for precision in ("int8", "int7", "float32"):
            if precision == "float32":
                candidate = exact
            else:
                _quantise(exact, candidate, reduce_range=precision == "int7")
            embedder = CpuEmbedder(candidate)
            agreement = float(np.mean([embedder.embed(i) @ vector for i, vector in zip(images, expected, strict=True)]))
            if agreement >= MIN_AGREEMENT:
                break
        else:
            raise RicsError("its ONNX export does not give the model's results; choose another model")
        info = Path(folder, "info.json")
        info.write_text(json.dumps({"size": network.size, "precision": precision, "agreement": agreement}))
        os.replace(candidate, model.onnx_file)
        os.replace(info, model.info_file)


def _quantise(source: Path, target: Path, reduce_range: bool) -> None:
    graph = onnx.load(source)
    del graph.graph.value_info[:]  # the exporter's shapes clash with those that the quantiser infers
    quantize_dynamic(
        graph, target, ["MatMul"], per_channel=True, reduce_range=reduce_range, weight_type=QuantType.QInt8
    )


def _test_image(size: int, seed: int) -> NDArray[np.uint8]:
    """Overlapping discs have much the statistics of a photograph (the dead leaves model)."""
    random = np.random.default_rng(seed)
    image = Image.new("RGB", (2 * size, 2 * size))
    draw = ImageDraw.Draw(image)
    for rank in range(1, 300):
        x, y = random.uniform(0, 2 * size, 2)
        draw.circle((x, y), size * rank**-0.7, fill=tuple(random.integers(0, 256, 3).tolist()))
    return np.array(image.reduce(2))


def main(name: str) -> int:
    """The last line on standard output says why it failed."""
    try:
        network = Network(name)
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)  # the download had a bar to show; the exporter only chatters
        export(Model(name), network)
    except Exception as error:
        print(" ".join(cause(error).split())[:500])
        return getattr(error, "exit_status", 1)
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
