"""The six keyword lists of XMP, and our decision in them."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TypeAlias

from lxml import etree

from rics_plugin.core.marks import ALWAYS_ARCHIVE, DECISION_TAGS, TAG_ROOT, Decision
from rics_plugin.library.xmp.packet import Element, Packet, add_child, array_of, detach, qualify, spellings

Tag: TypeAlias = tuple[str, ...]  # its levels, from the top
DECISION_PROPERTY = "rics:Decision"
# For a host that edits digiKam:TagsList alone: the user's tags there that other lists repeat, as JSON.
LISTED_PROPERTY = "rics:Listed"
_OURS: dict[str, Decision] = {
    prefix + leaf: decision
    for decision, leaf in DECISION_TAGS.items()
    for prefix in ("", f"{TAG_ROOT}/", f"{TAG_ROOT}|")
}


def joined(tag: Tag) -> str:
    return "/".join(tag)


def is_users(tag: Tag) -> bool:
    """False for our tags, and for their parent, which darktable adds as a keyword."""
    return joined(tag) not in _OURS and joined(tag).strip() not in (TAG_ROOT, "")


@dataclass(frozen=True)
class KeywordList:
    name: str
    separator: str | None  # None for a flat list of leaves
    form: str = "rdf:Bag"

    def stored(self, tag: Tag) -> Tag:
        return tag if self.separator else tag[-1:]

    def read(self, packet: Packet) -> list[Tag]:
        if not packet.may_have(self.name):
            return []
        texts = [item.text or "" for array in self._arrays(packet) for item in array.iterchildren("*")]
        if not texts and (text := packet.text(self.name)):
            texts = [text]
        return [self._parse(text) for text in texts]

    def add(self, packet: Packet, tags: Iterable[Tag]) -> None:
        present = {joined(tag) for tag in self.read(packet)}
        for tag in map(self.stored, tags):
            if joined(tag) not in present:
                present.add(joined(tag))
                add_child(self.array(packet), "rdf:li", (self.separator or "").join(tag))
                packet.changed = True

    def discard(self, packet: Packet, unwanted: Callable[[Tag], bool]) -> None:
        if not any(map(unwanted, self.read(packet))):
            return
        self.array(packet)
        for array in self._arrays(packet):
            for item in list(array.iterchildren("*")):
                if unwanted(self._parse(item.text or "")):
                    detach(item)
        packet.changed = True

    def array(self, packet: Packet) -> Element:
        """The list's array, made if it is missing or was written as plain text."""
        if not self._arrays(packet):
            text = packet.text(self.name)
            packet.set(self.name, [text] if text else [], self.form)
        return self._arrays(packet)[0]

    def read_by_digikam(self, packet: Packet) -> bool:
        return any(array.tag == qualify(self.form) for array in self._arrays(packet))

    def _arrays(self, packet: Packet) -> list[Element]:
        return [array for array in map(array_of, packet.elements(self.name)) if array is not None]

    def _parse(self, text: str) -> Tag:
        return tuple(text.split(self.separator)) if self.separator else (text,)


