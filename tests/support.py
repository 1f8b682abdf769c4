"""Made-up photos, and a library on which to call the real command with the real model."""

import contextlib
import io
import json
import os
import shutil
import struct
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest
import yaml
from PIL import ExifTags, Image, ImageDraw

from benchmarks.harness import DATA
from rics_plugin.cli import main

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the public test photos are not in ../shared or RICS_SHARED")
needs_exiftool = pytest.mark.skipif(not shutil.which("exiftool"), reason="exiftool is not installed")

NOON = "2024:05:01 12:00:00"


def picture(seed, size=(320, 240)):
    random = np.random.default_rng(seed)
    image = Image.new("RGB", size, tuple(random.integers(0, 256, 3).tolist()))
    draw = ImageDraw.Draw(image)
    for rank in range(1, 120):
        centre = random.uniform(0, 1, 2) * size
        colour = tuple(random.integers(0, 256, 3).tolist())
        draw.regular_polygon((*centre, size[0] / 3 * rank**-0.5), 3 + seed % 5, random.uniform(0, 360), colour)
    return image


def exif(taken=None, **tags):
    result = Image.Exif()
    for name, value in (tags | ({"DateTimeOriginal": taken} if taken else {})).items():
        tag = ExifTags.Base[name]
        (result.get_ifd(ExifTags.IFD.Exif) if 0x9000 <= tag < 0x9C00 else result)[tag] = value
    return result


def raw(seed, taken=NOON):
    """A TIFF header and a JPEG preview, as from a camera that LibRaw does not know."""
    stream = io.BytesIO()
    picture(seed).save(stream, "JPEG")
    return exif(taken).tobytes()[6:] + stream.getvalue()


def video(seconds, created=3797409600):
    header = struct.pack(">I4s4xIIII", 108, b"mvhd", created, 0, 600, 600 * seconds).ljust(108, b"\0")
    return struct.pack(">I4s", 116, b"moov") + header


def xmp(attributes="", body=""):
    return f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:digiKam="http://www.digikam.org/ns/1.0/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/"
 xmlns:darktable="http://darktable.sf.net/" xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/"
 xmlns:MicrosoftPhoto="http://ns.microsoft.com/photo/1.0" xmlns:acdsee="http://ns.acdsee.com/iptc/1.0/"
 xmlns:mediapro="http://ns.iview-multimedia.com/mediapro/1.0/" {attributes}>
{body}
</rdf:Description>
</rdf:RDF>
</x:xmpmeta>""".encode()


def array(name, *items, form="Bag"):
    return f"<{name}><rdf:{form}>{''.join(f'<rdf:li>{item}</rdf:li>' for item in items)}</rdf:{form}></{name}>"


def name_people(photo, *names):
    Path(f"{photo}.xmp").write_bytes(
        xmp(body=array("digiKam:TagsList", *(f"People/{own}" for own in names), form="Seq"))
    )


def exiftool(*arguments):
    return subprocess.run(["exiftool", *map(str, arguments)], capture_output=True, text=True, check=True).stdout


def wait_until(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.05)


@contextlib.contextmanager
def watching(library, ends_with=0):
    """The real daemon. Yields the files that get its passes and its log."""
    command = [sys.executable, "-m", "rics_plugin", "watch", "--json", "--config", library.config]
    passes, log = library.config.with_name("passes"), library.config.with_name("log")
    with passes.open("w") as out, log.open("w") as err:
        process = subprocess.Popen(command, stdout=out, stderr=err)
    try:
        yield passes, log
        if ends_with:  # it stops by itself, and a signal could cut that short
            process.wait()
    finally:
        process.terminate()
        status = process.wait()
    assert status == ends_with and "Traceback" not in log.read_text()


class Result(NamedTuple):
    status: int
    out: bytes
    err: str


class Library:
    def __init__(self, folder, capture):
        self.root, self.state, self.config = folder / "photos", folder / "state", folder / "config.yaml"
        self._capture = capture
        self.root.mkdir()
        self.configure()

    def __truediv__(self, name):
        (self.root / name).parent.mkdir(parents=True, exist_ok=True)
        return self.root / name

    def configure(self, **settings):
        """A second worker would take longer to start than a few photos take."""
        usual = {"library": str(self.root), "state_dir": str(self.state), "workers": 1}
        self.config.write_text(yaml.safe_dump(usual | settings))

    def add(self, name, seed, **options):
        picture(seed).save(self / name, **options)
        return self / name

    def fill(self, count, first=0, folder="."):
        for seed in range(first, first + count):
            self.add(f"{folder}/{seed:03}.jpg", seed)

    def copy_in(self, files):
        for file in files:
            shutil.copyfile(file, self / file.name)

    def add_subjects(self, count, *subjects):
        """Real pictures that no probe was fitted on, in a folder for each subject. Returns their names."""
        files = [file for subject in subjects for file in sorted((DATA / "concepts" / subject).glob("*.jpg"))[:count]]
        names = {f"{file.parent.name}/{file.name}" for file in files}
        for name in names:
            shutil.copyfile(DATA / "concepts" / name, self / name)
        return names

    def call(self, *arguments):
        self._capture.readouterr()
        try:
            status = main([*map(str, arguments)])
        except SystemExit as stop:
            status = stop.code
        out, err = self._capture.readouterr()
        return Result(status, out, err.decode())

    def rics(self, command, *arguments):
        return self.call(command, "--config", self.config, *arguments)

    def json(self, command, *arguments, status=0):
        result = self.rics(command, "--json", *arguments)
        assert result.status == status, result.err
        return json.loads(result.out)

    def run(self, *arguments, status=0):
        return self.json("run", *arguments, status=status)

    def tag(self, name):
        """The tag in the sidecar that digiKam would read, found without our own parser."""
        photo = self.root / name
        sidecar = next(filter(Path.exists, (photo.with_suffix(".xmp"), Path(f"{photo}.xmp"))), None)
        text = sidecar.read_text() if sidecar else ""
        found = [decision for decision in ("keep", "archive") if f"rics-{decision}<" in text]
        assert len(found) <= 1, text
        return found[0] if found else None

    def tagged(self, decision):
        names = (str(file.relative_to(self.root)) for file in self.root.rglob("*") if file.is_file())
        return {name for name in names if not name.lower().endswith(".xmp") and self.tag(name) == decision}

    def snapshot(self, pattern="*"):
        return {
            file: (file.read_bytes(), file.stat().st_mtime_ns) for file in self.root.rglob(pattern) if file.is_file()
        }

    def move_archive_away(self):
        for path in self.rics("list", "--archive", "--sidecars", "-0").out.split(b"\0")[:-1]:
            os.unlink(path)
