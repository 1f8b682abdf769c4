"""Finds the archived shots whose decision no longer holds. It looks as a pass does, and keeps nothing."""

import os
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from rics_plugin.app.news import CHANGED, GONE, news_of_archived, news_of_keeper
from rics_plugin.app.passes.look import touched_from_outside
from rics_plugin.app.passes.measure import Index, Indexer
from rics_plugin.app.passes.options import Options
from rics_plugin.app.passes.publish import read_favourites
from rics_plugin.app.passes.scan import Changes
from rics_plugin.app.passes.survey import Surveyor
from rics_plugin.app.review.outcome import Outcome
from rics_plugin.config import AlwaysKeep, Settings
from rics_plugin.core.arrays import Ints, Mask
from rics_plugin.core.errors import RicsError
from rics_plugin.hosts.digikam.visit import DigiKam
from rics_plugin.library.families import family_of
from rics_plugin.library.patterns import Patterns
from rics_plugin.library.scan import Stamp
from rics_plugin.store.ledger import Entry, Ledger, Reason, all_paths, lead_path, load_ledger, unpack
from rics_plugin.store.matrix import FeatureMatrix
from rics_plugin.store.passes import load_settings

_MARKS = ("raw_stamp", "rating", "pick", "edited", "holds", "pin")


def lapsed(outcome: Outcome) -> dict[int, str]:
    """By row of the ledger, with words that go on from the photo's name."""
    shots = outcome.ledger.present
    if shots.kept.all():
        return {}
    now = _Present(outcome)
    causes = {row: cause for row in now.rows if not shots.kept[row] and (cause := now.news_of_archived(row))}
    doubted = {} if load_settings(outcome.catalogue, outcome.draft) else _mere_look_alikes(shots)
    return doubted | _by_partners(shots, now) | _by_keepers(shots, now) | causes


class _Recogniser(Indexer):
    """Reads no photo. One that is not as it was indexed counts as unreadable, for this cause."""

    def _embed(self, index: Index, stamps: dict[str, Stamp]) -> None:
        index.unreadable |= dict.fromkeys(stamps, CHANGED)


class _Present:
    """What has become of the shots at `rows`. The others are as they were."""

    def __init__(self, outcome: Outcome) -> None:
        self._shots = shots = outcome.ledger.present
        settings = _settings(outcome)
        index, fresh, families = _look(outcome, settings)
        self._exclude = Patterns(settings.exclude, settings.roots)
        self.rows: list[int] = np.flatnonzero(shots.in_families(families)).tolist()
        self._unread = {path for path, why in index.unreadable.items() if why == CHANGED}
        known = shots[np.array(self.rows, int)].decisions_by_file()
        self._arrived = {family_of(path): path for path in self._unread if path not in known}
        self._fresh, self._index = fresh, index
        self._holder = {path: row for row, files in enumerate(fresh.files.tolist()) for path in all_paths(files)}

    def entry(self, row: int) -> Entry | None:
        """Of the shot that now has its lead file."""
        place = self._holder.get(lead_path(self._shots.files[row]))
        return None if place is None else self._fresh.entry(place)

    def news_of_archived(self, row: int) -> str | None:
        was, now = self._shots.entry(row), self.entry(row)
        return self._news_of_files(was, now) or (news_of_archived(was, now) if now else None)

    def news_of_keeper(self, row: int, archived: int) -> str | None:
        was, now = self._shots.entry(row), self.entry(row)
        return self._news_of_files(was, now) or (news_of_keeper(was, now, self._shots.entry(archived)) if now else None)

    def news_for_partners(self, row: int) -> str | None:
        """Stars may have been written into a file that has changed."""
        was, now = self._shots.entry(row), self.entry(row)
        if now and now.pin > 0 >= was.pin:
            return "has been pinned"
        return CHANGED if not was.kept and self._unread.intersection(all_paths(was.files)) else None

    def _news_of_files(self, was: Entry, now: Entry | None) -> str | None:
        paths, unread = all_paths(was.files), self._arrived.get(family_of(was.path))
        if now and now.files == was.files and not unread:
            return None
        if missing := [path for path in paths if not os.path.exists(path)]:
            return GONE if missing == paths else f"has lost its file {os.path.basename(missing[0])}"
        if patterns := [pattern for path in paths for pattern in self._exclude.matching(path)]:
            return f"has been excluded by '{patterns[0]}'"
        if any(self._index.unreadable.get(path, CHANGED) != CHANGED or not os.access(path, os.R_OK) for path in paths):
            return "cannot be read"
        arrived = [path for path in (unread, *all_paths(now.files if now else "")) if path and path not in paths]
        return f"has a new file beside it, {os.path.basename(arrived[0])}" if arrived else CHANGED


