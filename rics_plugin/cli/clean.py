"""`rics clean`"""

from argparse import Namespace

from rics_plugin.app.clean import clean, preview_clean
from rics_plugin.cli import output
from rics_plugin.hosts.found import hosts_of


def main(arguments: Namespace) -> int:
    settings = arguments.source.load()
    result = (preview_clean if arguments.dry_run else clean)(settings)
    if arguments.json:
        output.show_json({"dry_run": arguments.dry_run} | result._asdict())
    else:
        delete, edit = ("Would delete", "take") if arguments.dry_run else ("Deleted", "took")
        server = f" and {result.on_server:,} photos on the server" * bool(settings.host.url)
        made = f"{delete} {result.deleted:,} sidecars that rics had made"
        lines = [f"{made}, and {edit} its tags out of {result.edited:,} others{server}."]
        lines += [f"Left as it is: {problem['path']}: {problem['cause']}" for problem in result.problems]
        if result.host_error:
            lines.append(f"The server failed: {result.host_error}. Run `rics clean` again when it answers.")
        if not arguments.dry_run and result.deleted + result.edited:
            lines += filter(None, (host.after_clean for host in hosts_of(settings).members))
        output.show(lines + result.notes)
    return int(bool(result.problems or result.host_error))
