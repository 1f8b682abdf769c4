"""One of the daemon's passes, in a process of its own, so that all its memory goes when it ends."""

import contextlib
import logging
import os
import pickle
import signal
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from rics_plugin import DAEMON_LOG_FORMAT
from rics_plugin.app.passes.options import Options
from rics_plugin.config import Settings
from rics_plugin.core.errors import NotOwnerError, RicsError, UsageError, cause
from rics_plugin.store.records import PassReport

_GRACE_SECONDS = 10
_OWN_GROUP = getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0)  # keeps Ctrl-C from it on Windows, as a session does


@dataclass
class Result:
    report: PassReport | None = None
    error: str | None = None
    wrong_config: bool = False
    not_owner: bool = False
    seconds: float = 0  # of processor time


class PassProcess:
    def __init__(self, settings: Settings, job: Options | Path) -> None:
        """Given a state folder in place of options, it takes the second look at the photos of that."""
        self._output = tempfile.TemporaryFile()  # noqa: SIM115
        with tempfile.TemporaryFile() as task:
            pickle.dump((settings, job), task)
            task.seek(0)
            command = [sys.executable, "-P", "-m", __name__]
            self._process = subprocess.Popen(
                command, stdin=task, stdout=self._output, start_new_session=True, creationflags=_OWN_GROUP
            )

    def result(self, timeout: float) -> Result | None:
        try:
            status = self._process.wait(timeout)
        except subprocess.TimeoutExpired:
            return None
        if status:
            return Result(error=f"the pass ended with status {status}. It is tried again later.")
        self._output.seek(0)
        return Result(**pickle.load(self._output))

    def close(self) -> None:
        self._process.terminate()
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._process.wait(_GRACE_SECONDS)
        self._process.kill()
        self._process.wait()
        self._output.close()


def _run(settings: Settings, job: Options | Path) -> Result:
    from rics_plugin.app.passes.pipeline import run_pass
    from rics_plugin.signals.taste.second_look import complete_second_look

    try:
        if isinstance(job, Options):
            return Result(run_pass(settings, job))
        logging.getLogger("rics_plugin").setLevel(logging.WARNING)  # its progress would fill the log for hours
        complete_second_look(job, settings)
        return Result()
    except RicsError as error:
        return Result(None, str(error), isinstance(error, UsageError), isinstance(error, NotOwnerError))
    except OSError as error:
        return Result(error=f"{error.filename or 'rics'}: {cause(error)}")


def main() -> None:
    logging.basicConfig(format=DAEMON_LOG_FORMAT[0], datefmt=DAEMON_LOG_FORMAT[1])
    logging.getLogger("rics_plugin").setLevel(logging.INFO)
    signal.signal(signal.SIGTERM, lambda number, frame: sys.exit(128 + number))
    with os.fdopen(os.dup(1), "wb") as output:
        os.dup2(2, 1)  # no library's chatter may get into the result
        result = _run(*pickle.load(sys.stdin.buffer))
        result.seconds = sum(os.times()[:2])
        pickle.dump(vars(result), output)


if __name__ == "__main__":
    main()
