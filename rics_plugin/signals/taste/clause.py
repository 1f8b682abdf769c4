"""The forms that a clause can take. Every word must find its place in one, so an unknown wording is never misread."""

import re
from collections.abc import Sequence
from contextlib import suppress
from enum import Enum, auto
from functools import cache
from itertools import product
from typing import NamedTuple

from rics_plugin.signals.taste.idioms import AROUND
from rics_plugin.signals.taste.lexicon import Role
from rics_plugin.signals.taste.subject import Subject, read_subject
from rics_plugin.signals.taste.words import Cursor, UnsureError, Word, holds, require, spellings

LIKED, TOLERATED, DEMOTED, DISLIKED = 0.7, 0.3, -0.3, -0.7
_ADVERBS = (Role.DEGREE, Role.ONLY, Role.ECHO)
_LONGEST_IDIOM, _LONGEST_CLAUSE = 10, 40  # words
_NO_SUBJECT = Subject(())


class Form(Enum):
    LEADING = auto()  # "I love dogs"
    TERSE = auto()  # "no dogs"
    TRAILING = auto()  # "dogs are great"
    CONTRARY = auto()  # "except dogs"
    BARE = auto()  # "dogs"
    MENTION = auto()  # "I have two dogs"


class Clause(NamedTuple):
    form: Form
    subject: Subject
    score: float = 0.0
    marks: Sequence[Word] = ()  # the words outside the subject

    @property
    def is_negated(self) -> bool:
        return holds(self.marks, Role.NOT, Role.DREAD)


def read_clause(words: Sequence[Word]) -> Clause:
    require(len(words) <= _LONGEST_CLAUSE)
    for form in (_idiom_around, _feeling, _action, _amount, _finding, _judgement, _contrary, _mention, _bare):
        cursor = Cursor(words)
        with suppress(UnsureError):
            clause = form(cursor)
            require(not cursor.rest)
            return clause
    raise UnsureError


def _opening(cursor: Cursor, *until: Role) -> list[Word]:
    """Takes "I really do not", and returns it."""
    start = cursor.place
    while not cursor.sees(*until) and cursor.take(*_ADVERBS):
        pass
    cursor.take(Role.SPEAKER)
    while not cursor.sees(*until) and cursor.take(Role.HELPER, Role.NOT, *_ADVERBS):
        pass
    return list(cursor.taken[start:])


def _object(cursor: Cursor) -> Subject:
    return read_subject(cursor) if cursor.rest and not _only_adverbs(cursor.rest) else _NO_SUBJECT


def _only_adverbs(words: Sequence[Word]) -> bool:
    return all(word.can(*_ADVERBS) for word in words)


def _graded(score: float, marks: Sequence[Word]) -> float:
    degrees = [word.roles[Role.DEGREE] for word in marks if word.can(Role.DEGREE)]
    if min(degrees, default=1) < 1:
        require(not holds(marks, Role.ONLY))  # "I only like them a little"
        return score / 2
    return score / abs(score) if max(degrees, default=1) > 1 and abs(score) >= LIKED else score


def _settled(score: float, marks: Sequence[Word], denied: float = TOLERATED) -> float:
    """With the negation and the degree in `marks`. `denied` is what a negated dislike comes to."""
    require(score)
    negations = [word for word in marks if word.can(Role.NOT, Role.DREAD)]
    if not negations:
        return _graded(score, marks)
    # "I don't just like them", "I don't like them a little", "I never don't like them"
    require(len(negations) == 1 and _graded(1, marks) == 1)
    require(not holds(marks[marks.index(negations[0]) :], Role.ONLY))
    require(not any(word.text in ("most", "the most", "best", "more than anything") for word in marks))
    is_total = any(word.text.startswith("never") or word.text.endswith("at all") for word in marks)
    return denied if score < 0 else -1.0 if is_total else DISLIKED


def _directed(cursor: Cursor, score: float, marks: list[Word], denied: float = TOLERATED) -> Clause:
    """Reads what follows a verb with that score."""
    is_negated = holds(marks, Role.NOT, Role.DREAD)
    marks += cursor.take_all(Role.ONLY, Role.MOSTLY)
    if amount := cursor.score(Role.AMOUNT):
        require(score >= LIKED and not is_negated)
        score = amount if amount < 0 else score
    subject = _object(cursor)
    require(not (is_negated and score > 0 and subject.is_all) and (subject.words or amount >= 0))
    if holds(marks, Role.WANT) and (fate := cursor.score(Role.FATE)):
        require(not amount)
        score, denied = fate, 1.0
    marks += cursor.take_all(*_ADVERBS)
    return Clause(Form.LEADING, subject, _settled(score, marks, denied), marks)


