"""SigLIP, which puts photos and phrases into one space. It takes five times as long over a photo as DINOv2 does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rics_plugin.core.arrays import Floats, unit
from rics_plugin.models.exported import Exported, open_session
from rics_plugin.models.weights import Weights

_REPOSITORY, _REVISION = "google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
WEIGHTS = Weights(
    _REPOSITORY, _REVISION, "model.safetensors", "2c63cb7d1f2e95ba501893cbb8faeb4ea9a3af295498d35097126228659c2af8"
)
TOKENIZER = Weights(
    _REPOSITORY, _REVISION, "tokenizer.json", "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920"
)
SIZE, WIDTH, TOKENS = 224, 768, 64
_END = 1  # also fills a phrase up


@dataclass(frozen=True)
class Siglip(Exported):
    """Its `onnx_file` embeds photos."""

    name: str = _REPOSITORY
    identity = "siglip-base-patch16-224-r1"
    exporter = "siglip_network"
    announcement = (
        f"Fetching {_REPOSITORY}, which finds what phrases describe, and tuning it for this processor. "
        "That is a download of 813 MB and takes a few minutes. It happens once."
    )

    @property
    def text_file(self) -> Path:
        return self.onnx_file.with_suffix(".text.onnx")

    @property
    def text_weights_file(self) -> Path:
        """Apart from its graph, so that it is mapped and not read."""
        return self.onnx_file.with_suffix(".text.data")

    @property
    def tokenizer_file(self) -> Path:
        return self.onnx_file.with_suffix(".tokenizer.json")

    def is_exported(self) -> bool:
        return super().is_exported() and all(
            map(Path.exists, (self.text_file, self.text_weights_file, self.tokenizer_file))
        )

    def encode(self, texts: Sequence[str]) -> Floats:
        self.prepare()
        session = open_session(self.text_file, briefly=True)
        tokens = tokenise(self.tokenizer_file, texts)
        return np.array([session.run(None, {"tokens": own[np.newaxis]})[0][0] for own in tokens])


SIGLIP = Siglip()


def phrase_vectors(phrases: Sequence[str], encode: Callable[[Sequence[str]], Floats]) -> Floats:
    """Two wordings of each find more than either does."""
    vectors = encode([wording for phrase in phrases for wording in (f"a photo of {phrase}", phrase)])
    return unit(vectors[::2] + vectors[1::2])


def tokenise(tokenizer_file: Path, texts: Sequence[str]) -> NDArray[Any]:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(tokenizer_file))
    tokenizer.padding = None
    compiled, tokens = tokenizer.compile(), np.full((len(texts), TOKENS), _END, np.int64)
    for row, text in zip(tokens, texts, strict=True):
        ids = compiled.encode(text).ids[: TOKENS - 1]
        row[: len(ids)] = ids
    return tokens
