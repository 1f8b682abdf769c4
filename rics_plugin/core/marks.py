"""Our tags, and what the user has said of a photo."""

import json
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Literal, NamedTuple

Decision = Literal["keep", "archive"]
TAG_ROOT = "rics"
DECISION_TAGS: dict[Decision, str] = {"keep": "rics-keep", "archive": "rics-archive"}
ALWAYS_KEEP = "rics-always-keep"
ALWAYS_ARCHIVE = "rics-always-archive"
Place = tuple[float, float]  # latitude and longitude


class Marks(NamedTuple):
    rating: int | None = None  # -1 is rejected
    pick: int = 0  # 1 accepted or favourite, -1 rejected
    edited: bool = False
    tags: frozenset[str] = frozenset()  # levels joined by "/"
    names: frozenset[str] = frozenset()  # of the people in it
    held: frozenset[str] = frozenset()  # the holdings that no other field gives: edits, labels, texts
    dates: frozenset[float] = frozenset()  # of its capture, by the wall clock
    utc_dates: frozenset[float] = frozenset()  # as Google Photos has it, which may be the time of the upload
    places: frozenset[Place] = frozenset()

    @property
    def rejected(self) -> bool:
        return self.rating == -1 or self.pick == -1

    def in_favour(self) -> "Marks":
        """Without what would send the photo to the archive."""
        tags = frozenset(tag for tag in self.tags if ALWAYS_ARCHIVE not in tag.lower())
        return self._replace(rating=max(self.rating or 0, 0) or None, pick=max(self.pick, 0), tags=tags)

    def beyond(self, other: "Marks") -> "Marks":
        """The stars, pick and tags in its favour that `other` lacks."""
        own = self.in_favour()
        rating = own.rating if own.rating and own.rating > (other.rating or 0) else None
        return Marks(rating, own.pick if other.pick <= 0 else 0, tags=own.tags - other.tags)

    def after_edit(self, before: "Marks", after: "Marks") -> "Marks":
        """These marks of a sidecar, once an edit inside its photo is carried over."""
        sets = (
            ours - (old - new) | (new - old) for ours, old, new in zip(*map(_sets, (self, before, after)), strict=True)
        )
        return Marks(
            after.rating if self.rating in (None, before.rating) else self.rating,
            after.pick if self.pick == before.pick else self.pick,
            self.edited,
            *sets,
        )

    def to_json(self) -> str:
        return json.dumps([self.rating, self.pick, self.edited, *map(sorted, _sets(self))])


def _sets(marks: Marks) -> tuple[frozenset[Any], ...]:
    return marks[3:]


@lru_cache(maxsize=4096)
def marks_from_json(text: str) -> Marks:
    rating, pick, edited, *lists = json.loads(text)
    sets: list[frozenset[Any]] = [frozenset(tuple(v) if isinstance(v, list) else v for v in own) for own in lists]
    return Marks(rating, pick, edited, *sets)


def highest(all_marks: Iterable[Marks]) -> Marks:
    """Where files disagree, the kindest opinion counts."""
    first, *others = all_marks
    for other in others:
        ratings = [rating for rating in (first.rating, other.rating) if rating is not None]
        picks = [pick for pick in (first.pick, other.pick) if pick]
        sets = map(frozenset.union, _sets(first), _sets(other))
        first = Marks(max(ratings, default=None), max(picks, default=0), first.edited or other.edited, *sets)
    return first