@cache
def _surroundings() -> dict[tuple[str, str], float]:
    return {
        (" ".join(before), " ".join(after)): score
        for score, pairs in AROUND.items()
        for pair in pairs
        for before, after in product(*map(spellings, pair))
    }


def _idiom_around(cursor: Cursor) -> Clause:
    """As in "leave the dogs alone"."""
    cursor.take(Role.SPEAKER)
    words, texts = cursor.rest, [word.text for word in cursor.rest]
    for start, end in product(range(_LONGEST_IDIOM, 0, -1), range(-_LONGEST_IDIOM, 0)):
        before = " ".join(texts[:start])
        for spelling in (before, before.removeprefix("would ")):
            if score := _surroundings().get((spelling, " ".join(texts[end:]))):
                subject = read_subject(inner := Cursor(words[start:end]))
                require(not inner.rest)
                cursor.place = len(cursor.words)
                return Clause(Form.TERSE, subject, score)
    raise UnsureError


def _feeling(cursor: Cursor) -> Clause:
    """As in "I don't like taking photos of cars"."""
    marks = _opening(cursor, Role.FEELING, Role.IDIOM, Role.WANT)
    if score := cursor.score(Role.IDIOM):
        require(not holds(marks, Role.NOT))
    else:
        score = cursor.score(Role.FEELING) or (LIKED if cursor.take(Role.WANT) else 0.0)
        require(score)
        score = 1.0 if cursor.taken[-1].text == "would love" else score
    # Of the verb only its part in the grammar counts, since "not mind" or "hate to" is no negation here.
    verb = cursor.taken[-1]
    marks.append(verb._replace(roles={role: 0.0 for role in (Role.WANT, Role.FEELING) if verb.can(role)}))
    cursor.take(Role.VIEWING)
    return _directed(cursor, score, marks)


def _action(cursor: Cursor) -> Clause:
    """As in "never delete the kids" and "I would hate to lose them"."""
    marks = _opening(cursor, Role.WISH, Role.DREAD, Role.PERMIT)
    if cursor.take(Role.PERMIT):
        cursor.take_all(*_ADVERBS)
        score = DISLIKED if cursor.take(Role.DISPOSING) else cursor.score(Role.ACTION)
        require(score < 0 and not holds(marks, Role.NOT))
        return _directed(cursor, score, marks)
    wish = cursor.take(Role.WISH, Role.DREAD)
    marks += [wish._replace(roles={Role.DREAD: 0.0})] if wish and wish.can(Role.DREAD) else []
    marks += cursor.take_all(Role.NOT, *_ADVERBS)
    if score := cursor.score(Role.ACTION):
        verb = cursor.taken[-1]
        # "I always lose them" is a complaint.
        require(verb.text != "lose" or wish or not holds(marks, Role.SPEAKER))
    elif wish and wish.can(Role.DREAD) and cursor.take(Role.DISPOSING):
        score = DISLIKED
    else:
        view = cursor.take(Role.VIEW)
        require(view and (wish or view.text.startswith(("show", "give"))))
        score = LIKED
    return _directed(cursor, score, marks, denied=1.0)


def _amount(cursor: Cursor) -> Clause:
    """As in "no screenshots"."""
    marks = [] if cursor.sees(Role.AMOUNT) else cursor.take_all(*_ADVERBS)
    score, subject = cursor.score(Role.AMOUNT), _object(cursor)
    require(not subject.words or subject.is_noun)
    marks += cursor.take_all(*_ADVERBS)
    return Clause(Form.TERSE, subject, _settled(score, marks), marks)


def _finding(cursor: Cursor) -> Clause:
    """As in "I find cars boring"."""
    marks = _opening(cursor)
    require(holds(marks, Role.SPEAKER) and cursor.take(Role.FIND))
    subject = read_subject(cursor)
    marks += cursor.take_all(*_ADVERBS)
    return Clause(Form.LEADING, subject, _settled(cursor.score(Role.QUALITY), marks), marks)


