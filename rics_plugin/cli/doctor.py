"""`rics doctor`"""

from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from rics_plugin.app import doctor as machine
from rics_plugin.cli import output
from rics_plugin.config import ConfigSource, Settings
from rics_plugin.core.errors import DamagedStateError
from rics_plugin.hosts.base import Finding
from rics_plugin.hosts.digikam import checks as hosts
from rics_plugin.library.patterns import Patterns
from rics_plugin.library.scan import scan_library
from rics_plugin.store.owners import places_to_read
from rics_plugin.store.state import reading


def main(arguments: Namespace) -> int:
    findings = list(_examine(ConfigSource(arguments.config, arguments.library).load()))
    is_healthy = all(finding.status != "problem" for finding in findings)
    if arguments.json:
        output.show_json({"ok": is_healthy, "findings": [finding._asdict() for finding in findings]})
    else:
        for status, check, message, remedy in findings:
            output.show([f"{status:<8} {check}: {message}", *([f"{'':<8} {remedy}"] if remedy else [])])
    return int(not is_healthy)


def _examine(settings: Settings) -> Iterator[Finding]:
    state, roots, _ = places_to_read(settings, draft=False)[0]
    settings = settings.model_copy(update={"library": tuple(map(Path, roots))})
    scan = scan_library(settings.roots, Patterns(settings.exclude, settings.roots))
    yield from machine.check_library(settings, scan)
    yield from machine.check_writing(settings, scan, state)
    yield from machine.check_watch_limit(settings)
    yield from machine.check_model(settings)
    yield from machine.check_hooks(settings)
    if settings.host.name in ("photoprism", "immich"):
        yield from hosts.check_server(settings, scan)
    try:
        with reading(state) as catalogue:
            if catalogue:
                catalogue.use_roots(settings.roots)
            if settings.host.name == "digikam" and not settings.sidecar.yaml_folder:
                yield from hosts.check_digikam(settings, scan, catalogue)
    except DamagedStateError as error:
        yield Finding("problem", "state", str(error), "Run `rics run`.")
