"""Where files on Windows and macOS behave otherwise than on Linux."""

import os
import stat
import sys
import time
from collections.abc import Callable
from functools import cache

from rics_plugin.core.text import fold

WINDOWS, MACOS = sys.platform == "win32", sys.platform == "darwin"
_JUNCTION = 0xA0000003  # IO_REPARSE_TAG_MOUNT_POINT
_RECALL_ON_DATA_ACCESS, _DATALESS = 0x400000, 0x40000000  # an attribute of Windows, and a flag of macOS
_PAUSES = (0.01, 0.05, 0.2)


def is_junction(folder: str) -> bool:
    """A kind of link that Python takes for a folder. A disk that is mounted in a folder has the same tag."""
    try:
        return WINDOWS and getattr(os.lstat(folder), "st_reparse_tag", 0) == _JUNCTION and not os.path.ismount(folder)
    except OSError:
        return False


def is_link(folder: str) -> bool:
    return os.path.islink(folder) or is_junction(folder)


def is_in_cloud(path: str) -> bool:
    """Whether it is a placeholder, which reading would download."""
    if WINDOWS:
        return bool(getattr(os.stat(path), "st_file_attributes", 0) & _RECALL_ON_DATA_ACCESS)
    return MACOS and bool(getattr(os.stat(path), "st_flags", 0) & _DATALESS)


def is_locked(status: os.stat_result) -> bool:
    """Whether the user has barred replacing it. On Linux that is up to its folder."""
    return not status.st_mode & stat.S_IWUSR if WINDOWS else bool(getattr(status, "st_flags", 0) & stat.UF_IMMUTABLE)


def patiently(action: Callable[[], object]) -> None:
    """Windows neither replaces nor deletes an open file, and virus scanners open each new one for a moment."""
    for pause in _PAUSES if WINDOWS else ():
        try:
            action()
            return
        except PermissionError:
            time.sleep(pause)
    action()


def speller() -> Callable[[str], str]:
    """Gives an absolute path as a scan would. macOS opens a file in any case, and however its accents are encoded."""

    @cache
    def listing(folder: str) -> set[str]:
        try:
            return set(os.listdir(folder))
        except OSError:
            return set()

    @cache
    def folded(folder: str) -> dict[str, str]:
        return {fold(name): name for name in listing(folder)}

    def spell(path: str) -> str:
        folder, name = os.path.split(path)
        if not name:
            return path
        if name not in listing(folder := spell(folder)) and os.path.lexists(os.path.join(folder, name)):
            name = folded(folder).get(fold(name), name)
        return os.path.join(folder, name)

    return spell if MACOS else str


def real_path(path: str | os.PathLike[str]) -> str:
    """The one spelling of what a user has typed."""
    return speller()(os.path.realpath(path))
