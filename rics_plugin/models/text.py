"""Turns phrases into vectors with all-MiniLM-L6-v2."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from rics_plugin.core.arrays import Floats, unit
from rics_plugin.core.errors import RicsError
from rics_plugin.core.progress import track
from rics_plugin.core.workers import Lost, in_workers
from rics_plugin.models.weights import download_failure

log = logging.getLogger(__name__)

REPOSITORY = "Xenova/all-MiniLM-L6-v2"
REVISION = "751bff37182d3f1213fa05d7196b954e230abad9"  # the head's map is fitted to these weights
_DOWNLOAD_SECONDS = 1800
_WORKERS_FROM = 500


def encode(texts: Sequence[str]) -> Floats:
    log.info("Reading %d phrases with %s, a download of 23 MB at first use.", len(set(texts)), REPOSITORY)
    if len(texts) < _WORKERS_FROM:
        return np.array(list(map(Encoder(), texts)))
    found, encoded = {}, in_workers(Encoder(), set(texts), time_limit=_DOWNLOAD_SECONDS)
    for text, vector in track(encoded, "Reading phrases", len(set(texts)), "phrases"):
        if isinstance(vector, Lost):
            raise RicsError(f"text model {REPOSITORY}: stopped without an answer for {text!r}")
        found[text] = vector
    return np.array([found[text] for text in texts])


class Encoder:
    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        from tokenizers import Tokenizer

        from rics_plugin.models.model import open_session

        tokenizer = Tokenizer.from_file(_fetch("tokenizer.json"))
        tokenizer.padding = None
        return tokenizer.compile(), open_session(_fetch("onnx/model_quantized.onnx"))

    def __call__(self, text: str) -> Floats:
        tokenizer, session = self._loaded
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        return unit(session.run(None, inputs)[0][0].mean(axis=0))


def _fetch(name: str) -> str:
    import huggingface_hub

    try:  # a cached file of a fixed revision needs no network
        return huggingface_hub.hf_hub_download(REPOSITORY, name, revision=REVISION)
    except Exception as error:  # the hub client and its HTTP library share no base class
        failure = download_failure(error, f"{REPOSITORY} --revision {REVISION}")
        raise RicsError(f"text model {REPOSITORY}: not cached, and {failure}") from None
