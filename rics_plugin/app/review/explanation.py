"""Why a photo is kept or archived, as data and in words. `explain` and the page share the sentences."""

import os
from collections.abc import Callable
from typing import Any

import numpy as np

from rics_plugin.app.review.outcome import Outcome, describe
from rics_plugin.app.review.ranking import Ranking
from rics_plugin.app.review.remarks import Remarks
from rics_plugin.core.arrays import Ints
from rics_plugin.core.marks import Kind
from rics_plugin.grouping.clocks import find_events
from rics_plugin.grouping.relations import SETS, Relation, WonBy
from rics_plugin.library.shots import RAW
from rics_plugin.signals.base import favour_of
from rics_plugin.signals.glance import Glance
from rics_plugin.store.ledger import Correction, Entry, Ledger, Reason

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
    Kind.GROUP: "the lead of a group",
    Kind.MEMO: "a voice memo",
    Kind.TITLE: "a title",
    Kind.CAPTION: "a caption",
    Kind.NAME: "names",
    Kind.KEYWORD: "keywords",
    Kind.ALBUM: "a place in an album",
    Kind.SET_DATE: "a date that you set",
    Kind.POSITION: "a position",
    Kind.DATE: "a date",
}
_WON_BY = {
    WonBy.SIZE: "it has more pixels",
    WonBy.SHARPNESS: "it is sharper",
    WonBy.EXPOSURE: "it is better exposed",
    WonBy.DESCENT: "this one was made from it",
    WonBy.HOLDINGS: "it holds all that this one does, and more",
    WonBy.FILING: "it is filed in a better place",
    WonBy.KEPT_FIRST: "it is as good, and was kept first",
    WonBy.INTACT: "this one is damaged",
    WonBy.EYES: "this one has eyes closed",
    WonBy.EXPRESSION: "it has the better expression",
    WonBy.FACE: "its faces are clearer",
}
_LISTED_AT_MOST = 20


def causes(ledger: Ledger, rows: Ints, budget: str, name: Callable[[str], str] = str) -> list[str]:
    """A sentence for each of `rows`. `name` says what to call another photo, from its path."""
    pinned = ledger[(ledger.pin > 0) & (ledger.bundle != 0)]
    partners = dict(zip(pinned.bundle[::-1].tolist(), map(name, pinned.paths[::-1]), strict=True))
    sentences = {
        Reason.PINNED: "It is pinned by {}.",
        Reason.OVERRIDE: "That is the order of {}.",
        Reason.DISTINCT: "Only repeats are archived, since "
        + ("keep is auto." if budget == "auto" else f"your pins fill keep: {budget}."),
        Reason.CHOSEN: f"It is among the photos that together hold the most information under keep: {budget}.",
        Reason.REPEAT: "A photo that is kept covers it.",
        Reason.BUDGET: f"Under keep: {budget}, other photos add more.",
    }
    columns = (column[rows].tolist() for column in (ledger.reason, ledger.pin_cause, ledger.bundle))
    return [
        f"It is kept with {partners[bundle]}, which is pinned."
        if reason == Reason.CHOSEN and bundle in partners
        else sentences[reason].format(pin_cause)
        for reason, pin_cause, bundle in zip(*columns, strict=True)
    ]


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
    *others, last = [_HELD[Kind(kind)] for kind in shot.holds_more.split()] or [""]
    held = f"{', '.join(others)} and {last}" if others else last
    reasons = (
        (held and shot.relation == Relation.TAKE, f"you have worked on this one: it has {held}"),
        (held, f"this one has {held} that the other lacks"),
        (shot.pin > 0, "this one is pinned"),
        (shot.relation == Relation.TAKE, "a version or a copy of this one stays"),
        (shot.won_by == WonBy.INTACT, "one of the two is damaged, or could not be read in full"),
    )
    return next((words for holds, words in reasons if holds), "either may have been made from the other")


def why_it_won(winner: Entry, loser: Entry) -> str:
    """Goes on from "which won because"."""
    if loser.gone:
        return "this one has left the library"
    reasons = {
        WonBy.OPINION: _opinion(winner, loser),
        WonBy.ORIGIN: "it is a RAW" if winner.origin == RAW > loser.origin else "it is closer to the camera's own file",
        WonBy.FILE: "it has more pixels" if winner.pixels > loser.pixels else "it is as good, and holds as much detail",
    }
    return (_WON_BY | reasons).get(WonBy(loser.won_by), "they are alike, and its name is the plainer or the first")


def _opinion(winner: Entry, loser: Entry) -> str:
    reasons = (
        (loser.pin < 0, "you tagged this one to be archived"),
        (loser.is_link > winner.is_link, "this one is only a link"),
        (-1 in (loser.rating, loser.pick), "you rejected this one"),
    )
    return next((words for holds, words in reasons if holds), "it is pinned")


