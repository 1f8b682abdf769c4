"""The `rics` command. Each subcommand has a module here, imported only when it is called."""

import importlib
import logging
import os
import signal
import sys
from collections.abc import Sequence

from rics_plugin import DAEMON_LOG_FORMAT
from rics_plugin.cli.parser import build_parser
from rics_plugin.core.errors import RicsError, cause

log = logging.getLogger("rics_plugin")


def main(argv: Sequence[str] | None = None) -> int:
    arguments = build_parser().parse_args(argv)
    handler = logging.StreamHandler()
    if arguments.command == "watch":
        handler.setFormatter(logging.Formatter(*DAEMON_LOG_FORMAT))
    log.handlers, log.propagate = [handler], False
    log.setLevel(logging.INFO)
    terminate = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        from rics_plugin.app.configuration import ConfigSource  # only now, so that --help comes at once

        arguments.source = ConfigSource(arguments.config, arguments.library, arguments.keep)
        status: int = importlib.import_module(f"rics_plugin.cli.{arguments.command}").main(arguments)
        sys.stdout.flush()
        return status
    except RicsError as error:
        log.error("rics: %s", str(error).replace("\n", "\nrics: "))
        return error.exit_status
    except KeyboardInterrupt:
        log.error("rics: stopped. The next run goes on from here.")
        return 130
    except BrokenPipeError:  # `rics list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except OSError as error:
        log.error("rics: %s%s", f"{error.filename}: " if error.filename else "", cause(error))
        return 1
    finally:
        signal.signal(signal.SIGTERM, terminate)
