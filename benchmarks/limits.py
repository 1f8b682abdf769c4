"""Files past each limit, given to `rics run` under a cap on its memory."""

import io
import resource
import struct
import subprocess
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from benchmarks.harness import Workspace, workspace
from benchmarks.meter import Row

CAP_BYTES = 1_000_000_000


class Outcome(NamedTuple):
    status: int
    output: str
    seconds: float


def run_capped(work: Workspace) -> Outcome:
    """The cap holds for each process's own data, which leaves mapped libraries out."""
    started = time.perf_counter()
    result = subprocess.run(
        work.command("run"),
        env=work.environment | {"OPENBLAS_NUM_THREADS": "1"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_DATA, (CAP_BYTES, CAP_BYTES)),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    return Outcome(result.returncode, result.stdout, time.perf_counter() - started)


def _huge_png() -> bytes:
    Image.new("RGB", (1, 1)).save(stream := io.BytesIO(), "PNG")
    header = b"IHDR" + struct.pack(">II", 40_000, 40_000) + stream.getvalue()[24:29]
    return stream.getvalue()[:12] + header + zlib.crc32(header).to_bytes(4) + stream.getvalue()[33:]


def _sparse(file: Path, size: int) -> None:
    with file.open("wb") as stream:
        stream.truncate(size)


def add_files(library: Path) -> dict[str, str]:
    """Returns what must be said of each. The 200 MP photo is within the limits."""
    Image.linear_gradient("L").resize((16320, 12240), Image.Resampling.NEAREST).save(library / "200 MP.jpg")
    (library / "pixels.png").write_bytes(_huge_png())
    (library / "pixels.jxl").write_bytes(b"\xff\x0a" + (2 << 1 | 39_999 << 3 | 1 << 21).to_bytes(32, "little"))
    _sparse(library / "size.tif", 3_000_000_000)
    for number, name in enumerate(("size", "depth", "entities")):
        Image.effect_mandelbrot((320, 240), (-2, -1, number, 1), 50).save(library / f"{name}.jpg")
    _sparse(library / "size.jpg.xmp", 3_000_000_000)
    (library / "depth.jpg.xmp").write_text('<x:xmpmeta xmlns:x="adobe:ns:meta/">' + "<a>" * 1_000_000)
    entities = "".join(f'<!ENTITY e{level} "{f"&e{level - 1};" * 10}">' for level in range(1, 12))
    (library / "entities.jpg.xmp").write_text(f'<!DOCTYPE x [<!ENTITY e0 "x">{entities}]><x>&e11;</x>')
    return {
        "pixels.png": "1600 megapixels is over the limit of 500",
        "pixels.jxl": "1600 megapixels is over the limit of 500",
        "size.tif": "over the limit of 2 GB",
        "size.jpg.xmp": "is over the limit of 32 MB",
        "depth.jpg.xmp": "is nested deeper than the limit of 256 levels",
        "entities.jpg.xmp": "has a DOCTYPE",
    }


CONFIGS = {
    "larger than the limit of 1 MB": "# " + "x" * 2_000_000,
    "nested too deeply": "exclude: " + "[" * 100_000,
}


def check(work: Workspace) -> Iterator[float]:
    """Yields the seconds of each run."""
    expected, outcome = add_files(work.library), run_capped(work)
    for name, cause in expected.items():
        assert f"{work.library / name}: {cause}" in outcome.output, (name, outcome.output)
    assert (work.library / "200 MP.jpg.xmp").exists() and "Traceback" not in outcome.output
    yield outcome.seconds
    for cause, text in CONFIGS.items():
        work.config.write_text(text)
        outcome = run_capped(work)
        assert outcome.status == 2 and f"{work.config}: {cause}" in outcome.output, outcome.output
        yield outcome.seconds


def rows() -> Iterator[Row]:
    with workspace() as work:
        files, *configs = check(work)
    cap = f"under a cap of {CAP_BYTES / 1e9:g} GB"
    yield Row(f"A run that refuses six files past the limits and tags a 200 MP JPEG, {cap}", "quick", f"{files:.1f} s")
    yield Row(f"Refusing a config that is too large or too deep, {cap}", "quick", f"{max(configs):.1f} s")
