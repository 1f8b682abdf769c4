"""Kills a pass at seeded moments. A program of its own, since forking is safe only without the tests' threads."""

import glob
import json
import os
import random
import shutil
import signal
import sys
from pathlib import Path

from lxml import etree

import rics_plugin.app.passes.plan
import rics_plugin.signals.reader
from rics_plugin.app.configuration import ConfigSource
from rics_plugin.app.passes.options import Options
from rics_plugin.app.passes.pipeline import run_pass

PACKAGE = os.path.dirname(rics_plugin.__file__)
# The lines of these are where something is half done.
CRITICAL = ("store/", "sidecars/files", "app/passes/")


def run_until_killed(settings, moment, counted=CRITICAL):
    """Returns the number of counted lines that were run, or None if it was killed."""
    read_end, write_end = os.pipe()
    if not (child := os.fork()):
        lines = 0

        def count(frame, event, argument):
            nonlocal lines
            lines += 1
            if lines == moment:
                os.killpg(0, signal.SIGKILL)
            return count

        os.setpgid(0, 0)
        sys.settrace(
            lambda frame, *_: count if frame.f_code.co_filename[len(PACKAGE) + 1 :].startswith(counted) else None
        )
        run_pass(settings, Options(settle_seconds=0))
        os.write(write_end, str(lines).encode())
        os._exit(0)
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    assert status in (0, -signal.SIGKILL)
    return None if status else int(os.read(read_end, 20))


def main(config):
    for prefix in CRITICAL:
        assert glob.glob(f"{prefix}*", root_dir=PACKAGE), f"{prefix} has moved, and would be spared"
    settings = ConfigSource(Path(config)).load()
    root, state, dice = settings.library[0], settings.state_dir, random.Random(0)
    shutil.copytree(state, saved := state.with_name("saved"))
    original = {file: file.read_bytes() for file in root.rglob("*.xmp")}

    def reset(indexed):
        shutil.rmtree(state)
        if indexed:
            shutil.copytree(saved, state)
        for file in root.rglob("*.xmp"):
            file.unlink()
        for file, data in original.items():
            file.write_bytes(data)

    def files():
        return {file: file.read_bytes() for file in root.rglob("*") if file.is_file()}

    kills = 0
    for indexed, times in ((True, 40), (False, 10)):
        reset(indexed)
        lines, expected = run_until_killed(settings, None), files()
        for moment in dice.sample(range(1, int(lines * (0.97 if indexed else 0.5))), times):
            reset(indexed)
            kills += run_until_killed(settings, moment) is None
            for file in root.rglob("*.xmp"):
                assert etree.parse(file) and file.read_bytes() in (original.get(file), expected[file]), (moment, file)
            run_until_killed(settings, None, counted=())
            assert files() == expected, moment
    print(json.dumps(kills))


if __name__ == "__main__":
    main(sys.argv[1])
