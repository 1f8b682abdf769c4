"""How well photos fit phrases: exactly where they have had the second look, and else as the atlas estimates."""

from collections.abc import Callable

import numpy as np

from rics_plugin.core.arrays import Floats, Ints, Mask, Vectors, per_row, sigmoid, some
from rics_plugin.models.atlas import Atlas
from rics_plugin.signals.taste.second_look import SecondLook

SHORTLIST = 32  # looks for one phrase
_ROUNDS, _POOL = 4, 3000
_TEACHERS, _RIDGE = 128, 0.1
# A photo matches from a share of the best one's cosine on, since SigLIP is surer of "shark" than of "nature".
_SHARE_OF_BEST, _BARS, _SOFTNESS = 0.55, (0.046, 0.07), 0.006
_PRESENT, _ABSENT = 0.07, 0.09  # below the first, the best photo is only the closest; the second leaves no match


class PhraseFinder:
    def __init__(self, look: SecondLook, vectors: Vectors, atlas: Atlas | None, phrases: Floats) -> None:
        """`phrases` are SigLIP's vectors."""
        self._look, self._vectors, self._phrases, self._seen = look, vectors, phrases, look.cosines(phrases)
        self._priors = atlas.to_siglip @ phrases.T if atlas else np.zeros((vectors.shape[1] + 1, len(phrases)))

    def _estimates(self, rows: Ints, looked_at: Ints) -> Floats:
        """The atlas knows only everyday photos, so the looks correct it: a ridge regression on its errors."""
        directions = self._priors.astype(np.float32)
        for direction, seen in zip(directions.T, self._seen.T, strict=True):
            known = looked_at[seen[looked_at] != 0]
            known = known[np.argsort(-seen[known], kind="stable")]
            others = known[_TEACHERS:]
            teachers = np.concatenate([known[:_TEACHERS], others[:: len(others) // _TEACHERS + 1]])
            inputs = self._vectors[teachers]
            errors = seen[teachers] - inputs @ direction[:-1] - direction[-1]
            direction[:-1] += inputs.T @ np.linalg.solve(inputs @ inputs.T + _RIDGE * np.eye(len(inputs)), errors)
        return per_row(some(self._vectors, rows), lambda block: block @ directions[:-1] + directions[-1])

    def shortlist(self, wanted: Mask, looks: int, keep: Callable[[dict[bytes, Floats]], None]) -> None:
        """Sees to it that so many of the likeliest `wanted` shots have had the look.

        Each round learns from those before and from no other looks, so a second call finds all that it needs.
        """
        pool = np.flatnonzero(wanted)
        pool = pool if self._priors.any() else np.random.default_rng(0).permutation(pool)  # all tie at first
        rounds, listed = _ROUNDS if len(pool) > looks else 1, pool[:0]
        for _ in range(rounds if self._look.lacking[wanted].any() else 0):
            if rounds > 1:
                in_turn = np.argsort(-self._estimates(pool, listed), axis=0, kind="stable")[:_POOL].ravel()
                pool = pool[in_turn[np.sort(np.unique(in_turn, return_index=True)[1])][:_POOL]]
            batch, pool = np.split(pool, [looks // rounds])
            listed = np.append(listed, batch)
            for shots, vector in self._look.take(batch[self._look.lacking[batch]], keep):
                self._seen[shots] = self._phrases @ vector

    def chances(self) -> Floats:
        """That each shot shows each phrase."""
        cosines, best = self._seen.copy(), self._seen.max(axis=0)
        if len(unseen := np.flatnonzero(~(is_seen := self._seen.any(axis=1)))):
            estimates = self._estimates(unseen, np.flatnonzero(is_seen))
            cosines[unseen] = estimates.clip(max=best - _SOFTNESS if is_seen.any() else 1)
        margins = cosines - (_SHARE_OF_BEST * best).clip(*_BARS)
        return np.asarray(sigmoid(margins / _SOFTNESS) * np.where(best >= _PRESENT, 1, _ABSENT))
