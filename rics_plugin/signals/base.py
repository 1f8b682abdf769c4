"""A signal is something that is measured of every photo, once for each content."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np
from PIL import Image

from rics_plugin.core.arrays import Floats
from rics_plugin.core.errors import RicsError
from rics_plugin.core.registry import Registry
from rics_plugin.models.model import Model
from rics_plugin.models.weights import Weights
from rics_plugin.store.catalogue import Catalogue, Note
from rics_plugin.store.ledger import Ledger, lead_content
from rics_plugin.store.matrix import FeatureMatrix
from rics_plugin.store.repositories import Measurements


class Signal(Protocol):
    name: str  # it is stored under this name
    version: int  # raising it has every photo measured again, though not embedded

    def measure(self, picture: Image.Image) -> bytes:
        """Runs in a worker. The picture is the model's input: upright, in sRGB, and squashed to a small square."""

    def favour(self, shots: Ledger, values: Iterable[bytes | None]) -> Floats | float:
        """A factor above 0 for each shot, on its claim to a place in a budget. `values` are read as they are used."""
        return 1


class Workbench(NamedTuple):
    """What it takes to measure photos, and to keep the results."""

    catalogue: Catalogue
    matrix: FeatureMatrix
    model: Model
    workers: int

    def add(self, vectors: Mapping[bytes, Floats]) -> None:
        """Refuses vectors from other weights than the rest, as when the state has come from another machine."""
        model, note = self.model, Note[Sequence[str]](f"weights of {self.model.identity}", ())
        if vectors and (weights := model.weights()):
            first = self.catalogue.notes[note]
            if first and self.matrix.length and Weights(*first).sha256 != weights.sha256:
                raise RicsError(
                    f"model {model.name}: this library was indexed with other weights than this machine has. To get "
                    f"them, write {json.dumps({'weights': first})} into {model.pin_file} and delete {model.onnx_file}. "
                    f"Or delete {self.matrix.file}, to index the library again."
                )
            self.catalogue.notes[note] = weights
        self.matrix.append(vectors)


SIGNALS = Registry[Signal]("rics.signals", __package__, {"glance": "glance:Glance", "sketch": "sketches:Sketch"})


def all_signals() -> list[Signal]:
    return [SIGNALS[name]() for name in SIGNALS.names()]


def favour_of(
    shots: Ledger, measurements: Measurements, signals: Iterable[Signal], start: Floats | float = 1
) -> Floats:
    favour: Floats = np.ones(len(shots)) * start
    for own in signals:
        favour = favour * own.favour(shots, map(partial(measurements.get, own), map(lead_content, shots.files)))
    return np.where(shots.is_meant, favour.clip(1), favour)
