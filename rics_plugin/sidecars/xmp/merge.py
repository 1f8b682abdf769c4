"""Works out the new content of one shot's sidecars, without writing them."""

import json
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from rics_plugin.core.errors import BadFileError, BadSidecarError, ChangedMeanwhileError, cause
from rics_plugin.core.marks import Decision
from rics_plugin.library.scan import Stamp, stamp_of
from rics_plugin.library.xmp import keywords
from rics_plugin.library.xmp.opinion import read_marks
from rics_plugin.library.xmp.packet import Packet
from rics_plugin.library.xmp.seed import carry_photo_edit, fill_gaps
from rics_plugin.sidecars.database import Carried, HostDatabase, TaggedFile
from rics_plugin.sidecars.files import MAX_SIDECAR_BYTES, SidecarNames, read_bytes, write_sidecar
from rics_plugin.store.records import Seed, SidecarSummary, Synced

# Marks a sidecar that did not exist before us, so that it can be told from the user's own later.
CREATED_PROPERTY = "rics:Created"


def read_sidecar(path: str) -> tuple[Packet | None, Stamp | None]:
    """No packet if the file is missing or blank, and no stamp if it is missing."""
    data, stamp = read_bytes(path, MAX_SIDECAR_BYTES)
    return (Packet(data) if data.strip(b"\0 \t\r\n") else None), stamp


def summarise(packet: Packet, stamp: Stamp) -> SidecarSummary:
    """Uses the packet up: it may be changed."""
    marks, decision = read_marks(packet), keywords.read_decision(packet)
    if decision:
        keywords.set_decision(packet, decision)
    return SidecarSummary(stamp, marks, decision, bool(decision) and packet.recognised_by_hosts and not packet.changed)


def _read(path: str) -> tuple[Packet | None, Stamp | None]:
    try:
        return read_sidecar(path)
    except (BadFileError, OSError) as error:
        raise BadSidecarError(path, cause(error)) from error


class Edit(NamedTuple):
    path: str
    packet: Packet
    as_read: Stamp | None
    photos: list[str]
    replaced: dict[str, Any] | None = None

    def write(self, state: Path) -> Stamp:
        if self.replaced:
            entry = {"time": datetime.now().astimezone().isoformat(), "sidecar": self.path, "was": self.replaced}
            with open(state / "replaced.jsonl", "a", encoding="ascii") as log:
                print(json.dumps(entry), file=log)
        return write_sidecar(self.path, self.packet.to_bytes(), self.as_read, self.photos)


@dataclass(frozen=True)
class Merger:
    seed_of: Callable[[bytes], Seed]
    host: HostDatabase | None
    synced: Mapping[str, Synced]
    even_if_right: Container[str] = ()  # photos whose sidecar is written so that the host reads it again

    def merge(
        self, contents: Mapping[str, bytes | None], names: SidecarNames, decision: Decision | None
    ) -> tuple[list[Edit], dict[str, Synced]]:
        """The sidecars to write, and what each file is then in line with. No decision takes our tag out."""
        files, by_sidecar = [self._file(path, content) for path, content in contents.items()], defaultdict(list)
        for file in files:
            for path in dict.fromkeys([*names.existing(file.path), names.main(file.path)]):
                by_sidecar[path].append(file)
        edits, values = [], {file.path: file.carried for file in files}
        for path, users in by_sidecar.items():
            old, stamp = _read(path)
            if old is None and decision is None:
                continue
            packet, sidecar = old or self._new(users[0], names), stamp if old else None
            for file in users if old else ():
                self._catch_up(packet, file, contents[file.path])
            readers = [replace(file, sidecar=sidecar) for file in users if names.main(file.path) == path]
            carried = self._tag(packet, readers, users[0], decision, is_new=old is None)
            values |= carried.values if carried else {}
            if packet.changed:
                edits.append(Edit(path, packet, stamp, [file.path for file in users], carried and carried.replaced))
        edits += self._versions(contents, names, decision)
        return edits, {path: Synced(content, values[path]) for path, content in contents.items() if content}

    def _versions(self, photos: Iterable[str], names: SidecarNames, decision: Decision | None) -> Iterator[Edit]:
        """Only the editor that made them reads these, and they take nothing from the photo."""
        for photo in photos:
            for path in names.versions.get(photo, ()):
                try:
                    packet, stamp = read_sidecar(path)
                except BadFileError:  # it pins its photo, whose own sidecar must be free to say so
                    continue
                if packet:
                    keywords.set_decision(packet, decision)
                    if packet.changed:
                        yield Edit(path, packet, stamp, [photo])

    def has_more_than_files(self, path: str, content: bytes, names: SidecarNames) -> bool:
        """Whether the host's database holds something for this photo that neither it nor its sidecar does."""
        file, (packet, stamp) = self._file(path, content), read_sidecar(names.main(path))
        packet = packet or Packet(file.seed().xmp)
        return bool(self.host and self.host.carry(packet, [replace(file, sidecar=stamp)]) and packet.changed)

    def _file(self, path: str, content: bytes | None) -> TaggedFile:
        if (stamp := stamp_of(path)) is None:
            raise ChangedMeanwhileError
        seed, synced = self.seed_of(content) if content else Seed(Packet().to_bytes(), {}), self.synced.get(path)
        return TaggedFile(path, stamp, None, synced and synced.host, lambda: seed)

    def _new(self, file: TaggedFile, names: SidecarNames) -> Packet:
        """The photo's metadata, under that of an upper-case or withheld sidecar, which the new file could hide."""
        packet = Packet(file.seed().xmp)
        for other, _ in map(_read, names.existing(file.path) + names.withheld(file.path)):
            if other:
                fill_gaps(other, packet)
                packet = other
        packet.set(CREATED_PROPERTY, "True")
        return packet

    def _catch_up(self, packet: Packet, file: TaggedFile, content: bytes | None) -> None:
        if not packet.recognised_by_hosts:
            fill_gaps(packet, file.embedded)
            packet.changed = True
        if (synced := self.synced.get(file.path)) and content and synced.content != content:
            carry_photo_edit(packet, Packet(self.seed_of(synced.content).xmp), file.embedded)

    def _tag(
        self, packet: Packet, readers: list[TaggedFile], lead: TaggedFile, decision: Decision | None, is_new: bool
    ) -> Carried | None:
        # Where the host has read this sidecar, a tag that only the photo has is one the user removed.
        first_visit = decision and not is_new and not packet.get(keywords.DECISION_PROPERTY)
        if first_visit and not (self.host and self.host.has_read(readers)):
            keywords.complete_lists(packet, lead.embedded)
        keywords.set_decision(packet, decision)
        packet.changed |= any(file.path in self.even_if_right for file in readers)
        if not (self.host and (packet.changed or (decision and self.host.is_at_risk(readers)))):
            return None
        if carried := self.host.carry(packet, readers):
            keywords.set_decision(packet, decision)  # a removed tag may have emptied a list
        return carried