def _look(outcome: Outcome, settings: Settings) -> tuple[Index, Ledger, set[str]]:
    """The index and the shots of the families that may have changed, and those families."""
    catalogue, shots = outcome.catalogue, outcome.ledger.present
    in_force = load_ledger(catalogue) if outcome.draft else outcome.ledger
    matrix = FeatureMatrix(catalogue, outcome.model.identity)
    changes = Changes(catalogue, matrix, in_force, settings, Options())
    recognise = _Recogniser(catalogue, matrix, outcome.model, workers=1, settle_seconds=0)
    contact = read_favourites(catalogue, settings)
    if contact.error:
        raise RicsError(f"nothing is listed, since the server's favourites cannot be read: {contact.error}")
    with DigiKam(catalogue, settings, outcome.draft) as digikam:
        scan, changed = changes.find(None)
        families = changed | touched_from_outside(changes, digikam, contact.favourites)
        index = recognise(scan, changed)  # only now, since it ends the catalogue's still view
        if outcome.draft:  # the register vouches only for the decisions in force
            families |= set(map(family_of, shots[~_is_alike(shots, in_force.present)].paths))
        index.add(recognise(*changes.look_again(families - index.families)))
        fresh, _ = Surveyor(catalogue, matrix, digikam, contact.favourites, settings).shots(index)
    return index, fresh, families


def _is_alike(shots: Ledger, others: Ledger) -> Mask:
    rows = others.rows_of(shots.id)
    same = [others.at(name, rows, 0) == shots.columns[name] for name in _MARKS]
    return np.asarray((rows >= 0) & np.all(same, axis=0))


def _settings(outcome: Outcome) -> Settings:
    """Those of the decisions, with the pins, exclusions and host that the config at hand adds."""
    ours = outcome.settings
    theirs = load_settings(outcome.catalogue, outcome.draft) or ours
    old, new = theirs.always_keep, ours.always_keep
    always_keep = AlwaysKeep(
        min_rating=min(old.min_rating, new.min_rating) if "min_rating" in new.model_fields_set else old.min_rating,
        tags=tuple(dict.fromkeys(old.tags + new.tags)),
        paths=tuple(dict.fromkeys(old.paths + new.paths)),
    )
    given: dict[str, object] = {
        name: getattr(ours, name) for name in ("host", "sidecar") if name in ours.model_fields_set
    }
    given |= {"always_keep": always_keep, "exclude": tuple(dict.fromkeys(theirs.exclude + ours.exclude))}
    return theirs.model_copy(update=given | {"library": tuple(map(Path, outcome.roots))})


def _mere_look_alikes(shots: Ledger) -> dict[int, str]:
    """Releases up to 0.2.0 archived originals and edits as repeats. Only their identical copies can be trusted."""
    keepers = shots.at("files", shots.rows_of(shots.stand_in), "")
    return {
        row: "was taken for a repeat by an older rics"
        for row in np.flatnonzero(shots.reason == Reason.REPEAT).tolist()
        if not set(dict(unpack(shots.files[row])).values()) <= set(dict(unpack(keepers[row])).values())
    }


def _by_keepers(shots: Ledger, now: _Present) -> dict[int, str]:
    causes = {}
    for column in ("related", "leader", "stand_in"):
        keepers = shots.rows_of(shots.columns[column])
        for row in np.flatnonzero(~shots.kept & shots.at("kept", keepers, False) & np.isin(keepers, now.rows)).tolist():
            if news := now.news_of_keeper(keepers[row], row):
                causes[row] = f"relies on {lead_path(shots.files[keepers[row]])}, which {news}"
    return causes


def _by_partners(shots: Ledger, now: _Present) -> dict[int, str]:
    """A pin brings the photo's source, its versions and its set."""
    pinned = {row: news for row in now.rows if (news := now.news_for_partners(row))}
    partners, causes = _Partners.of(shots) if pinned else None, dict[int, str]()
    for first, news in pinned.items():
        waiting = [first]
        while partners and waiting:
            for row in partners.take(waiting.pop()):
                if row not in causes and not shots.kept[row]:
                    causes[row] = f"belongs with {lead_path(shots.files[first])}, which {news}"
                    waiting.append(row)
    return causes


@dataclass(frozen=True)
class _Partners:
    shots: Ledger
    named: list[Ints]  # the rows that each shot names
    naming: dict[int, list[int]]  # the archived rows that name an id

    @classmethod
    def of(cls, shots: Ledger) -> "_Partners":
        links, naming = (shots.leader, shots.related, shots.whole), defaultdict(list)
        for ids in links:
            for row in np.flatnonzero((ids != 0) & ~shots.kept).tolist():
                naming[int(ids[row])].append(row)
        return cls(shots, [shots.rows_of(ids) for ids in links], naming)

    def take(self, row: int) -> list[int]:
        """Gives no group twice. Pinning a keeper changes nothing for the photos that it covers."""
        groups = () if self.shots.kept[row] else (self.shots.id[row], self.shots.whole[row])
        named = [int(rows[row]) for rows in self.named if rows[row] >= 0]
        return named + [other for group in groups for other in self.naming.pop(int(group), ())]
