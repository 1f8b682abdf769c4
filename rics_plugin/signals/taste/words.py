"""Turns a text into words and phrases, each with the roles that it can play."""

import re
import unicodedata
from collections.abc import Container, Iterator, Mapping, Sequence
from functools import cache
from itertools import product, zip_longest
from typing import NamedTuple

from rics_plugin.models.categories import singulars
from rics_plugin.signals.taste import lexicon, things
from rics_plugin.signals.taste.lexicon import Role

_APOSTROPHES = str.maketrans(dict.fromkeys("\u2018\u2019\u02bc`\u00b4", "'"))
_TOKEN = re.compile(
    r"(?i)e\.g\.|\.{2,}|:-?\)|->|\b(?:no|not)-\w+|\w+(?:'\w+)*(?:(?<=s)')?|(?<!\S)[-+]\w+|(?<!\w)-|-(?!\w)|[^\s\w-]"
)
_SPELLINGS = (
    (r"can'?t|cannot", "can not"),
    (r"won'?t", "will not"),
    (r"ain'?t", "are not"),
    (r"(do|does|did|is|are|was|were|would|could|should|must|have|has)n'?t", r"\1 not"),
    (r"i'?m", "i am"),
    (r"(i)'?ve|(\w+)'ve", r"\1\2 have"),
    (r"(i)'?d|(\w+)'d", r"\1\2 would"),
    (r"(\w+)'ll", r"\1 will"),
    (r"(they)'?re|(\w+)'re", r"\1\2 are"),
    (r"(it|that|there|what|he|she)'s", r"\1 is"),
    (r"let's", "let us"),
    (r"dnot|dotn|do'nt", "do not"),
    (r"lov|loev|lvoe|lo{2,}ve|love{2,}", "love"),
    (r"liek|lkie|lik", "like"),
    (r"haet|htae|hte|h8", "hate"),
    (r"delte|delet|deleet", "delete"),
    (r"realy|rly|absolutly|definately", "really"),
    (r"loose", "lose"),
    (r"intrested", "interested"),
    (r"e\.g\.", "eg"),
    (r"\.{2,}|\u2026", ","),
    (r"[\u2013\u2014]|->", "-"),
    (r":-?\)|[\ufe0f\U0001f332-\U0001f33c\U0001f400-\U0001f43e]", ""),  # a smile, a plant or an animal
    (r"[\u201c\u201d\u201e]", '"'),
)
_NEGATING = re.compile(r"non.*|anti.*|.*less|.*free")


class Word(NamedTuple):
    text: str
    roles: Mapping[Role, float]  # with the score that it has in that role
    start: int
    end: int

    def can(self, *roles: Role) -> bool:
        return any(role in self.roles for role in roles)


def holds(words: Sequence[Word], *roles: Role) -> bool:
    return any(word.can(*roles) for word in words)


def spellings(phrases: str) -> Iterator[tuple[str, ...]]:
    for phrase in phrases.split(","):
        choices = [
            (slot.removesuffix("?").split("/") if slot != "/" else [slot]) + [""] * slot.endswith("?")
            for slot in phrase.replace("~", ",").split()
        ]
        yield from (tuple(filter(None, choice)) for choice in product(*choices))


@cache
def _phrases() -> dict[tuple[str, ...], dict[Role, float]]:
    nouns = [(Role.THING, things.THINGS), (Role.THING, things.CLUTTER), (Role.CLUTTER, things.CLUTTER)]
    plain = [*lexicon.PLAIN.items(), *nouns, (Role.TRAIT, things.TRAITS), (Role.FLAW, things.FLAWS)]
    scored = [(role, score, text) for role, scores in lexicon.SCORED.items() for score, text in scores.items()]
    phrases: dict[tuple[str, ...], dict[Role, float]] = {}
    for role, score, text in [(role, 0.0, text) for role, text in plain] + scored:
        for spelling in spellings(text):
            phrases.setdefault(spelling, {})[role] = score
    return phrases


@cache
def _longest() -> int:
    return max(map(len, _phrases()))


