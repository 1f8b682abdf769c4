"""An XMP packet, edited in place so that everything foreign survives."""

import copy
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import TypeAlias

from lxml import etree

from rics_plugin.core.errors import BadFileError

Element: TypeAlias = etree._Element
Value: TypeAlias = str | list[str] | dict[str, str]  # text, an array, or texts by language

NAMESPACES = {
    "acdsee": "http://ns.acdsee.com/iptc/1.0/",
    "acdsee-rs": "http://ns.acdsee.com/regions/",
    "crs": "http://ns.adobe.com/camera-raw-settings/1.0/",
    "darktable": "http://darktable.sf.net/",
    "dc": "http://purl.org/dc/elements/1.1/",
    "digiKam": "http://www.digikam.org/ns/1.0/",
    "exif": "http://ns.adobe.com/exif/1.0/",
    "fstop": "http://www.fstopapp.com/xmp/",
    "Iptc4xmpCore": "http://iptc.org/std/Iptc4xmpCore/1.0/xmlns/",
    "Iptc4xmpExt": "http://iptc.org/std/Iptc4xmpExt/2008-02-29/",
    "lr": "http://ns.adobe.com/lightroom/1.0/",
    "mediapro": "http://ns.iview-multimedia.com/mediapro/1.0/",
    "MicrosoftPhoto": "http://ns.microsoft.com/photo/1.0/",
    "MP": "http://ns.microsoft.com/photo/1.2/",
    "MPReg": "http://ns.microsoft.com/photo/1.2/t/Region#",
    "mwg-rs": "http://www.metadataworkinggroup.com/schemas/regions/",
    "photoshop": "http://ns.adobe.com/photoshop/1.0/",
    "rdf": "http://www.w3.org/1999/02/22-rdf-syntax-ns#",
    "rics": "urn:rics-plugin:xmp:1.0/",
    "stArea": "http://ns.adobe.com/xmp/sType/Area#",
    "tiff": "http://ns.adobe.com/tiff/1.0/",
    "xml": "http://www.w3.org/XML/1998/namespace",
    "xmp": "http://ns.adobe.com/xap/1.0/",
    "xmpDM": "http://ns.adobe.com/xmp/1.0/DynamicMedia/",
    "xmpMM": "http://ns.adobe.com/xap/1.0/mm/",
    "xmpRights": "http://ns.adobe.com/xap/1.0/rights/",
}
DEFAULT_LANGUAGE = "x-default"
NOT_XML_TEXT = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_HEADER = '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>\n'.encode()
_EMPTY = f"""<x:xmpmeta xmlns:x="adobe:ns:meta/">
 <rdf:RDF xmlns:rdf="{NAMESPACES["rdf"]}">
 </rdf:RDF>
</x:xmpmeta>""".encode()
# Exiv2, and so digiKam and darktable, ignore a sidecar that starts in any other way.
_RECOGNISED_START = re.compile(rb"(\xef\xbb\xbf)?(<\?xml[^>]*>\s*)?<(\?xpacket|x:xmpmeta)")
_DECLARATION = re.compile(r'xmlns:([\w.-]+)="([^"]*)"')
_PREFIXES = {uri: prefix for prefix, uri in NAMESPACES.items()}
_DOCTYPE = "has a DOCTYPE, which XMP does not allow"
_PARSER = etree.XMLParser(resolve_entities=False, no_network=True, strip_cdata=False)


@cache
def qualify(name: str) -> str:
    prefix, _, local = name.partition(":")
    return f"{{{NAMESPACES[prefix]}}}{local}"


@cache
def spellings(name: str) -> tuple[str, ...]:
    tag = qualify(name)
    return (tag, tag.replace("/}", "}")) if name.startswith("MicrosoftPhoto:") else (tag,)


_ARRAYS = tuple(map(qualify, ("rdf:Bag", "rdf:Seq", "rdf:Alt")))
_ITEM, _LANGUAGE, _ABOUT = map(qualify, ("rdf:li", "xml:lang", "rdf:about"))


