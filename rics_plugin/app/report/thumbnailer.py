"""What a worker does with a photo that needs a thumbnail."""

import io
from dataclasses import dataclass

from PIL import Image

from rics_plugin.library.decode import PhotoFile
from rics_plugin.signals.reader import PhotoReader, Reading

_QUALITY = 78


@dataclass(frozen=True)
class Thumbnailer(PhotoReader):
    def _read(self, file: PhotoFile) -> Reading:
        image = self.decoder.decode(file).image
        # Only the pixels, since a report may be passed on, and metadata tells of places and people.
        Image.frombytes(image.mode, image.size, image.tobytes()).save(stream := io.BytesIO(), "JPEG", quality=_QUALITY)
        return Reading(thumbnail=stream.getvalue())
