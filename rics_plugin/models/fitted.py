"""Keeps what was fitted to a model's vectors in a file: the one that ships, or the user's own."""

import dataclasses
import os
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Self
from zipfile import BadZipFile

import numpy as np
import platformdirs

from rics_plugin.core.errors import RicsError
from rics_plugin.models.model import Model

SHIPPED = Path(__file__).parent / "heads"


@dataclass(frozen=True)
class Fitted:
    """A subclass adds arrays of numbers."""

    ending: ClassVar[str]
    names: list[str]

    @classmethod
    def own_file(cls, model: Model) -> Path:
        return platformdirs.user_data_path("rics", appauthor=False) / "heads" / f"{model.identity}{cls.ending}"

    @classmethod
    def load(cls, model: Model) -> Self | None:
        """The user's own fit if there is one, else the shipped one."""
        own = cls.own_file(model)
        file = own if own.exists() else SHIPPED / own.name
        return cls.read(file) if file.exists() else None

    @classmethod
    def read(cls, file: Path) -> Self:
        try:
            with np.load(file) as arrays:
                numbers = (arrays[field.name].astype(np.float32) for field in dataclasses.fields(cls)[1:])
                return cls(arrays["names"].tolist(), *numbers)
        except (ValueError, KeyError, EOFError, BadZipFile) as error:
            raise RicsError(f"{file}: damaged ({error}); delete it or run `rics fit` again") from error

    def save(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        temporary = file.with_name(f".{file.name}.tmp")
        numbers = {field.name: getattr(self, field.name).astype(np.float16) for field in dataclasses.fields(self)[1:]}
        with temporary.open("wb") as stream:
            np.savez(stream, names=self.names, **numbers)
        os.replace(temporary, file)
