"""SigLIP's two towers, built from timm's parts. Run as a program, this exports them."""

import json
import os
import re
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import onnx
import timm
import torch
from safetensors import safe_open
from timm.models.vision_transformer import Block
from torch.nn.functional import normalize

from rics_plugin.models.export import run_exporter, to_onnx, trial_images
from rics_plugin.models.siglip import SIGLIP, SIZE, TOKENIZER, TOKENS, WEIGHTS, WIDTH, tokenise

_LAYERS = _HEADS = 12
_VOCABULARY = 32_000
_GELU = partial(torch.nn.GELU, approximate="tanh")
_NORM = partial(torch.nn.LayerNorm, eps=1e-6)
# From the names in the published file to timm's.
_RENAMED = {
    r"encoder\.layers": "blocks",
    r"layer_norm(?=\d)": "norm",
    r"self_attn\.out_proj": "attn.proj",
    r"(post_layernorm|final_layer_norm)": "norm",
    r"embeddings\.patch_embedding": "patch_embed.proj",
    r"embeddings\.position_embedding\.weight": "pos_embed",
    r"embeddings\.token_embedding": "token_embed",
    r"head\.probe": "attn_pool.latent",
    r"head\.attention\.out_proj": "attn_pool.proj",
    r"head\.layernorm": "attn_pool.norm",
    r"head\.mlp": "attn_pool.mlp",
}
_TRIAL_TEXTS = ("a photo of a dog", "a photo of sunsets at the sea", "a photo of a birthday party", "a good photo")


def _tower_weights(file: Path, tower: str) -> dict[str, torch.Tensor]:
    with safe_open(file, "pt") as stored:
        names = filter(lambda name: name.startswith(tower), stored.keys())
        found = {name.removeprefix(f"{tower}."): stored.get_tensor(name) for name in names}
    for kind in ("weight", "bias"):
        for layer in range(_LAYERS):
            parts = [found.pop(f"encoder.layers.{layer}.self_attn.{own}_proj.{kind}") for own in "qkv"]
            found[f"blocks.{layer}.attn.qkv.{kind}"] = torch.cat(parts)
        if (joint := found.pop(f"head.attention.in_proj_{kind}", None)) is not None:
            found[f"attn_pool.q.{kind}"], found[f"attn_pool.kv.{kind}"] = joint[:WIDTH].clone(), joint[WIDTH:].clone()
    for pattern, name in _RENAMED.items():
        found = {re.sub(pattern, name, own): tensor for own, tensor in found.items()}
    return found | {"pos_embed": found["pos_embed"].unsqueeze(0)}


class PhotoTower(torch.nn.Module):
    """From 8-bit RGB pixels, channels last, to unit vectors."""

    def __init__(self, file: Path) -> None:
        super().__init__()
        with torch.device("meta"):
            self.backbone = timm.create_model("vit_base_patch16_siglip_224", act_layer=_GELU)
        self.backbone.load_state_dict(_tower_weights(file, "vision_model"), assign=True)
        self.eval()

    def forward(self, pixels: torch.Tensor) -> tuple[torch.Tensor]:
        return (normalize(self.backbone(pixels.permute(0, 3, 1, 2).float() / 127.5 - 1)),)


class TextTower(torch.nn.Module):
    def __init__(self, file: Path) -> None:
        super().__init__()
        with torch.device("meta"):
            self.token_embed = torch.nn.Embedding(_VOCABULARY, WIDTH)
            self.pos_embed = torch.nn.Parameter(torch.empty(1, TOKENS, WIDTH))
            block = partial(Block, WIDTH, _HEADS, qkv_bias=True, act_layer=_GELU, norm_layer=_NORM)
            self.blocks = torch.nn.Sequential(*(block() for _ in range(_LAYERS)))
            self.norm, self.head = _NORM(WIDTH), torch.nn.Linear(WIDTH, WIDTH)
        self.load_state_dict(_tower_weights(file, "text_model"), assign=True)
        self.eval()

    def forward(self, tokens: torch.Tensor) -> tuple[torch.Tensor]:
        return (normalize(self.head(self.norm(self.blocks(self.token_embed(tokens) + self.pos_embed))[:, -1])),)


def export(files: tuple[Path, Path]) -> None:
    weights, tokenizer = files
    with tempfile.TemporaryDirectory(dir=SIGLIP.onnx_file.parent) as name:
        folder = Path(name)
        text, of_text = to_onnx(TextTower(weights), "tokens", tokenise(tokenizer, _TRIAL_TEXTS), folder)
        photos, of_photos = to_onnx(PhotoTower(weights), "pixels", trial_images(SIZE, 4), folder)
        (info := folder / "info.json").write_text(json.dumps({"size": SIZE, **of_photos, "text": of_text}))
        os.replace(shutil.copyfile(tokenizer, folder / "tokenizer.json"), SIGLIP.tokenizer_file)
        onnx.save(onnx.load(text), text, save_as_external_data=True, location=SIGLIP.text_weights_file.name)
        os.replace(folder / SIGLIP.text_weights_file.name, SIGLIP.text_weights_file)
        os.replace(text, SIGLIP.text_file)
        os.replace(photos, SIGLIP.onnx_file)
        os.replace(info, SIGLIP.info_file)


if __name__ == "__main__":
    sys.exit(run_exporter(lambda: (WEIGHTS.path(), TOKENIZER.path()), export))
