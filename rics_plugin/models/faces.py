"""Finds faces with YuNet, and cuts them out as the probes for eyes and smiles expect them."""

from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from rics_plugin.core.arrays import Floats
from rics_plugin.core.errors import BadFileError

Pixels = NDArray[np.uint8]
_SIDE = 640  # some exports take no other
_SURE = 0.75  # a plate of food reaches 0.6
# Where the middle between the eyes and that of the mouth lie, in shares of the height.
_IN_CUT_OUT, _IN_BOX = (0.26, 0.82), (0.4, 0.75)
_FACING = 0.85  # the distance between the eyes over that to the mouth, from the front


class Spot(NamedTuple):
    """Where a face is, in pixels."""

    eyes: Floats
    mouth: Floats
    facing: float = 1  # 0 in profile

    @classmethod
    def in_box(cls, x: float, y: float, height: float) -> "Spot":
        """Of a face that is taken to be upright, from the centre of its box."""
        eyes, mouth = (np.array([x, y + (share - 0.5) * height]) for share in _IN_BOX)
        return cls(eyes, mouth)

    @property
    def size(self) -> float:
        """The side of its cut-out. Unlike the distance between the eyes, it stays when the head turns."""
        return float(np.linalg.norm(self.mouth - self.eyes)) / (_IN_CUT_OUT[1] - _IN_CUT_OUT[0])

    def cut_out(self, pixels: Pixels, side: int) -> Pixels:
        """Upright, from the brows to the lower lip."""
        larger = side * max(1, round(self.size / side))  # warping alone would alias
        across, down = (self.mouth - self.eyes) / (_IN_CUT_OUT[1] - _IN_CUT_OUT[0]) / larger
        turn = np.array([[down, across], [-across, down]])
        to_source = np.column_stack([turn, self.eyes - turn @ (larger * np.array([0.5, _IN_CUT_OUT[0]]))])
        flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
        warped = cv2.warpAffine(pixels, to_source, (larger, larger), flags=flags, borderMode=cv2.BORDER_REPLICATE)
        return np.asarray(cv2.resize(warped, (side, side), interpolation=cv2.INTER_AREA), np.uint8)


class Detector:
    def __init__(self, file: Path) -> None:
        cv2.setNumThreads(1)  # every core has a worker of its own
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        try:
            weights, nothing = np.fromfile(file, np.uint8), np.empty(0, np.uint8)
            self._network = cv2.FaceDetectorYN.create("onnx", weights, nothing, (_SIDE, _SIDE), _SURE)
            self._network.detect(np.zeros((_SIDE, _SIDE, 3), np.uint8))
        except cv2.error as error:
            raise BadFileError("not the YuNet face detector in ONNX form") from error

    def __call__(self, pixels: Pixels) -> list[Spot]:
        """`pixels` are RGB. A face that fills the frame is found only from further off."""
        return self._at(pixels, _SIDE) or self._at(pixels, _SIDE // 3)

    def _at(self, pixels: Pixels, side: int) -> list[Spot]:
        scale = side / max(pixels.shape[:2])
        size = [max(1, round(scale * own)) for own in pixels.shape[1::-1]]
        frame = np.zeros((_SIDE, _SIDE, 3), np.uint8)
        frame[: size[1], : size[0]] = cv2.resize(pixels, size, interpolation=cv2.INTER_AREA)[..., ::-1]
        found = self._network.detect(frame)[1]
        marks = np.empty((0, 5, 2)) if found is None else np.asarray(found)[:, 4:14].reshape(-1, 5, 2) / scale
        eyes, mouths = marks[:, :2].mean(axis=1), marks[:, 3:].mean(axis=1)
        apart, down = (np.linalg.norm(own, axis=1) for own in (marks[:, 0] - marks[:, 1], mouths - eyes))
        return list(map(Spot, eyes, mouths, (apart / down.clip(1) / _FACING).clip(max=1)))


def evenly_lit(face: Pixels) -> Pixels:
    """Or eyes in the shade would pass for closed."""
    levels = face.astype(np.float32)
    return np.asarray(((levels - levels.mean()) * min(4, 50 / (levels.std() + 1)) + 128).clip(0, 255), np.uint8)
