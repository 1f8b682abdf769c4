#!/usr/bin/env python3
"""An after-pass hook that mirrors the kept photos to a folder, for a phone or a photo frame.

It replaces or deletes only copies that it made and that nobody has changed since. Of a RAW and its JPEG it
copies the JPEG.
"""

import argparse
import json
import os
import shutil
import sys
from pathlib import Path

LEDGER = ".rics-mirror.jsonl"


def stamp(file: Path) -> list[int] | None:
    return [file.stat().st_size, file.stat().st_mtime_ns] if file.is_file() else None


def wanted_copies(report: dict) -> dict[str, Path]:
    roots = list(map(Path, report["library"]))
    copies = {}
    for photo in map(Path, report["kept"]):
        root = next(root for root in roots if photo.is_relative_to(root))
        top = f"{roots.index(root) + 1}-{root.name}" if len(roots) > 1 else ""
        copies[str(top / photo.relative_to(root))] = photo
    return copies


def mirror(wanted: dict[str, Path], folder: Path) -> list[str]:
    """Returns what went wrong. The ledger gains a line per copy, so a run that is stopped loses track of none."""
    ledger, errors = folder / LEDGER, []
    lines = ledger.read_text().splitlines(keepends=True) if ledger.exists() else []
    made = {name: stamps for name, *stamps in (json.loads(line) for line in lines if line.endswith("\n"))}
    made = {name: stamps for name, stamps in made.items() if stamp(folder / name) == stamps[1]}
    for name in made.keys() - wanted.keys():
        (folder / name).unlink()
        del made[name]
    temporary = folder / ".rics-mirror.tmp"
    temporary.write_text("".join(json.dumps([name, *stamps]) + "\n" for name, stamps in made.items()))
    temporary.replace(ledger)
    with ledger.open("a", buffering=1) as log:
        for name, photo in wanted.items():
            copy, source = folder / name, stamp(photo)
            if (made[name][0] == source) if name in made else (copy.exists() or copy.is_symlink()):
                continue
            try:
                copy.parent.mkdir(parents=True, exist_ok=True)
                # Windows and macOS would not let go of a copy that is read-only or locked, as its photo may be.
                status = photo.stat()
                shutil.copyfile(photo, temporary).chmod(status.st_mode & 0o666 | 0o200)
                os.utime(temporary, ns=(status.st_atime_ns, status.st_mtime_ns))
                print(json.dumps([name, source, stamp(temporary)]), file=log)
                temporary.replace(copy)
            except OSError as error:
                temporary.unlink(missing_ok=True)
                errors.append(f"{photo}: {error.strerror}")
    return errors


def main() -> str | None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="made if its parent exists")
    folder, report = parser.parse_args().folder.resolve(), json.load(sys.stdin)
    if any(folder.is_relative_to(root) or Path(root).is_relative_to(folder) for root in report["library"]):
        return f"{folder}: overlaps the library; choose a folder beside it"
    if not folder.parent.is_dir():
        return f"{folder.parent}: not there. Is the device plugged in?"
    folder.mkdir(exist_ok=True)
    return "\n".join(mirror(wanted_copies(report), folder)[:20]) or None


if __name__ == "__main__":
    sys.exit(main())
