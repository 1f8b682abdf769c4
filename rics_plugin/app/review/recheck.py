"""Finds the archived shots whose decision no longer holds. It looks as a pass does, and keeps nothing."""

import os
from collections import defaultdict
from dataclasses import dataclass
from operator import attrgetter

import numpy as np

from rics_plugin.app.news import CHANGED, GONE, news_of_archived, news_of_keeper
from rics_plugin.app.review.outcome import Outcome
from rics_plugin.config import AlwaysKeep, Settings
from rics_plugin.core.arrays import Ints, Mask, at_rows
from rics_plugin.core.errors import RicsError
from rics_plugin.library.families import family_of
from rics_plugin.library.paths import Patterns
from rics_plugin.store.decisions import DecisionStore
from rics_plugin.store.ledger import Entry, Ledger, Reason, all_paths, lead_path, unpack
from rics_plugin.store.state import why_stopped

_marks = attrgetter("raw_stamp", "rating", "pick", "edited", "holds", "pin")


def still_holding(outcome: Outcome, kept: bool) -> tuple[Ledger, dict[str, str]]:
    """The shots with that decision in the folders that were asked for, less those for which it no longer holds.

    Those are given by path, with words that go on from the photo's name.
    """
    shots = outcome.ledger.present
    if failure := why_stopped(outcome.catalogue.folder, outcome.slot):
        raise RicsError(f"nothing is listed until {outcome.slot.command} goes through. The last one stopped: {failure}")
    wanted = shots.kept == kept
    if outcome.settings.roots not in ([], outcome.roots):
        wanted &= np.any([shots.under(root) for root in outcome.settings.roots], axis=0)
    if kept:
        rows = np.flatnonzero(wanted).tolist()
        causes = {row: GONE for row in rows if not any(map(os.path.exists, all_paths(shots.files[row])))}
    else:
        causes = {row: cause for row, cause in _lapsed(outcome).items() if wanted[row]}
    wanted[list(causes)] = False
    return shots[wanted], {lead_path(shots.files[row]): cause for row, cause in causes.items()}


def _lapsed(outcome: Outcome) -> dict[int, str]:
    shots = outcome.ledger.present
    if shots.kept.all():
        return {}
    now = _Present(outcome)
    causes = {row: cause for row in now.rows if not shots.kept[row] and (cause := now.news_of_archived(row))}
    doubted = {} if outcome.settings_then else _mere_look_alikes(shots)
    return doubted | _by_partners(shots, now) | _by_keepers(shots, now) | causes


class _Present:
    """What has become of the shots at `rows`. The others are as they were."""

    def __init__(self, outcome: Outcome) -> None:
        from rics_plugin.app.passes.steps import look_at_library  # the steps of a pass take a while to import

        self._shots = shots = outcome.ledger.present
        settings = _settings(outcome)
        # The register vouches only for the decisions in force.
        in_force = DecisionStore(outcome.catalogue).ledger() if outcome.is_dry_run else outcome.ledger
        unvouched = shots.families(~_is_alike(shots, in_force.present)) if outcome.is_dry_run else set()
        seen = look_at_library(outcome.catalogue, settings, outcome.slot, in_force, unvouched)
        index, fresh, families = seen.files, seen.fresh, seen.scanned.families | seen.touched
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


def _is_alike(shots: Ledger, others: Ledger) -> Mask:
    rows = others.rows_by_fingerprint(shots.fingerprint)
    same = [at_rows(theirs, rows, 0) == ours for ours, theirs in zip(_marks(shots), _marks(others), strict=True)]
    return np.asarray((rows >= 0) & np.all(same, axis=0))


def _settings(outcome: Outcome) -> Settings:
    """Those of the decisions, with the pins, exclusions and host that the config at hand adds."""
    ours, theirs = outcome.settings, outcome.settings_then or outcome.settings
    old, new = theirs.always_keep, ours.always_keep
    always_keep = AlwaysKeep(
        min_rating=min(old.min_rating, new.min_rating) if "min_rating" in new.model_fields_set else old.min_rating,
        tags=tuple(dict.fromkeys(old.tags + new.tags)),
        paths=tuple(dict.fromkeys(old.paths + new.paths)),
    )
    given = {name: own for name, own in ours if name in {"host", "sidecar"} & ours.model_fields_set}
    given |= {"always_keep": always_keep, "exclude": tuple(dict.fromkeys(theirs.exclude + ours.exclude))}
    return theirs.model_copy(update=given | {"model": outcome.model.name}).in_folders(outcome.roots)


def _mere_look_alikes(shots: Ledger) -> dict[int, str]:
    """Releases up to 0.2.0 archived originals and edits as repeats. Only their identical copies can be trusted."""
    keepers = at_rows(shots.files, shots.rows_of(shots.stand_in), "")
    return {
        row: "was taken for a repeat by an older rics"
        for row in np.flatnonzero(shots.reason == Reason.REPEAT).tolist()
        if not set(dict(unpack(shots.files[row])).values()) <= set(dict(unpack(keepers[row])).values())
    }


def _by_keepers(shots: Ledger, now: _Present) -> dict[int, str]:
    causes = {}
    for keepers in map(shots.rows_of, (shots.related, shots.leader, shots.stand_in)):
        relies = ~shots.kept & at_rows(shots.kept, keepers, False) & np.isin(keepers, now.rows)
        for row in np.flatnonzero(relies).tolist():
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
        links, naming = (shots.leader, shots.related, shots.bundle), defaultdict(list)
        for ids in links:
            for row in np.flatnonzero((ids != 0) & ~shots.kept).tolist():
                naming[int(ids[row])].append(row)
        return cls(shots, [shots.rows_of(ids) for ids in links], naming)

    def take(self, row: int) -> list[int]:
        """Gives no group twice. Pinning a keeper changes nothing for the photos that it covers."""
        groups = () if self.shots.kept[row] else (self.shots.id[row], self.shots.bundle[row])
        named = [int(rows[row]) for rows in self.named if rows[row] >= 0]
        return named + [other for group in groups for other in self.naming.pop(int(group), ())]
