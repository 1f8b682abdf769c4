"""Runs the `rics` command in a scratch folder, apart from the user's own config and state."""

import contextlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from rics_plugin.models.model import Model
from rics_plugin.signals.reader import embed_files

DATA = Path(os.environ.get("RICS_SHARED", Path(__file__).parents[2] / "shared")) / "data"


class Workspace:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.library, self.state, self.config = folder / "photos", folder / "state", folder / "config.yaml"
        self.library.mkdir(parents=True, exist_ok=True)
        self.environment = {**os.environ, "XDG_DATA_HOME": str(folder / "data")}
        self.configure()

    def configure(self, **settings: Any) -> None:
        base = {"library": str(self.library), "state_dir": str(self.state), "host": "none"}
        self.config.write_text(yaml.safe_dump(base | settings))

    def add(self, files: Iterable[Path]) -> None:
        for file in files:
            shutil.copyfile(file, self.library / file.name)

    def head_file(self, model: Model) -> Path:
        """The head that `rics fit` installed here."""
        return next((self.folder / "data").rglob(f"{model.identity}.npz"))

    def command(self, name: str, *arguments: object) -> list[str]:
        return [sys.executable, "-m", "rics_plugin", name, "--config", str(self.config), "--json", *map(str, arguments)]

    def rics(self, name: str, *arguments: object) -> Any:
        result = subprocess.run(self.command(name, *arguments), env=self.environment, capture_output=True, text=True)
        if result.returncode:
            raise RuntimeError(result.stderr)
        return json.loads(result.stdout)

    def kept(self, *arguments: str) -> set[str]:
        return {Path(shot["path"]).stem for shot in self.rics("list", "--keep", *arguments)}

    def would_keep(self, *flags: str, **settings: Any) -> set[str]:
        self.configure(**settings)
        self.rics("run", "--dry-run", *flags)
        return self.kept("--dry-run")


@contextlib.contextmanager
def workspace(kept: Path | None = None) -> Iterator[Workspace]:
    with tempfile.TemporaryDirectory() as folder:
        yield Workspace(Path(kept or folder).resolve())


def vectors_of(model: Model, files: Iterable[Path]) -> np.ndarray:
    paths = list(map(str, files))
    found = {path: reading.vector for batch in embed_files(model, paths) for path, reading in batch}
    return np.array([found[path] for path in paths])


def print_table(header: list[str], rows: Iterable[Iterable[object]]) -> None:
    print(f"\n| {' | '.join(header)} |\n|{'---|' * len(header)}")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
