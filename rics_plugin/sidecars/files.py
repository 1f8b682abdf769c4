"""Which sidecars a photo has, and how one is replaced without ever being torn."""

import contextlib
import os
import secrets
import shutil
import stat
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence

from rics_plugin.core.errors import BadFileError
from rics_plugin.library.scan import (
    SIDECAR_SUFFIX,
    TEMPORARY_PREFIX,
    TEMPORARY_SUFFIX,
    Scan,
    Stamp,
    split_suffix,
    stamp_of,
)
from rics_plugin.library.side_files import darktable_versions
from rics_plugin.library.xmp.keywords import read_decision, set_decision
from rics_plugin.library.xmp.opinion import read_marks
from rics_plugin.library.xmp.packet import Packet
from rics_plugin.store.records import SidecarSummary

MAX_SIDECAR_BYTES = 32_000_000
# digiKam rescans only when the newer of photo and sidecar has moved by 2 s or more.
_MTIME_STEP_NS = 3_000_000_000


class ChangedMeanwhileError(Exception):
    """Another program wrote the sidecar after we read it."""


def summarise(packet: Packet, stamp: Stamp) -> SidecarSummary:
    """Uses the packet up: it may be changed."""
    marks, decision = read_marks(packet), read_decision(packet)
    if decision:
        set_decision(packet, decision)
    return SidecarSummary(stamp, marks, decision, bool(decision) and packet.recognised_by_hosts and not packet.changed)


class SidecarNames:
    def __init__(self, sidecars: Iterable[str]) -> None:
        self._by_stem = defaultdict(list)
        for path in sorted(sidecars):
            self._by_stem[split_suffix(path)[0]].append(path)
        self.versions: dict[str, list[str]] = {}  # darktable's further sidecars, by photo
        self._withheld: dict[str, list[str]] = {}

    @classmethod
    def of(cls, scan: Scan) -> "SidecarNames":
        """Leaves out the short names that an excluded file has too."""
        names = cls(scan.sidecars)
        names.versions = darktable_versions(scan)
        stems = {split_suffix(path)[0] for path in scan.excluded} - scan.photos.keys() - scan.videos.keys()
        names._withheld = {stem: names._by_stem.pop(stem) for stem in stems & names._by_stem.keys()}
        return names

    def withheld(self, photo: str) -> list[str]:
        """Its sidecars that must not get its tag."""
        return self._withheld.get(split_suffix(photo)[0], [])

    def existing(self, photo: str) -> list[str]:
        """Short names (photo.xmp) before long ones (photo.jpg.xmp), as digiKam prefers them."""
        return self._by_stem.get(photo.rpartition(".")[0], []) + self._by_stem.get(photo, [])

    def users(self, photos: Iterable[str]) -> defaultdict[str, list[str]]:
        """For each sidecar, those of `photos` that it belongs to."""
        users = defaultdict(list)
        for photo in photos:
            for sidecar in self.existing(photo):
                users[sidecar].append(photo)
        return users

    def main(self, photo: str) -> str:
        """The one that digiKam reads, which may not exist yet. It overlooks an upper-case .XMP."""
        for stem in (split_suffix(photo)[0], photo):
            if spellings := self._by_stem.get(stem):
                if stem + SIDECAR_SUFFIX in spellings:
                    return stem + SIDECAR_SUFFIX
                if os.path.exists(stem + SIDECAR_SUFFIX):  # this file system ignores case
                    return spellings[0]
        return photo + SIDECAR_SUFFIX


def read_sidecar(path: str) -> tuple[Packet | None, Stamp | None]:
    """No packet if the file is missing or blank, and no stamp if it is missing."""
    data, stamp = read_bytes(path, MAX_SIDECAR_BYTES)
    return (Packet(data) if data.strip(b"\0 \t\r\n") else None), stamp


def read_summary(path: str) -> SidecarSummary | None:
    packet, stamp = read_sidecar(path)
    return summarise(packet, stamp) if packet and stamp else None


def read_bytes(path: str, limit: int) -> tuple[bytes, Stamp | None]:
    try:
        status = os.lstat(path)
    except FileNotFoundError:
        return b"", None
    if not stat.S_ISREG(status.st_mode):
        raise BadFileError("is a link or a special file, which rics does not replace")
    if status.st_size > limit:
        raise BadFileError(f"is over the limit of {limit // 10**6} MB for a sidecar")
    with open(path, "rb") as stream:
        return stream.read(status.st_size), Stamp.of(status)


def delete_sidecar(path: str, as_read: Stamp | None) -> None:
    if stamp_of(path) != as_read:
        raise ChangedMeanwhileError
    os.unlink(path)


def write_sidecar(path: str, data: bytes, as_read: Stamp | None, photos: Sequence[str]) -> Stamp:
    newest_photo = max(map(os.stat, photos or [path]), key=lambda status: status.st_mtime_ns)
    model = os.stat(path) if as_read else newest_photo
    mtime = max(time.time_ns(), newest_photo.st_mtime_ns + _MTIME_STEP_NS, model.st_mtime_ns + _MTIME_STEP_NS)
    temporary = os.path.join(os.path.dirname(path), TEMPORARY_PREFIX + secrets.token_hex(6) + TEMPORARY_SUFFIX)
    try:
        with open(temporary, "xb") as stream:
            stream.write(data)
            stream.flush()
            if as_read:  # a power cut must not swap the user's data for an empty file
                os.fsync(stream.fileno())
        # Only root may give a file away, and many network shares know neither owners nor modes.
        for owner in (model.st_uid, -1) if hasattr(os, "chown") else ():
            with contextlib.suppress(OSError):
                os.chown(temporary, owner, model.st_gid)
                break
        with contextlib.suppress(OSError):
            if as_read:
                shutil.copystat(path, temporary)
            else:
                os.chmod(temporary, model.st_mode & 0o666 | stat.S_IWUSR)
        with contextlib.suppress(PermissionError):
            os.utime(temporary, ns=(mtime, mtime))
        if stamp_of(path) != as_read:
            raise ChangedMeanwhileError
        os.replace(temporary, path)
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(temporary)
        raise
    return Stamp.of(os.stat(path))
