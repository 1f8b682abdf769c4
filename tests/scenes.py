"""One drawn scene, and a camera that takes series of it."""

from benchmarks.bursts import exif_at
from tests.support import picture

SCENE = picture(1, (1700, 1300))


def view(number=0, scene=SCENE):
    left, top = 37 * number % 100, 53 * number % 100
    return scene.crop((left, top, left + 1600, top + 1200))


def shoot(library, frames, gap=1, name="", start=0, biases=None):
    for number, frame in enumerate(frames):
        frame.save(
            library / f"{name}{number}.jpg", quality=90, exif=exif_at(start + gap * number, biases and biases[number])
        )
