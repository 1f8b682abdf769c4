"""Makes Immich read our sidecars, where that costs the user nothing."""

import contextlib
import os
import time
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any

from rics_plugin.core.errors import BadFileError
from rics_plugin.core.marks import Marks
from rics_plugin.hosts.base import Delivery, EditCheck, Guard, Tags
from rics_plugin.hosts.immich.api import PAGE, Api
from rics_plugin.hosts.immich.database import ImmichDatabase, last_seen
from rics_plugin.hosts.immich.snapshot import Snapshot
from rics_plugin.hosts.immich.values import Values
from rics_plugin.hosts.server import News, Server, ServerVisit
from rics_plugin.library.families import Digests, digest, family_of
from rics_plugin.library.names import name_number
from rics_plugin.library.scan import sidecars_on_disk
from rics_plugin.library.xmp import keywords
from rics_plugin.library.xmp.opinion import read_marks
from rics_plugin.library.xmp.packet import Packet
from rics_plugin.sidecars.database import HostDatabase
from rics_plugin.sidecars.files import Change
from rics_plugin.sidecars.xmp.merge import read_sidecar
from rics_plugin.store.catalogue import Catalogue, Note

if TYPE_CHECKING:
    from rics_plugin.store.ledger import Ledger

JOB_PAUSE_SECONDS = 15 * 60.0  # the sidecar job goes over the whole server
_JOB_STARTED = Note("Immich's sidecar job", 0.0)
_DOUBTED = Note[Sequence[str]]("Immich's differing files", ())


class _Guard(Guard):
    def watch(self, paths: Collection[str]) -> EditCheck:
        """Immich's values for a photo that flips are first seen now. With a check, they are held against the plan."""
        return lambda some: False


