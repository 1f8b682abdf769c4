"""Works out the new content of one shot's sidecars, without writing them."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from rics_plugin.core.errors import BadFileError, cause
from rics_plugin.core.marks import Decision
from rics_plugin.hosts.digikam.carry import Reader, Standing, carry
from rics_plugin.hosts.digikam.database import Database
from rics_plugin.library.scan import Stamp, stamp_of
from rics_plugin.library.xmp import keywords
from rics_plugin.library.xmp.packet import Packet
from rics_plugin.library.xmp.seed import carry_photo_edit, fill_gaps
from rics_plugin.sidecars.files import ChangedMeanwhileError, SidecarNames, read_sidecar
from rics_plugin.sidecars.xmp.undo import CREATED_PROPERTY
from rics_plugin.store.records import Seed, Synced


class BadSidecarError(Exception):
    """Its arguments are the sidecar's path and the cause."""


def _read(path: str) -> tuple[Packet | None, Stamp | None]:
    try:
        return read_sidecar(path)
    except (BadFileError, OSError) as error:
        raise BadSidecarError(path, cause(error)) from error


@dataclass
class Edit:
    path: str
    packet: Packet
    as_read: Stamp | None
    photos: list[str]
    replaced: dict[str, Any] = field(default_factory=dict)


@dataclass
class _File:
    path: str
    content: bytes | None
    stamp: Stamp
    synced: Synced | None
    seed: Seed
    host_values: str | None

    @cached_property
    def embedded(self) -> Packet:
        return Packet(self.seed.xmp)


@dataclass(frozen=True)
class Merger:
    seed_of: Callable[[bytes], Seed]
    host: Database | None
    synced: Mapping[str, Synced]
    stale: Container[str] = ()  # photos whose sidecar is written even if it is right, so that digiKam reads it again

    def merge(
        self, contents: Mapping[str, bytes | None], names: SidecarNames, decision: Decision | None
    ) -> tuple[list[Edit], dict[str, Synced]]:
        """The sidecars to write, and what each file is then in line with. No decision takes our tag out."""
        files = [self._file(path, content) for path, content in contents.items()]
        by_sidecar = defaultdict(list)
        for file in files:
            for path in dict.fromkeys([*names.existing(file.path), names.main(file.path)]):
                by_sidecar[path].append(file)
        edits = []
        for path, users in by_sidecar.items():
            packet, stamp = _read(path)
            if packet is None and decision is None:
                continue
            edit = Edit(path, packet or self._new(users[0], names), stamp, [file.path for file in users])
            if packet:
                self._catch_up(packet, users)
            readers = [file for file in users if names.main(file.path) == path]
            self._tag(edit, readers, users[0], decision, is_new=packet is None)
            if edit.packet.changed:
                edits.append(edit)
        edits += self._versions(contents, names, decision)
        return edits, {file.path: Synced(file.content, file.host_values) for file in files if file.content}

    def _versions(self, photos: Iterable[str], names: SidecarNames, decision: Decision | None) -> Iterator[Edit]:
        """Only darktable reads these, and they take nothing from the photo."""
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
        """Whether digiKam's database holds something for this photo that neither it nor its sidecar does."""
        file = self._file(path, content)
        packet, stamp = read_sidecar(names.main(path))
        packet = packet or Packet(file.seed.xmp)
        if reader := self._reader(file, stamp):
            carry(packet, [reader])
        return packet.changed

    def _reader(self, file: _File, sidecar: Stamp | None) -> Reader | None:
        if not (self.host and (record := self.host.records([file.path]).get(file.path))):
            return None
        standing = Standing.of(record, self.host.setup, file.path, file.stamp, sidecar, file.host_values)
        return Reader(standing, file.embedded, file.seed.exif, file.stamp.mtime_ns)

    def _file(self, path: str, content: bytes | None) -> _File:
        if (stamp := stamp_of(path)) is None:
            raise ChangedMeanwhileError
        synced = self.synced.get(path)
        seed = self.seed_of(content) if content else Seed(Packet().to_bytes(), {})
        return _File(path, content, stamp, synced, seed, synced.host if synced else None)

    def _new(self, file: _File, names: SidecarNames) -> Packet:
        """The photo's metadata, under that of an upper-case or withheld sidecar, which the new file could hide."""
        packet = Packet(file.seed.xmp)
        for other, _ in map(_read, names.existing(file.path) + names.withheld(file.path)):
            if other:
                fill_gaps(other, packet)
                packet = other
        packet.set(CREATED_PROPERTY, "True")
        return packet

    def _catch_up(self, packet: Packet, files: list[_File]) -> None:
        for file in files:
            if not packet.recognised_by_hosts:
                fill_gaps(packet, file.embedded)
                packet.changed = True
            if file.synced and file.content and file.synced.content != file.content:
                carry_photo_edit(packet, Packet(self.seed_of(file.synced.content).xmp), file.embedded)

    def _tag(self, edit: Edit, readers: list[_File], lead: _File, decision: Decision | None, is_new: bool) -> None:
        packet = edit.packet
        sidecar = None if is_new else edit.as_read
        known = [(file, reader) for file in readers if (reader := self._reader(file, sidecar))]
        # Where digiKam has read this sidecar, a tag that only the photo has is one the user removed.
        first_visit = decision and not is_new and not packet.get(keywords.DECISION_PROPERTY)
        if first_visit and not any(reader.standing.scanned for _, reader in known):
            keywords.complete_lists(packet, lead.embedded)
        keywords.set_decision(packet, decision)
        packet.changed |= any(file.path in self.stale for file in readers)
        if known and (packet.changed or (decision and any(reader.standing.at_risk for _, reader in known))):
            edit.replaced = carry(packet, [reader for _, reader in known])
            keywords.set_decision(packet, decision)  # a removed tag may have emptied a list
            for file, reader in known:
                file.host_values = reader.standing.record.to_json()
