"""Immich's database, as far as a refresh overwrites it. It saves edits in sidecars, but may be unable to write them."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import Any

from rics_plugin.core.errors import HeldBackError, HostError
from rics_plugin.core.marks import Marks
from rics_plugin.hosts.base import Visit
from rics_plugin.hosts.immich.api import Api
from rics_plugin.hosts.immich.snapshot import Snapshot
from rics_plugin.hosts.immich.values import Values, carry_values
from rics_plugin.library.xmp import keywords
from rics_plugin.library.xmp.opinion import read_marks
from rics_plugin.library.xmp.packet import Packet
from rics_plugin.library.xmp.seed import read_seed
from rics_plugin.sidecars.database import Carried, HostDatabase, Opinion, TaggedFile, Weigher
from rics_plugin.sidecars.dialect import Dialect

_FRESH_SECONDS = 60.0


def last_seen(carried: Any) -> Values:
    """What is stored with a file is that, and whether anything of it has ever had to be carried."""
    return Values.from_stored(carried["seen"]) if carried else Values()


class ImmichDatabase(HostDatabase):
    def __init__(
        self,
        name: str,
        dialect: Dialect,
        api: Callable[[], Api],
        visit: Visit,
        listed: Callable[[], Mapping[str, Marks]],
    ) -> None:
        """`listed` gives the override tags as they were last seen."""
        self.name, self.dialect, self._api, self._visit, self._listed = name, dialect, api, visit, listed
        self._snapshot: Snapshot | None = None
        self.rewritten: set[str] = set()  # files whose sidecar is about to change
        self.enriched: set[str] = set()  # those of them whose sidecar gains something of the user's
        self.doubted: set[str] = set()  # files that differed when Immich was to be told, and need a closer look
        self.at_stake: set[str] = set()  # files for which Immich alone has tags, stars or a description

    def snapshot(self, is_fresh: bool = False) -> Snapshot:
        if not self._snapshot or (is_fresh and time.monotonic() - self._snapshot.taken > _FRESH_SECONDS):
            if self._snapshot:
                self._api().forget_tags()
            self._snapshot = Snapshot(self._api())
        return self._snapshot

    def _ask(self, question: Callable[[Snapshot], Any]) -> Any:
        """None once the server has failed. Sidecars are then written all the same, and compared before it is told."""
        try:
            return None if self._visit.error else question(self.snapshot())
        except HostError as error:
            self._visit.error = str(error)
            return None

    def _compare(self, file: TaggedFile, is_final: bool) -> tuple[Values | None, Values, frozenset[str]]:
        """Its values now, those that its sidecar was last brought in line with, and the tags removed since."""
        seen, is_final = last_seen(file.sidecar and file.carried), is_final or file.path in self.doubted
        now: Values | None = self._ask(lambda server: server.values(file.path, seen, is_final))
        if now and now.assets != seen.assets:
            seen = Values()
            now = self._ask(lambda server: server.values(file.path, seen, is_final))
        removed = seen.tags - now.tags if now else frozenset()
        # Without our tag it may have lost them to a refresh. Then only an order to archive is taken to be removed.
        if removed and not self._ask(lambda server: server.shows_ours(file.path)):
            removed -= Marks(tags=removed).in_favour().tags
        return now, seen, removed

    def weighers(self, paths: Iterable[str]) -> Mapping[str, Weigher]:
        weighers = dict.fromkeys(paths, self._weigh)
        self._ask(partial(Snapshot.expect, paths=weighers))
        return weighers

    def _weigh(self, file: TaggedFile, in_files: Marks, embedded: Marks) -> Opinion:
        now, seen, removed = self._compare(file, is_final=False)
        if not now:
            listed = self._listed().get(file.path, Marks()).tags - seen.tags
            return Opinion(in_files, Marks(tags=listed).in_favour(), at_risk=False)
        new = now.beyond(seen, [in_files, embedded], file)
        if new.is_typed_beyond([in_files]):
            self.at_stake.add(file.path)
        return Opinion(in_files._replace(tags=in_files.tags - removed), new.marks, at_risk=now != seen)

    def has_read(self, files: Sequence[TaggedFile]) -> bool:
        return False  # it does not say when it read one

    def is_at_risk(self, files: Sequence[TaggedFile]) -> bool:
        return any(now and now != seen for now, seen, _ in (self._compare(file, is_final=False) for file in files))

    def carry(self, packet: Packet, files: Sequence[TaggedFile]) -> Carried | None:
        values: dict[str, Any] = {}
        for file in files:
            now, seen, removed = self._compare(file, is_final=True)
            if self._visit.error and not keywords.read_decision(packet):  # no later pass would compare it
                raise HeldBackError("Immich cannot be asked what it alone holds for this photo")
            if now:
                embedded = read_seed(file.embedded, file.seed().exif, frozenset())[1]
                new = now.beyond(seen, [read_marks(packet), embedded], file)
                if carry_values(packet, new, removed, replaceable=[seen.marks, embedded]):
                    self.enriched.add(file.path)
                was_carried = file.path in self.enriched or bool(seen.assets and file.carried["carried"])
                values[file.path] = {"seen": now.stored(), "carried": was_carried}
            elif file.carried and not file.sidecar:  # what was carried has gone with the last one
                values[file.path] = None
        self.rewritten.update(file.path for file in files if packet.changed)
        return Carried({}, values) if values else None
