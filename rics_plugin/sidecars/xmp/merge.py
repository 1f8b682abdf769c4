"""Works out the new content of one shot's sidecars, without writing them."""

import json
from collections import defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from rics_plugin.core.errors import BadFileError, BadSidecarError, ChangedMeanwhileError, HeldBackError, cause
from rics_plugin.core.marks import Decision
from rics_plugin.library.scan import Stamp, is_raw, stamp_of
from rics_plugin.library.xmp import keywords
from rics_plugin.library.xmp.opinion import read_marks
from rics_plugin.library.xmp.packet import Packet
from rics_plugin.library.xmp.seed import carry_photo_edit, fill_gaps, single_values
from rics_plugin.sidecars.database import Carried, HostDatabase, TaggedFile
from rics_plugin.sidecars.dialect import Trim
from rics_plugin.sidecars.files import MAX_SIDECAR_BYTES, read_bytes, write_sidecar
from rics_plugin.sidecars.names import SidecarNames
from rics_plugin.sidecars.xmp.shape import CREATED_PROPERTY, mark_as_ours, reshape, spell_out, trimmed, trims_of
from rics_plugin.store.records import Seed, SidecarSummary, Synced

_Readers = Mapping[str, list[TaggedFile]]  # the files for which each host reads a sidecar, by its name


def read_sidecar(path: str) -> tuple[Packet | None, Stamp | None]:
    """No packet if the file is missing or blank, and no stamp if it is missing."""
    data, stamp = read_bytes(path, MAX_SIDECAR_BYTES)
    return (Packet(data) if data.strip(b"\0 \t\r\n") else None), stamp


