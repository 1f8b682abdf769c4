"""Words for how a shot is related to another, and for what decided between them."""

from rics_plugin.core.holdings import Kind
from rics_plugin.grouping.relations import SETS, Edge, Relation
from rics_plugin.library.shots import RAW
from rics_plugin.store.ledger import Entry

_HELD = {
    Kind.VIDEO: "a video",
    Kind.RAW: "RAW data",
    Kind.FILE: "a further picture file",
    Kind.FRAMES: "further frames, pages or layers",
    Kind.MAP: "a depth or gain map",
    Kind.TONES: "more than 8 bits",
    Kind.EDIT: "edits",
    Kind.STARS: "stars",
    Kind.PICK: "a pick",
    Kind.LABEL: "a colour label",
    Kind.MEMO: "a voice memo",
    Kind.TITLE: "a title",
    Kind.CAPTION: "a caption",
    Kind.NAME: "names",
    Kind.KEYWORD: "keywords",
    Kind.SET_DATE: "a date that you set",
    Kind.POSITION: "a position",
    Kind.DATE: "a date",
}
_EDGES = {
    Edge.SIZE: "it has more pixels",
    Edge.SHARPNESS: "it is sharper",
    Edge.EXPOSURE: "it is better exposed",
    Edge.DESCENT: "this one was made from it",
    Edge.HOLDINGS: "it holds all that this one does, and more",
    Edge.FILING: "it is filed in a better place",
    Edge.KEPT_FIRST: "it is as good, and was kept first",
    Edge.INTACT: "this one is damaged",
}


def relation_name(relation: int) -> str | None:
    return Relation(relation).name.lower().replace("_", "-") if relation else None


def in_a_sentence(shot: Entry, related: Entry | None, name: str) -> str:
    """`name` is what to call the related shot. Empty if there is nothing to say."""
    if shot.relation in SETS:
        return f"It is a frame of a {str(relation_name(shot.relation)).replace('focus-', 'focus ')}, which stays whole."
    if not related:
        return ""
    if shot.relation == Relation.VERSION:
        if shot.named_edit > related.named_edit:
            return f"It is a version of {name}, as its name says, so neither covers the other."
        return f"It and {name} are versions: one exposure, changed on purpose. Neither covers the other."
    start = f"It is a {relation_name(shot.relation)} of {name}"
    if shot.leader != shot.id:
        return f"{start}, which won because {why_it_won(related, shot)}."
    return f"{start}, which does not cover it because {why_not_covered(shot)}."


def why_not_covered(shot: Entry) -> str:
    *others, last = [_HELD[Kind(kind)] for kind in shot.extra.split()] or [""]
    held = f"{', '.join(others)} and {last}" if others else last
    reasons = (
        (held and shot.relation == Relation.TAKE, f"you have worked on this one: it has {held}"),
        (held, f"this one has {held} that the other lacks"),
        (shot.pin > 0, "this one is pinned"),
        (shot.relation == Relation.TAKE, "a version or a copy of this one stays"),
        (shot.edge == Edge.INTACT, "one of the two is damaged, or could not be read in full"),
    )
    return next((words for holds, words in reasons if holds), "either may have been made from the other")


def why_it_won(winner: Entry, loser: Entry) -> str:
    """Goes on from "which won because"."""
    if loser.gone:
        return "this one has left the library"
    reasons = {
        Edge.OPINION: _opinion(winner, loser),
        Edge.ORIGIN: "it is a RAW" if winner.origin == RAW > loser.origin else "it is closer to the camera's own file",
        Edge.FILE: "it has more pixels" if winner.pixels > loser.pixels else "it is as good, and holds as much detail",
    }
    return (_EDGES | reasons).get(Edge(loser.edge), "they are alike, and its name is the plainer or the first")


def _opinion(winner: Entry, loser: Entry) -> str:
    reasons = (
        (loser.pin < 0, "you tagged this one to be archived"),
        (loser.is_link > winner.is_link, "this one is only a link"),
        (-1 in (loser.rating, loser.pick), "you rejected this one"),
    )
    return next((words for holds, words in reasons if holds), "it is pinned")
