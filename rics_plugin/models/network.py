"""The model as torch defines it: the source of the CPU export, and what runs on a GPU."""

from collections.abc import Sequence

import huggingface_hub
import numpy as np
import timm
import torch
from numpy.typing import NDArray
from torch.nn.functional import normalize

from rics_plugin.core.errors import RicsError, UsageError
from rics_plugin.models.model import DEFAULT_MODEL, DEFAULT_SIZE, download_failure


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
            raise UsageError(
                "timm has no pretrained model of this name; accepted: default, or one like resnet50.a1_in1k"
            )
        self.joins_tokens = name == DEFAULT_MODEL
        self.size: int = default_size if self.joins_tokens else config.input_size[-1]
        options = {"img_size": self.size} if self.joins_tokens else {}
        cached = config.hf_hub_id and huggingface_hub.try_to_load_from_cache(config.hf_hub_id, "model.safetensors")
        overlay = {"file": cached} if isinstance(cached, str) else None  # spares the hub a call
        try:
            self.backbone = timm.create_model(
                name, pretrained=True, pretrained_cfg_overlay=overlay, num_classes=0, **options
            )
        except Exception as error:  # the hub client and its HTTP library share no base class
            failure = download_failure(error, str(config.hf_hub_id))
            raise RicsError(f"its weights are not cached and {failure}") from error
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


def accelerator() -> str | None:
    if torch.cuda.is_available():
        return "cuda"
    return "mps" if torch.backends.mps.is_available() else None
