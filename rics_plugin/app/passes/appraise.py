"""Appraise: how much each shot matters to this user, by what they said, what their marks teach, and common sense."""

from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rics_plugin.app.passes.group import Grouped
from rics_plugin.app.passes.preferences import example_vectors
from rics_plugin.config.schema import ExamplePhotos
from rics_plugin.core.arrays import Floats, Mask
from rics_plugin.models.siglip import SIGLIP, phrase_vectors
from rics_plugin.signals.base import Workbench, all_signals, favour_of
from rics_plugin.signals.defaults import default_favour, graphic_chances, how_spoilt_photos
from rics_plugin.signals.merit import portrait_claims
from rics_plugin.signals.taste.learning import learn
from rics_plugin.signals.taste.phrases import SHORTLIST, PhraseFinder
from rics_plugin.signals.taste.second_look import SecondLook, keep_looks
from rics_plugin.signals.taste.taste import Appraisal, Taste, learnt_factor
from rics_plugin.store.catalogue import Note
from rics_plugin.store.ledger import Basis, Ledger
from rics_plugin.store.records import Lesson

_PHRASES = Note[dict[str, list[float]]](f"phrases of {SIGLIP.identity}", {})
_MOST_LOOKS = 200  # in one pass. The daemon takes the rest when it is idle
_WORTH_APPLYING = 1.5


class Appraised(NamedTuple):
    shots: Ledger
    appraisal: Appraisal
    graphic: Floats  # the chance that each is a screenshot or a meme
    lessons: list[Lesson]
    untaught: int
    second_look: int | None
    looked_again: Mask  # were decided on a guess, and are to be thought over once
    notes: list[str]


@dataclass(frozen=True)
class Appraiser:
    bench: Workbench
    examples: ExamplePhotos
    looks_at_all: bool

    def appraise(self, grouped: Grouped, taste: Taste) -> Appraised:
        shots, vectors, fresh = grouped.shots, grouped.space.space.vectors, grouped.to_appraise
        examples, notes = example_vectors(self.bench, self.examples, shots)
        if self.looks_at_all:
            SecondLook(self.bench, shots).complete(partial(keep_looks, self.bench.catalogue))
        by_phrases, lacking = self._by_phrases(grouped, taste) if taste.phrases else (None, 0)
        appraisal = taste.appraise(shots, vectors, by_phrases, examples)
        is_guess = (shots.basis == Basis.GUESS) | fresh
        basis = np.where(is_guess, Basis.GUESS if lacking else Basis.FULL, shots.basis)

        learnt = learn(shots, vectors, taste.head, taste.atlas)
        # What was learnt neither overrules what the user said, nor speaks against someone whom they have named.
        liking = learnt.liking(vectors).clip(np.where(shots.names != "", 0, -1)) * ~appraisal.matching.any(axis=1)
        taught = learnt_factor(liking, taste.focus)
        shots = replace(shots, basis=basis, learnt=np.where(fresh, taught, shots.learnt), is_dear=appraisal.dear)
        untaught = int((np.abs(np.log(taught / shots.learnt)) > np.log(_WORTH_APPLYING))[~shots.gone].sum())

        graphic = graphic_chances(shots, vectors, taste.head, taste.atlas)
        is_unwanted = ~appraisal.welcomes_graphics & (shots.learnt < _WORTH_APPLYING)
        usual = default_favour(graphic * is_unwanted, how_spoilt_photos(shots, vectors, taste.head))
        favour = favour_of(shots, self.bench.catalogue.measurements, all_signals(), usual)
        has_likes = appraisal.matching[:, taste.scores > 0].any()  # which then say what comes first, at any focus
        for_people = np.ones(len(shots)) if has_likes else portrait_claims(shots, vectors, taste.head, taste.atlas)
        popularity = appraisal.popularity * shots.learnt * favour
        shots = replace(shots, favour=favour, for_people=for_people, popularity=popularity)
        seen, looked_again = len(shots.present) - lacking if taste.phrases else None, is_guess & ~fresh & (not lacking)
        return Appraised(shots, appraisal, graphic, learnt.lessons, untaught, seen, looked_again, notes)

    def _by_phrases(self, grouped: Grouped, taste: Taste) -> tuple[Floats, int]:
        """Each shot's chance to show each phrase, and how many shots still lack the second look."""
        catalogue, shots, stored = self.bench.catalogue, grouped.shots, dict(self.bench.catalogue.notes[_PHRASES])
        if new := [phrase for phrase in dict.fromkeys(taste.phrases) if phrase not in stored]:
            stored |= dict(zip(new, phrase_vectors(new, SIGLIP.encode).round(5).tolist(), strict=True))
        phrases = np.array([stored[phrase] for phrase in taste.phrases], np.float32)
        wanted, looks = grouped.memory.new | bool(new), min(_MOST_LOOKS, SHORTLIST * len(new or phrases))
        with closing(SecondLook(self.bench, shots)) as look:
            finder = PhraseFinder(look, grouped.space.space.vectors, taste.atlas, phrases)
            finder.shortlist(wanted, looks, partial(keep_looks, catalogue))
        catalogue.notes[_PHRASES] = {phrase: stored[phrase] for phrase in taste.phrases}
        return finder.chances(), int(look.lacking.sum())
