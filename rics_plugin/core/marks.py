"""Our tags, what the user has said of a photo, and the holdings by which two shots are compared for that."""

import json
import re
from collections.abc import Iterable, Iterator
from enum import StrEnum
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import xxhash

from rics_plugin.core.text import fold

Decision = Literal["keep", "archive"]
TAG_ROOT = "rics"
DECISION_TAGS: dict[Decision, str] = {"keep": "rics-keep", "archive": "rics-archive"}
ALWAYS_KEEP = "rics-always-keep"
ALWAYS_ARCHIVE = "rics-always-archive"
Place = tuple[float, float]  # latitude and longitude
Holdings = frozenset[str]  # what a shot holds besides its picture. A keeper covers a copy only if it holds all of those
_SAME_MOMENT_SECONDS, _DAY = 2, 86400
_DEGREE_STEPS = 10_000  # of about 11 m
_OFF_ROUND_NUMBERS = 0.4137  # or a position typed with five decimals could lie on a border between two steps
# What cameras and apps write where a caption goes.
_JUNK = re.compile(
    r"(olympus|(konica )?minolta|kodak|sanyo|samsung|exif) digital (still )?camera|sony dsc|samsung( csc)?|"
    r"<(digimax|samsung|kenox)[^>]*>|dcim[\\/].*|default|screenshot|untitled|binary comment|exif_jpeg_\w+|"
    r"op(lus|po)_\d+|lavc[\d.]+|created with gimp|(processed with vsco|optimized by jpegmini|creator: gd-jpeg).*|"
    r"(?=.*\b(filter|module|touch|algolist) ?:)( ?[\w-]+ ?:[^;]*;){3}.*|.*\ufffd{3}.*|[-_. ]*"
)
_PERSON_TAG = re.compile(r"(people|persons?|person(en|nes|as|e))/.", re.IGNORECASE)
_BOOKKEEPING = re.compile(
    rf"(darktable|_digikam_internal_tags_|auto)/.*|people/(unknown|unconfirmed|ignored)|{TAG_ROOT}(/.*)?|"
    rf"(.*/)?({ALWAYS_KEEP}|{ALWAYS_ARCHIVE})"
)


class Face(NamedTuple):
    """A named face. Its box is a centre and a size, in shares of the picture's width and height."""

    name: str
    x: float
    y: float
    width: float
    height: float
    is_upright: bool = False  # in the picture as it is shown. XMP has it in the picture as it is stored

    def upright(self, orientation: int) -> "Face":
        """By EXIF's orientation."""
        if self.is_upright:
            return self
        x = 1 - self.x if orientation in (2, 3, 7, 8) else self.x
        y = 1 - self.y if orientation in (3, 4, 6, 7) else self.y
        x, y = round(x, 6), round(y, 6)
        box = (y, x, self.height, self.width) if orientation >= 5 else (x, y, self.width, self.height)
        return Face(self.name, *box, is_upright=True)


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
    albums: frozenset[str] = frozenset()  # of a host, that the user has put it in; levels joined by "/"
    faces: frozenset[Face] = frozenset()  # of those `names` that have a box

    @property
    def rejected(self) -> bool:
        return self.rating == -1 or self.pick == -1

    @property
    def people(self) -> list[str]:
        """The `names`, and those that are only tags under People."""
        filed = [tag for tag in self.tags if _PERSON_TAG.match(tag) and not _BOOKKEEPING.fullmatch(_plain(tag))]
        leaves = [tag.rpartition("/")[2] for tag in filed if not any(own.startswith(f"{tag}/") for own in filed)]
        spellings = {_plain(name): " ".join(name.split()) for name in (*sorted(leaves), *sorted(self.names))}
        return sorted(filter(str.isprintable, filter(None, spellings.values())))

    def in_favour(self) -> "Marks":
        """Without what would send the photo to the archive."""
        tags, albums = (
            frozenset(n for n in own if ALWAYS_ARCHIVE not in n.lower()) for own in (self.tags, self.albums)
        )
        return self._replace(rating=max(self.rating or 0, 0) or None, pick=max(self.pick, 0), tags=tags, albums=albums)

    def beyond(self, other: "Marks") -> "Marks":
        """The stars, pick and tags in its favour that `other` lacks."""
        own = self.in_favour()
        rating = own.rating if own.rating and own.rating > (other.rating or 0) else None
        return Marks(rating, own.pick if other.pick <= 0 else 0, tags=own.tags - other.tags)

    def after_edit(self, before: "Marks", after: "Marks") -> "Marks":
        """These marks of a sidecar, once an edit inside its photo is carried over."""
        triples = zip(*map(_sets, (self, before, after)), strict=True)
        sets = (ours - (old - new) | (new - old) for ours, old, new in triples)
        rating = after.rating if self.rating in (None, before.rating) else self.rating
        return Marks(rating, after.pick if self.pick == before.pick else self.pick, self.edited, *sets)

    def to_json(self) -> str:
        return json.dumps([self.rating, self.pick, self.edited, *map(sorted, _sets(self))])


def _sets(marks: Marks) -> tuple[frozenset[Any], ...]:
    return marks[3:]


@lru_cache(maxsize=4096)
def marks_from_json(text: str) -> Marks:
    rating, pick, edited, *lists = json.loads(text)
    sets: list[frozenset[Any]] = [frozenset(tuple(v) if isinstance(v, list) else v for v in own) for own in lists]
    marks = Marks(rating, pick, edited, *sets)
    return marks._replace(faces=frozenset(map(Face._make, marks.faces)))