def explain(outcome: Outcome, row: int) -> dict[str, Any]:
    """`row` is in the ledger."""
    ledger, choice, own = outcome.ledger, outcome.choice, outcome.ledger[row : row + 1]
    entry, other = ledger.entry(row), ledger.rows_of(own.related)[0]
    related = ledger.entry(other) if other >= 0 else None
    winner = related if entry.leader != entry.id else None
    company = ledger[(ledger.bundle == entry.bundle) & (ledger.bundle != 0) & (ledger.id != entry.id)]
    in_set = np.isin(company.relation, SETS) & (entry.relation in SETS)
    matching = outcome.matches[outcome.shots.id == entry.id].any(axis=0)
    dependants = ledger[ledger.stand_in == entry.id]
    dependants = dependants[np.argsort(-dependants.similarity, kind="stable")]
    events, remarks = find_events(ledger.taken), Remarks(outcome, row)
    return describe(own, ledger)[0] | {
        "dry_run": outcome.is_dry_run,
        "budget": choice.budget,
        "moved_away": entry.gone,
        "pinned_by": entry.pin_cause or None,
        "repeat_of": winner and winner.path,
        "why_it_won": winner and why_it_won(winner, entry),
        "relation": relation_name(entry.relation),
        "related_to": related and related.path,
        "relation_in_words": in_a_sentence(entry, related, related.path if related else "") or None,
        "holds_more": entry.holds_more.split(),
        "set": company[in_set].paths,
        "decided_with": company.paths,
        "versions": company[(company.related == entry.id) & (company.relation == Relation.VERSION)].paths,
        "pinned_with": next(iter(company[company.pin > 0].paths), None),
        "on_top": entry.correction == Correction.ON_TOP and choice.budget != "auto",
        "only_keeper_of_event": bool(entry.kept and events[row] >= 0 and ledger.kept[events == events[row]].sum() == 1),
        "accident": bool(favour_of(own, outcome.catalogue.measurements, [Glance()])[0] < 0.5),
        "rejected": bool(own.rejected[0]),
        "only_keeper_of_folder": remarks.is_only_keeper_of_folder,
        "people": entry.names.splitlines(),
        "only_keeper_of_people": remarks.people_only_here,
        "remarks": list(remarks),
        "interests": [
            {"text": interest["text"], "score": interest["score"]}
            for interest, matches in zip(choice.interests, matching, strict=True)
            if matches
        ],
        "popularity": round(entry.popularity, 2),
        "rank": None if entry.gone else int(Ranking(outcome).ranks[row]),
        "photos": len(ledger.present),
        "keep": int(ledger.present.kept.sum()),
        "stands_in_for": [
            {name: shot[name] for name in ("path", "reason", "similarity")} | {"moved_away": gone}
            for shot, gone in zip(describe(dependants, ledger), dependants.gone.tolist(), strict=True)
        ],
    }


def in_words(found: dict[str, Any], outcome: Outcome, row: int) -> list[str]:
    is_kept = found["decision"] == "keep"
    verdict = f"{'would be' if found['dry_run'] else 'was' if found['moved_away'] else 'is'} "
    lines = [f"{found['path']} {verdict}{'kept' if is_kept else 'archived'}."]
    lines += causes(outcome.ledger, np.array([row]), found["budget"])
    if found["moved_away"]:
        lines.append("It has left the library since.")
    if others := found["files"][1:]:
        lines.append(f"It is one shot with {', '.join(map(os.path.basename, others))}.")
    lines += filter(None, [found["relation_in_words"]])
    lines += [f"{path} is another version of it." for path in found["versions"][:_LISTED_AT_MOST]]
    if company := found["decided_with"]:
        more = f" and {len(company) - _LISTED_AT_MOST:,} more" * (len(company) > _LISTED_AT_MOST)
        names = (os.path.relpath(path, os.path.dirname(found["path"])) for path in company[:_LISTED_AT_MOST])
        lines.append(f"A budget keeps or archives it as one with {', '.join(names)}{more}.")
    lines += ["That was found after the choice was made, so it is kept on top of the budget."] * found["on_top"]
    lines += ["It is the one photo kept of its event."] * found["only_keeper_of_event"]
    lines += found["remarks"]
    lines += ["You rejected it, so it ranks last."] * found["rejected"]
    lines += ["It looks black, blank or blurred all over, so it ranks low."] * found["accident"]
    for sign, words in ((1, "more"), (-1, "less")):
        if texts := [interest["text"] for interest in found["interests"] if interest["score"] * sign > 0]:
            lines.append(f"It matches what you want {words} of: {', '.join(texts)}.")
    if outcome.choice.interests and outcome.stored_matches and not found["interests"]:
        lines.append("It matches none of your interests.")
    if found["rank"]:
        lines.append(f"Its rank is {found['rank']:,} of {found['photos']:,}, and the first {found['keep']:,} are kept.")
    lines += _dependants(found) if is_kept else [_stand_in(found)]
    return lines[:1] + [f"  {line}" for line in lines[1:]]


def _stand_in(found: dict[str, Any]) -> str:
    if not found["stand_in"]:
        return "No kept photo stands in for it."
    lead = "It has no close stand-in. The nearest keeper is" if found["no_stand_in"] else "Its stand-in is"
    return f"{lead} {found['stand_in']} (similarity {found['similarity']:.2f})."


def _dependants(found: dict[str, Any]) -> list[str]:
    if not (shots := found["stands_in_for"]):
        return ["It stands in for no other photo."]
    lines = [f"It stands in for {len(shots):,} photo{'s' * (len(shots) > 1)}, by similarity:"]
    for shot in shots[:_LISTED_AT_MOST]:
        remark = " (moved away)" if shot["moved_away"] else " (a repeat)" if shot["reason"] == "repeat" else ""
        lines.append(f"  {shot['similarity']:.2f}  {shot['path']}{remark}")
    return lines + [f"  and {len(shots) - _LISTED_AT_MOST:,} more, which --json lists"] * (len(shots) > _LISTED_AT_MOST)
