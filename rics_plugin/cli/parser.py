"""The command line's grammar."""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TypeVar

from rics_plugin import __version__
from rics_plugin.core.budget import FORMS, Budget
from rics_plugin.core.text import usable_text

T = TypeVar("T")


def _parsed(parse: Callable[[str], T], text: str) -> T:
    try:
        return parse(text)
    except ValueError as error:
        raise argparse.ArgumentTypeError(f"found {text!r}; accepted: {error}") from None


_budget, _text = partial(_parsed, Budget.parse), partial(_parsed, usable_text)


def _path(text: str) -> Path:
    if not text:  # an unset shell variable must not mean the current folder
        raise argparse.ArgumentTypeError("found an empty path")
    return Path(_text(text))


def _count(text: str) -> int:
    if not (text.isdecimal() and int(text)):
        raise argparse.ArgumentTypeError(f"found {text!r}; accepted: a whole number from 1")
    return int(text)


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="rics",
        description="Tags each photo rics-keep or rics-archive in a sidecar, for your photo manager to filter on. "
        "Photos are only ever read.",
        epilog="Start with: rics run ~/Pictures",
    )
    parser.add_argument("--version", action="version", version=f"rics {__version__}")
    parser.set_defaults(library=None, keep=None)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, summary: str, library: bool = True) -> argparse.ArgumentParser:
        sub = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        sub.add_argument("--config", type=_path, metavar="FILE", help="default: rics/config.yaml in your config folder")
        sub.add_argument("--json", action="store_true", help="print the result as JSON")
        if library:
            sub.add_argument("library", nargs="?", type=_path, metavar="LIBRARY", help="default: the config's library")
        return sub

    run = command("run", "index what is new, decide, and write the tags that changed")
    watch = command("watch", "do the same whenever photos, sidecars or the config change")
    for sub in (run, watch):
        sub.add_argument("--keep", type=_budget, metavar="BUDGET", help=FORMS.replace("%", "%%"))
    for flag, summary in (
        ("--dry-run", "decide, but write no sidecar"),
        ("--accept-missing", "go on although many kept photos have vanished"),
        ("--forget-moved", "stop counting archived photos that were moved away"),
        ("--afresh", "choose anew, with all that rics has learnt and every pin inside the budget"),
        ("--second-look", "give every photo the second look, which makes phrases and searches exact"),
        ("--retry-unreadable", "try unreadable files again although they have not changed"),
        ("--resync", "make the host read our tags again where it shows stale ones"),
    ):
        run.add_argument(flag, action="store_true", help=summary)

    init = command("init", "write a commented config, and say how to set up the host", library=False)
    init.add_argument("library", type=_path, metavar="LIBRARY", help="your photo folder")
    init.add_argument("--force", action="store_true", help="replace an existing config")

    command("status", "show counts, problems and the daemon's health")

    command("doctor", "check the folders, the model and the host, and say what to do")
    clean = command("clean", "take all our tags out again")
    clean.add_argument("--dry-run", action="store_true", help="say what would change, and change nothing")

    listing = command("list", "print the paths of kept or archived photos")
    which = listing.add_mutually_exclusive_group(required=True)
    for decision, summary in (("keep", "the kept photos"), ("archive", "the archived photos")):
        which.add_argument(f"--{decision}", dest="decision", action="store_const", const=decision, help=summary)
    listing.add_argument("--changed", action="store_true", help="with --dry-run: only those that would change sides")
    listing.add_argument("--sidecars", action="store_true", help="print their sidecars too")

    explain = command("explain", "say why a photo is kept or archived", library=False)
    explain.add_argument("photo", type=_path, metavar="PHOTO", help="its path, also from the top of the library")
    search = command("search", "find photos by a text, or by another photo", library=False)
    search.add_argument("text", nargs="*", type=_text, metavar="TEXT", help="what they show, in English, or who")
    search.add_argument("--like", type=_path, metavar="PHOTO", help="any photo, in the library or not")
    search.add_argument("--kept", action="store_true", help="search only the kept photos")
    search.add_argument("--limit", type=_count, default=15, metavar="N", help="how many to print (default: 15)")
    report = command("report", "write a page on which to review the decisions")
    report.add_argument("--output", type=_path, metavar="DIR", help="default: report in the state folder")
    for sub in (explain, search):
        sub.add_argument("--library", type=_path, metavar="LIBRARY", help="default: the config's library")
    for sub in (listing, search):
        sub.add_argument("-0", "--null", action="store_true", help="end each path with a NUL byte, for xargs -0")
    for sub in (listing, explain, search, report):
        sub.add_argument("--dry-run", action="store_true", help="go by what the last dry run decided")

    fit = command("fit", "fit the interest head for the configured model", library=False)
    fit.add_argument("dataset", type=_path, metavar="DATASET", help="a COCO-format folder, or its instances file")
    fit.add_argument(
        "--phrases", action="store_true", help="also fit appeal and the shortlist for phrases, with SigLIP"
    )
    fit.add_argument("--output", type=_path, metavar="FILE", help="write the head here instead of installing it")
    return parser
