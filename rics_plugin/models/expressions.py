"""Tells closed eyes and smiles from the image model's vector of a face."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rics_plugin.core.arrays import Floats, sigmoid
from rics_plugin.models.fitted import SHIPPED
from rics_plugin.models.model import Model


@dataclass(frozen=True)
class Expressions:
    probes: Floats  # a row for each, with its bias last

    @staticmethod
    def file(model: Model) -> Path:
        return SHIPPED / f"{model.identity}.faces.npy"

    @classmethod
    def load(cls, model: Model) -> "Expressions | None":
        return cls(np.load(file)) if (file := cls.file(model)).exists() else None

    def __call__(self, vector: Floats) -> Floats:
        """The chances of closed eyes and of a smile."""
        return sigmoid(self.probes @ np.append(vector, 1))
