import math

import numpy as np
import pytest
from PIL import Image

from benchmarks.repeats import text_page
from rics_plugin.grouping.takes import FRAME_MISFIT
from rics_plugin.signals.sketches import compare, levels_apart, make_sketch, outline
from tests.support import picture

WIDE = picture(1, (1200, 900))


def frame(left=300, top=300):
    return WIDE.crop((left, top, left + 400, top + 300))


def compared(one, other):
    return compare(make_sketch(one), make_sketch(other))


@pytest.mark.parametrize("turn", Image.Transpose, ids=lambda turn: turn.name)
def test_turning_changes_the_outline_and_the_levels_only_by_rounding(turn):
    sketches = make_sketch(frame()), make_sketch(frame().transpose(turn))
    one, other = np.array(list(map(outline, sketches))).view(np.uint8).reshape(2, 8).astype(int)
    assert np.abs(one - other).max() <= 1 and levels_apart(*sketches) <= 1


def test_levels_apart_is_the_largest_difference():
    grey = Image.new("L", (400, 400), 100)
    spotted = grey.copy()
    spotted.paste(160, (40, 40, 100, 100))
    assert levels_apart(make_sketch(grey), make_sketch(spotted)) == 60


@pytest.mark.parametrize(
    ("right", "down", "overlaps"), [(14, 0, False), (-25, 12, False), (0, -33, False), (200, 0, True), (0, 120, True)]
)
def test_the_cameras_movement_is_measured_from_either_side(right, down, overlaps):
    moved = frame(300 + right, 300 + down)
    for found in (compared(frame(), moved), compared(moved, frame()).reversed()):
        assert (found.across, found.down) == pytest.approx((right / 400, down / 300), abs=0.003)
        assert found.overlaps == overlaps and not found.is_still


def test_other_light_is_no_misfit_but_another_subject_is():
    visited = frame()
    visited.paste(picture(7, (100, 120)), (150, 90))
    darker, changed = compared(frame(), frame().point(lambda level: level * 0.7)), compared(frame(), visited)
    assert darker.is_still and darker.correlation > 0.99 and darker.misfit < FRAME_MISFIT < changed.misfit


def test_another_picture_does_not_align():
    assert compared(frame(), picture(2)).misfit == math.inf


def test_black_and_white_differs_in_colour_alone():
    found = compared(frame(), frame().convert("L"))
    assert found.levels <= 1 and found.is_still and found.colour > 0.75


def test_only_two_pages_are_graphic():
    page, sky = text_page(0, 3), Image.linear_gradient("L")
    assert compared(page, text_page(1, 3)).graphic and not compared(page, sky).graphic