class AcdseeCategories(KeywordList):
    """A tree of tags, stored as XML inside one text value."""

    def read(self, packet: Packet) -> list[Tag]:
        root = self._tree(packet)
        return [] if root is None else [tag for tag, _ in self._assigned(root)]

    def add(self, packet: Packet, tags: Iterable[Tag]) -> None:
        present = self.read(packet)
        missing = [tag for tag in tags if tag not in present]
        if not missing or (root := self._tree(packet)) is None:
            return
        for tag in missing:
            node = root
            for level in tag:
                child = next((child for child in node if (child.text or "").strip() == level), None)
                if child is None:
                    child = etree.SubElement(node, "Category", Assigned="0")
                    child.text = level
                node = child
            node.set("Assigned", "1")
        packet.set(self.name, etree.tostring(root, encoding="unicode"))

    def discard(self, packet: Packet, unwanted: Callable[[Tag], bool]) -> None:
        if (root := self._tree(packet)) is None:
            return
        for node in [node for tag, node in self._assigned(root) if unwanted(tag)]:
            node.set("Assigned", "0")
            while not len(node) and node.get("Assigned") == "0" and (parent := node.getparent()) is not None:
                parent.remove(node)
                node = parent
            packet.set(self.name, etree.tostring(root, encoding="unicode"))

    def read_by_digikam(self, packet: Packet) -> bool:
        return True

    def _tree(self, packet: Packet) -> Element | None:
        text = packet.text(self.name)
        try:
            return etree.fromstring(text) if text.startswith("<Categories") else None
        except etree.XMLSyntaxError:  # not ours to repair
            return None

    @staticmethod
    def _assigned(root: Element) -> list[tuple[Tag, Element]]:
        nodes = [node for node in root.iter("Category") if node.get("Assigned") == "1"]
        paths = ([node, *node.iterancestors("Category")] for node in nodes)
        return [(tuple((level.text or "").strip() for level in reversed(path)), path[0]) for path in paths]


TAGS_LIST = KeywordList("digiKam:TagsList", "/", "rdf:Seq")
HIERARCHY = KeywordList("lr:hierarchicalSubject", "|")
SUBJECT = KeywordList("dc:subject", None)
WRITTEN = (TAGS_LIST, HIERARCHY, SUBJECT)
# In the order that digiKam tries them. It uses the first that holds anything, never a union.
LISTS = (
    TAGS_LIST,
    KeywordList("MicrosoftPhoto:LastKeywordXMP", "/"),
    HIERARCHY,
    KeywordList("mediapro:CatalogSets", "|"),
    AcdseeCategories("acdsee:categories", "/"),
    SUBJECT,
)


LIST_TAGS = frozenset(tag for keywords in LISTS for tag in spellings(keywords.name))


def _users_lists(packet: Packet) -> dict[KeywordList, list[Tag]]:
    lists = {keywords: list(filter(is_users, keywords.read(packet))) for keywords in LISTS}
    return {keywords: tags for keywords, tags in lists.items() if tags}


def _merged(*lists: Iterable[Tag]) -> list[Tag]:
    """The union, less flat keywords that only repeat a level of an earlier list's tag."""
    merged: dict[Tag, None] = {}
    for tags in lists:
        levels = {(level,) for tag in merged for level in tag}
        merged |= dict.fromkeys(tag for tag in tags if tag not in levels)
    return list(merged)


def users_tags(packet: Packet) -> list[Tag]:
    """The user's tags in any list."""
    return _merged(*_users_lists(packet).values())


def shown_tags(packet: Packet) -> list[Tag]:
    """The user's tags as digiKam reads them."""
    lists = _users_lists(packet)
    readable = (tags for keywords, tags in lists.items() if keywords.read_by_digikam(packet))
    return next(readable, _merged(*lists.values()))


def complete_lists(packet: Packet, embedded: Packet | None = None) -> None:
    """Starts each list that we write with the tags it would otherwise hide.

    Immich reads the photo's `embedded` tags until the sidecar has a hierarchical list.
    """
    lists = _users_lists(packet)
    inherited = shown_tags(embedded) if embedded and not lists.keys() & {TAGS_LIST, HIERARCHY} else []
    if not (lists or inherited) or lists.keys() >= set(WRITTEN):
        return
    shown = _merged(shown_tags(packet), lists.get(HIERARCHY, []), inherited)
    for keywords in WRITTEN:
        if keywords not in lists and not (keywords is TAGS_LIST and packet.get(LISTED_PROPERTY)):
            keywords.add(packet, _merged(shown, lists.get(SUBJECT, [])) if keywords is HIERARCHY else shown)


