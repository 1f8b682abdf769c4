"""Reads the subject of a clause. Its words are accounted for too, since an opinion can hide among them.

An unknown word passes only where nothing but a noun can stand: "I love quokkas", but not "I love nuking memes".
"""

import re
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from rics_plugin.signals.taste.lexicon import Role
from rics_plugin.signals.taste.words import Cursor, Word, holds, require

_KNOWN = (Role.THING, Role.TRAIT, Role.FLAW, Role.PICTURES)
_TURNING_WORDS = ("fewer", "less", "zero", "never", "none", "without", "except", "minimal", "hardly", "anything")
_ADJECTIVE_ENDINGS = ("al", "ary", "ic", "ous", "ian", "ese")
_OPEN = (Role.NAME, Role.UNKNOWN)


class Subject(NamedTuple):
    words: Sequence[Word]  # none for "them"
    is_all: bool = False  # "not all dogs" is no dislike
    is_reversed: bool = False  # "everything but"
    is_pronoun: bool = False
    is_some: bool = False  # "delete some dog photos" is none either

    @property
    def text(self) -> str:
        return re.sub("'s?$", "", " ".join(word.text for word in self.words))

    @property
    def is_known(self) -> bool:
        return not holds(self.words, *_OPEN)

    @property
    def is_noun(self) -> bool:
        """Even without a verb before it. "Food stinks" and "yuck" would not be."""
        first, last = self.words[0], self.words[-1]
        if first.can(Role.UNKNOWN) and len(self.words) > 1 and not first.text.endswith(_ADJECTIVE_ENDINGS):
            return False  # it may be a verb
        if last.can(Role.UNKNOWN) and not (last.can(Role.PLURAL) and not holds(self.words[-2:-1], Role.THING)):
            return False
        return not holds(self.words[1:-1], Role.UNKNOWN)

    def scored(self, score: float) -> float:
        """The score that it gets from an opinion, if nothing in it speaks against that."""
        score = opposite(score) if self.is_reversed else score
        qualities = [word.roles[Role.QUALITY] for word in self.words if _is_quality(word)]
        require(all(quality * score > 0 for quality in qualities))
        is_clutter = holds(self.words, Role.CLUTTER)
        if len(self.words) > 1 and (score < 0) != is_clutter:  # "extra dog photos", "screenshot blockers"
            require(not (holds(self.words, Role.UNKNOWN) and holds(self.words, Role.THING)))
        if score > 0:
            # "keep memes in the cloud"
            require(not (is_clutter and (self.is_some or holds(self.words, Role.LINK, Role.SHOWING))))
            return score
        # The fault may lie with the photos and not with what they show: "bad photos of dogs", "cars in my views".
        is_flawed = bool(qualities) or (holds(self.words, Role.FLAW) and holds(self.words, Role.THING))
        require(is_clutter or not (is_flawed or self.is_some))
        require(not any(word.text in ("my", "our") for word in self.words))
        return score


def opposite(score: float) -> float:
    return 0.7 if score < 0 else -1.0 if score == 1 else -0.7


def _may_be_a_slip(word: Word) -> bool:
    """As in "I want fewr selfies"."""
    return len(word.text) < 4 or bool(get_close_matches(word.text, _TURNING_WORDS, 1, 0.75))


def _is_quality(word: Word) -> bool:
    return word.can(Role.QUALITY) and word.text.isalpha()


def read_subject(cursor: Cursor) -> Subject:
    is_reversed = bool(cursor.take(Role.ALL_BUT))
    opening = cursor.take_all(Role.ANYTHING, Role.ALL, Role.THE)
    if cursor.take(Role.THEM) or (holds(opening[-1:], Role.THEM) and not cursor.sees(*_KNOWN, *_OPEN, Role.QUALITY)):
        require(not is_reversed)
        return Subject((), holds(opening, Role.ALL), is_pronoun=True)
    _take_count(cursor, opening)
    start = cursor.place
    group = _group(cursor, is_introduced=bool(opening))
    while link := cursor.take(Role.LINK, Role.SHOWING):
        # What a link leaves from can turn the meaning round: "the lack of dogs", "a holiday from selfies".
        of_pictures = group[-1].can(Role.PICTURES)
        require(not holds(group, Role.UNKNOWN) and (of_pictures or link.text != "from" or holds(group, Role.CLUTTER)))
        is_opening = cursor.place == start + 2 and of_pictures and link.can(Role.SHOWING)
        _take_count(cursor, cursor.take_all(Role.ALL, Role.THE))
        if is_opening and cursor.take(Role.THEM):
            require(not is_reversed)
            return Subject((), holds(opening, Role.ALL), is_pronoun=True)
        start = cursor.place if is_opening else start
        group = _group(cursor, is_introduced=True)
        require(is_opening or not holds(group, Role.UNKNOWN))
    words = list(cursor.taken[start:])
    require(not (holds(words[-1:], Role.PICTURES) and any(word.text == "in" for word in words)))
    while words and words[-1].can(Role.PICTURES, Role.LINK, Role.THE):
        words.pop()
    require(not all(map(_is_quality, words)))
    is_some = any(word.text in ("some", "other") for word in opening)
    return Subject(words, holds(opening, Role.ALL), is_reversed, is_some=is_some)


def _take_count(cursor: Cursor, opening: Sequence[Word]) -> None:
    """As in "my two sons". In "keep two selfies" the number would be a limit."""
    if opening and opening[-1].text in ("my", "our"):
        cursor.take(Role.COUNT)


def _group(cursor: Cursor, is_introduced: bool) -> list[Word]:
    """A noun with the words that describe it. A plural ends it, unless "photos" or an activity follows."""
    group: list[Word] = []
    while cursor.rest:
        word = cursor.rest[0]
        is_over = bool(group) and group[-1].can(Role.PLURAL, Role.PICTURES) and group[-1].text != "sports"
        is_activity = word.can(Role.THING) and word.text.endswith("ing")
        is_named = word.can(Role.NAME) and is_introduced and not holds(group, Role.CLUTTER, Role.PICTURES)
        describes = _is_quality(word) and not holds(group, Role.THING, Role.PICTURES, *_OPEN)
        if word.can(Role.VERDICT) and holds(group, Role.THING):  # "food rocks"
            break
        if not (
            word.can(Role.PICTURES) or is_activity or is_named if is_over else describes or word.can(*_KNOWN, *_OPEN)
        ):
            break
        group.append(word)
        cursor.place += 1
    nouns = [word for word in group if not word.can(Role.PICTURES)]
    require(group and (len(nouns) < 2 or group[-1].can(Role.THING, Role.PICTURES, *_OPEN)))
    for word in nouns:
        if word.can(Role.UNKNOWN) and len(nouns) > 1:
            is_verb_form = word.text.endswith(("ing", "ed", "ly"))
            follows_traits = all(other.can(Role.TRAIT) for other in nouns[:-1])
            is_head = word.can(Role.PLURAL) or follows_traits
            require(not is_verb_form and (is_head if word is nouns[-1] else not _may_be_a_slip(word)))
    return group
