"""`rics clean`"""

from argparse import Namespace

from rics_plugin.app.clean import clean
from rics_plugin.cli import output
from rics_plugin.config import ConfigSource

_AFTERWARDS = {
    "digikam": 'In digiKam, scan for new items. Unless "Clean up" is on, also delete rics-keep and rics-archive there.',
    "darktable": "In darktable, import the folders again, or delete the tags rics-keep and rics-archive there.",
}


def main(arguments: Namespace) -> int:
    settings = ConfigSource(arguments.config, arguments.library).load()
    result = clean(settings, arguments.dry_run)
    if arguments.json:
        output.show_json(result)
    else:
        delete, edit = ("Would delete", "take") if arguments.dry_run else ("Deleted", "took")
        lines = [
            f"{delete} {result['deleted']:,} sidecars that rics had made, and {edit} its tags out of "
            f"{result['edited']:,} others"
            + (f" and {result['on_server']:,} photos on the server." if settings.host.url else ".")
        ]
        lines += [f"Left as it is: {problem['path']}: {problem['cause']}" for problem in result["problems"]]
        if result["host_error"]:
            lines.append(f"The server failed: {result['host_error']}. Run `rics clean` again when it answers.")
        if not arguments.dry_run and settings.host.name in _AFTERWARDS and result["deleted"] + result["edited"]:
            lines.append(_AFTERWARDS[settings.host.name])
        output.show(lines + result["notes"])
    return int(bool(result["problems"] or result["host_error"]))