class ImmichVisit(ServerVisit):
    def __init__(self, server: Server, catalogue: Catalogue, nothing_moved: bool, api: Callable[[], Api]) -> None:
        super().__init__(server, catalogue, nothing_moved)
        self._api = api
        self._database = ImmichDatabase(
            server.settings.name, server.dialects[0], api, self, lambda: self._listings.marks
        )
        self._rewritten, self._database.doubted = self._database.rewritten, set(catalogue.notes[_DOUBTED])

    @cached_property
    def marks(self) -> Mapping[str, Marks]:
        """Tags are left to the database, which knows those that a sidecar has dropped since Immich read it."""
        return {path: own._replace(tags=frozenset()) if own.tags else own for path, own in self._listings.marks.items()}

    def digests(self) -> Digests:
        return digest((path, name_number(own.to_json())) for path, own in self._listings.marks.items())

    @cached_property
    def databases(self) -> Sequence[HostDatabase]:
        return [self._database]

    def guard(self, ledger: "Ledger", families: set[str], resync: bool) -> Guard:
        return _Guard()

    def publish(self, tags: Tags) -> Delivery:
        """What was carried may bear on a decision, and what could not be must go on holding the job back."""
        delivery, again = super().publish(tags), self._database.enriched | self._database.at_stake
        return delivery._replace(unsettled={*delivery.unsettled, *map(family_of, again)})

    def _tell(self, news: News, notes: list[str]) -> Iterator[str]:
        server, at_stake = self._database.snapshot(is_fresh=True), self._database.at_stake
        self._waiting = known = _known(server, news.due)
        synced = self._catalogue.synced.of(set(map(family_of, known | at_stake)))
        carried = {path: own.carried.get(self._database.name) for path, own in synced.items()}
        tagged = {path for path in known if path in news.decisions}
        unsafe = {path for path in tagged | at_stake if _differs(server, path, carried.get(path))}
        self._catalogue.notes[_DOUBTED] = sorted(unsafe)
        if late := known & unsafe:
            notes.append(f"Immich's values have just changed for {_some(late)}. The next pass compares them again.")
        precious = self._database.enriched.union(path for path, own in carried.items() if own and own["carried"])
        unlinked = {path for path in (tagged | known & precious) - unsafe if not server.shows_ours(path)}
        waiting = self._link(unlinked, precious, news.is_urgent, unsafe, notes)
        waiting |= unsafe | self._never_compared(server, known - tagged, notes)
        for path in self._refresh(server, known - waiting, notes):
            self._waiting.discard(path)
            yield path

    def _never_compared(self, server: Snapshot, untagged: Set[str], notes: list[str]) -> set[str]:
        """Of files that lost our tag earlier or by another hand, those from which a refresh could take something."""
        found, earlier = set(), untagged - self._database.rewritten
        records = self._catalogue.files.of(set(map(family_of, earlier)))
        for path in earlier:
            in_files = [read_marks(packet) for packet in _sidecars(path) or ()]
            if content := path in records and records[path].content:
                in_files.append(self._catalogue.descriptions.facts(content).marks)
            if (values := server.values(path, Values(), is_final=True)) and values.is_typed_beyond(in_files):
                found.add(path)
        if shown := set(filter(server.shows_ours, found)):
            notes.append(f"A refresh would erase what Immich alone holds for {_some(shown)}. Remove our tag there.")
        return found

    def _link(
        self, unlinked: Set[str], precious: Set[str], is_urgent: bool, unsafe: Set[str], notes: list[str]
    ) -> Set[str]:
        """Starts the sidecar job if it may. Gives the files that must not count as told."""
        if not unlinked:
            return set()
        waits = f"Immich has yet to link the sidecars of {_some(unlinked)}. Its sidecar job"
        last = self._catalogue.notes[_JOB_STARTED]
        if unsafe:
            notes.append(
                f"{waits} is not started, since it could erase what Immich alone holds for {_some(unsafe)}. "
                "If this lasts, let Immich write to the library, and repeat those edits there."
            )
        elif not is_urgent and 0 <= time.time() - last < JOB_PAUSE_SECONDS:
            start = datetime.fromtimestamp(last + JOB_PAUSE_SECONDS)
            notes.append(f"{waits} goes over the whole server. The first pass after {start:%H:%M} starts it.")
        elif (status := self._api().find_sidecars()) == 200:
            self._catalogue.notes[_JOB_STARTED] = time.time()
            return set()
        elif status == 400:
            notes.append(f"{waits} is running, and may have passed them. A later pass starts it again.")
        else:
            notes.append(
                "Immich did not let rics start its sidecar job, which takes an admin's key with job.create. "
                "Under Administration > Jobs, run Sidecar metadata > Discover."
            )
            # The others may be linked already. Until these are, a refresh would not see what was carried.
            return unlinked & precious
        return unlinked

    def _refresh(self, server: Snapshot, paths: Iterable[str], notes: list[str]) -> Iterator[str]:
        """Owner by owner, since one asset of a partner's fails a whole call."""
        api, by_owner, foreign, done = self._api(), defaultdict[str, dict[str, str]](dict), set[str](), set[str]()
        for path in sorted(paths):
            for record in server.records(path):
                if not record.is_offline:
                    by_owner[record.owner][record.id] = path
        for owner, assets in by_owner.items():
            ids = list(assets)
            for batch in (ids[start : start + PAGE] for start in range(0, len(ids), PAGE)):
                if api.refresh(batch):
                    done.update(map(assets.__getitem__, batch))
                    yield from map(assets.__getitem__, batch)
                elif owner != api.user if api.user else not api.refresh(batch[:1]):  # or one was just deleted
                    foreign.update(map(assets.__getitem__, batch))
        if foreign := foreign - done:
            notes.append(
                f"Another user of Immich owns {_some(foreign)}, and alone can start a refresh. "
                "A tag that has changed shows there once that user has done so."
            )
        yield from foreign

    def _untagging(self, photos: Set[str], notes: list[str]) -> Change:
        def make() -> None:
            cleaned, precious = {path for path in known if not _is_tagged(path)}, self._database.enriched
            unlinked = {path for path in cleaned & precious if not server.shows_ours(path)}
            waiting = self._link(unlinked, precious, is_urgent=True, unsafe=known - cleaned, notes=notes)
            list(self._refresh(server, cleaned - waiting - self._never_compared(server, cleaned, notes), notes))

        known = _known(server := self._database.snapshot(), photos)
        return Change(len(known), make)


def _known(server: Snapshot, paths: Collection[str]) -> set[str]:
    server.expect(paths)
    return set(filter(server.records, paths))


def _differs(server: Snapshot, path: str, carried: Any) -> bool:
    """From the values with which its sidecar was brought in line."""
    return server.values(path, seen := last_seen(carried), is_final=True) not in (None, seen)


def _is_tagged(photo: str) -> bool:
    """Then it was held back or could not be written, and so may lack what Immich holds."""
    return (packets := _sidecars(photo)) is None or any(map(keywords.read_decision, packets))


def _sidecars(photo: str) -> list[Packet] | None:
    """None if one cannot be read."""
    with contextlib.suppress(BadFileError, OSError):
        return [own for name in filter(os.path.isfile, sidecars_on_disk(photo)) if (own := read_sidecar(name)[0])]
    return None


def _some(paths: Collection[str]) -> str:
    return min(paths) + (f" and {len(paths) - 1:,} more" if len(paths) > 1 else "")
