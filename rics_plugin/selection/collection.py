"""Turns the ledger's shots into the arrays that the sampler works on."""

import numpy as np

from rics_plugin.core.arrays import Floats, Vectors
from rics_plugin.grouping.events import find_events
from rics_plugin.grouping.relations import Relations
from rics_plugin.models.head import Head
from rics_plugin.selection.choice import REJECTED, Collection, with_company
from rics_plugin.selection.paper import Lottery
from rics_plugin.signals.quality import soundness
from rics_plugin.signals.similarity.space import Space
from rics_plugin.store.ledger import Ledger

_FAVOUR_PER_STAR = 0.1


def soundness_of(shots: Ledger) -> Floats:
    """What the user starred or edited is no accident, however dark or soft."""
    meant = ((shots.rating > 0) | shots.edited | (shots.pin > 0)) & ~shots.gone
    return np.where(meant, 1, soundness(shots.clarity.astype(float)))


def lottery_of(sampler: str, vectors: Vectors, weights: Floats | None, focus: float) -> Lottery | None:
    if weights is not None:
        return Lottery.of_paper(vectors, weights, focus)
    return Lottery.uniform(vectors) if sampler == "random" else None


def build_collection(shots: Ledger, space: Space, head: Head | None, lottery: Lottery | None) -> Collection:
    """`shots` have their relations and their popularity."""
    favour = np.where(shots.rejected, REJECTED, 1 + _FAVOUR_PER_STAR * shots.rating)
    has_likes = head and shots.popularity.max() > 1
    leader, whole, related = map(shots.rows_of, (shots.leader, shots.whole, shots.related))
    return Collection(
        space,
        shots.popularity,
        head.subjects(space.vectors) if head and has_likes else np.zeros((len(shots), 0)),
        favour * soundness_of(shots),
        shots.available,
        with_company((shots.pin > 0) & ~shots.gone, whole, shots.available),
        find_events(shots.taken),
        Relations(leader, whole, shots.relation, related, shots.edge, shots.extra),
        lottery,
    )
