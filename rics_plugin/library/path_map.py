"""Translates between this machine's paths and a server's."""

import os
from collections.abc import Iterable
from pathlib import PurePosixPath

from rics_plugin.config import Settings


class PathMap:
    """By default PhotoPrism's originals folder is the library, and Immich sees the same paths as we do."""

    def __init__(self, settings: Settings) -> None:
        # PhotoPrism names files from the top of its originals folder, and so do its YAML files.
        self._relative = settings.host.name != "immich"
        pairs = {str(local): remote for local, remote in settings.host.paths.items()}
        pairs = pairs or {root: "" if self._relative else root for root in settings.roots}
        self._pairs = [(os.path.join(local, ""), self._folder(remote)) for local, remote in pairs.items()]

    def _folder(self, remote: str) -> str:
        folder = f"{PurePosixPath('/', remote)}/".replace("//", "/")
        return folder.lstrip("/") if self._relative else folder

    def to_server(self, path: str) -> str | None:
        return _translate(path, self._pairs)

    def to_local(self, path: str) -> str | None:
        return _translate(path, ((remote, local) for local, remote in self._pairs))


def _translate(path: str, pairs: Iterable[tuple[str, str]]) -> str | None:
    old, new = max(
        ((old, new) for old, new in pairs if path.startswith(old)), key=lambda p: len(p[0]), default=(None, "")
    )
    return None if old is None else new + path[len(old) :]
