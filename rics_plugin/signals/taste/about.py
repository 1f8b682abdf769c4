"""Reads likes, dislikes and their strengths out of a few sentences of English, where their meaning is sure.

A passage that cannot be read has no effect. Nor have those around it whose meaning it could change.
"""

import re
from collections.abc import Container, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, groupby
from typing import NamedTuple

from rics_plugin.models.categories import singulars
from rics_plugin.signals.taste.clause import LIKED, Form, read_clause
from rics_plugin.signals.taste.lexicon import AFTERTHOUGHT, REMARK, SCORED, Role
from rics_plugin.signals.taste.lists import Item, Lists, Opinion
from rics_plugin.signals.taste.passages import Passage, passages, pieces
from rics_plugin.signals.taste.subject import Subject
from rics_plugin.signals.taste.words import UnsureError, Word, holds, require

_HEADING_OPENERS = ("things", "stuff", "what", "photos", "pictures", "that")
_OPINIONS = [role for role in SCORED if role is not Role.DEGREE]


class Unread(NamedTuple):
    text: str
    subjects: list[str]  # a guess at what it is about


class Reading(NamedTuple):
    scores: dict[str, float]
    unread: list[Unread]


@dataclass(eq=False)
class _Entry:
    passage: Passage
    is_read: bool = False
    scores: list[tuple[Subject, float]] = field(default_factory=list)
    waiting: Sequence[Item] = ()  # subjects without an opinion
    opinion: Opinion | None = None  # the last one in it


def read_about(text: str, names: Container[str] = ()) -> Reading:
    """`names` are the words in the names of the library's people."""
    entries = _read_in_turn(list(passages(text, names)))
    _like_bare_lists(entries)
    _spread_doubt(entries)
    _drop_contradictions(entries)
    scores = {subject.text: round(score, 2) for entry in entries if entry.is_read for subject, score in entry.scores}
    left_out = [entry.passage for entry in entries if not entry.is_read and not _is_mere_reason(entry.passage)]
    return Reading(scores, [Unread(passage.text, _guess_subjects(passage.words)) for passage in left_out])


def _read_in_turn(found: Sequence[Passage]) -> list[_Entry]:
    entries: list[_Entry] = []
    heading: _Entry | None = None
    for passage in found:
        if heading and (passage.is_heading or passage.paragraph != heading.passage.paragraph):
            heading = None
        entry = _Entry(passage)
        try:
            _read(entry, entries, heading)
            entry.is_read = True
        except UnsureError:
            # What follows may stand under it: it could be a heading without a colon.
            is_item = passage.is_bullet and not holds(passage.words, *SCORED)
            heading = entry if heading and not is_item else heading
        if passage.is_heading:
            heading = entry
        elif heading and heading.is_read and entry.opinion != heading.opinion and not passage.is_bullet:
            heading = None
        entries.append(entry)
    return entries


def _read(entry: _Entry, earlier: Sequence[_Entry], heading: _Entry | None) -> None:
    passage, before = entry.passage, earlier[-1] if earlier else None
    require(not passage.follows(Role.BECAUSE) and (not heading or heading.is_read))
    if passage.is_heading:
        clause = read_clause(list(dropwhile(lambda word: word.text in _HEADING_OPENERS, passage.words)))
        require(clause.score and not clause.subject.words and not clause.subject.is_pronoun)
        entry.opinion = Opinion(clause._replace(form=Form.LEADING), clause.score)
        return
    is_contrast = passage.follows(Role.BUT)
    is_led = bool(heading) and not passage.turn
    opinion = heading.opinion if heading and is_led else before.opinion if before else None
    lists = Lists(opinion, before.waiting if before else (), is_first=not before)
    lists.read(list(pieces(passage.words)), is_led)
    if is_led and opinion and lists.opinion != opinion:  # "Dislikes: - no people"
        require(holds(passage.words, Role.SPEAKER) or (lists.opinion and opinion.score > 0))
    if passage.is_question:
        require(not lists.scores or passage.words[0].can(Role.RHETORICAL))
    inherited = 0 if lists.has_answered or not before else len(before.waiting)
    require(not (is_contrast and lists.waiting[inherited:] and lists.scores))
    if lists.has_answered and before:
        # "Memes. Receipts. Delete them" does not say how far back it reaches.
        require(len(earlier) < 2 or not earlier[-2].waiting or before.passage.is_question)
        before.waiting = ()
    entry.scores, entry.waiting = lists.scores, lists.waiting[inherited:]
    entry.opinion = lists.opinion if lists.scores or not entry.waiting else None


def _like_bare_lists(entries: Sequence[_Entry]) -> None:
    """Subjects without any opinion are liked, unless something else in the text could mean otherwise."""
    place, is_all_read = 0, all(entry.is_read for entry in entries)
    for is_waiting, group in groupby(entries, lambda entry: bool(entry.waiting)):
        run = list(group)
        before = entries[max(place - 1, 0) : place]
        place += len(run)
        if not is_waiting:
            continue
        try:
            require(is_all_read)
            for entry in run:
                for item in entry.waiting:
                    entry.scores.append((item.clause.subject, _bare_score(item, entry, before, len(entries))))
        except UnsureError:
            for entry in run:
                entry.is_read = False


