"""How shots are related to each other. The numbers of both lists are stored."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from rics_plugin.core.arrays import Ints, Texts


class Relation(IntEnum):
    NONE = 0
    COPY = 1
    VERSION = 2
    TAKE = 3
    BRACKET = 4
    PANORAMA = 5
    FOCUS_STACK = 6
    TIME_LAPSE = 7


SETS = (Relation.BRACKET, Relation.PANORAMA, Relation.FOCUS_STACK, Relation.TIME_LAPSE)


class WonBy(IntEnum):
    """What decided between a copy and its source, or a take and the best one."""

    NONE = 0
    OPINION = 1  # pins, rejects and overrides
    ORIGIN = 2
    SIZE = 3
    SHARPNESS = 4
    EXPOSURE = 5
    FILE = 6
    DESCENT = 7  # the pixels show which was made from which
    HOLDINGS = 8
    FILING = 9
    KEPT_FIRST = 10
    INTACT = 11
    DOUBT = 12  # nothing did, so both stay
    EYES = 13
    EXPRESSION = 14
    FACE = 15


class Relations(NamedTuple):
    """One row per shot. Other shots are named by their row, and -1 is none."""

    leader: Ints  # the shot that covers it; else itself
    bundle: Ints  # the first shot of those that a budget keeps or archives together with it
    relation: Ints
    related: Ints  # its source, its original, or the best take
    won_by: Ints
    holds_more: Texts  # for one that is not covered, the kinds of holding that the related shot lacks

    @classmethod
    def none(cls, length: int) -> "Relations":
        rows, zeros = np.arange(length), np.zeros(length, np.int8)
        return cls(rows, np.full(length, -1), zeros, np.full(length, -1), zeros.copy(), np.full(length, "", object))

    def link(self, shot: int, relation: Relation, related: int, won_by: WonBy = WonBy.NONE) -> None:
        self.relation[shot], self.related[shot], self.won_by[shot] = relation, related, won_by
