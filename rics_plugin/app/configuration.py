"""The settings that a command works with: the config file's, and what the command line sets over them."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from rics_plugin.config import Settings
from rics_plugin.config.loading import read_config
from rics_plugin.config.schema import FIND_HOST
from rics_plugin.core.budget import Budget
from rics_plugin.core.errors import UsageError
from rics_plugin.core.system import real_path
from rics_plugin.hosts.base import HOSTS
from rics_plugin.hosts.found import hosts_of
from rics_plugin.sidecars.base import writable_formats


@dataclass(frozen=True)
class ConfigSource:
    named_file: Path | None = None
    library: Path | None = None
    keep: Budget | None = None

    @property
    def file(self) -> Path:
        usual = platformdirs.user_config_path("rics", appauthor=False) / "config.yaml"
        return (self.named_file or usual).expanduser().absolute()

    def load(self) -> Settings:
        choices = {"host": lambda: [FIND_HOST, *HOSTS.names()], "format": writable_formats}
        settings = read_config(self.file, choices) if self.named_file or self.file.exists() else Settings()
        if self.library is not None:
            settings = settings.in_folders([real_path(os.path.expanduser(self.library))])
        if self.keep is not None:
            settings = settings.model_copy(update={"keep": self.keep})
        if clashes := [*_clashes(settings), *hosts_of(settings).clashes()]:
            raise UsageError("\n".join(f"{self.file}: {clash}" for clash in clashes))
        places = {name: tuple(self._find(path, settings) for path in paths) for name, paths in settings.examples}
        return settings.model_copy(update={"examples": settings.examples.model_copy(update=places)})

    def _find(self, example: Path, settings: Settings) -> Path:
        places = [folder / os.path.expanduser(example) for folder in (*settings.library, self.file.parent)]
        return Path(real_path(next(filter(os.path.exists, places), places[0])))


def _clashes(settings: Settings) -> Iterator[str]:
    if settings.state_dir and any(map(settings.state_dir.is_relative_to, settings.library)):
        yield f"state_dir: found '{settings.state_dir}'; accepted: a folder outside the library"
    folder = settings.sidecar.own_folder
    for root in settings.library:
        if folder and folder.is_relative_to(root) and not any(p[0] == "." for p in folder.relative_to(root).parts):
            yield f"sidecar.folder: found '{folder}'; accepted: a folder outside the library, or a hidden one"
