"""The second look: SigLIP's vector of a photo. It is taken where phrases need it, and kept by content."""

import contextlib
from collections.abc import Callable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path

import numpy as np

from rics_plugin.config import Settings
from rics_plugin.core.arrays import Floats, Ints, Mask, at_rows, per_row, widen
from rics_plugin.models.model import Model
from rics_plugin.models.siglip import SIGLIP, WIDTH
from rics_plugin.signals.base import Workbench
from rics_plugin.signals.findings import SECOND_LOOK, Request, Sight
from rics_plugin.signals.viewing import Question, Viewing
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.decisions import DecisionStore
from rics_plugin.store.ledger import Ledger, unpack
from rics_plugin.store.matrix import FeatureMatrix
from rics_plugin.store.state import editing, glancing

_KEEP_EVERY = 32


def _viewer() -> Callable[[Request], Sight]:
    from rics_plugin.signals.closeup.viewer import SiglipViewer  # the decoders take a while to import

    SIGLIP.prepare()
    return SiglipViewer()


def second_looks(catalogue: Catalogue) -> FeatureMatrix:
    """A photo that cannot be decoded at SigLIP's size has zeros, so that it is not tried again."""
    return FeatureMatrix(catalogue, SIGLIP.identity)


class SecondLook:
    def __init__(self, bench: Workbench, shots: Ledger) -> None:
        self._bench, self._shots, self._matrix = bench, shots, second_looks(bench.catalogue)
        self._viewing = Viewing(bench.catalogue, _viewer, bench.workers)
        self.close = self._viewing.close

    @cached_property
    def _rows(self) -> Ints:
        return at_rows(self._matrix.rows_for(self._bench.matrix), self._shots.vector, -1)

    @cached_property
    def lacking(self) -> Mask:
        return np.asarray((self._rows < 0) & ~self._shots.gone)

    def cosines(self, phrases: Floats) -> Floats:
        """By the looks that were stored. A column for each phrase, and 0 for the other shots."""
        found = np.zeros((len(self._shots), len(phrases)), np.float32)
        if len(seen := np.flatnonzero(self._rows >= 0)):
            found[seen] = per_row(self._matrix.vectors(self._rows[seen]), lambda block: block @ phrases.T)
        return found

    def take(self, rows: Ints, keep: Callable[[dict[bytes, Floats]], None]) -> Iterator[tuple[Ints, Floats]]:
        """Yields each vector with the shots that have its content. `keep` is given them in batches."""
        rows = rows[np.sort(np.unique(self._shots.vector[rows], return_index=True)[1])]
        asked = [Question(SECOND_LOOK, unpack(self._shots.files[row])[:1], [row]) for row in rows.tolist()]
        sights = self._viewing.look_at(asked, "Second look")
        while batch := list(islice(sights, _KEEP_EVERY)):
            found = {place: np.frombuffer(sight.finding or bytes(4 * WIDTH), np.float32) for place, sight in batch}
            vectors = {place: widen(own.astype(np.float16)) for place, own in found.items()}  # as they are stored
            keep({asked[place].files[0][1]: vector for place, vector in vectors.items()})
            for place, vector in vectors.items():
                self.lacking[shots := np.flatnonzero(self._shots.vector == self._shots.vector[rows[place]])] = False
                yield shots, vector

    def complete(self, keep: Callable[[dict[bytes, Floats]], None]) -> None:
        with contextlib.closing(self):
            for _ in self.take(np.flatnonzero(self.lacking), keep):
                pass


def keep_looks(catalogue: Catalogue | None, vectors: dict[bytes, Floats]) -> None:
    if catalogue:
        second_looks(catalogue).append(vectors)
        catalogue.commit()


def complete_second_look(state: Path, settings: Settings) -> None:
    """Holds the state's lock only while it stores what it has seen."""

    def keep(vectors: dict[bytes, Floats]) -> None:
        with editing(state) as writable:
            keep_looks(writable, vectors)

    with glancing(state) as catalogue:
        if catalogue:
            catalogue.roots.use(settings.roots)
            model, shots = Model.named(settings.model), DecisionStore(catalogue).ledger().present
            bench = Workbench(catalogue, FeatureMatrix(catalogue, model.identity), model, settings.workers)
            SecondLook(bench, shots).complete(keep)