def summarise(packet: Packet, stamp: Stamp) -> SidecarSummary:
    """Uses the packet up: it may be changed."""
    keywords.follow_removals(packet)
    marks, decision = read_marks(packet), keywords.read_decision(packet)
    if decision:
        keywords.set_decision(packet, decision)
    consistent = bool(decision) and packet.recognised_by_hosts and not packet.changed
    return SidecarSummary(stamp, marks, decision, consistent, bool(packet.get(CREATED_PROPERTY)))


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
    hosts: Sequence[HostDatabase]
    synced: Mapping[str, Synced]
    names: SidecarNames
    even_if_right: Container[str] = ()  # photos whose sidecar is written so that the host reads it again

    def merge(
        self, contents: Mapping[str, bytes | None], decision: Decision | None
    ) -> tuple[list[Edit], dict[str, Synced]]:
        """The sidecars to write, and what each file is then in line with. No decision takes our tag out."""
        files, edits = {path: self._file(path, content) for path, content in contents.items()}, []
        values = {path: self._carried(path) for path in files}
        for path, photos in self.names.users(files).items():
            (old, stamp), users = _read(path), [files[photo] for photo in photos]
            if old is None and decision is None:
                continue
            packet, replaced = old or self._new(path, users, self.names.dialects.trims), dict[str, Any]()
            if old:
                self._catch_up(packet, users, contents, is_tagging=bool(decision))
            packet.changed |= any(own in self.even_if_right and path in self.names.wanted(own) for own in photos)
            readers = self._readers(path, stamp if old else None, users)
            self._tag(packet, readers, users[0], decision, is_new=old is None)
            for host, carried in self._carry(packet, readers, decision):
                replaced |= carried.replaced
                for photo, own in carried.values.items():
                    values[photo] = {**values[photo], host: own}
            if packet.changed:
                edits.append(Edit(path, packet, stamp, photos, replaced))
        edits += self._versions(contents, decision)
        form = self.names.dialects.form
        return edits, {path: Synced(content, values[path], form=form) for path, content in contents.items() if content}

    def _versions(self, photos: Iterable[str], decision: Decision | None) -> Iterator[Edit]:
        """Only the editor that made them reads these, and they take nothing from the photo."""
        for photo in photos:
            for path in self.names.versions.get(photo, ()):
                try:
                    packet, stamp = read_sidecar(path)
                except BadFileError:  # it pins its photo, whose own sidecar must be free to say so
                    continue
                if packet:
                    keywords.set_decision(packet, decision)
                    if packet.changed:
                        yield Edit(path, packet, stamp, [photo])

    def has_more_than_files(self, host: HostDatabase, photo: str, content: bytes) -> bool:
        """Whether the host's database holds something for this photo that neither it nor its sidecar does."""
        file, (packet, stamp) = (
            self._file(photo, content),
            read_sidecar(path := self.names.read_by(host.dialect, photo)),
        )
        packet = packet or Packet(file.seed().xmp)
        return bool(host.carry(packet, self._readers(path, stamp, [file])[host.name]) and packet.changed)

    def _file(self, path: str, content: bytes | None) -> TaggedFile:
        if (stamp := stamp_of(path)) is None:
            raise ChangedMeanwhileError
        seed = self.seed_of(content) if content else Seed(Packet().to_bytes(), {})
        return TaggedFile(path, stamp, None, None, lambda: seed, len(self.names.dialects) > 1)

    def _carried(self, photo: str) -> Mapping[str, Any]:
        return self.synced[photo].carried if photo in self.synced else {}

    def _readers(self, path: str, stamp: Stamp | None, users: list[TaggedFile]) -> _Readers:
        return {
            host.name: [
                replace(file, sidecar=stamp, carried=self._carried(file.path).get(host.name))
                for file in users
                if self.names.read_by(host.dialect, file.path) == path
            ]
            for host in self.hosts
        }

    def possible_starts(
        self, path: str, contents: Mapping[str, bytes | None], trims: frozenset[Trim]
    ) -> Iterator[Packet]:
        """What a sidecar of ours may have begun as. None holds anything that would go with it."""
        files = [self._file(photo, content) for photo, content in contents.items()]
        yield from (trimmed(file.seed(), trims) for file in files)
        yield self._new(path, files, trims) if files else Packet()

    def _new(self, path: str, users: Sequence[TaggedFile], trims: frozenset[Trim]) -> Packet:
        """The photos' metadata, under that of each sidecar which the new file could hide. A shared one is the RAW's."""
        lead, *others = sorted(users, key=lambda file: not is_raw(file.path))
        packet, names = trimmed(lead.seed(), trims), self.names
        for other in others:
            fill_gaps(packet, trimmed(other.seed(), trims))
        for hidden, _ in map(_read, dict.fromkeys(name for own in users for name in names.hidden_by(path, own.path))):
            if hidden:
                fill_gaps(hidden, packet)
                packet = hidden
        spell_out(packet, lead.seed(), names.dialects)
        mark_as_ours(packet, trims)
        return packet

    def _catch_up(
        self, packet: Packet, users: list[TaggedFile], contents: Mapping[str, bytes | None], is_tagging: bool
    ) -> None:
        keywords.follow_removals(packet)
        trims = trims_of(packet) if packet.get(CREATED_PROPERTY) else self.names.dialects.trims
        for file in users:
            if not packet.recognised_by_hosts:
                fill_gaps(packet, trimmed(file.seed(), trims))
                packet.changed = True
            if (synced := self.synced.get(file.path)) and contents[file.path] not in (None, synced.content):
                carry_photo_edit(packet, trimmed(self.seed_of(synced.content), trims), trimmed(file.seed(), trims))
        if is_tagging:
            reshape(packet, users[0].seed(), self.names.dialects)

    def _tag(
        self, packet: Packet, readers: _Readers, lead: TaggedFile, decision: Decision | None, is_new: bool
    ) -> None:
        # Where the host has read this sidecar, a tag that only the photo has is one the user removed.
        first_visit = decision and not is_new and not packet.get(keywords.DECISION_PROPERTY)
        if first_visit and not any(host.has_read(readers[host.name]) for host in self.hosts):
            keywords.complete_lists(packet, lead.embedded)
        if decision:
            keywords.track_tags_list(packet, self.names.dialects.tracks_tags_list)
        keywords.set_decision(packet, decision)

    def _carry(self, packet: Packet, readers: _Readers, decision: Decision | None) -> Iterator[tuple[str, Carried]]:
        if not (packet.changed or (decision and any(host.is_at_risk(readers[host.name]) for host in self.hosts))):
            return
        set_by: defaultdict[str, list[str]] = defaultdict(list)
        for host in self.hosts:
            before = single_values(packet) if len(self.hosts) > 1 else None
            if carried := host.carry(packet, readers[host.name]):
                keywords.set_decision(packet, decision)  # a removed tag may have emptied a list
                yield host.name, carried
            for tag, _ in () if before is None else dict(before ^ single_values(packet)).items():
                set_by[tag].append(host.name)
        if clash := next((hosts for hosts in set_by.values() if len(hosts) > 1), None):
            raise HeldBackError(f"{' and '.join(clash)} each hold a value of their own for it, and read one sidecar")