def highest(all_marks: Iterable[Marks]) -> Marks:
    """Where files disagree, the kindest opinion counts."""
    first, *others = all_marks
    for other in others:
        ratings = [rating for rating in (first.rating, other.rating) if rating is not None]
        picks = [pick for pick in (first.pick, other.pick) if pick]
        sets = map(frozenset.union, _sets(first), _sets(other))
        first = Marks(max(ratings, default=None), max(picks, default=0), first.edited or other.edited, *sets)
    return first


class Kind(StrEnum):
    """The names are stored. In the order in which `explain` names them."""

    VIDEO = "video"
    RAW = "raw"
    FILE = "file"  # a further picture file of its shot
    FRAMES = "frames"
    MAP = "map"  # of depth or gain
    TONES = "tones"  # more than 8 bits
    EDIT = "edit"
    STARS = "stars"  # one holding for each star, so that four stars hold three
    PICK = "pick"
    LABEL = "label"
    GROUP = "group"  # it leads one in a host
    MEMO = "memo"
    TITLE = "title"
    CAPTION = "caption"
    NAME = "name"
    KEYWORD = "keyword"
    ALBUM = "album"
    SET_DATE = "set-date"  # one that the user gave it, in a host or a side file
    POSITION = "position"
    DATE = "date"  # that it has one at all


def holding(kind: Kind, value: str | bytes = "") -> str:
    """Only a hash of the value is kept, since all that matters is whether another shot has the same."""
    data = value.encode(errors="surrogatepass") if isinstance(value, str) else value
    return f"{kind}:{xxhash.xxh3_64_hexdigest(data)[:12]}" if data else str(kind)


def kind_of(held: str) -> Kind:
    return Kind(held.partition(":")[0])


def name_kinds(holdings: Iterable[str], between: str = " ") -> str:
    kinds = set(map(kind_of, holdings))
    return between.join(kind for kind in Kind if kind in kinds)


def pack_holdings(holdings: Iterable[str]) -> str:
    return " ".join(sorted(set(holdings)))


@lru_cache(maxsize=4096)
def unpack_holdings(text: str) -> Holdings:
    return frozenset(text.split())


def _plain(text: str) -> str:
    return " ".join(fold(text).split())


def text_holdings(kind: Kind, texts: Iterable[str]) -> Holdings:
    return frozenset(holding(kind, text) for text in map(_plain, texts) if not _JUNK.fullmatch(text[:1000]))


def label_holdings(labels: Iterable[str]) -> Holdings:
    return frozenset(holding(Kind.LABEL, label) for label in map(_plain, labels) if label not in ("", "0", "none"))


def keyword_holdings(tags: Iterable[str], names: Iterable[str] = ()) -> Iterator[str]:
    """Hosts add a tag's levels as keywords, and file a name under People, so neither adds a holding."""
    people = set(map(_plain, names)) - {""}
    yield from (holding(kind, name) for name in people for kind in (Kind.NAME, Kind.KEYWORD))
    for tag in tags:
        levels = [level for level in map(_plain, re.split("[/|]", tag)) if level]
        if levels and levels[-1] not in people and not _BOOKKEEPING.fullmatch(path := "/".join(levels)):
            yield from (holding(Kind.KEYWORD, word) for word in (path, *levels))


def holdings_of(marks: Marks, in_photos: Marks) -> Holdings:
    """`marks` are a shot's from all sources, and `in_photos` those inside its pictures. One value is one holding."""
    held = {*marks.held, *in_photos.held, *keyword_holdings(marks.tags | in_photos.tags, marks.names)}
    held.update(holding(Kind.STARS, str(star)) for star in range(min(marks.rating or 0, 5)))
    held.update(holding(Kind.ALBUM, album) for album in marks.albums)
    places = [place for place in marks.places if not any(_is_near(place, own) for own in in_photos.places)]
    held.update(map(_place_holding, (*in_photos.places, *places)))
    held.update(holding(Kind.SET_DATE, str(round(date))) for date in _set_dates(marks, in_photos.dates))
    flags = {Kind.PICK: marks.pick > 0, Kind.DATE: marks.dates or marks.utc_dates or in_photos.dates}
    return frozenset(held.union(holding(kind) for kind, is_held in flags.items() if is_held))


def _set_dates(marks: Marks, own: frozenset[float]) -> Iterator[float]:
    for date in marks.dates:
        is_only_a_day = not date % _DAY and any(0 <= other - date < _DAY for other in own | marks.dates - {date})
        if not is_only_a_day and all(abs(date - other) > _SAME_MOMENT_SECONDS for other in own):
            yield date
    # A day is more than any time zone explains.
    yield from (date for date in marks.utc_dates if own and all(abs(date - other) > _DAY for other in own))


def real_places(*positions: Iterable[float] | None) -> frozenset[Place]:
    """A camera without a fix says 0, 0."""
    pairs = (tuple(position)[:2] for position in positions if position)
    return frozenset((north, east) for north, east in pairs if (north or east) and abs(north) + abs(east) <= 270)


def _is_near(one: Place, other: Place) -> bool:
    return all(abs(ours - theirs) * _DEGREE_STEPS < 1 for ours, theirs in zip(one, other, strict=True))


def _place_holding(place: Place) -> str:
    return holding(Kind.POSITION, str([(degrees * _DEGREE_STEPS + _OFF_ROUND_NUMBERS) // 1 for degrees in place]))
