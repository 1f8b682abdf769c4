"""Works out which opinion holds for each subject of a passage: "I love dogs and cats, cars are dull"."""

from collections.abc import Sequence
from typing import NamedTuple

from rics_plugin.signals.taste.clause import DEMOTED, DISLIKED, LIKED, Clause, Form, read_clause
from rics_plugin.signals.taste.lexicon import Role
from rics_plugin.signals.taste.passages import Piece
from rics_plugin.signals.taste.subject import Subject, opposite
from rics_plugin.signals.taste.words import UnsureError, Word, holds, require


class Item(NamedTuple):
    joints: Sequence[Word]
    clause: Clause

    @property
    def is_compared(self) -> bool:
        return holds(self.joints, Role.RATHER_THAN, Role.MORE_THAN, Role.OVER)


class Opinion(NamedTuple):
    """One that later subjects can share, or be excepted from."""

    clause: Clause
    score: float  # of its subjects, so after "everything but"


class Lists:
    """Reads one passage. `before` is the last opinion before it, and `waiting` the subjects that have none yet."""

    def __init__(self, before: Opinion | None, waiting: Sequence[Item], is_first: bool) -> None:
        self.opinion, self.waiting, self._is_first = before, list(waiting), is_first
        self._inherited = len(waiting)
        self.scores: list[tuple[Subject, float]] = []
        self.has_answered = False

    def read(self, pieces: Sequence[Piece], is_led: bool) -> None:
        """`is_led` says that the opinion before is a heading over these pieces."""
        items = [Item(piece.joints, read_clause(piece.words)) for piece in pieces]
        bare: list[Item] = []
        for place, item in enumerate(items):
            clause = item.clause
            if clause.form is Form.BARE:
                bare.append(item)
                continue
            require(not (item.is_compared or holds(item.joints, Role.SUCH_AS)))
            is_heading = not clause.subject.words and any(holds(i.joints, Role.COLON) for i in items[place + 1 :][:1])
            if clause.form is Form.TRAILING and clause.subject.words and not is_heading:
                self._trail(bare, item, is_led)
                is_led = False
            else:
                self._follow(bare, is_led)
                is_led = self._open(item, is_heading)
            bare = []
        self._follow(bare, is_led)

    def _open(self, item: Item, is_heading: bool) -> bool:
        """Returns whether a list may follow."""
        clause = item.clause
        if self.scores and self.opinion and clause.form is Form.LEADING and not clause.is_negated:
            # A negation may reach over both verbs: "never delete dogs or archive cats".
            is_reached = self.opinion.clause.is_negated and holds(item.joints, Role.AND)
            require(not (is_reached or holds(item.joints, Role.OR)))
        if clause.form is Form.MENTION:
            require(not self.waiting)
            self.waiting = [item]
            return False
        if is_heading:
            require(len(self.waiting) == self._inherited and not holds(clause.marks, Role.DREAD))
            self.opinion = Opinion(clause._replace(form=Form.LEADING), clause.score)
        elif not clause.subject.words:
            self._refer_back(item)
            return False
        elif clause.form is Form.CONTRARY:
            self._give(clause._replace(score=self._contrary(clause)))
        else:
            # "Dogs, I hate cars" may be a list that was cut short, but "dogs, no cars" is plain.
            require(len(self.waiting) == self._inherited or clause.form is Form.TERSE or clause.score > 0)
            self._give(clause)
        return True

    def _give(self, clause: Clause) -> None:
        score = clause.subject.scored(clause.score)
        self.scores.append((clause.subject, score))
        self.opinion = Opinion(clause, score)

    def _contrary(self, clause: Clause) -> float:
        if self.waiting or not self.opinion:
            require(self.waiting or self._is_first)
            require(not any(own.clause.form is Form.MENTION or own.clause.subject.is_reversed for own in self.waiting))
            return DISLIKED
        before = self.opinion.clause
        if clause.is_negated:
            if before.form is Form.CONTRARY and before.is_negated:
                return self.opinion.score
            # "No cars, not trucks" and "I don't like cars, not trucks" may go on in the same sense.
            require(self.opinion.score > 0 or before.form is not Form.TERSE)
            require(not before.is_negated and abs(self.opinion.score) >= LIKED)
        require(before.form is not Form.CONTRARY and not before.subject.is_reversed)
        require(clause.marks[0].text != "without" or (before.form is Form.LEADING and before.score > 0))
        return opposite(self.opinion.score)

    def _refer_back(self, item: Item) -> None:
        """For "I love them" and "no thanks": judges the subjects that wait, or must agree with what was said."""
        if self.waiting:
            # "I used to hate cats, but not so much" does not judge the cats.
            require(item.clause.subject.is_pronoun or self.waiting[0].clause.form is not Form.MENTION)
            require(holds(item.joints, Role.COLON) or self._inherited or _is_closed(self.waiting))
            self.scores += [(own.clause.subject, own.clause.subject.scored(item.clause.score)) for own in self.waiting]
            self.opinion, self.has_answered = Opinion(item.clause, item.clause.score), bool(self._inherited)
            self.waiting, self._inherited = [], 0
        else:
            if not self.opinion:
                raise UnsureError
            before, score = self.opinion
            require(score * item.clause.score > 0 and not before.subject.is_reversed)
            # In "delete the dogs: no" it is the deleting that is judged.
            require(item.clause.subject.is_pronoun or holds(before.marks, Role.FEELING))

    def _trail(self, bare: list[Item], last: Item, is_led: bool) -> None:
        """An opinion after its subject holds for the list before it, unless another opinion leads that list."""
        if is_led and self.opinion:  # "I would hate to see dogs and cats have to go"
            require(not (holds(self.opinion.clause.marks, Role.DREAD) and holds(last.joints, Role.AND, Role.OR)))
        if is_led and bare:
            require(holds(last.joints, Role.COMMA) and holds(bare[-1].joints, Role.AND, Role.OR))
            self._follow(bare, is_led)
            bare = []
        require(_is_closed([*bare, last]) and len(self.waiting) == self._inherited)
        for item in bare:
            require(item.clause.subject.is_noun and not (item.clause.marks or item.is_compared))
        first = (bare or [last])[0].clause.subject
        for item in [*bare, last]:
            self._give(last.clause._replace(subject=item.clause.subject._replace(is_reversed=first.is_reversed)))

    def _follow(self, bare: list[Item], is_led: bool) -> None:
        """Subjects without an opinion of their own share the one that leads them, or wait for one."""
        if not bare:
            return
        echoes = holds([*bare[0].clause.marks, *bare[-1].clause.marks], Role.ECHO) or holds(bare[0].joints, Role.OR)
        if self.opinion and is_led:
            self._share(self.opinion, bare)
        elif self.scores and any(word.text == "than" for word in bare[0].joints):  # "dogs are better than cats"
            require(_is_closed(bare))
            self.opinion = None
        elif self.opinion and echoes and not self.waiting:  # "I hate cars. Trucks too."
            lead = self.opinion.clause
            require(lead.form in (Form.LEADING, Form.TRAILING) and not lead.subject.is_reversed)
            self._share(self.opinion, bare)
        else:
            require(not any(item.is_compared for item in bare))
            require(not (self.waiting and len(self.waiting) == self._inherited and bare[0].joints))
            self.waiting += bare

    def _share(self, opinion: Opinion, bare: list[Item]) -> None:
        lead, score = opinion
        for place, item in enumerate(bare):
            require(_is_listed(opinion, bare, place))
            if item.is_compared:
                require(score > 0 and lead.score > 0 and not lead.is_negated and lead.form is not Form.CONTRARY)
                # The lesser side of "more than" may be liked or not.
                score, self.opinion = 0.0 if holds(item.joints, Role.MORE_THAN) else DEMOTED, None
            if score:
                self.scores.append((item.clause.subject, item.clause.subject.scored(score)))


