"""How a host reads XMP sidecars, and what a folder gets that several hosts read."""

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple


class Name(StrEnum):
    SHORT = "photo.xmp"
    LONG = "photo.jpg.xmp"


class Trim(StrEnum):
    """What a sidecar leaves out of its photo's own metadata. The names are written into it."""

    DATES = "dates"  # and the position, where the EXIF has the same
    CAPTION = "caption"  # goes where only some hosts look
    ALL = "all"  # but the keywords


class Dialect(NamedTuple):
    names: tuple[Name, ...] = (Name.SHORT, Name.LONG)  # it reads the first of these that exists
    only_short_for: frozenset[str] = frozenset()  # suffixes for which it reads the short name alone
    imports_short: bool = False  # it shows what the short name says until there is a long one
    hides_photo: bool = True  # any sidecar hides the photo's own metadata. Else it overrules that value by value
    reads_comment: bool = True  # it takes exif:UserComment for a caption
    adds_iptc_keywords: bool = False  # without a sidecar it shows them beside those of lr:hierarchicalSubject
    edits_tags_list: bool = False  # it saves the user's tags in digiKam:TagsList, and leaves the other lists stale


class Dialects(tuple[Dialect, ...]):
    """Of all the hosts that read one library."""

    @classmethod
    def of(cls, dialects: Iterable[Dialect]) -> "Dialects":
        return cls(dict.fromkeys(dialects))

    @property
    def trims(self) -> frozenset[Trim]:
        """A host that sees the photo's own metadata needs none of it repeated, and misreads some that is."""
        hiding = [own for own in self if own.hides_photo]
        if len(hiding) == len(self):
            return frozenset()
        if not hiding:
            return frozenset(Trim)
        return frozenset([Trim.DATES, *[Trim.CAPTION] * all(own.reads_comment for own in hiding)])

    @property
    def tracks_tags_list(self) -> bool:
        return any(own.edits_tags_list for own in self)

    @property
    def key(self) -> str:
        """The same in every process."""
        return ascii([own._replace(only_short_for=frozenset()) for own in self]) + str(sorted(self.short_suffixes))

    @property
    def short_suffixes(self) -> set[str]:
        return {suffix for own in self for suffix in own.only_short_for}

    @property
    def form(self) -> str:
        """A sidecar that was shaped for another is looked at again. It is blank for the whole seed."""
        return " ".join([*sorted(self.trims), *["tracked"] * self.tracks_tags_list])


# Serves digiKam 7, which prefers the short name, and digiKam 8, which ignores it.
UNKNOWN_HOST = Dialects([Dialect(), Dialect((Name.LONG,))])
