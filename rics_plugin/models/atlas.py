"""The atlas: what SigLIP would say of a photo, guessed from the image model's vector."""

from dataclasses import dataclass

import numpy as np
import xxhash

from rics_plugin.core.arrays import Floats, Vectors, remembered
from rics_plugin.models.fitted import Fitted

_FITS = 0.04  # a word with a lower cosine does not describe the photos


@dataclass(frozen=True)
class Atlas(Fitted):
    """Its `names` are plain words for the subjects of photos."""

    ending = ".atlas.npz"

    to_siglip: Floats  # the last row is added
    words: Floats  # each name in SigLIP's space
    # A column each for appeal, youth and intimacy, with the bias last. Among everyday photos each has a spread of 1.
    traits: Floats

    def _trait(self, vectors: Vectors, column: int) -> Floats:
        name = f"traits-{xxhash.xxh3_64_hexdigest(self.traits.tobytes())}"
        found = remembered(vectors, name, lambda block: block @ self.traits[:-1] + self.traits[-1])
        return np.asarray(found.stored[found.rows, column])

    def appeal(self, vectors: Vectors) -> Floats:
        return self._trait(vectors, 0)

    def youth(self, vectors: Vectors) -> Floats:
        """Is high for photos of children, and low for those of adults."""
        return self._trait(vectors, 1)

    def intimacy(self, vectors: Vectors) -> Floats:
        """Is high where people are the subject, and low for places and crowds."""
        return self._trait(vectors, 2)

    def word_for(self, vectors: Floats) -> str:
        """For what these photos share. Empty if none fits."""
        cosines = self.words @ (np.append(vectors.mean(axis=0), 1) @ self.to_siglip)
        return self.names[int(cosines.argmax())] if cosines.max() >= _FITS else ""
