"""The outcome of a pass as plain data, which is printed, stored for `status`, and given as JSON."""

from collections.abc import Mapping
from datetime import datetime
from typing import Any

from rics_plugin.app.passes.apply import Writes
from rics_plugin.app.passes.measure import Index
from rics_plugin.app.passes.options import Options
from rics_plugin.app.passes.publish import Contact
from rics_plugin.config import Settings
from rics_plugin.core.budget import format_size
from rics_plugin.store.ledger import Correction, Ledger, Reason
from rics_plugin.store.records import Basis


def summarise_pass(
    settings: Settings,
    index: Index,
    unlisted: Mapping[str, str],
    embedded: int,
    ledger: Ledger,
    basis: Basis,
    writes: Writes,
    contact: Contact,
    options: Options,
) -> dict[str, Any]:
    shots, kept = ledger.present, ledger.present.kept
    pinned = int((shots.reason == Reason.PINNED).sum())
    on_top = int((shots.correction == Correction.ON_TOP).sum()) if settings.keep.kind != "auto" else 0
    problems = {
        "unreadable": index.unreadable,
        "unlisted": unlisted,
        "failed": writes.failed,
        "held_back": writes.held_back,
    }
    return {
        "library": settings.roots,
        "budget": basis.budget,
        "dry_run": options.dry_run,
        "finished": datetime.now().astimezone().isoformat(timespec="seconds"),
        "photos": len(shots),
        "embedded": embedded,
        "keep": int(kept.sum()),
        "archive": int((~kept).sum()),
        "written": writes.written,
        "pending": writes.pending,
        "unreadable": len(index.unreadable),
        "held_back": len(writes.held_back),
        "failed": len(writes.failed),
        "still_copying": len(index.changing),
        "queued": contact.queued,
        "host_error": contact.error,
        "pinned": pinned,
        "on_top": on_top,
        "over_budget": basis.over_budget,
        "repeats": int((shots.reason == Reason.REPEAT).sum()),
        "no_stand_in": int(shots.lacks_close_stand_in.sum()),
        "moved_away": basis.unseen + int((ledger.gone & ~ledger.kept).sum()),
        "keep_bytes": int(shots.size[kept].sum()),
        "archive_bytes": int(shots.size[~kept].sum()),
        "information_retained": round(basis.information_retained, 4),
        "perceived_information": basis.perceived_information,
        "sets": basis.sets,
        "interests": list(basis.interests),
        "offers": list(basis.offers),
        "notes": contact.notes + _notes(settings, basis, pinned, on_top),
        "problems": list_problems(problems),
    }


def list_problems(problems: Mapping[str, Mapping[str, str]]) -> list[dict[str, str]]:
    """From causes by path, for each kind of problem."""
    return [
        {"kind": kind, "path": path, "cause": causes[path]}
        for kind, causes in problems.items()
        for path in sorted(causes)
    ]


def _photos(count: int) -> str:
    return f"{count:,} photo{'s' * (count != 1)}"


def _notes(settings: Settings, basis: Basis, pinned: int, on_top: int) -> list[str]:
    notes = list(basis.notes)
    if basis.pins_fill_budget:
        notes.append(
            f"Your {pinned:,} pinned photos (stars, picks, always_keep) fill the budget of {basis.budget}, so only "
            "repeats are archived. Raise keep or always_keep.min_rating."
        )
    if basis.over_budget and on_top:
        excess = format_size(basis.over_budget) if settings.keep.kind == "size" else _photos(basis.over_budget)
        notes.append(
            f"The budget of {basis.budget} is exceeded by {excess}: what was pinned or mended after the choice is kept "
            f"on top of it ({_photos(on_top)}). `rics run --afresh` chooses anew, within the budget."
        )
    if settings.keep.kind == "auto" and basis.interests:
        notes.append("Your interests have no effect yet: they act only under a budget, and keep is auto.")
    if basis.unseen and settings.keep.kind == "percent":
        notes.append(
            f"This library was already tagged, with more keepers than {basis.budget}, so {basis.unseen:,} archived "
            "photos are taken to have been moved away. If none were, run `rics run --forget-moved`."
        )
    return notes
