"""What a shot holds besides its picture. A keeper covers a copy only if it holds all that the copy does."""

from collections.abc import Iterable
from enum import StrEnum
from functools import lru_cache

import xxhash

Holdings = frozenset[str]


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
    MEMO = "memo"
    TITLE = "title"
    CAPTION = "caption"
    NAME = "name"
    KEYWORD = "keyword"
    SET_DATE = "set-date"  # one that the user gave it, in a host or a side file
    POSITION = "position"
    DATE = "date"  # that it has one at all


def holding(kind: Kind, value: str | bytes = "") -> str:
    """Only a hash of the value is kept, since all that matters is whether another shot has the same."""
    data = value.encode(errors="surrogatepass") if isinstance(value, str) else value
    return f"{kind}:{xxhash.xxh3_64_hexdigest(data)[:12]}" if data else str(kind)


def kind_of(held: str) -> Kind:
    return Kind(held.partition(":")[0])


def name_kinds(holdings: Iterable[str]) -> str:
    kinds = set(map(kind_of, holdings))
    return " ".join(kind for kind in Kind if kind in kinds)


def pack_holdings(holdings: Iterable[str]) -> str:
    return " ".join(sorted(set(holdings)))


@lru_cache(maxsize=4096)
def unpack_holdings(text: str) -> Holdings:
    return frozenset(text.split())
