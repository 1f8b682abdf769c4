"""What another package would add: a host, two sidecar formats and a signal. `tests/conftest.py` installs them."""

import json
from functools import cached_property

import numpy as np

from rics_plugin.core.errors import BadFileError
from rics_plugin.core.marks import Marks
from rics_plugin.hosts.base import Delivery, Finding, Host, Visit
from rics_plugin.library.scan import stamp_of
from rics_plugin.sidecars.base import SidecarFormat
from rics_plugin.sidecars.folder import FolderFormat
from rics_plugin.signals.base import Signal
from rics_plugin.store.records import SidecarSummary


class Shoebox(Host):
    """Its database is a JSON file of stars by path, and it wants our tags in a file beside that."""

    after_clean = "Shake the shoebox."

    def watched_files(self):
        return [str(self.settings.database)]

    def check(self, scan, catalogue, workers):
        return [Finding("ok", "shoebox", f"{len(scan.photos)} photos fit.")]

    def visit(self, catalogue, photos, nothing_moved):
        return ShoeboxVisit(self.settings.database)


class ShoeboxVisit(Visit):
    def __init__(self, file):
        self._file = file

    @cached_property
    def marks(self):
        return {path: Marks(rating=stars) for path, stars in json.loads(self._file.read_text()).items()}

    def publish(self, tags):
        self._file.with_name("told.json").write_text(json.dumps(tags.ledger.decisions_by_file()))
        return Delivery(notes=["The shoebox was told."])


class Stars(SidecarFormat):
    """Only read: `photo.jpg.stars` holds a number."""

    suffixes = (".stars",)

    def read(self, path):
        with open(path) as stream:
            if not (text := stream.read()).isdecimal():
                raise BadFileError("holds no number")
        return SidecarSummary(stamp_of(path), Marks(rating=int(text)))


class Lines(FolderFormat):
    """A tag on each line."""

    written = ".txt"

    def parse(self, data):
        lines = data.decode().splitlines()
        return Marks(tags=frozenset(lines) - {"keep", "archive"}), [own for own in ("keep", "archive") if own in lines]

    def with_decision(self, data, decision):
        lines = [*sorted(self.parse(data)[0].tags), *filter(None, [decision])]
        return "".join(f"{line}\n" for line in lines).encode()


class Redness(Signal):
    name, version = "redness", 1

    def measure(self, picture):
        red, green, _ = np.asarray(picture).mean(axis=(0, 1))
        return bytes([int(red > 2 * green)])

    def favour(self, shots, values):
        return np.array([1 if value == b"\1" else 0.01 for value in values])


class Greenness(Redness):
    """The same signal, after its author has thought again."""

    version = 2

    def measure(self, picture):
        red, green, _ = np.asarray(picture).mean(axis=(0, 1))
        return bytes([int(green > 2 * red)])
