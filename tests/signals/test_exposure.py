import numpy as np
import pytest
from PIL import Image

from rics_plugin.signals.exposure import Spoilt, how_spoilt
from rics_plugin.signals.sketches import make_sketch
from tests.support import picture


def relit(seed, gain, veil):
    return Image.fromarray((np.asarray(picture(seed), float) * gain + veil).clip(0, 255).astype(np.uint8))


@pytest.mark.parametrize(
    ("gain", "veil", "spoilt"),
    [(1, 0, Spoilt.NO), (3, 150, Spoilt.BLOWN_OUT), (0.3, 160, Spoilt.HAZY), (0.15, 0, Spoilt.NEARLY_BLACK)],
)
def test_spoilt_light_is_told(gain, veil, spoilt):
    assert {how_spoilt(make_sketch(relit(seed, gain, veil))) for seed in range(3)} == {spoilt}