def _roles(spelling: tuple[str, ...]) -> dict[Role, float]:
    *first, last = spelling
    roles = _phrases().get(spelling, {})
    for form in singulars(last):
        if Role.THING in (known := _phrases().get((*first, form), {})):
            return roles | {role: 0.0 for role in (Role.THING, Role.CLUTTER) if role in known} | {Role.PLURAL: 0.0}
    if roles:
        return roles
    owner = re.sub("'s?$", "", last)
    return {Role.TRAIT: 0.0} if owner != last and Role.THING in _roles((*first, owner)) else {}


def is_known(word: str) -> bool:
    return bool(_roles((word,)))


def _guessed_roles(text: str, is_capitalised: bool) -> dict[Role, float]:
    if not re.fullmatch(r"[^\W\d_]{2,}(?:'s?)?|\d{4}", text) or _NEGATING.fullmatch(text):
        return {Role.OTHER: 0.0}
    if is_capitalised or text.isdigit():
        return {Role.NAME: 0.0}
    return dict.fromkeys([Role.UNKNOWN, Role.PLURAL] if re.search(r"[^su']s$", text) else [Role.UNKNOWN], 0.0)


def _spelt_out(token: str) -> list[str]:
    token = unicodedata.normalize("NFKC", token).casefold()
    for pattern, replacement in _SPELLINGS:
        if match := re.fullmatch(pattern, token):
            return match.expand(replacement).split()
    return [token]


def words_of(text: str, start: int, end: int, names: Container[str] = ()) -> list[Word]:
    """The words of text[start:end]. The longest phrase wins, and fillers are dropped."""
    matches = list(_TOKEN.finditer(text.translate(_APOSTROPHES), start, end))
    tokens = [(word, match) for match in matches for word in _spelt_out(match[0])]
    has_small_letters = any(match[0].islower() for match in matches)
    words, place = [], 0
    while place < len(tokens):
        ahead = tuple(word for word, _ in tokens[place : place + _longest()])
        length = next((length for length in range(len(ahead), 1, -1) if _roles(ahead[:length])), 1)
        first, last = tokens[place][1], tokens[place + length - 1][1]
        is_capitalised = place > 0 and has_small_letters and first[0][0].isupper() and not first[0].isupper()
        roles = _roles(ahead[:length]) or _guessed_roles(ahead[0], is_capitalised)
        if length == 1 and ahead[0] in names and (is_capitalised or Role.UNKNOWN in roles):  # "Will", but not "will"
            roles = {Role.NAME: 0.0, Role.THING: 0.0}
        if Role.FILLER not in roles:
            words.append(Word(" ".join(ahead[:length]), roles, first.start(), last.end()))
        place += length
    return [word for word, after in zip_longest(words, words[1:]) if word.text != '"' or _is_mocked(after, words)]


def _is_mocked(quoted: Word | None, words: Sequence[Word]) -> bool:
    """Quotation marks count only around an opinion within a sentence, as in 'I "love" memes'."""
    return quoted is not None and quoted is not words[1] and quoted.can(*lexicon.SCORED)


class UnsureError(Exception):
    """The words are not of a form whose meaning is certain."""


def require(condition: object) -> None:
    if not condition:
        raise UnsureError


class Cursor:
    """Takes words from the left."""

    def __init__(self, words: Sequence[Word]) -> None:
        self.words, self.place = words, 0

    @property
    def taken(self) -> Sequence[Word]:
        return self.words[: self.place]

    @property
    def rest(self) -> Sequence[Word]:
        return self.words[self.place :]

    def sees(self, *roles: Role) -> bool:
        return holds(self.words[self.place : self.place + 1], *roles)

    def take(self, *roles: Role) -> Word | None:
        if not self.sees(*roles):
            return None
        self.place += 1
        return self.words[self.place - 1]

    def take_all(self, *roles: Role) -> list[Word]:
        return list(iter(lambda: self.take(*roles), None))

    def score(self, *roles: Role) -> float:
        """Of the next word, which is taken if it has one of the roles. Otherwise 0."""
        word = self.take(*roles)
        return next(word.roles[role] for role in roles if role in word.roles) if word else 0.0