def _is_listed(opinion: Opinion, bare: Sequence[Item], place: int) -> bool:
    """Whether that one of the subjects surely belongs to the opinion's list."""
    (lead, score), (joints, clause) = opinion, bare[place]
    subject = clause.subject
    passed = [word.text for item in bare[: place + 1] for word in item.joints]
    coming = [word for item in bare[place:] for word in item.joints]
    harmless = (Role.ECHO, Role.SUCH_AS, Role.MOSTLY) if score > 0 else (Role.ECHO, Role.SUCH_AS)
    if subject.is_reversed or not all(word.can(*harmless) for word in clause.marks):
        return False
    is_first = holds(joints, Role.COLON) and not lead.subject.words
    if not (subject.is_noun or is_first or (len(subject.words) == 1 and holds(coming, Role.AND, Role.OR))):
        return False
    if place and holds(joints, Role.COLON):  # "likes: dogs, negatives: cars"
        return False
    if passed.count(")") > passed.count("("):  # "animals (not cats) and trees"
        return False
    if lead.form not in (Form.TERSE, Form.CONTRARY) or not holds(joints, Role.COMMA) or holds(joints, Role.SUCH_AS):
        return True
    # The outer list may go on: "trees, not cars, and animals", "no memes, dogs, cats".
    if score < 0 and holds(subject.words, Role.CLUTTER):
        return True
    closing = (Role.OR,) if lead.form is Form.TERSE and score < 0 else (Role.OR, Role.AND)
    return holds(coming, *closing) and not (place == 0 and holds(joints, Role.AND))


def _is_closed(items: Sequence[Item]) -> bool:
    """Whether they are surely one list: "a, b and c", but not "a, b, c" or "a and b, c"."""
    return len(items) == 1 or holds(items[-1].joints, Role.AND, Role.OR)
