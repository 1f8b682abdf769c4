"""Finds darktable's library and settings on this machine."""

import contextlib
import os
from dataclasses import dataclass
from pathlib import Path

from rics_plugin.config import HostSettings

TITLE, LIBRARY_NAME = "darktable", "library.db"
_TAGS_NAME, _SETTINGS_NAMES = "data.db", ("darktablerc-common", "darktablerc")


@dataclass(frozen=True)
class Setup:
    library: Path
    tags: Path  # all libraries share the tags' names
    first_stars: int = 1  # that it gives a photo without any
    reads_stars: bool = True
    reads_tags: bool = True


def settings_folders() -> list[Path]:
    """The native and macOS, Flatpak, Snap and Windows places, last used first."""
    in_home = (".config", ".var/app/org.darktable.Darktable/config", "snap/darktable/current/.config")
    places = (os.environ.get("XDG_CONFIG_HOME"), os.environ.get("LOCALAPPDATA"), *map(Path.home().joinpath, in_home))
    files = {Path(place, TITLE, name) for place in places if place for name in (LIBRARY_NAME, *_SETTINGS_NAMES)}
    return list(
        dict.fromkeys(file.parent for file in sorted(filter(os.path.isfile, files), key=os.path.getmtime)[::-1])
    )


def find_setup(host: HostSettings) -> Setup | None:
    named = host.database and (host.database / LIBRARY_NAME if host.database.is_dir() else host.database)
    beside = [named.parent] if named and os.path.exists(named.with_name(_TAGS_NAME)) else []
    for folder in [*beside, *settings_folders()]:
        settings = _read_settings(folder)
        library = named or Path(os.path.realpath(folder / (settings.get("database") or LIBRARY_NAME)))
        if named or os.path.isfile(library):
            stars, is_mute = (
                settings.get("ui_last/import_initial_rating", ""),
                settings.get("write_sidecar_files") == "never",
            )
            reads_stars = settings.get("ui_last/ignore_exif_rating", "").lower() != "true"
            reads_tags = not (is_mute and settings.get("ui_last/import_last_tags_imported", "").lower() == "false")
            return Setup(library, folder / _TAGS_NAME, int(stars) if stars.isdecimal() else 1, reads_stars, reads_tags)
    return Setup(named, named.with_name(_TAGS_NAME)) if named else None


def _read_settings(folder: Path) -> dict[str, str]:
    lines = []
    for name in _SETTINGS_NAMES:
        with contextlib.suppress(OSError):
            lines += (folder / name).read_text("utf-8", "replace").splitlines()
    return {key: value for key, _, value in (line.partition("=") for line in lines)}
