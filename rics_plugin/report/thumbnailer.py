"""What a worker does with a photo that needs a thumbnail."""

import io
from dataclasses import dataclass

from PIL import Image

from rics_plugin.library.scan import RAW_SUFFIXES
from rics_plugin.steps.reader import Reader, Reading

_QUALITY = 78


@dataclass(frozen=True)
class Thumbnailer(Reader):
    def _read(self, data: bytes, content: bytes, suffix: str) -> Reading:
        image = self.decoder.decode(data, named_raw=suffix in RAW_SUFFIXES).image
        # Only the pixels, since a report may be passed on, and metadata tells of places and people.
        Image.frombytes(image.mode, image.size, image.tobytes()).save(stream := io.BytesIO(), "JPEG", quality=_QUALITY)
        return Reading(content=content, thumbnail=stream.getvalue())
