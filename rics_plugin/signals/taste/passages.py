"""Cuts a text into passages, which are read or left out as a whole, and those into the pieces of their lists."""

import re
from collections.abc import Container, Iterator, Sequence
from typing import NamedTuple

from rics_plugin.signals.taste.lexicon import Role
from rics_plugin.signals.taste.words import Word, holds, words_of

_BULLET = re.compile(r"\s*(?:[-*\u2022\u2013]|\d+[.)])(\s*)")
_SENTENCE = re.compile(r"(?i)(?:e\.g\.|\.{2,}|[^.!?;])+[.!?;]*")
_NOUNS = (Role.THING, Role.PICTURES, Role.PLURAL, Role.NAME)
_JOINTS = (Role.COMMA, Role.COLON, Role.AND, Role.OR)
_COMPARISONS = (Role.RATHER_THAN, Role.MORE_THAN)
_RUN_ON = ("love", "hate", "keep", "delete", "do")


class Passage(NamedTuple):
    """A sentence, or a part of one that begins at "but", "so", "because" or "and I"."""

    text: str
    words: Sequence[Word]
    turn: Word | None  # the word that joins it to the passage before
    sentence: int
    paragraph: int
    is_question: bool
    is_heading: bool
    is_bullet: bool

    def follows(self, role: Role) -> bool:
        return bool(self.turn and self.turn.can(role))


class Piece(NamedTuple):
    joints: Sequence[Word]  # what stands between it and the piece before
    words: Sequence[Word]


def passages(text: str, names: Container[str] = ()) -> Iterator[Passage]:
    sentence = 0
    for start, end, paragraph, is_bullet in _lines(text):
        for match in _SENTENCE.finditer(text, start, end):
            words = words_of(text, match.start(), match.start() + len(match[0].rstrip(".!?;")), names)
            parts = list(_parts(words))
            for number, (turn, part) in enumerate(parts):
                is_last = number == len(parts) - 1
                shown = text[part[0].start if number else match.start() : match.end() if is_last else part[-1].end]
                is_heading = is_last and words[-1].can(Role.COLON)
                shown = " ".join(shown.split()).rstrip(".;")
                yield Passage(shown, part, turn, sentence, paragraph, "?" in match[0], is_heading, is_bullet)
            sentence += 1


def _lines(text: str) -> list[tuple[int, int, int, bool]]:
    """Start, end, paragraph and whether it has a bullet. Lines that were only wrapped are joined."""
    lines: list[tuple[int, int, int, bool]] = []
    last: list[Word] = []
    for line in re.finditer(r"[^\r\n]*\S", text):
        bullet = _BULLET.match(text, line.start(), line.end())
        if bullet and not (bullet[1] or holds(last[-1:], Role.COLON) or (lines and lines[-1][3])):
            bullet = None  # "-memes" may be a minus
        start = bullet.end() if bullet else line.start()
        words = words_of(text, start, line.end())
        paragraph = lines[-1][2] if lines else 0
        if lines and text.count("\n", lines[-1][1], start) > 1 and not holds(last[-1:], Role.COLON):
            lines.append((start, line.end(), paragraph + 1, bool(bullet)))
        elif last and not bullet and _is_wrapped(last, words):
            lines[-1] = (lines[-1][0], line.end(), paragraph, lines[-1][3])
        else:
            lines.append((start, line.end(), paragraph, bool(bullet)))
        last = words
    return lines


def _is_wrapped(line: Sequence[Word], below: Sequence[Word]) -> bool:
    if line[-1].can(Role.COLON) or (holds(line, Role.COLON) and holds(below, Role.COLON)):
        return False
    can_end = line[-1].can(*_NOUNS, Role.QUALITY, Role.PRAISE, Role.EFFECT, Role.VERDICT, Role.THEM, Role.FATE)
    is_answer = line[-1].can(Role.ANSWER) and any(w.text == "?" or w.can(Role.COLON, *_NOUNS) for w in line[-2:-1])
    return not (can_end or is_answer) or holds(
        below[:1], Role.LINK, Role.SHOWING, Role.IS, Role.SHALL, Role.OVER, Role.PICTURES, *_JOINTS
    )


def _parts(words: Sequence[Word]) -> Iterator[tuple[Word | None, list[Word]]]:
    turn, part = None, list[Word]()
    for place, word in enumerate([*words, None]):
        has_speaker = any(other.text.split()[0] in ("i", "we") for other in words[place + 1 : place + 2])
        is_so = word is not None and word.text == "so" and holds(words[place + 1 :][:1], Role.ACTION, Role.HELPER)
        joins = word is not None and has_speaker and (word.can(Role.COMMA, Role.AND) or word.text == "so")
        if word is None or joins or is_so or word.can(Role.BUT, Role.SO, Role.BECAUSE):
            while part and part[-1].can(*_JOINTS):
                part.pop()
            if part:
                yield turn, part
            if part or not (turn and turn.can(Role.BECAUSE)):
                turn = word
            part = []
        elif part or not word.can(Role.COMMA, Role.COLON):
            part.append(word)


def pieces(words: Sequence[Word]) -> Iterator[Piece]:
    joints, piece = list[Word](), list[Word]()
    prefers = False
    for place, word in enumerate(words):
        after_noun = holds(piece[-1:], *_NOUNS, Role.UNKNOWN)
        goes_on = place + 1 < len(words)
        is_led = holds(piece, Role.FEELING, Role.IDIOM, Role.ACTION, Role.AMOUNT) or bool(joints)
        gives_examples = word.can(Role.SUCH_AS) and goes_on and ((after_noun and is_led) or (joints and not piece))
        gives_examples = gives_examples and not (word.text == "like" and holds(words[:place], Role.NOT))
        prefers |= word.can(Role.PREFER)
        if word.can(*_JOINTS, *_COMPARISONS) or gives_examples or (word.can(Role.OVER) and prefers and after_noun):
            if piece:
                yield Piece(joints, piece)
                joints, piece = [], []
            joints.append(word)
            continue
        runs_on = word.can(Role.SPEAKER) or word.text in _RUN_ON or word.text in ("no", "not")
        if after_noun and goes_on and (word.can(Role.EXCEPT) or (runs_on and _is_statement(piece))):
            yield Piece(joints, piece)
            joints, piece = [], []
        piece.append(word)
    if piece:
        yield Piece(joints, piece)


def _is_statement(piece: Sequence[Word]) -> bool:
    """Whether the next clause may follow without a comma, as in "love dogs hate cats"."""
    return holds(piece[:-1], Role.FEELING, Role.ACTION, Role.AMOUNT)
