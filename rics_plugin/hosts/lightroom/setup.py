"""Finds Lightroom's settings on this machine, and the catalogues that they name."""

import contextlib
import os
import plistlib
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.parsers.expat import ExpatError

from rics_plugin.library.scan import stamp_of

TITLE, CATALOGUE_PATTERN = "Lightroom Classic", "*.lrcat"
_CURRENT, _RECENT = "libraryToLoad20", "recentLibraries20"
_PROPERTY_LISTS = ("com.adobe.LightroomClassicCC7.plist", "com.adobe.Lightroom6.plist")
_LUA_STRING = r'"((?:[^"\\]|\\[\s\S])*+)"'
_BACKUP_FOLDER = re.compile(r"backups|old lightroom catalogs|\d{4}-\d\d-\d\d \d{4}", re.IGNORECASE)
_UPGRADES = re.compile(r"(-v\d\d(-\d)?)+$")  # that Lightroom adds to the name of the new file


def settings_files() -> list[Path]:
    """Of Windows and macOS, last used first."""
    library = Path.home() / "Library"
    folders = filter(None, (os.environ.get("APPDATA"), str(library / "Application Support")))
    files = [file for own in folders for file in Path(own, "Adobe/Lightroom/Preferences").glob("Lightroom*.agprefs")]
    return _last_used_first([*files, *(library / "Preferences" / name for name in _PROPERTY_LISTS)])


def catalogues_in(folder: Path) -> list[Path]:
    """Last used first. macOS leaves hidden files with the same suffix on other systems' disks."""
    return _last_used_first(file for file in folder.glob(CATALOGUE_PATTERN) if not file.name.startswith("."))


def known_catalogues() -> list[Path]:
    """The current one first, and no backup."""
    named = [Path(name) for file in settings_files() for name in _named_in(file) if os.path.isabs(name)]
    found = filter(os.path.isfile, [*named, *catalogues_in(Path.home() / "Pictures/Lightroom")])
    return [Path(os.path.realpath(file)) for file in found if not _BACKUP_FOLDER.fullmatch(file.parent.name)]


def without_outdated(catalogues: Iterable[Path]) -> list[Path]:
    """Each once. An upgrade leaves the old file behind, with the stars as they were then."""
    latest: dict[Path, Path] = {}
    for file in catalogues:
        line = file.parent / _UPGRADES.sub("", file.stem)
        latest[line] = max(latest.get(line, file), file, key=lambda own: (own.exists(), _version(own)))
    return list(latest.values())


def _version(file: Path) -> str:
    upgrades = _UPGRADES.search(file.stem)
    return upgrades[0].rpartition("-v")[2] if upgrades else ""


def _last_used_first(files: Iterable[Path]) -> list[Path]:
    times = {file: stamp.mtime_ns for file in sorted(files) if (stamp := stamp_of(file))}
    return sorted(times, key=times.__getitem__, reverse=True)


def _named_in(file: Path) -> Iterator[str]:
    with contextlib.suppress(OSError, ValueError, ExpatError):
        data = file.read_bytes()
        values = plistlib.loads(data) if file.suffix == ".plist" else _lua_values(data.decode(errors="replace"))
        if isinstance(values, dict):
            yield str(values.get(_CURRENT, ""))
            yield from map(_unescaped, re.findall(_LUA_STRING, str(values.get(_RECENT, ""))))  # a table, as text


def _lua_values(text: str) -> dict[str, str]:
    return {key: _unescaped(own) for key, own in re.findall(rf"({_CURRENT}|{_RECENT}) *= *{_LUA_STRING}", text)}


def _unescaped(text: str) -> str:
    return re.sub(r"\\([\s\S])", r"\1", text)