def edit_tags(packet: Packet, added: Iterable[Tag], removed: Iterable[Tag]) -> None:
    """Applies the user's own change, made elsewhere, to every list in use."""
    added, gone = list(added), set(map(joined, removed))
    if not added and not gone:
        return
    complete_lists(packet)
    staying = [tag for tag in users_tags(packet) if joined(tag) not in gone]
    leaves = {name.rpartition("/")[2] for name in gone} - {tag[-1] for tag in staying if len(tag) > 1}
    for keywords in LISTS:
        if keywords in WRITTEN or keywords.read(packet):
            names = gone | leaves if keywords is SUBJECT else gone
            keywords.discard(packet, lambda tag, names=names: joined(tag) in names)  # type: ignore[misc]
            keywords.add(packet, added)


def track_tags_list(packet: Packet, is_wanted: bool) -> None:
    """From now on that list is the host's: a tag that leaves it was removed by the user, and none is put back."""
    if not is_wanted:
        packet.remove(LISTED_PROPERTY)
    elif not packet.get(LISTED_PROPERTY):
        if not packet.get(DECISION_PROPERTY):  # it has shown the hierarchy, even one in a form that digiKam rejects
            lists = _users_lists(packet)
            TAGS_LIST.add(packet, () if TAGS_LIST in lists else lists.get(HIERARCHY, ()))
            complete_lists(packet)
        # Of what was removed before now, only this one does harm by staying.
        orders = [joined(tag) for tag in HIERARCHY.read(packet) if tag[-1] == ALWAYS_ARCHIVE]
        packet.set(LISTED_PROPERTY, json.dumps(orders))
        follow_removals(packet)


def follow_removals(packet: Packet) -> None:
    """Takes what the user has removed from a tracked list out of the others."""
    try:
        listed = {str(name) for name in json.loads(packet.text(LISTED_PROPERTY) or "[]")}
    except (ValueError, TypeError, RecursionError):  # we did not write this, so nothing is known to be removed
        return
    edit_tags(packet, [], ((name,) for name in listed.difference(map(joined, TAGS_LIST.read(packet)))))


def _note_listed(packet: Packet) -> None:
    elsewhere = {joined(tag) for own, tags in _users_lists(packet).items() if own is not TAGS_LIST for tag in tags}
    repeated = (tag for tag in TAGS_LIST.read(packet) if not elsewhere.isdisjoint((joined(tag), tag[-1])))
    packet.set(LISTED_PROPERTY, json.dumps(sorted(set(map(joined, repeated)))))


def read_decision(packet: Packet) -> Decision | None:
    """Our own property is the truth, since hosts write stale tags back into the lists."""
    recorded = _OURS.get(f"rics-{packet.text(DECISION_PROPERTY)}")
    if recorded:
        return recorded
    found = {_OURS.get(joined(tag)) for keywords in LISTS for tag in keywords.read(packet)}
    return "keep" if "keep" in found else "archive" if "archive" in found else None


def set_decision(packet: Packet, decision: Decision | None) -> None:
    """Leaves exactly this decision in all lists, or with None takes ours out."""
    ours = (TAG_ROOT, DECISION_TAGS[decision]) if decision else None
    if ours:
        complete_lists(packet)
    for keywords in LISTS:
        wanted = ours and keywords.stored(ours)
        tags = keywords.read(packet)
        if any(joined(tag) in _OURS and tag != wanted for tag in tags):
            keywords.discard(packet, lambda tag, wanted=wanted: joined(tag) in _OURS and tag != wanted)  # type: ignore[misc]
            if not wanted and packet.get(keywords.name) == []:
                packet.remove(keywords.name)
        if wanted and wanted not in tags and (tags or keywords in WRITTEN):
            keywords.add(packet, [wanted])
    if decision is None:
        packet.remove(DECISION_PROPERTY)
        packet.remove(LISTED_PROPERTY)
        return
    if packet.get(LISTED_PROPERTY):
        _note_listed(packet)
    if not any(keywords.read_by_digikam(packet) for keywords in WRITTEN):
        TAGS_LIST.array(packet).tag = qualify(TAGS_LIST.form)
        packet.changed = True
    packet.set(DECISION_PROPERTY, decision)
