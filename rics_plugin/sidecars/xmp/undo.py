"""Takes everything of ours out of a packet, and tells whether a sidecar that we made can go."""

from rics_plugin.core.marks import TAG_ROOT
from rics_plugin.library.xmp import keywords
from rics_plugin.library.xmp.packet import Element, Packet

# Marks a sidecar that did not exist before us, so that it can be told from the user's own later.
CREATED_PROPERTY = "rics:Created"


def has_ours(packet: Packet) -> bool:
    return bool(keywords.read_decision(packet) or packet.get(CREATED_PROPERTY))


def remove_ours(packet: Packet) -> None:
    keywords.set_decision(packet, None)
    packet.remove(CREATED_PROPERTY)
    # darktable adds our tags' parent as a keyword. An override tag still needs it.
    if not any(tag[0] == TAG_ROOT for tag in keywords.users_tags(packet)):
        for own in keywords.LISTS:
            if (TAG_ROOT,) in own.read(packet):
                own.discard(packet, lambda tag: tag == (TAG_ROOT,))
                if packet.get(own.name) == []:
                    packet.remove(own.name)


def adds_nothing(packet: Packet, seed: Packet) -> bool:
    """Whether a packet without our tags says just what we copied from the photo."""
    keywords.set_decision(seed, "keep")
    remove_ours(seed)
    return _meaning(packet) == _meaning(seed)


def _meaning(packet: Packet) -> dict[str, object]:
    return {
        tag: value.strip() if isinstance(value, str) else _tree(value) for tag, value in packet.properties().items()
    }


def _tree(element: Element) -> object:
    text, children = (element.text or "").strip(), list(element.iterchildren("*"))
    return (
        (text, dict(element.attrib), [(child.tag, _tree(child)) for child in children])
        if children or element.attrib
        else text
    )
