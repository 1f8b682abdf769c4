"""Measures every target for speed and memory in one run, and prints the table of docs/measurements.md."""

import argparse
import platform
import re
from itertools import chain
from pathlib import Path

import psutil

from benchmarks import limits, peers, scale, speed
from benchmarks.harness import DATA, print_table
from rics_plugin.core.workers import core_count


def _machine() -> str:
    info = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", info)
    return (
        f"{core_count()} cores of {name[1] if name else platform.machine()}, {'with' if 'vnni' in info else 'without'} "
        f"VNNI, {psutil.virtual_memory().total / 2**30:.0f} GiB, Python {platform.python_version()}"
    )


def main() -> None:
    parts = {
        "index": lambda: speed.rows(arguments.photos),
        "choosing": peers.choosing,
        "writing": peers.writing,
        "limits": limits.rows,
        "idle": scale.idle,
        "scale": lambda: scale.rows(arguments.largest),
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--photos", type=Path, default=DATA / "formats", help="holds JPEGs and HEICs of 12 MP or more")
    parser.add_argument("--largest", type=int, default=1_000_000, help="the largest library; 0 leaves it out")
    arguments = parser.parse_args()
    print(_machine())
    print_table(["Job", "Target", "Measured"], chain.from_iterable(parts[name]() for name in arguments.only))


if __name__ == "__main__":
    main()
