"""Tells frames that the light has spoilt. They are unlike all others, and must not be kept for that."""

from enum import IntEnum

import numpy as np

from rics_plugin.signals.sketches import SIDE


class Spoilt(IntEnum):
    """The numbers are stored."""

    NO = 0
    BLOWN_OUT = 1
    HAZY = 2
    NEARLY_BLACK = 3


_BURNT, _BURNT_SHARE, _DARKS = 240, 0.45, 25
_HAZY_RANGE, _HAZY_FROM = 90, 90
_BRIGHTEST_IN_THE_DARK = 56


def how_spoilt(sketch: bytes) -> Spoilt:
    """Night scenes have lights, and things on a white ground have shadows."""
    levels = np.sort(np.frombuffer(sketch, np.uint8, SIDE**2))
    darkest, dark, middle, brightest = levels[
        [2, len(levels) // 50, int(len(levels) * (1 - _BURNT_SHARE)), -3]
    ].tolist()
    if brightest < _BRIGHTEST_IN_THE_DARK:
        return Spoilt.NEARLY_BLACK
    if middle >= _BURNT and dark > _DARKS:
        return Spoilt.BLOWN_OUT
    return Spoilt.HAZY if darkest >= _HAZY_FROM and brightest - darkest < _HAZY_RANGE else Spoilt.NO
