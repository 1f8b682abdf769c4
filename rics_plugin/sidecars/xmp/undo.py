"""For the commands that work without an index: photos' own metadata, and taking everything of ours out again."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from rics_plugin.core.marks import TAG_ROOT
from rics_plugin.core.progress import track
from rics_plugin.library.scan import Stamp
from rics_plugin.library.xmp import keywords
from rics_plugin.library.xmp.packet import Element, Packet
from rics_plugin.sidecars.files import Change, delete_sidecar
from rics_plugin.sidecars.xmp.merge import Edit, Merger, read_sidecar
from rics_plugin.sidecars.xmp.shape import CREATED_PROPERTY, TRIMS_PROPERTY, trims_of
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.records import Seed

_ANY_SIZE = 64


@dataclass
class Seeds:
    catalogue: Catalogue | None
    contents: dict[str, bytes] = field(default_factory=dict)  # of the readable files
    _read: dict[bytes, Seed] = field(default_factory=dict)

    @classmethod
    def of(cls, catalogue: Catalogue | None, stamps: Mapping[str, Stamp], workers: int) -> "Seeds":
        seeds, unknown = cls(catalogue), []
        records = catalogue.files.all() if catalogue else {}
        for path, stamp in stamps.items():
            if path not in records or records[path].stamp != stamp:
                unknown.append(path)
            elif content := records[path].content:
                seeds.contents[path] = content
        if unknown:
            from rics_plugin.library.decode import Decoder  # the decoders take a while to import
            from rics_plugin.signals.reader import PhotoReader, read_files

            readings = read_files(PhotoReader(Decoder(_ANY_SIZE)), unknown, workers)
            for path, reading in track(readings, "Reading photos", len(unknown)):
                if reading.content and reading.description:
                    seeds.contents[path], seeds._read[reading.content] = reading.content, reading.description[1]
        return seeds

    def __call__(self, content: bytes) -> Seed:
        stored = self.catalogue and content not in self._read and self.catalogue.descriptions.seed(content)
        return stored or self._read[content]


def has_ours(packet: Packet) -> bool:
    return bool(keywords.read_decision(packet) or packet.get(CREATED_PROPERTY))


def removal(path: str, photos: list[str], merger: Merger, seeds: Seeds, state: Path) -> Change:
    # Through the merger, since this change too makes a host overwrite what only its database holds.
    contents = {photo: seeds.contents.get(photo) for photo in photos}
    edits = merger.merge(contents, None)[0]
    if not (edit := next((edit for edit in edits if edit.path == path), None)):
        packet, stamp = read_sidecar(path)
        if packet is None:
            return Change()
        edit = Edit(path, packet, stamp, photos)
    starts = merger.possible_starts(path, contents, trims_of(edit.packet)) if edit.packet.get(CREATED_PROPERTY) else ()
    remove_ours(edit.packet)
    if not edit.replaced and any(adds_nothing(edit.packet, start) for start in starts):
        return Change(1, partial(delete_sidecar, path, edit.as_read), deletes=True)
    return Change(1, partial(edit.write, state))


def remove_ours(packet: Packet) -> None:
    keywords.set_decision(packet, None)
    packet.remove(CREATED_PROPERTY)
    packet.remove(TRIMS_PROPERTY)
    # darktable adds our tags' parent as a keyword. An override tag still needs it.
    if not any(tag[0] == TAG_ROOT for tag in keywords.users_tags(packet)):
        for own in keywords.LISTS:
            if (TAG_ROOT,) in own.read(packet):
                own.discard(packet, lambda tag: tag == (TAG_ROOT,))
                if packet.get(own.name) == []:
                    packet.remove(own.name)


def adds_nothing(packet: Packet, seed: Packet) -> bool:
    """Whether a packet without our tags says just what we copied into it."""
    keywords.set_decision(seed, "keep")
    remove_ours(seed)
    return _meaning(packet) == _meaning(seed)


def _meaning(packet: Packet) -> dict[str, object]:
    return {tag: own.strip() if isinstance(own, str) else _tree(own) for tag, own in packet.properties().items()}


def _tree(element: Element) -> object:
    text, children = (element.text or "").strip(), list(element.iterchildren("*"))
    subtrees = [(child.tag, _tree(child)) for child in children]
    return (text, dict(element.attrib), subtrees) if children or element.attrib else text