class Packet:
    """Properties are named `prefix:local` with the prefixes above, and matched by namespace URI."""

    def __init__(self, data: bytes = _EMPTY) -> None:
        try:
            self._tree = etree.fromstring(data.rstrip(b"\0") if b"\0" not in data[:4] else data, _PARSER).getroottree()
        except etree.XMLSyntaxError as error:
            if "Excessive depth" in error.msg:
                raise BadFileError("is nested deeper than the limit of 256 levels") from error
            raise BadFileError(_DOCTYPE if b"<!DOCTYPE" in data else f"not well-formed XML: {error.msg}") from error
        if self._tree.docinfo.doctype:
            raise BadFileError(_DOCTYPE)
        rdf = next(self._tree.iter(qualify("rdf:RDF")), None)
        if rdf is None:
            if not str(self._tree.getroot().tag).endswith("}xmpmeta"):
                raise BadFileError("is XML, but not XMP")
            rdf = add_child(self._tree.getroot(), "rdf:RDF")
        self._rdf = rdf
        self._seen = set(self.properties())
        self.recognised_by_hosts = bool(_RECOGNISED_START.match(data))
        self.changed = False

    def to_bytes(self) -> bytes:
        data = etree.tostring(self._tree, encoding="UTF-8", xml_declaration=False)
        # Exiv2 rejects a packet that has two prefixes for one namespace, such as the old xap and our xmp.
        declared = dict.fromkeys(_DECLARATION.findall(data.decode()))
        uses = Counter(uri for _, uri in declared)
        if doubled := {uri: _PREFIXES.get(uri, prefix) for prefix, uri in declared if uses[uri] > 1}:
            others = [prefix for prefix, uri in declared if uses[uri] == 1]
            etree.cleanup_namespaces(self._rdf, {prefix: uri for uri, prefix in doubled.items()}, others)
            data = etree.tostring(self._tree, encoding="UTF-8", xml_declaration=False)
        return (data if _RECOGNISED_START.match(data) else _HEADER + data) + b"\n"

    @property
    def is_regular(self) -> bool:
        """False for well-formed XML that Exiv2 rejects all the same."""
        blocks = list(self._descriptions())
        count = sum(len(_properties_of(block)) for block in blocks)
        subjects = {block.get(_ABOUT, block.get("about")) for block in blocks} - {None, ""}
        only_descriptions = all(block.tag == qualify("rdf:Description") for block in blocks)
        return only_descriptions and len(subjects) < 2 and count == len(self.properties())

    def regular(self) -> "Packet":
        """A packet with each of these properties once."""
        packet = Packet()
        for tag, value in self.properties().items():
            packet.copy_property(tag, value, self)
        return packet

    def _descriptions(self) -> Iterator[Element]:
        return self._rdf.iterchildren("*")

    def may_have(self, name: str) -> bool:
        """A quick test, since most of what is asked for was never there."""
        return not self._seen.isdisjoint(spellings(name))

    def has_namespace(self, prefix: str) -> bool:
        start = f"{{{NAMESPACES[prefix]}}}"
        return any(tag.startswith(start) for tag in self._seen)

    def elements(self, name: str) -> list[Element]:
        tags = spellings(name)
        return [found for block in self._rdf for found in block if found.tag in tags]

    def descendants(self, name: str) -> Iterator[Element]:
        return self._rdf.iter(qualify(name))

    def get(self, name: str) -> Value | None:
        if not self.may_have(name):
            return None
        for block in self._descriptions():
            for tag in spellings(name):
                if (text := block.get(tag)) is not None:
                    return text
                for element in block.iterchildren(tag):
                    array = array_of(element)
                    if array is None:
                        return element.text or ""
                    items = list(array.iterchildren(_ITEM))
                    if array.tag == qualify("rdf:Alt"):
                        return {item.get(_LANGUAGE, DEFAULT_LANGUAGE): item.text or "" for item in items}
                    return [item.text or "" for item in items]
        return None

    def texts(self, name: str) -> list[str]:
        """The value as trimmed strings, less blank ones."""
        if not (value := self.get(name)):
            return []
        texts = [value] if isinstance(value, str) else value.values() if isinstance(value, dict) else value
        return [text.strip() for text in texts if text.strip()]

    def text(self, name: str) -> str:
        """The first, if there are several."""
        return next(iter(self.texts(name)), "")

    def fields(self, name: str, field: str) -> list[str]:
        """The texts of this field in all the structures of a property."""
        tag, containers = qualify(field), self.elements(name) if self.may_have(name) else []
        nodes = (node for container in containers for node in container.iter("*"))
        return [text for node in nodes for text in texts_of(node if node.tag == tag else node.get(tag))]

    def set(self, name: str, value: Value, form: str = "rdf:Bag") -> None:
        if self.get(name) == value:
            return
        self.remove(name)
        self.changed = True
        element = add_child(self._home_of(qualify(name)), name)
        if isinstance(value, str):
            element.text = value
        elif isinstance(value, dict):
            array = add_child(element, "rdf:Alt")
            for language in sorted(value, key=lambda language: language != DEFAULT_LANGUAGE):
                add_child(array, "rdf:li", value[language]).set(_LANGUAGE, language)
        else:
            array = add_child(element, form)
            for text in value:
                add_child(array, "rdf:li", text)

    def add_structure(self, name: str) -> Element:
        self.changed = True
        return add_structure(self._home_of(qualify(name)), name)

    def _home_of(self, new_tag: str) -> Element:
        self._seen.add(new_tag)
        home = next(self._descriptions(), None)
        if home is None:
            home = add_child(self._rdf, "rdf:Description")
            home.set(_ABOUT, "")
        return home

    def remove(self, name: str) -> None:
        for tag in spellings(name):
            self.remove_tag(tag)

    def remove_tag(self, tag: str) -> None:
        for block in self._descriptions() if tag in self._seen else ():
            if block.attrib.pop(tag, None) is not None:
                self.changed = True
            for element in list(block.iterchildren(tag)):
                detach(element)
                self.changed = True

    def properties(self) -> dict[str, str | Element]:
        """Every property by its qualified tag: the text of an attribute, or the element."""
        return {tag: value for block in self._descriptions() for tag, value in _properties_of(block)}

    def copy_property(self, tag: str, value: str | Element, source: "Packet") -> None:
        self.remove_tag(tag)
        if isinstance(value, str):
            uri = etree.QName(tag).namespace
            prefixes = {own: uri for block in source._descriptions() for own, u in block.nsmap.items() if u == uri}
            element = etree.Element(tag, nsmap=prefixes)
            element.text = value
        else:
            element = copy.deepcopy(value)
        _append(self._home_of(tag), element)
        self.changed = True


