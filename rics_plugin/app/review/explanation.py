"""Why one photo is kept or archived, as data and in words."""

import os
from typing import Any

import numpy as np

from rics_plugin.app.review.outcome import Outcome, describe
from rics_plugin.app.review.ranking import Ranking
from rics_plugin.app.review.reasons import in_a_sentence, relation_name, why_it_won
from rics_plugin.grouping.events import find_events
from rics_plugin.grouping.relations import SETS, Relation
from rics_plugin.selection.collection import soundness_of
from rics_plugin.store.ledger import Correction

_LISTED_AT_MOST = 20


def explain(outcome: Outcome, row: int) -> dict[str, Any]:
    """`row` is in the ledger."""
    ledger, basis, own = outcome.ledger, outcome.basis, outcome.ledger[row : row + 1]
    entry, other = ledger.entry(row), ledger.rows_of(own.related)[0]
    related = ledger.entry(other) if other >= 0 else None
    winner = related if entry.leader != entry.id else None
    company = ledger[(ledger.whole == entry.whole) & (ledger.whole != 0) & (ledger.id != entry.id)]
    in_set = np.isin(company.relation, SETS) & (entry.relation in SETS)
    matching = outcome.matches[outcome.shots.id == entry.id].any(axis=0)
    dependants = ledger[ledger.stand_in == entry.id]
    dependants = dependants[np.argsort(-dependants.similarity, kind="stable")]
    events = find_events(ledger.taken)
    return describe(own, ledger)[0] | {
        "dry_run": outcome.draft,
        "budget": basis.budget,
        "moved_away": entry.gone,
        "pinned_by": entry.pin_cause or None,
        "repeat_of": winner and winner.path,
        "why_it_won": winner and why_it_won(winner, entry),
        "relation": relation_name(entry.relation),
        "related_to": related and related.path,
        "relation_in_words": in_a_sentence(entry, related, related.path if related else "") or None,
        "holds_more": entry.extra.split(),
        "set": company[in_set].paths,
        "decided_with": company.paths,
        "versions": company[(company.related == entry.id) & (company.relation == Relation.VERSION)].paths,
        "pinned_with": next(iter(company[company.pin > 0].paths), None),
        "on_top": entry.correction == Correction.ON_TOP and basis.budget != "auto",
        "only_keeper_of_event": bool(entry.kept and events[row] >= 0 and ledger.kept[events == events[row]].sum() == 1),
        "accident": bool(soundness_of(own)[0] < 0.5),
        "rejected": bool(own.rejected[0]),
        "interests": [
            {"text": interest["text"], "score": interest["score"]}
            for interest, matches in zip(basis.interests, matching, strict=True)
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


def in_words(found: dict[str, Any], has_interests: bool) -> list[str]:
    is_kept = found["decision"] == "keep"
    verdict = f"{'would be' if found['dry_run'] else 'was' if found['moved_away'] else 'is'} "
    lines = [f"{found['path']} {verdict}{'kept' if is_kept else 'archived'}.", _cause(found)]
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
    lines += ["You rejected it, so it ranks last."] * found["rejected"]
    lines += ["It looks black, blank or blurred all over, so it ranks low."] * found["accident"]
    for sign, words in ((1, "more"), (-1, "less")):
        if texts := [interest["text"] for interest in found["interests"] if interest["score"] * sign > 0]:
            lines.append(f"It matches what you want {words} of: {', '.join(texts)}.")
    if has_interests and not found["interests"]:
        lines.append("It matches none of your interests.")
    if found["rank"]:
        lines.append(f"Its rank is {found['rank']:,} of {found['photos']:,}, and the first {found['keep']:,} are kept.")
    lines += _dependants(found) if is_kept else [_stand_in(found)]
    return lines[:1] + [f"  {line}" for line in lines[1:]]


def _cause(found: dict[str, Any]) -> str:
    budget = f"keep: {found['budget']}"
    if found["reason"] == "chosen" and found["pinned_with"]:
        return f"It is kept with {found['pinned_with']}, which is pinned."
    return {
        "pinned": f"It is pinned by {found['pinned_by']}.",
        "override": f"That is the order of {found['pinned_by']}.",
        "distinct": "Only repeats are archived, "
        + ("since keep is auto." if found["budget"] == "auto" else f"since your pins fill {budget}."),
        "chosen": f"It is among the photos that together hold the most information under {budget}.",
        "repeat": "A photo that is kept covers it.",
        "budget": f"Under {budget}, other photos add more.",
    }[found["reason"]]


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
