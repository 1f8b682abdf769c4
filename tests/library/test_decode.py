import io
import struct

import imagecodecs
import numpy as np
import pytest
from PIL import Image, ImageCms

from rics_plugin.core.errors import BadFileError
from rics_plugin.library import jpeg
from rics_plugin.library.decode import Decoder, GiantError, PhotoFile
from rics_plugin.library.metadata import jpeg_xl_pixels
from tests.support import exif, picture, xmp

STORED_FOR_ORIENTATION = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_90,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_270,
}


def encoded(image, kind, **options):
    stream = io.BytesIO()
    image.save(stream, kind, **options)
    return stream.getvalue()


def decode(data, named_raw=False, **options):
    return Decoder(168, **options).decode(PhotoFile("a.dng" if named_raw else "a.jpg", io.BytesIO(data)))


def difference(data, twin, **options):
    ours, theirs = decode(data, **options).image, decode(encoded(twin, "PNG")).image
    return np.abs(np.asarray(ours, int) - np.asarray(theirs, int)).mean()


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "TIFF", "WEBP", "HEIF", "AVIF"])
@pytest.mark.parametrize("orientation", STORED_FOR_ORIENTATION)
def test_turned_upright_exactly_once(kind, orientation):
    stored = picture(1).transpose(STORED_FOR_ORIENTATION[orientation])
    assert difference(encoded(stored, kind, exif=exif(Orientation=orientation).tobytes()), picture(1)) < 8


def test_other_pixel_formats_look_like_their_twins():
    colour, grey = picture(2), picture(2).convert("L")
    assert difference(encoded(Image.fromarray(np.asarray(grey, np.uint16) * 257), "PNG"), grey) < 1
    assert difference(encoded(Image.fromarray(np.asarray(grey, np.float32) / 255), "TIFF"), grey) < 1
    assert difference(encoded(colour.convert("CMYK"), "JPEG", quality=95), colour) < 4
    assert difference(encoded(colour, "GIF"), colour) < 4
    assert difference(imagecodecs.jpegxl_encode(np.asarray(colour, np.uint16) * 257), colour) < 4
    assert difference(encoded(Image.new("RGBA", (50, 50)), "PNG"), Image.new("RGB", (50, 50), "white")) == 0


def test_colour_profiles_are_applied():
    profile = bytearray(ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes())
    red, blue = profile.index(b"rXYZ"), profile.index(b"bXYZ")
    profile[red], profile[blue] = ord("b"), ord("r")
    swapped = Image.merge("RGB", picture(3).split()[::-1])
    assert difference(encoded(swapped, "PNG", icc_profile=bytes(profile)), picture(3)) < 1


@pytest.mark.parametrize("options", [{}, {"restart_marker_rows": 1}, {"subsampling": 0}])
def test_progressive_jpegs_skip_their_detail_and_look_the_same(options):
    photo = picture(4, (2000, 1500))
    data = encoded(photo, "JPEG", progressive=True, quality=95, **options)
    assert len(jpeg.without_detail(data)) < len(data) / 2
    assert difference(data + b"a motion photo's video \xff\xda\x00", photo) < 6


@pytest.mark.parametrize("progressive", [False, True])
@pytest.mark.parametrize("padded", [False, True])
def test_half_a_jpeg_is_refused(progressive, padded):
    data = encoded(picture(5, (2000, 1500)), "JPEG", progressive=progressive)
    with pytest.raises(BadFileError, match="truncated"):
        decode(data[: len(data) // 2].ljust(len(data) * padded, b"\0"))


def test_a_200_megapixel_jpeg_and_a_strip_are_within_the_limits():
    photo = decode(encoded(Image.new("L", (16320, 12240), 99), "JPEG"), allow_giants=False)
    assert (photo.pixels, photo.image.getpixel((9, 9))) == (16320 * 12240, (99, 99, 99))
    assert difference(encoded(picture(6).resize((30000, 1000)), "JPEG"), picture(6)) < 8


def test_giants_wait_their_turn_and_bombs_are_refused():
    def bitmap(side):
        return b"BM" + struct.pack("<I4xIIiiHH24x", 54, 54, 40, side, side, 1, 24)

    with pytest.raises(GiantError):
        decode(bitmap(10_000), allow_giants=False)
    with pytest.raises(BadFileError, match="over the limit of 500"):
        decode(bitmap(40_000))


def test_a_raw_from_an_unknown_camera_is_read_through_its_preview():
    previews = encoded(picture(7, (160, 120)), "JPEG") + encoded(
        picture(8).transpose(Image.Transpose.ROTATE_90), "JPEG"
    )
    assert difference(exif(Orientation=6).tobytes()[6:] + previews, picture(8), named_raw=True) < 8


def test_jpeg_xl_metadata_in_compressed_boxes():
    def box(kind, body):
        return struct.pack(">I", len(body) + 8) + kind + body

    packet = xmp('xmp:Rating="5"')
    data = box(b"JXL ", b"\r\n\x87\n") + box(b"ftyp", b"jxl \0\0\0\0jxl ")
    data += box(b"Exif", bytes(4) + exif(Make="Leica").tobytes()[6:])
    data += box(b"brob", b"xml " + imagecodecs.brotli_encode(packet))
    data += box(b"jxlc", imagecodecs.jpegxl_encode(np.asarray(picture(9)), usecontainer=False))
    found = decode(data).metadata
    assert (found.xmp, found.text(0x010F)) == (packet, "Leica")


@pytest.mark.parametrize("size", [(8, 8), (64, 48), (300, 200), (513, 77), (9000, 2)])
@pytest.mark.parametrize("container", [False, True])
def test_a_jpeg_xl_tells_its_size_before_it_is_decoded(size, container):
    data = imagecodecs.jpegxl_encode(np.zeros((size[1], size[0], 3), np.uint8), effort=1, usecontainer=container)
    assert jpeg_xl_pixels(bytes(data)) == size[0] * size[1]
