"""Makes each photo's thumbnail once, in the state folder, and links it into a report's."""

import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from rics_plugin.core.progress import track
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.ledger import Ledger, lead_content

SHORTER_SIDE = 240  # what a phone's HEIC carries, so that it need not be decoded in full
_DIGITS = 16
_NAME = re.compile(rf"[0-9a-f]{{{_DIGITS}}}\.jpg")


class Thumbnails(NamedTuple):
    names: list[str]  # for each shot; empty if it has none
    made: int
    failed: dict[str, str]


def provide_thumbnails(shots: Ledger, catalogue: Catalogue, report: Path, workers: int) -> Thumbnails:
    cache, shown = str(catalogue.folder / "cache/thumbnails"), str(report / "rics-thumbnails")
    contents = list(map(lead_content, shots.files.tolist()))
    names = list(map(_name, contents))
    have = _keep_only(cache, set(names))
    missing = {name: row for row, name in enumerate(names) if name not in have}
    wanted = {shots.paths[row]: contents[row] for row in missing.values()}
    failed = _make(wanted, catalogue, cache, workers) if wanted else {}
    have |= {_name(content) for path, content in wanted.items() if path not in failed}
    for name in have - _keep_only(shown, have):
        source, target = _file(cache, name), _new_file(shown, name)
        try:
            os.link(source, target)
        except OSError:  # another disk, or one without links
            os.replace(shutil.copyfile(source, f"{target}.tmp"), target)
    return Thumbnails([name if name in have else "" for name in names], len(wanted) - len(failed), failed)


def _make(contents: dict[str, bytes], catalogue: Catalogue, cache: str, workers: int) -> dict[str, str]:
    from rics_plugin.app.report.thumbnailer import Thumbnailer
    from rics_plugin.library.decode import Decoder  # the decoders take a while to import
    from rics_plugin.signals.reader import read_files

    failed, work = {}, Thumbnailer(Decoder(SHORTER_SIDE, keeps_shape=True))
    for path, reading in track(read_files(work, sorted(contents), workers), "Making thumbnails", len(contents)):
        if reading.thumbnail and catalogue.is_as_indexed(path, reading.stamp, contents[path]):
            target = _new_file(cache, _name(contents[path]))
            Path(temporary := f"{target}.{os.getpid()}.tmp").write_bytes(reading.thumbnail)
            os.replace(temporary, target)
        else:
            failed[path] = reading.error or "it has changed or left since the last pass"
    return failed


def _name(content: bytes) -> str:
    return content.hex()[:_DIGITS]


def _file(folder: str, name: str) -> str:
    return f"{folder}/{name[:2]}/{name}.jpg"


def _new_file(folder: str, name: str) -> str:
    if not os.path.isdir(parent := f"{folder}/{name[:2]}"):
        os.makedirs(parent, exist_ok=True)
    return _file(folder, name)


def _keep_only(folder: str, wanted: set[str]) -> set[str]:
    """A photo that was deleted or excluded must not linger in a report. Returns the names that are there."""
    found = {file[:_DIGITS] for _, _, files in os.walk(folder) for file in files if _NAME.fullmatch(file)}
    for name in found - wanted:
        Path(_file(folder, name)).unlink(missing_ok=True)
    return found & wanted
