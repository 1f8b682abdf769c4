"""Finds the very weights that a model was pinned to, whatever has been published since."""

import hashlib
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from rics_plugin.core.errors import RicsError


class Weights(NamedTuple):
    """A file on the Hugging Face hub."""

    repository: str
    revision: str
    file: str
    sha256: str

    def fetch(self) -> str:
        """Returns a revision under which the cache now holds them. Most revisions change only the model's card."""
        from huggingface_hub import hf_hub_download

        for snapshot in sorted((snapshots := self._snapshots).glob("*")):
            if (snapshot / self.file).is_file() and _checksum(snapshot / self.file) == self.sha256:
                return snapshot.name
        try:
            file = hf_hub_download(self.repository, self.file, revision=self.revision)
        except Exception as error:  # the hub client and its HTTP library share no base class
            failure = download_failure(error, f"{self.repository} --revision {self.revision}")
            raise RicsError(f"its weights are not cached and {failure}") from error
        if _checksum(file) != self.sha256:
            raise RicsError(
                f"its weights have the wrong checksum, and would give other vectors. Delete {snapshots.parent} and run "
                "again. If that does not help, a mirror (HF_ENDPOINT) or a proxy serves another file."
            )
        return self.revision

    def path(self) -> Path:
        return self._snapshots / self.fetch() / self.file

    @property
    def _snapshots(self) -> Path:
        from huggingface_hub import constants

        return Path(constants.HF_HUB_CACHE, f"models--{self.repository.replace('/', '--')}", "snapshots")


def cached_weights(repository: str, files: Iterable[str]) -> Weights | None:
    """The first of `files` that the cache holds, as it was last downloaded."""
    from huggingface_hub import try_to_load_from_cache

    for file in files:
        if isinstance(found := try_to_load_from_cache(repository, file), str):
            return Weights(repository, Path(found).parents[file.count("/")].name, file, _checksum(found))
    return None


def _checksum(file: Path | str) -> str:
    with open(file, "rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def download_failure(error: Exception, what: str) -> str:
    """The cause and the remedy. `what` are the arguments that `hf download` needs."""
    from huggingface_hub.constants import HF_HUB_CACHE

    return (
        f"could not be downloaded ({type(error).__name__}). Run again with a network, or run `hf download {what}` "
        f"on another machine and copy the folder that it makes there into {HF_HUB_CACHE}"
    )
