"""`rics doctor`"""

from argparse import Namespace

from rics_plugin.app.doctor import examine_setup
from rics_plugin.cli import output


def main(arguments: Namespace) -> int:
    findings = list(examine_setup(arguments.source.load()))
    is_healthy = all(finding.status != "problem" for finding in findings)
    if arguments.json:
        output.show_json({"ok": is_healthy, "findings": [finding._asdict() for finding in findings]})
    else:
        for status, check, message, remedy in findings:
            output.show([f"{status:<8} {check}: {message}", *([f"{'':<8} {remedy}"] if remedy else [])])
    return int(not is_healthy)
