"""Reads a JPEG XL's size from its header (ISO/IEC 18181-1, SizeHeader), which its decoder does not offer."""

from rics_plugin.library.metadata import boxes

SIGNATURES = (b"\xff\x0a", b"\0\0\0\x0cJXL ")
_RATIOS = (1, 12 / 10, 4 / 3, 3 / 2, 16 / 9, 5 / 4, 2)


def pixel_count(data: bytes) -> int:
    if not data.startswith(SIGNATURES[0]):
        parts = (body[4:] if kind == b"jxlp" else body for kind, body in boxes(data) if kind in (b"jxlc", b"jxlp"))
        data = b"".join(part[:16] for part in parts)
    bits = int.from_bytes(data[2:16], "little")

    def take(count: int) -> int:
        nonlocal bits
        bits, value = divmod(bits, 1 << count)
        return value

    is_small = take(1)

    def side() -> int:
        return 8 * (1 + take(5)) if is_small else 1 + take((9, 13, 18, 30)[take(2)])

    height, ratio = side(), take(3)
    return height * (int(height * _RATIOS[ratio - 1]) if ratio else side())