def _bare_score(item: Item, entry: _Entry, before: Sequence[_Entry], passages_in_all: int) -> float:
    passage, clause = entry.passage, item.clause
    require(clause.form is Form.BARE and not passage.is_question)
    if not clause.subject.is_known:  # it may be a heading or a groan: "Negatives: cars", "cars, bleh"
        is_listed = (len(entry.waiting) > 1 or passages_in_all == 1) and not holds(passage.words, Role.COLON)
        is_joined = len(clause.subject.words) == 1 and holds(item.joints, Role.AND)
        require(is_listed and (clause.subject.is_noun or is_joined))
    require(passage.words[0].text != "+" and not passage.turn and not holds(clause.subject.words, Role.FLAW))
    score = clause.subject.scored(LIKED)
    # "I hate cars. Trucks." and "Dogs are great, cats" could go on in either sense.
    require(all(other.scores and min(score for _, score in other.scores) >= LIKED for other in before))
    require(not entry.opinion or not entry.waiting[0].joints)
    require(score < 0 or not holds(clause.subject.words, Role.CLUTTER) or passages_in_all == 1)
    first = entry.waiting[0]  # "anything but cars or trucks"
    return score if item is first else clause.subject.scored(first.clause.subject.scored(LIKED))


def _spread_doubt(entries: Sequence[_Entry]) -> None:
    """From the passages that were not understood to those that they could qualify or take back."""
    sentences = {number: list(own) for number, own in groupby(entries, lambda entry: entry.passage.sentence)}
    for place, entry in enumerate(entries):
        if entry.is_read or entry.scores or any(item.clause.form is Form.BARE for item in entry.waiting):
            continue
        doubtful, own = entry.passage, sentences[entry.passage.sentence]
        earlier, later = own[: own.index(entry)], own[own.index(entry) + 1 :]
        if place and not (doubtful.is_bullet or doubtful.is_heading):
            for other in earlier or sentences[entries[place - 1].passage.sentence]:
                other.is_read = other.is_read and not takes_back(doubtful, other.passage, other.scores)
        framed = later if frames_its_sentence(doubtful) else []
        if frames_the_next(doubtful) and place + 1 < len(entries):
            framed = later or sentences[entries[place + 1].passage.sentence]
        for other in framed:
            other.is_read = False


def _drop_contradictions(entries: Sequence[_Entry]) -> None:
    signs: dict[str, set[bool]] = {}
    judged = [(entry, subject, score) for entry in entries if entry.is_read for subject, score in entry.scores]
    for _, subject, score in judged:
        for form in (subject.text, *singulars(subject.text)):
            signs.setdefault(form, set()).add(score > 0)
    for entry, subject, _ in judged:
        if any(len(signs[form]) > 1 for form in (subject.text, *singulars(subject.text))):
            entry.is_read = False


def _is_mere_reason(passage: Passage) -> bool:
    return passage.follows(Role.BECAUSE) and not holds(passage.words, Role.THING)


def _guess_subjects(words: Sequence[Word]) -> list[str]:
    runs = groupby(words, lambda word: word.can(Role.THING, Role.TRAIT, Role.NAME))
    groups = [list(run) for is_subject, run in runs if is_subject]
    known = [" ".join(word.text for word in run) for run in groups if holds(run, Role.THING, Role.NAME)]
    return list(dict.fromkeys(known or [word.text for word in words if word.can(Role.PLURAL)]))


def takes_back(doubtful: Passage, earlier: Passage, scores: Sequence[tuple[Subject, float]]) -> bool:
    """It could, unless it is about something else, or is a plain remark that points the same way."""
    words = doubtful.words
    if holds(words, Role.RETRACTION) or _begins(doubtful, AFTERTHOUGHT):
        return True
    is_threat = doubtful.follows(Role.AND) and not holds(earlier.words, Role.SPEAKER, Role.IS)  # "Lose them and ..."
    if doubtful.sentence == earlier.sentence and (is_threat or holds(words, Role.FRAME)):
        return True
    refers_back = holds(words, Role.THEM) or any(_nouns(subject.words) & _nouns(words) for subject, _ in scores)
    if holds(words, Role.THING, Role.THE_REST) and not refers_back:
        return False
    if not _is_remark(doubtful) or doubtful.follows(Role.BUT) or holds(words, Role.NOT):
        return True
    opinions = [word.roles[role] for word in words for role in _OPINIONS if role in word.roles]
    return any(opinion * score < 0 for opinion in opinions for _, score in scores)


def frames_its_sentence(doubtful: Passage) -> bool:
    """As "if I were mad" does, and "I am a birder" does not."""
    is_statement = _is_remark(doubtful) or holds(doubtful.words[:1], Role.SPEAKER, Role.THE, Role.THING)
    return holds(doubtful.words, Role.FRAME, Role.COLON) or not is_statement


def frames_the_next(doubtful: Passage) -> bool:
    """As "the following is a lie" does."""
    return holds(doubtful.words, Role.RETRACTION) and not holds(doubtful.words, Role.THING)


def _begins(passage: Passage, pattern: str) -> bool:
    return bool(re.match(rf"(?:{pattern})\b", " ".join(word.text for word in passage.words)))


def _is_remark(passage: Passage) -> bool:
    return passage.follows(Role.BECAUSE) or _begins(passage, REMARK)


def _nouns(words: Sequence[Word]) -> set[str]:
    nouns = [word.text for word in words if word.can(Role.THING, Role.NAME, Role.PLURAL)]
    return {form for noun in nouns for form in (noun, *singulars(noun))}
