"""The people whom the library knows by name, and how a phrase names them."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from rics_plugin.core.arrays import Mask, Texts, Vectors
from rics_plugin.core.text import fold
from rics_plugin.models.atlas import Atlas
from rics_plugin.models.categories import plain, singulars
from rics_plugin.signals.taste.words import is_known
from rics_plugin.store.ledger import Ledger

_CHILDREN = re.compile(r"(grand)?(kid|child|children|son|daughter)|boy|girl|baby|toddler|twin|little one|niece|nephew")
_KIN = re.compile(
    rf"{_CHILDREN.pattern}|family|friend|wife|husband|partner|(boy|girl)friend|sister|brother|cousin|aunt(ie)?|uncle|"
    r"(grand)?(mother|father|parent|ma|pa|dad)|mum|mom|granny|nana|dog|cat|puppy|kitten|horse|pet"
)
_YOUNG = 0.4  # photos of adults have a mean youth of 0, and those of children 1.5
_JOINING = ("and", "with", "my", "our", "s")
_LEADING = re.compile(r"^((at|in|on|by|of|while|when|is|are|a|the) )+")


def names_in(column: Texts) -> set[str]:
    return {name for names in set(column.tolist()) for name in names.splitlines()}


class People:
    """Pairs of a shot and the number of someone in it."""

    def __init__(self, shots: Ledger) -> None:
        self._length, self.names = len(shots), sorted(names_in(shots.names))
        self._number = {fold(name): number for number, name in enumerate(self.names)}
        named = np.flatnonzero(shots.names != "")
        texts = shots.names[named].tolist()
        numbers = {own: [self._number[fold(name)] for name in own.splitlines()] for own in set(texts)}
        self.shots = np.repeat(named, [len(numbers[own]) for own in texts])
        self.numbers = np.array([number for own in texts for number in numbers[own]], int)

    def showing(self, names: Iterable[str]) -> Mask:
        """The shots with any of them."""
        found = np.zeros(self._length, bool)
        found[self.shots[np.isin(self.numbers, [self._number.get(fold(name), -1) for name in names])]] = True
        return found

    def meant_by(self, phrase: str, vectors: Vectors, atlas: Atlas | None) -> list[str]:
        """ "Family" is all who have a name, and "kids" those whose photos mostly show children."""
        if phrase in ("family", "loved ones"):
            return self.names
        if not (self.names and atlas and _is_one_of(_CHILDREN, phrase)):
            return []
        youth = np.bincount(self.numbers, atlas.youth(vectors)[self.shots] - _YOUNG, len(self.names))
        return [name for name, own in zip(self.names, youth, strict=True) if own > 0]


def name_words(names: Iterable[str]) -> set[str]:
    return {word for name in names for spelling in (fold(name), *_words(name)) for word in re.findall(r"\w+", spelling)}


def _words(text: str) -> tuple[str, ...]:
    """Accents are often left out in typing."""
    letters = (own for own in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(own))
    return tuple(re.findall(r"\w+", "".join(letters)))


def _is_one_of(kind: re.Pattern[str], word: str) -> bool:
    return any(map(kind.fullmatch, (word, *singulars(word))))


class Named(NamedTuple):
    people: tuple[tuple[str, ...], ...]  # a photo must show one of each
    rest: str  # what else it must show


def find_names(phrase: str, names: Collection[str]) -> Named:
    """A first name means all who have it. Within a longer phrase, "rose" is a flower unless it follows "aunt"."""
    spelt: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name in sorted(names):
        for length in range(1, len(_words(name)) + 1):
            spelt[_words(name)[:length]].append(name)
    words, people, rest = list(_words(phrase)), list[tuple[str, ...]](), list[str]()
    while words:
        length = next((length for length in range(len(words), 0, -1) if tuple(words[:length]) in spelt), 0)
        follows_kin = bool(rest) and _is_one_of(_KIN, rest[-1])
        is_alone = all(own in _JOINING or (own,) in spelt for own in (*rest, *words))
        if length > 1 or (length and (follows_kin or is_alone or not is_known(words[0]))):
            people.append(tuple(spelt[tuple(words[:length])]))
            words, rest = words[length:], rest[: len(rest) - follows_kin]
        else:
            rest.append(words.pop(0))
    if not people:
        return Named((), phrase)
    return Named(tuple(people), plain(_LEADING.sub("", " ".join(own for own in rest if own not in _JOINING))))
