"""How a sidecar is changed without ever being torn."""

import contextlib
import errno
import os
import shutil
import stat
import sys
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from rics_plugin.core.errors import BadFileError, BadSidecarError, ChangedMeanwhileError, HeldBackError, cause
from rics_plugin.core.system import is_locked, patiently
from rics_plugin.library.scan import Stamp, stamp_of, temporary_in

MAX_SIDECAR_BYTES = 32_000_000
# digiKam rescans only when the newer of photo and sidecar has moved by 2 s or more.
_MTIME_STEP_NS = 3_000_000_000
_ATTEMPTS = 3
_FOLDER_FAULTS = (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOSPC, errno.EDQUOT)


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


def _if_unchanged(path: str, as_read: Stamp | None, action: Callable[[], object]) -> None:
    def attempt() -> None:
        if stamp_of(path) != as_read:
            raise ChangedMeanwhileError
        action()

    patiently(attempt)


def delete_sidecar(path: str, as_read: Stamp | None) -> None:
    _if_unchanged(path, as_read, lambda: os.unlink(path))


def write_sidecar(path: str, data: bytes, as_read: Stamp | None, photos: Sequence[str]) -> Stamp:
    newest_photo = max(map(os.stat, photos or [path]), key=lambda status: status.st_mtime_ns)
    model = os.stat(path) if as_read else newest_photo
    if as_read and is_locked(model):  # the temporary file would inherit that, and could not even be deleted
        raise BadSidecarError(path, "is locked or read-only; unlock it to have the photo tagged")
    mtime = max(time.time_ns(), newest_photo.st_mtime_ns + _MTIME_STEP_NS, model.st_mtime_ns + _MTIME_STEP_NS)
    temporary = temporary_in(os.path.dirname(path))
    try:
        with open(temporary, "xb") as stream:
            stream.write(data)
            stream.flush()
            if as_read:  # a power cut must not swap the user's data for an empty file
                os.fsync(stream.fileno())
        # Only root may give a file away, and many network shares know neither owners nor modes.
        if sys.platform != "win32":
            for owner in (model.st_uid, -1):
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
        _if_unchanged(path, as_read, lambda: os.replace(temporary, path))
    except BaseException:
        with contextlib.suppress(OSError):
            os.unlink(temporary)
        raise
    return Stamp.of(os.stat(path))


class Change(NamedTuple):
    altered: int = 0  # shots, or sidecars
    make: Callable[[], object] = lambda: None
    deletes: bool = False


Perform = Callable[[Callable[[], object]], object]


def only_count(action: Callable[[], object]) -> None:
    """Takes the place of `operator.call` where changes are not to be made."""


@dataclass
class Attempts:
    perform: Perform
    failed: dict[str, str] = field(default_factory=dict)  # cause by sidecar or folder
    held_back: dict[str, str] = field(default_factory=dict)  # cause by photo

    def __call__(self, path: str, work_out: Callable[[], Change]) -> Change | None:
        """None if it did not go through. The cause is then noted."""
        for _ in range(_ATTEMPTS):
            try:
                self.perform((change := work_out()).make)
                return change
            except ChangedMeanwhileError:
                continue
            except HeldBackError as error:
                self.held_back[path] = str(error)
            except BadSidecarError as error:
                self.failed[error.args[0]] = error.args[1]
            except (BadFileError, OSError, ValueError) as error:  # lxml refuses odd text with ValueError
                if isinstance(error, OSError) and error.errno in _FOLDER_FAULTS:
                    path = os.path.dirname(error.filename or path)
                self.failed[path] = cause(error)
            return None
        self.failed[path] = "another program keeps changing its sidecar"
        return None