def _properties_of(block: Element) -> list[tuple[str, str | Element]]:
    attributes = [(tag, text) for tag, text in block.items() if tag.startswith("{") and tag not in (_ABOUT, _LANGUAGE)]
    return [*attributes, *((str(element.tag), element) for element in block.iterchildren("*"))]


def texts_of(value: str | Element | None) -> list[str]:
    """A property's texts, which stay the same when a host reformats the file."""
    if value is None or isinstance(value, str):
        return [value.strip()] if value and value.strip() else []
    syntax = (qualify("rdf:parseType"), _LANGUAGE)
    texts = [text for node in value.iter("*") for name, text in node.items() if name not in syntax]
    return sorted(text.strip() for text in [*texts, *value.itertext()] if text.strip())


def array_of(element: Element) -> Element | None:
    for child in element:  # quicker than lxml's own filter
        if child.tag in _ARRAYS:
            return child
    return None


def field_of(structure: Element, name: str) -> str:
    """A field of a structure, in whichever of RDF's forms it was written."""
    tag = qualify(name)
    for element in structure.iter("*"):
        if text := element.text if element.tag == tag else element.get(tag):
            return text.strip()
    return ""


def add_child(parent: Element, name: str, text: str | None = None) -> Element:
    prefix = name.partition(":")[0]
    child = etree.Element(qualify(name), nsmap={prefix: NAMESPACES[prefix]})
    child.text = text
    _append(parent, child)
    return child


def add_structure(parent: Element, name: str) -> Element:
    child = add_child(parent, name)
    child.set(qualify("rdf:parseType"), "Resource")
    return child


def _append(parent: Element, child: Element) -> None:
    """Keeps line breaks between elements, without which darktable skips a short-name sidecar."""
    previous, grandparent = parent.getprevious(), parent.getparent()
    before = previous.tail if previous is not None else None if grandparent is None else grandparent.text
    outer = "\n" + (before.rpartition("\n")[2] if before and before.isspace() else "")
    if len(parent):
        inner = parent.text if parent.text and parent.text.isspace() else outer + " "
        child.tail, parent[-1].tail = parent[-1].tail or outer, inner
    else:
        parent.text, child.tail = outer + " ", outer
    parent.append(child)


def detach(element: Element) -> None:
    parent, previous = element.getparent(), element.getprevious()
    if previous is not None:
        previous.tail = element.tail
    if parent is not None:
        parent.remove(element)
