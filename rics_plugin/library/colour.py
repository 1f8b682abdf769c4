"""Brings any pixel format to small, opaque, 8-bit sRGB."""

import io
import struct
from functools import lru_cache

import numpy as np
from PIL import Image, ImageCms

# Coding-independent code points (ITU-T H.273), by which HEIF and AVIF name their colour space.
_PQ, _HLG = 16, 18
_TO_SRGB_PRIMARIES = {
    9: [[1.6605, -0.5876, -0.0728], [-0.1246, 1.1329, -0.0083], [-0.0182, -0.1006, 1.1187]],  # BT.2020
    12: [[1.2249, -0.2249, 0.0], [-0.0421, 1.0421, 0.0], [-0.0196, -0.0786, 1.0983]],  # Display P3
}


def reduce_to_srgb(image: Image.Image, size: tuple[int, int], data: bytes) -> Image.Image:
    """Resizes first, so that colour is converted on few pixels."""
    profile = image.info.get("icc_profile")
    coded = image.format in ("HEIF", "AVIF")
    if image.mode.startswith(("I", "F")):
        image = _to_8_bit(image.convert("F").resize(size, Image.Resampling.BICUBIC))
    elif image.has_transparency_data:
        small = image.convert("RGBA").resize(size, Image.Resampling.BICUBIC)
        image = Image.alpha_composite(Image.new("RGBA", small.size, "white"), small).convert("RGB")
    else:
        plain = image if image.mode in ("RGB", "L", "CMYK") else image.convert("RGB")
        image = plain.resize(size, Image.Resampling.BICUBIC, reducing_gap=1.5)
    if isinstance(profile, bytes) and (transform := _transform(profile, image.mode)):
        return transform.apply(image)
    image = image.convert("RGB")
    if coded and (start := data.find(b"colrnclx", 0, 65536)) >= 0:
        return _from_code_points(image, *struct.unpack_from(">HH", data, start + 8))
    return image


def _to_8_bit(image: Image.Image) -> Image.Image:
    values = np.nan_to_num(np.asarray(image))
    low, high = float(values.min()), float(values.max())
    full = 1.0 if high < 1.5 else 65535.0
    # Thermal and scientific images use a sliver of the range, and would all look alike.
    if not (0 < high - low < full / 8 or high > 1.5 * full):
        low, high = 0.0, full
    return Image.fromarray(((values - low) * (255 / max(high - low, 1e-9))).round().clip(0, 255).astype(np.uint8))


@lru_cache(maxsize=16)
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except (OSError, ImageCms.PyCMSError):  # viewers too ignore a profile that does not fit
        return None


def _from_code_points(image: Image.Image, primaries: int, transfer: int) -> Image.Image:
    if primaries not in _TO_SRGB_PRIMARIES and transfer not in (_PQ, _HLG):
        return image
    signal = np.asarray(image) / 255
    if transfer == _PQ:  # SMPTE ST 2084, with paper white at 203 of its 10,000 nits
        power = signal ** (1 / 78.84375)
        light = ((power - 0.8359375).clip(0) / (18.8515625 - 18.6875 * power)) ** (1 / 0.1593018) * (10000 / 203)
    elif transfer == _HLG:  # ITU-R BT.2100, with paper white at 75% signal
        light = np.where(signal <= 0.5, signal**2 / 3, (np.exp((signal - 0.559911) / 0.178833) + 0.284669) / 12)
        light /= 0.265
    else:
        light = signal**2.2
    light = (light @ np.array(_TO_SRGB_PRIMARIES.get(primaries, np.eye(3))).T).clip(0)
    if transfer in (_PQ, _HLG):
        light = np.tanh(light)  # rolls the highlights off instead of clipping them
    return Image.fromarray((light.clip(0, 1) ** (1 / 2.2) * 255).round().astype(np.uint8))
