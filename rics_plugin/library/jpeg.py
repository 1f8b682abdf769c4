"""What can be learnt, or saved, by looking at a JPEG's markers before decoding it."""

import re
from collections.abc import Iterator

START = b"\xff\xd8\xff"
_END = b"\xff\xd9"
_START_OF_SCAN = 0xDA
_APPLICATIONS, _ADOBE, _COMMENT = range(0xE0, 0xF0), 0xEE, 0xFE
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")  # not a stuffed byte, a restart or padding


def _segments(data: bytes) -> Iterator[tuple[int, int, int]]:
    """Each marker's code, with where its segment starts and ends. Coded data lies between segments."""
    position = 2
    while (marker := _MARKER.search(data, position)) and marker[0] != _END:
        position = marker.end() + int.from_bytes(data[marker.end() : marker.end() + 2])
        yield marker[0][1], marker.start(), position


def is_whole(data: bytes) -> bool:
    """A half-copied JPEG that is padded with zeros decodes without error, but has no end marker."""
    first_scan = next((start for code, start, _ in _segments(data) if code == _START_OF_SCAN), None)
    return first_scan is not None and data.rfind(_END, first_scan) >= 0


def image_data(data: bytes) -> bytes:
    """All that the pixels are decoded from, without metadata, previews or what is appended."""
    parts, position = [], 0
    for code, start, end in _segments(data):
        if code == _COMMENT or (code in _APPLICATIONS and code != _ADOBE):  # Adobe's says how colour is coded
            parts.append(data[position:start])
            position = end
    return b"".join([*parts, data[position : len(data) - len(trailer(data))]])


def trailer(data: bytes) -> bytes:
    """What phones append to the picture: videos, maps, and data of their own."""
    last = max((end for _, _, end in _segments(data)), default=0)
    return data[data.find(_END, last) + len(_END) :]


def without_detail(data: bytes) -> bytes:
    """A progressive JPEG, less the coded data that a decode at one eighth of its size throws away.

    The emptied scans keep their headers, or libjpeg would spend the time saved on guessing the detail.
    """
    parts, position, skipping = [], 0, False
    for code, start, end in _segments(data):
        parts.append(data[start if skipping else position : end])
        position, skipping = end, code == _START_OF_SCAN and data[end - 3] > 0  # its first coefficient
    return b"".join([*parts, _END if skipping else data[position:]])


def embedded_in(data: bytes, most: int = 16) -> Iterator[bytes]:
    for match, _ in zip(re.finditer(START + rb"[\xc4\xdb\xe0\xe1]", data), range(most), strict=False):
        yield data[match.start() :]
