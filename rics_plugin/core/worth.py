"""Turns marks into holdings, so that one value is one holding in whatever place and form it was written."""

import re
from collections.abc import Iterable, Iterator

from rics_plugin.core.holdings import Holdings, Kind, holding
from rics_plugin.core.marks import ALWAYS_ARCHIVE, ALWAYS_KEEP, TAG_ROOT, Marks, Place
from rics_plugin.library.patterns import fold

DIGIKAM_COLOURS = ("red", "orange", "yellow", "green", "blue", "purple", "gray", "black", "white")  # from 1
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
_BOOKKEEPING = re.compile(
    rf"(darktable|_digikam_internal_tags_|auto)/.*|people/(unknown|unconfirmed|ignored)|{TAG_ROOT}(/.*)?|"
    rf"(.*/)?({ALWAYS_KEEP}|{ALWAYS_ARCHIVE})"
)


def _plain(text: str) -> str:
    return " ".join(fold(text).split())


def text_holdings(kind: Kind, texts: Iterable[str]) -> Holdings:
    return frozenset(holding(kind, text) for text in map(_plain, texts) if not _JUNK.fullmatch(text[:1000]))


def label_holdings(labels: Iterable[str]) -> Holdings:
    return frozenset(holding(Kind.LABEL, label) for label in map(_plain, labels) if label not in ("", "0", "none"))


def digikam_labels(colour: str, pick: str) -> list[str]:
    """From its numbers for them."""
    colours = [name for number, name in enumerate(DIGIKAM_COLOURS, 1) if colour == str(number)]
    return colours + ["pending"] * (pick == "2")


def keyword_holdings(tags: Iterable[str], names: Iterable[str] = ()) -> Iterator[str]:
    """Hosts add a tag's levels as keywords, and file a name under People, so neither adds a holding."""
    people = set(map(_plain, names)) - {""}
    yield from (holding(kind, name) for name in people for kind in (Kind.NAME, Kind.KEYWORD))
    for tag in tags:
        levels = [level for level in map(_plain, re.split("[/|]", tag)) if level]
        if levels and levels[-1] not in people and not _BOOKKEEPING.fullmatch(path := "/".join(levels)):
            yield from (holding(Kind.KEYWORD, word) for word in (path, *levels))


def holdings_of(marks: Marks, in_photos: Marks) -> Holdings:
    """`marks` are a shot's from all sources, and `in_photos` those inside its pictures."""
    held = {*marks.held, *in_photos.held, *keyword_holdings(marks.tags | in_photos.tags, marks.names)}
    held.update(holding(Kind.STARS, str(star)) for star in range(min(marks.rating or 0, 5)))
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
