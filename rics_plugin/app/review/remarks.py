"""What speaks for or against a photo under a budget, in plain words."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from rics_plugin.app.review.outcome import Outcome
from rics_plugin.grouping.clocks import find_events
from rics_plugin.models.atlas import Atlas
from rics_plugin.selection import duties
from rics_plugin.signals.defaults import graphic_chances, how_spoilt_photos
from rics_plugin.signals.exposure import Spoilt
from rics_plugin.signals.merit import Flaw
from rics_plugin.signals.taste.people import People

_FLAWS = {
    Flaw.EYES: "Someone has their eyes closed, where photos like it have them open.",
    Flaw.EXPRESSION: "Photos like it have better expressions.",
    Flaw.FACE: "Photos like it have clearer faces.",
}
_SPOILT = {Spoilt.BLOWN_OUT: "blown out", Spoilt.HAZY: "hazy", Spoilt.NEARLY_BLACK: "nearly black"}
_NOTABLE = 1.5  # a factor
_LIKELY, _MORE_APPEAL = 0.1, 0.3


class Remarks:
    def __init__(self, outcome: Outcome, row: int) -> None:
        self._outcome, self._shots, self._row, self._entry = outcome, outcome.ledger, row, outcome.ledger.entry(row)
        self._events = find_events(self._shots.taken)

    @cached_property
    def is_only_keeper_of_folder(self) -> bool:
        shots, entry = self._shots.present, self._entry
        return bool(entry.kept and not entry.gone and shots.kept[shots.folder == entry.folder].sum() == 1)

    @cached_property
    def people_only_here(self) -> list[str]:
        """Those of whom it is the one photo kept on its occasion."""
        named, (shots, groups) = People(self._shots), duties.people(self._shots, self._events)
        is_kept = (self._shots.kept & ~self._shots.gone)[shots]
        ours = np.flatnonzero((shots == self._row) & is_kept)
        return [named.names[named.numbers[own]] for own in ours if (is_kept & (groups == groups[own])).sum() == 1]

    def __iter__(self) -> Iterator[str]:
        entry, outcome = self._entry, self._outcome
        if self.people_only_here:
            occasion = "that day" if self._events[self._row] >= 0 else "in its folder"
            yield f"It is the only photo of {' and '.join(self.people_only_here)} {occasion} that is kept."
        if self.is_only_keeper_of_folder:
            yield "It is the one photo kept of its folder."
        if outcome.choice.budget == "auto" or entry.gone or entry.pin:
            return
        if entry.is_dear:
            yield "It shows someone whom you love, so it comes before other photos."
        if entry.flaw:
            yield _FLAWS[Flaw(entry.flaw)]
        elif entry.for_people >= _NOTABLE:
            yield "People are its subject, which speaks for it."
        if entry.stand_in and self._shots.appeal[self._shots.id == entry.stand_in][0] > entry.appeal + _MORE_APPEAL:
            yield "Its stand-in is the more appealing photo."
        if max(entry.learnt, 1 / entry.learnt) >= _NOTABLE:
            marked = "starred or pinned" if entry.learnt > 1 else "rejected or sent to the archive"
            yield f"It is like the photos that you {marked}."
        if entry.favour < 1:
            judged = (shots := self._shots.present), outcome.matrix.vectors(shots.vector), outcome.head
            if graphic_chances(*judged, Atlas.load(outcome.model))[self._row] >= _LIKELY:
                yield "It looks like a screenshot or a meme, so it ranks low."
            if spoilt := how_spoilt_photos(*judged)[self._row]:
                yield f"It looks {_SPOILT[Spoilt(spoilt)]}, so it ranks low."
