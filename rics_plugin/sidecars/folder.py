"""PhotoPrism's sidecar folder: one YAML file for all the files of one stem."""

import os
from collections.abc import Callable, Sequence

from rics_plugin.config import Settings
from rics_plugin.core.marks import Decision
from rics_plugin.library.path_map import PathMap
from rics_plugin.library.scan import YAML_SUFFIX, split_suffix
from rics_plugin.sidecars.files import delete_sidecar, read_bytes, write_sidecar
from rics_plugin.sidecars.yml import MAX_YAML_BYTES, YamlSidecar
from rics_plugin.store.records import SidecarSummary


def yaml_names(settings: Settings) -> Callable[[str], str | None]:
    """Gives a photo's YAML file, or None if the photo lies outside host.paths."""
    paths, folder = PathMap(settings), settings.sidecar.yaml_folder

    def name(photo: str) -> str | None:
        relative = paths.to_server(photo) if folder else None
        return relative and f"{folder}{os.sep}{split_suffix(relative)[0]}{YAML_SUFFIX}"

    return name


def read_yaml(path: str) -> SidecarSummary | None:
    data, stamp = read_bytes(path, MAX_YAML_BYTES)
    sidecar = YamlSidecar(data)
    return stamp and SidecarSummary(
        stamp, sidecar.marks, next(iter(sidecar.decisions), None), len(sidecar.decisions) == 1
    )


def tag_yaml(path: str, decision: Decision | None, photos: Sequence[str], dry_run: bool) -> bytes | None:
    """Returns the new content, or None if there is nothing to change. A file left empty is deleted."""
    old, stamp = read_bytes(path, MAX_YAML_BYTES)
    if (new := YamlSidecar(old).with_decision(decision)) == old:
        return None
    if dry_run:
        return new
    if new:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        write_sidecar(path, new, stamp, photos)
    else:
        delete_sidecar(path, stamp)
    return new
