"""The image model as torch defines it. Run as a program, this exports it."""

import json
import logging
import os
import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import timm
import torch
from numpy.typing import NDArray
from torch.nn.functional import normalize

from rics_plugin.core.errors import RicsError, UsageError
from rics_plugin.models.export import MIN_AGREEMENT, agreement, run_exporter, to_onnx, trial_images
from rics_plugin.models.model import DEFAULT_MODEL, DEFAULT_SIZE, Model
from rics_plugin.models.weights import Weights, cached_weights, download_failure

_USUAL_FILES = ("model.safetensors", "open_clip_model.safetensors", "pytorch_model.bin")  # as timm prefers them


class Network(torch.nn.Module):
    """From 8-bit RGB pixels, channels last, to unit vectors and a map of where the model looks."""

    mean: torch.Tensor
    deviation: torch.Tensor

    def __init__(self, name: str, default_size: int = DEFAULT_SIZE) -> None:
        super().__init__()
        try:
            config = timm.get_pretrained_cfg(name, allow_unregistered=False)
        except RuntimeError:
            config = None
        if config is None or not config.has_weights:
            accepted = "default, or one like resnet50.a1_in1k"
            raise UsageError(f"timm has no pretrained model of this name; accepted: {accepted}")
        self.joins_tokens = name == DEFAULT_MODEL
        self.size: int = default_size if self.joins_tokens else config.input_size[-1]
        options = {"img_size": self.size} if self.joins_tokens else {}
        weights = Model(name).weights() or _cached(config)
        overlay = weights and {"hf_hub_id": f"{weights.repository}@{weights.fetch()}"}
        try:
            self.backbone = timm.create_model(
                name, pretrained=True, pretrained_cfg_overlay=overlay, num_classes=0, **options
            )
        except Exception as error:  # the hub client and its HTTP library share no base class
            failure = download_failure(error, str(config.hf_hub_id))
            raise RicsError(f"its weights are not cached and {failure}") from error
        self.weights = weights or _cached(config)
        self.register_buffer("mean", 255 * torch.tensor(config.mean).view(1, 3, 1, 1))
        self.register_buffer("deviation", 255 * torch.tensor(config.std).view(1, 3, 1, 1))
        self.eval()

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        images = (pixels.permute(0, 3, 1, 2).float() - self.mean) / self.deviation
        if not self.joins_tokens:
            return normalize(self.backbone(images)), torch.ones_like(images[:, 0, :1, :1])
        attention, projections = self.backbone.blocks[-1].attn, []
        with attention.qkv.register_forward_hook(lambda module, inputs, output: projections.append(output)):
            tokens = self.backbone.forward_features(images)
        queries, keys, _ = projections[0].unflatten(2, (3, attention.num_heads, -1)).unbind(2)
        looks = ((queries[:, :1] * keys[:, 1:]).sum(dim=3) * attention.scale).softmax(dim=1).mean(dim=2)
        vectors = normalize(torch.cat([normalize(tokens[:, 0]), normalize(tokens[:, 1:].mean(dim=1))], dim=1))
        return vectors, (looks * looks.shape[1]).unflatten(1, self.backbone.patch_embed.grid_size)

    def embed(self, images: Sequence[NDArray[np.uint8]]) -> NDArray[np.float32]:
        with torch.inference_mode():
            pixels = torch.from_numpy(np.stack(images)).to(self.mean.device)
            vectors: NDArray[np.float32] = self(pixels)[0].cpu().numpy()
        return vectors


def _cached(config: timm.models.PretrainedCfg) -> Weights | None:
    files = filter(None, (config.hf_hub_filename, *_USUAL_FILES))
    return cached_weights(config.hf_hub_id, files) if config.hf_hub_id else None


def on_accelerator(model: Model) -> Network | None:
    if not (device := "cuda" if torch.cuda.is_available() else "mps" if torch.backends.mps.is_available() else None):
        return None
    try:
        return like_export(model, Network(model.name).to(device))
    except (RuntimeError, RicsError) as error:  # a card too old for this torch, or one that is full
        logging.getLogger(__name__).warning("Using the processor, because %s failed: %s", device, error)
        return None


def like_export(model: Model, network: Network) -> Network:
    """Their vectors share a matrix, and an export may be older than the pin."""
    images = trial_images(network.size)
    if agreement(model.onnx_file, images, network.embed(list(images))) < MIN_AGREEMENT:
        raise RicsError(f"its vectors are not those of {model.onnx_file}")
    model.pin(network.weights)
    return network


def export(model: Model, network: Network) -> None:
    with tempfile.TemporaryDirectory(dir=model.onnx_file.parent) as folder:
        file, facts = to_onnx(network, "pixels", trial_images(network.size), Path(folder))
        info = Path(folder, "info.json")
        info.write_text(json.dumps({"size": network.size, **facts, "weights": network.weights}))
        model.pin(network.weights)
        os.replace(file, model.onnx_file)
        os.replace(info, model.info_file)


if __name__ == "__main__":
    sys.exit(run_exporter(partial(Network, sys.argv[1]), partial(export, Model(sys.argv[1]))))
