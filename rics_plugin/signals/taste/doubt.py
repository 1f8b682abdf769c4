"""Tells whether a passage that was not understood could change the meaning of another."""

import re
from collections.abc import Sequence

from rics_plugin.models.categories import singulars
from rics_plugin.signals.taste.lexicon import AFTERTHOUGHT, REMARK, SCORED, Role
from rics_plugin.signals.taste.passages import Passage
from rics_plugin.signals.taste.subject import Subject
from rics_plugin.signals.taste.words import Word, holds

_OPINIONS = [role for role in SCORED if role is not Role.DEGREE]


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
