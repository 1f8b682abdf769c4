"""Reads what PhotoPrism's YAML files say about each photo."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import chain

from rics_plugin.app.passes.measure import Index
from rics_plugin.config import Settings
from rics_plugin.core.errors import RicsError, UsageError
from rics_plugin.library.scan import stamp_of, yaml_files
from rics_plugin.sidecars.base import read_summaries
from rics_plugin.sidecars.folder import read_yaml, yaml_names
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.records import SidecarSummary

YAML_TABLE = "yaml_sidecars"


@dataclass
class YamlSurvey:
    name_of: Callable[[str], str | None]
    summaries: dict[str, SidecarSummary]  # by photo, also for those that have become excluded
    photos: Mapping[str | None, set[str]]  # by YAML file

    def users(self, photo: str) -> set[str]:
        return self.photos.get(self.name_of(photo), set())


def check_yaml_folder(catalogue: Catalogue, settings: Settings) -> None:
    """Its favourites must not lapse, and we must not fill the mount point."""
    if not (folder := settings.sidecar.yaml_folder):
        return
    was_in_use = catalogue.has_rows(YAML_TABLE) and catalogue.note("yaml folder") == str(folder)
    if not folder.parent.is_dir() or (was_in_use and not any(yaml_files(folder))):
        raise RicsError(
            f"{folder}: the sidecar folder is gone or empty. Is its disk not mounted? Nothing was written. "
            "To start afresh there, run `rics clean` first."
        )
    catalogue.put_note("yaml folder", str(folder))


def survey_yaml(catalogue: Catalogue, index: Index, settings: Settings) -> YamlSurvey | None:
    if not settings.sidecar.yaml_folder:
        return None
    name_of, stored = yaml_names(settings), catalogue.sidecars(index.families, YAML_TABLE)
    photos = defaultdict(set)
    for photo in index.contents:
        if (name := name_of(photo)) is None:
            raise UsageError(f"host.paths: found no folder that holds {photo}; accepted: all of the library")
        photos[name].add(photo)
    stamps = {
        photo: stamp
        for photo in chain(index.contents, index.unreadable, stored)
        if (stamp := index.scan.yaml.get(photo) or stamp_of(name_of(photo) or ""))
    }
    summaries = read_summaries(catalogue, YAML_TABLE, stored, stamps, lambda photo: read_yaml(str(name_of(photo))))
    return YamlSurvey(name_of, summaries, dict(photos.items()))
