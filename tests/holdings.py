"""Packets with the user's marks, and what they hold."""

from rics_plugin.core.marks import Marks, holdings_of, kind_of
from rics_plugin.library.xmp.opinion import read_marks
from rics_plugin.library.xmp.packet import NAMESPACES, Packet
from tests.support import array, xmp

MORE = ("exif", "photoshop", "xmpDM", "mwg-rs", "MP", "MPReg", "acdsee-rs", "Iptc4xmpExt")


FACES = [
    '<mwg-rs:Regions rdf:parseType="Resource"><mwg-rs:RegionList><rdf:Bag><rdf:li>'
    '<rdf:Description mwg-rs:Name="Mia" mwg-rs:Type="Face"/></rdf:li></rdf:Bag></mwg-rs:RegionList></mwg-rs:Regions>',
    '<MP:RegionInfo><rdf:Bag><rdf:li MPReg:PersonDisplayName="Mia"/></rdf:Bag></MP:RegionInfo>',
    '<acdsee-rs:Regions><rdf:Bag><rdf:li rdf:parseType="Resource"><acdsee-rs:Name>mia</acdsee-rs:Name></rdf:li>'
    "</rdf:Bag></acdsee-rs:Regions>",
    array("Iptc4xmpExt:PersonInImage", "Mia"),
    array("Iptc4xmpExt:PersonInImage", "Mia") + array("digiKam:TagsList", "People/Mia"),
]


def packet(attributes="", body=""):
    return xmp(" ".join([*(f'xmlns:{prefix}="{NAMESPACES[prefix]}"' for prefix in MORE), attributes]), body)


def held(attributes="", body=""):
    return holdings_of(read_marks(Packet(packet(attributes, body))), Marks())


def kinds(holdings):
    return set(map(kind_of, holdings))
