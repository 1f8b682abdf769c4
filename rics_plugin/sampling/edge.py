"""What the best of some repeats has over another of them."""

from enum import IntEnum


class Edge(IntEnum):
    """The numbers are stored."""

    NONE = 0
    OPINION = 1  # pins, stars, picks and edits
    ORIGIN = 2
    SIZE = 3
    SHARPNESS = 4
    EXPOSURE = 5
    FILE = 6
