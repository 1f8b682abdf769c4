"""Words for why one of some repeats won."""

from rics_plugin.library.shots import RAW
from rics_plugin.sampling.edge import Edge
from rics_plugin.store.ledger import Entry


def why_it_won(winner: Entry, loser: Entry) -> str:
    """Goes on from "which won because"."""
    if loser.gone:
        return "this one has left the library"
    return {
        Edge.OPINION: _opinion(winner, loser),
        Edge.SHARPNESS: "it is sharper",
        Edge.EXPOSURE: "it is better exposed",
    }.get(Edge(loser.edge)) or _merit(winner, loser)


def _opinion(winner: Entry, loser: Entry) -> str:
    reasons = (
        (loser.pin < 0, "you tagged this one to be archived"),
        (winner.pin > loser.pin, "it is pinned"),
        (-1 in (loser.rating, loser.pick) and -1 not in (winner.rating, winner.pick), "you rejected this one"),
        (winner.rating > loser.rating, "you gave it more stars"),
        (winner.pick > loser.pick, "you picked it"),
        (winner.edited > loser.edited, "you edited it"),
    )
    return next((words for holds, words in reasons if holds), "you marked a copy or an export of it")


def _merit(winner: Entry, loser: Entry) -> str:
    reasons = (
        (winner.origin > loser.origin, "it is a RAW" if winner.origin == RAW else "it is the camera's own file"),
        (winner.pixels > loser.pixels, "it has more pixels"),
        (winner.has_tags > loser.has_tags, "it has your tags"),
        (winner.size > loser.size, "it is as good, and its larger file holds more detail"),
        (winner.size < loser.size, "it is as good, and was kept first"),
    )
    return next(
        (words for holds, words in reasons if holds), "they are alike, and its name is the plainer or the first"
    )