def _judgement(cursor: Cursor) -> Clause:
    """As in "cars are boring", "cars I hate" and "no thanks"."""
    subject, ahead = _NO_SUBJECT, Cursor(cursor.words)
    with suppress(UnsureError):
        ahead.take(Role.ECHO)
        found = read_subject(ahead)
        require(ahead.rest)
        subject, cursor.place = found, ahead.place
    if holds(cursor.rest[:1], Role.IS) and holds(cursor.rest[1:2], Role.THOSE_THAT):  # "dogs are what I like"
        cursor.place += 2
        require(cursor.sees(Role.SPEAKER))
    if subject.words and cursor.sees(Role.SPEAKER):
        clause = read_clause(cursor.rest)
        require(clause.form is Form.LEADING and not clause.subject.words and not subject.is_all)
        cursor.place = len(cursor.words)
        return clause._replace(form=Form.TRAILING, subject=subject)
    require(not subject.words or subject.is_noun or cursor.sees(Role.IS, Role.SHALL))  # "heck no"
    score, marks = _predicate(cursor, is_alone=not cursor.place)
    require(not (subject.is_all and holds(marks, Role.NOT)))
    return Clause(Form.TRAILING, subject, score, marks)


def _predicate(cursor: Cursor, is_alone: bool) -> tuple[float, list[Word]]:
    if len(cursor.rest) == 1 and (answer := cursor.score(Role.ANSWER)):
        return answer, []
    marks = cursor.take_all(*_ADVERBS)
    denied = TOLERATED
    if shall := cursor.take(Role.SHALL):
        marks += cursor.take_all(Role.NOT, Role.ALL, *_ADVERBS)
        be = cursor.take(Role.OTHER)
        score, denied = cursor.score(Role.FATE), 1.0
        require(be and be.text == "be" and not (shall.text in ("can", "may") and cursor.taken[-1].text == "lost"))
    elif cursor.take(Role.IS) or (is_alone and holds(cursor.rest[-1:], Role.QUALITY, Role.PRAISE)):
        while not cursor.sees(Role.QUALITY, Role.PRAISE) and (word := cursor.take(Role.NOT, Role.ALL, *_ADVERBS)):
            marks.append(word)
        require(not (holds(marks, Role.NOT) and (cursor.sees(Role.PRAISE) or holds(marks, Role.ALL))))
        score = cursor.score(Role.QUALITY, Role.PRAISE)
        if score and re.search("favou?rite$", cursor.taken[-1].text):  # "cats are my favourite animals"
            cursor.take(Role.THING, Role.PICTURES)
    else:
        marks += cursor.take_all(Role.HELPER, Role.NOT, *_ADVERBS)
        require(not (holds(marks, Role.NOT) and cursor.sees(Role.VERDICT)))
        require(not (is_alone and cursor.sees(Role.THING)))
        score = cursor.score(Role.EFFECT, Role.VERDICT)
    marks += cursor.take_all(*_ADVERBS)
    return _settled(score, marks, denied), marks


def _contrary(cursor: Cursor) -> Clause:
    """As in "except cats", and the end of "dogs are fun, cats are not"."""
    marks = cursor.take_all(Role.NOT, Role.EXCEPT)
    subject = read_subject(cursor)
    if not marks and cursor.take(Role.IS):
        marks = cursor.take_all(Role.NOT)
    require(len(marks) == 1 and marks[0].text not in ("hardly", "rarely") and subject.words and subject.is_noun)
    require(not subject.is_all and (subject.is_known or marks[0].text != "without"))
    cursor.take_all(Role.ECHO)
    return Clause(Form.CONTRARY, subject, marks=marks)


def _mention(cursor: Cursor) -> Clause:
    cursor.take(Role.SPEAKER)
    require(cursor.take(Role.HAVE))
    cursor.take(Role.COUNT)
    subject = read_subject(cursor)
    require(subject.words and not subject.is_reversed)
    return Clause(Form.MENTION, subject)


def _bare(cursor: Cursor) -> Clause:
    marks = cursor.take_all(*_ADVERBS)
    subject = read_subject(cursor)
    require(subject.words)
    return Clause(Form.BARE, subject, marks=marks + cursor.take_all(*_ADVERBS))
