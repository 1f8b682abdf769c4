"""Says what has happened to a shot since its decision. The words go on from "it" or from a photo's name."""

from rics_plugin.core.marks import ALWAYS_ARCHIVE, Kind, holding, name_kinds, unpack_holdings
from rics_plugin.store.ledger import Entry

GONE, CHANGED = "is gone", "has been changed or replaced"


def news_of_archived(was: Entry, now: Entry) -> str | None:
    """Anything that could speak for keeping it."""
    if _has_other_raw(was, now):
        return CHANGED
    if now.pin > 0 >= was.pin:
        return f"has been pinned by {now.pin_cause}"
    if now.pin > was.pin:
        return f"has lost the tag {ALWAYS_ARCHIVE}"
    # Having a date comes with the content, and older ledgers do not record it.
    if gained := name_kinds(unpack_holdings(now.holds) - unpack_holdings(was.holds) - {holding(Kind.DATE)}, ", "):
        return f"has gained something ({gained})"
    if now.rating > was.rating or now.pick > was.pick or now.edited > was.edited:
        return "has been rated or edited"
    return None


def news_of_keeper(was: Entry, now: Entry, archived: Entry) -> str | None:
    """Anything that keeps it from standing in for `archived`."""
    if _has_other_raw(was, now):
        return CHANGED
    if now.pin < 0:
        return f"has been tagged {ALWAYS_ARCHIVE}"
    if now.rating < 0 <= was.rating or now.pick < 0 <= was.pick:
        return "has been rejected"
    if lost := (unpack_holdings(was.holds) - unpack_holdings(now.holds)) & unpack_holdings(archived.holds):
        return f"has lost something that both held ({name_kinds(lost, ', ')})"
    return None


def _has_other_raw(was: Entry, now: Entry) -> bool:
    return was.raw_stamp not in (0, now.raw_stamp)  # older ledgers have none
