"""One command's dealings with several hosts that read the same sidecars."""

import contextlib
from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from rics_plugin.core.marks import Decision, Marks, highest
from rics_plugin.hosts.base import Delivery, EditCheck, Guard, Tags, Visit
from rics_plugin.library.families import Digests, summed
from rics_plugin.library.index import Shot
from rics_plugin.sidecars.base import Survey
from rics_plugin.sidecars.files import Change

if TYPE_CHECKING:  # the daemon has hosts, and must stay small
    from rics_plugin.sidecars.database import HostDatabase
    from rics_plugin.store.ledger import Ledger


@dataclass(frozen=True)
class _JointGuard(Guard):
    guards: Sequence[Guard]

    def watch(self, paths: Collection[str]) -> EditCheck | None:
        checks = [check for own in self.guards if (check := own.watch(paths))]
        return (lambda some: any(check(some) for check in checks)) if checks else None

    def must_wait(self, shots: Sequence[tuple[Shot, int]]) -> set[int]:
        return {row for own in self.guards for row in own.must_wait(shots)}

    def stale(self, survey: Survey, right: list[tuple[Shot, Decision]]) -> set[str]:
        return {path for own in self.guards for path in own.stale(survey, right)}

    def notes(self, held_back: Collection[str]) -> list[str]:
        return [note for own in self.guards for note in own.notes(held_back)]

    def finish(self, rewritten: set[str]) -> None:
        for own in self.guards:
            own.finish(rewritten)


class JointVisit(Visit):
    def __init__(self, visits: Sequence[Visit]) -> None:
        self._visits, self.is_unchanged = visits, all(own.is_unchanged for own in visits)
        self.database_files = {name: file for own in visits for name, file in own.database_files.items()}

    @property
    def error(self) -> str | None:  # type: ignore[override]
        return next((own.error for own in self._visits if own.error), None)

    @cached_property
    def marks(self) -> Mapping[str, Marks]:
        found: dict[str, Marks] = {}
        for visit in self._visits:
            found |= {path: highest([found[path], own]) if path in found else own for path, own in visit.marks.items()}
        return found

    def digests(self) -> Digests:
        return summed(own.digests() for own in self._visits)

    @cached_property
    def databases(self) -> Sequence["HostDatabase"]:
        return [database for own in self._visits for database in own.databases]

    def guard(self, ledger: "Ledger", families: set[str], resync: bool) -> Guard:
        return _JointGuard([own.guard(ledger, families, resync) for own in self._visits])

    def publish(self, tags: Tags) -> Delivery:
        deliveries = [own.publish(tags) for own in self._visits]
        return Delivery(
            next((own.error for own in deliveries if own.error), None),
            sum(own.queued for own in deliveries),
            {family for own in deliveries for family in own.unsettled},
            [note for own in deliveries for note in own.notes],
        )

    def untagging(self, photos: Set[str], notes: list[str]) -> Change:
        changes = [own.untagging(photos, notes) for own in self._visits]
        return Change(sum(own.altered for own in changes), lambda: [own.make() for own in changes])

    def close(self) -> None:
        with contextlib.ExitStack() as stack:
            for own in self._visits:
                stack.callback(own.close)
