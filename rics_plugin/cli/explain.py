"""`rics explain`"""

import os
from argparse import Namespace
from pathlib import Path

from rics_plugin.app.review.explanation import explain, in_words
from rics_plugin.app.review.outcome import Outcome, decided
from rics_plugin.cli import output
from rics_plugin.core.errors import RicsError, UsageError
from rics_plugin.library.paths import Patterns
from rics_plugin.library.scan import PHOTO_SUFFIXES, is_clutter, split_suffix
from rics_plugin.store.register import Register


def main(arguments: Namespace) -> int:
    with decided(arguments.source, arguments.dry_run, or_dry_run=True, photo=arguments.photo) as outcome:
        row = _find(outcome, arguments.photo)
        untagged = _why_untagged(outcome, arguments) if row is None or outcome.ledger.gone[row] else None
        if untagged:
            path, reason, cause = untagged
            found = {"path": path, "decision": None, "reason": reason, "cause": cause}
            lines = [f"{path} gets no tag: {cause}."]
        elif row is None:
            raise UsageError(f"{arguments.photo}: no such photo in {', '.join(outcome.roots)}")
        else:
            found = explain(outcome, row)
            lines = in_words(found, outcome, row)
            if not (found["moved_away"] or outcome.is_as_indexed(row)):
                lines.append("  The file has changed or left since. The next pass looks at it again.")
    if arguments.json:
        output.show_json(found | {"explanation": " ".join(line.strip() for line in lines)})
    else:
        output.show(lines)
    return 0


def _find(outcome: Outcome, photo: Path) -> int | None:
    """A name that is only a link, or in a folder's second mount, is explained by the one that gets the tag."""
    if (row := outcome.find(photo)) is not None:
        return row
    links = Register(outcome.catalogue).links()
    return outcome.find(next((Path(links[name]) for name in outcome.spellings(photo) if name in links), photo))


def _why_untagged(outcome: Outcome, arguments: Namespace) -> tuple[str, str, str] | None:
    """None unless it is a file in the library."""
    files = filter(os.path.isfile, outcome.spellings(arguments.photo))
    inside = ((path, root) for path in files for root in outcome.roots if path.startswith(os.path.join(root, "")))
    path, root = next(inside, ("", ""))
    if not path:
        return None
    for problem in outcome.report.problems if outcome.report else ():
        if (problem["kind"], problem["path"]) == ("unreadable", path):
            return path, "unreadable", f"it cannot be read ({problem['cause']})"
    if patterns := Patterns(outcome.settings.exclude, outcome.roots).matching(path):
        return path, "excluded", f"it matches '{patterns[0]}' under exclude"
    if split_suffix(path)[1] not in PHOTO_SUFFIXES or any(map(is_clutter, os.path.relpath(path, root).split(os.sep))):
        return path, "ignored", "it is no photo, or it lies in a hidden or system folder"
    raise RicsError(f"{path}: has no decision yet; run {outcome.slot.command}")
