"""Words a pass's report for people."""

import json
import logging
import os
import re
import sys
from typing import Any

from rics_plugin.core.budget import format_size
from rics_plugin.store.records import PROBLEM_HEADINGS, InterestCount, PassReport

log = logging.getLogger(__name__)


def printable(text: str) -> str:
    """File names may hold bytes that are no text, or terminal escapes."""
    text = re.sub("[\x00-\x1f\x7f-\x9f\udc80-\udcff]", lambda match: f"\\x{ord(match[0]) & 0xFF:02x}", text)
    encoding = sys.stdout.encoding or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def show(lines: list[str]) -> None:
    print("\n".join(map(printable, lines)))


def show_paths(paths: list[str], null: bool) -> int:
    """Returns the exit status."""
    if sys.stdout.isatty() and not null:
        show(paths)
        return 0
    # Split at its line break, such a name could point a script at another file.
    ambiguous = [] if null else [path for path in paths if "\n" in path]
    end = "\0" if null else "\n"
    sys.stdout.buffer.write(os.fsencode("".join(path + end for path in paths if null or "\n" not in path)))
    for path in ambiguous:
        log.error("rics: %s: left out because its name has a line break; use -0", printable(path))
    return int(bool(ambiguous))


def show_json(value: Any) -> None:
    print(json.dumps(value), flush=True)


def count_lines(report: PassReport) -> list[str]:
    def details(*parts: tuple[int, str]) -> str:
        return "".join(f", {count:,} {words}" for count, words in parts if count)

    repeats, lacking = (report.repeats, "repeats"), (report.no_stand_in, "with no close stand-in")
    width = len(f"{report.photos:,}")
    lines = [
        f"{report.photos:,} photos in {', '.join(report.library)}, with keep: {report.budget}",
        f"  keep     {report.keep:{width},}  {format_size(report.keep_bytes)}" + details((report.pinned, "pinned")),
        f"  archive  {report.archive:{width},}  {format_size(report.archive_bytes)}"
        + details(repeats, lacking, (report.moved_away, "more moved away")),
    ]
    if report.photos:
        lines.append(f"  information retained: {report.information_retained:.0%}")
    if report.sets:
        lines.append(f"  brackets, panoramas, focus stacks and time-lapses, each decided as one: {report.sets:,}")
    return lines


def host_lines(report: PassReport) -> list[str]:
    return [f"Sidecars are written for {report.written_for}."] if report.written_for else []


def interest_lines(report: PassReport) -> list[str]:
    """How each preference was read and what was learnt, so that a misreading is plain."""
    rows = [
        (f"{_more_or_less(own['score'])} {own['score']:+5.2f}  {own['text']}{_reading(own)}", _matching(own))
        for own in sorted(report.interests, key=lambda interest: -interest["score"])
    ]
    width = max((len(label) for label, _ in rows), default=0)
    lines = ["Interests:", *(f"  {label:<{width}}  {matching}" for label, matching in rows)] if rows else []
    if report.second_look is not None and report.second_look < report.photos:
        lines.append(
            f"  Counts for phrases are partly estimates: {report.second_look:,} of {report.photos:,} photos have had "
            "the second look. `rics watch` completes it when idle, and `rics run --second-look` at once."
        )
    elif report.second_look is not None:
        lines.append("  The second look is complete.")
    lines += ["Learnt from your stars, pins and rejects:"] * bool(report.learnt)
    for lesson in report.learnt:
        subject = f"{lesson['subject']}, as in" if lesson["subject"] else "photos like"
        lines.append(f"  {_more_or_less(lesson['score'])} {subject} {lesson['example']} ({lesson['marks']:,} marks)")
    return lines


def _more_or_less(score: float) -> str:
    return "more" if score > 0 else "less"


def _reading(interest: InterestCount) -> str:
    kind = {"category": [f"category {interest['name']}"], "phrase": ["phrase"]}.get(interest["kind"], [])
    parts = kind + [f"person {name}" for name in interest["people"]]
    return f" ({', '.join(parts)})" if parts else ""


def _matching(interest: InterestCount) -> str:
    sure = f"{interest['photos']:,} match, {interest['keep']:,} kept" if interest["photos"] else "none match"
    return sure + f"; {interest['unsure']:,} more may, {interest['unsure_keep']:,} of them kept" * bool(
        interest["unsure"]
    )


def problem_lines(report: PassReport, most: int | None = None) -> list[str]:
    lines = []
    for kind, heading in PROBLEM_HEADINGS.items():
        if problems := [problem for problem in report.problems if problem["kind"] == kind]:
            lines.append(f"{heading} ({len(problems):,}):")
            lines += [f"  {problem['path']}: {problem['cause']}" for problem in problems[:most]]
            if most and len(problems) > most:
                lines.append(f"  and {len(problems) - most:,} more, which `rics status` lists")
    if report.still_copying:
        lines.append(f"{report.still_copying:,} files are still being written, and wait for the next pass.")
    if report.host_error:
        lines.append(f"The server failed: {report.host_error}. The favourites, albums and people last seen hold.")
    if report.queued:
        until = "answers" if report.host_error else "can take them. If no note says why, check host.paths"
        lines.append(f"{report.queued:,} changes are queued until the server {until}.")
    return lines + list(report.notes)


def offer_lines(report: PassReport) -> list[str]:
    if not report.offers:
        return []
    return ["auto archives only repeats. To free more space, set a budget in the config or with --keep:"] + [
        f"  keep: {offer['keep']}    # keeps {offer['photos']:,} photos, frees {format_size(offer['frees_bytes'])}"
        for offer in report.offers
    ]
