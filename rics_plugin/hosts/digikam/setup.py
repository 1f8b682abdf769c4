"""Finds digiKam's database and settings on this machine."""

import configparser
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rics_plugin.config import HostSettings
from rics_plugin.core.errors import RicsError
from rics_plugin.hosts.desktop import UnreadableDatabaseError

TITLE, DATABASE_NAME = "digiKam", "digikam4.db"


@dataclass(frozen=True)
class Setup:
    database: Path
    # None where digiKam's settings were not found.
    metadata_settings: Mapping[str, str | None] | None = None
    version: str = ""  # that last saved them

    def is_on(self, key: str) -> bool | None:
        return None if self.metadata_settings is None else self.metadata_settings.get(key.lower()) == "true"

    @property
    def reads_sidecars(self) -> bool | None:
        return self.is_on("Use XMP Sidecar For Reading")

    @property
    def rescans(self) -> bool | None:
        return self.is_on("Rescan File If Modified")


def find_setup(host: HostSettings, roots: Sequence[str]) -> Setup | None:
    named = host.database and (host.database / DATABASE_NAME if host.database.is_dir() else host.database)
    for file in settings_files():
        settings = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True, delimiters=["="])
        try:
            # KConfig allows keys before the first group.
            settings.read_string("[top]\n" + file.read_text("utf-8", "replace"))
        except (OSError, configparser.Error) as error:
            if named:
                continue
            raise UnreadableDatabaseError(TITLE, f"{file}: digiKam's settings cannot be read ({error})") from error
        kind = _setting(settings, "Database Settings", "Database Type") or "QSQLITE"
        folder = _setting(settings, "Database Settings", "Database Name")
        folder = folder or _setting(settings, "Album Settings", "Database File Path")
        if kind != "QSQLITE" and not named:
            raise UnreadableDatabaseError(TITLE, f"{file}: digiKam uses MySQL or MariaDB, which rics cannot read")
        database = Path(os.path.realpath(folder if folder.endswith(".db") else Path(folder, DATABASE_NAME)))
        if folder and named in (None, database):
            metadata = dict(settings["Metadata Settings"]) if "Metadata Settings" in settings else {}
            return Setup(database, metadata, _setting(settings, "General Settings", "Version"))
    # By default digiKam keeps it among the photos, where it shows even if digiKam runs elsewhere.
    nearby = (folder / DATABASE_NAME for root in map(Path, roots) for folder in (root, *root.parents))
    found = named or next(filter(os.path.isfile, nearby), None)
    return Setup(found) if found else None


def look_for_setup(host: HostSettings, roots: Sequence[str]) -> Setup | None:
    """Leaves it to the pass to report a fault."""
    try:
        return find_setup(host, roots)
    except RicsError:
        return None


def settings_files() -> list[Path]:
    """The native, Flatpak, Snap, macOS and Windows places, last used first."""
    home = Path.home()
    in_home = (".config", ".var/app/org.kde.digikam/config", "snap/digikam/current/.config", "Library/Preferences")
    folders = (os.environ.get("XDG_CONFIG_HOME"), os.environ.get("LOCALAPPDATA"), *(home / own for own in in_home))
    files = {Path(folder, "digikamrc") for folder in folders if folder}
    return sorted(filter(os.path.isfile, files), key=os.path.getmtime, reverse=True)


def _setting(settings: configparser.ConfigParser, group: str, key: str) -> str:
    expandable = settings.get(group, f"{key}[$e]", fallback="") or ""
    value = settings.get(group, key, fallback="") or os.path.expandvars(expandable)
    return value.replace("\\s", " ").replace("\\\\", "\\")
