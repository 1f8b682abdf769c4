"""`rics init`"""

import os
from argparse import Namespace

from rics_plugin.cli import output
from rics_plugin.config import Settings
from rics_plugin.config.describe import sample_config
from rics_plugin.core.errors import UsageError
from rics_plugin.core.system import real_path
from rics_plugin.hosts.found import hosts_of


def main(arguments: Namespace) -> int:
    library = os.path.abspath(os.path.expanduser(arguments.library))
    if not os.path.isdir(library):
        raise UsageError(f"{library}: not a folder")
    file = arguments.source.file
    if file.exists() and not arguments.force:
        raise UsageError(f"{file}: exists already; edit it, or replace it with --force")
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(sample_config(library), encoding="utf-8")
    if arguments.json:
        output.show_json({"config": str(file), "library": library})
    else:
        hosts = hosts_of(Settings().in_folders([real_path(library)]))
        steps = [line for host in hosts.members for line in host.setup_steps.splitlines()]
        output.show([f"Wrote {file}", f"Sidecars will be written for {hosts.in_words}.", *steps])
    return 0
