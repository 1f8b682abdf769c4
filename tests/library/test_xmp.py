"""The writer's rules, on packets."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL.ExifTags import Base

from rics_plugin.core.errors import BadFileError
from rics_plugin.library.metadata import Metadata
from rics_plugin.library.xmp import keywords
from rics_plugin.library.xmp.keywords import read_decision, set_decision
from rics_plugin.library.xmp.opinion import read_marks
from rics_plugin.library.xmp.packet import NOT_XML_TEXT, Packet
from rics_plugin.library.xmp.seed import carry_photo_edit, make_seed, parse_embedded
from tests.support import array, xmp


def tagged(data, *decisions):
    for decision in decisions:
        packet = Packet(data)
        set_decision(packet, decision)
        data = packet.to_bytes()
    return Packet(data)


def test_three_lists_and_our_own_property():
    packet = tagged(xmp(), "keep")
    assert packet.get("digiKam:TagsList") == ["rics/rics-keep"]
    assert packet.get("lr:hierarchicalSubject") == ["rics|rics-keep"]
    assert packet.get("dc:subject") == ["rics-keep"]
    assert packet.get("rics:Decision") == "keep"
    assert all(keyword_list.read_by_digikam(packet) for keyword_list in keywords.WRITTEN)


def test_new_lists_start_with_the_users_tags():
    packet = tagged(xmp(body=array("lr:hierarchicalSubject", "People|Ann")), "keep")
    assert packet.get("digiKam:TagsList") == ["People/Ann", "rics/rics-keep"]
    assert packet.get("dc:subject") == ["Ann", "rics-keep"]
    packet = tagged(xmp(body=array("dc:subject", "AC/DC") + array("digiKam:TagsList", form="Seq")), "keep")
    assert packet.get("lr:hierarchicalSubject") == ["AC/DC", "rics|rics-keep"]
    assert packet.get("digiKam:TagsList") == ["AC/DC", "rics/rics-keep"]


def test_a_flip_reaches_all_six_lists_in_any_description():
    categories = '<Categories><Category Assigned="1">Cat</Category><Category Assigned="0">rics'
    categories += '<Category Assigned="1">rics-keep</Category></Category></Categories>'
    body = array("MicrosoftPhoto:LastKeywordXMP", "Cat", "rics/rics-keep") + array("dc:subject", "rics-keep", "rics")
    second = '</rdf:Description><rdf:Description xmlns:m="http://ns.iview-multimedia.com/mediapro/1.0/">'
    second += array("m:CatalogSets", "rics|rics-keep", "rics|rics-always-keep")
    packet = tagged(xmp(f"acdsee:categories='{categories.replace('<', '&lt;')}'", body + second), "archive")
    assert b"rics-keep" not in packet.to_bytes()
    assert all(
        keyword_list.stored(("rics", "rics-archive")) in keyword_list.read(packet) for keyword_list in keywords.LISTS
    )
    assert read_marks(packet).tags == {"Cat", "rics/rics-always-keep"}


def test_a_stale_tag_written_back_by_a_host_is_no_decision():
    data = tagged(xmp(), "archive").to_bytes().replace(b"|rics-archive", b"|rics-keep")
    assert read_decision(Packet(data)) == "archive"
    assert b"rics-keep" not in tagged(data, "archive").to_bytes()


def test_comments_wrappers_and_unknown_namespaces_survive():
    body = '<!-- mine --><u:thing xmlns:u="urn:u" rdf:parseType="Resource"><u:a>1</u:a></u:thing>'
    data = tagged(b'<?xpacket begin="" id="x"?>' + xmp(body=body) + b'<?xpacket end="w"?>', "keep").to_bytes()
    assert body.encode() in data
    assert data.startswith(b"<?xpacket begin") and data.rstrip().endswith(b'<?xpacket end="w"?>')


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (xmp()[:-20], "not well-formed"),
        (b"<html/>", "not XMP"),
        (b'<!DOCTYPE x [<!ENTITY e "e">]>' + xmp(), "DOCTYPE"),
        (xmp(body="<a>" * 999 + "</a>" * 999), "nested deeper"),
    ],
    ids=["cut", "html", "entity", "deep"],
)
def test_what_is_not_xmp_is_refused(data, cause):
    with pytest.raises(BadFileError, match=cause):
        Packet(data)


texts = st.text(min_size=1, max_size=12).filter(lambda text: text.strip() and not NOT_XML_TEXT.search(text))


@given(
    st.dictionaries(st.sampled_from(keywords.LISTS[:4] + keywords.LISTS[5:]), st.lists(texts, max_size=3)), st.data()
)
def test_tagging_keeps_any_text_and_settles_at_once(lists, data):
    packet = Packet()
    for keyword_list, items in lists.items():
        packet.set(keyword_list.name, items, data.draw(st.sampled_from(["rdf:Bag", "rdf:Seq"])))
    shown = set(map(keywords.joined, keywords.shown_tags(packet)))
    packet = tagged(packet.to_bytes(), "keep", "archive")
    for keyword_list, items in lists.items():
        assert packet.get(keyword_list.name)[: len(items)] == items
    assert shown <= set(map(keywords.joined, keywords.shown_tags(packet)))
    set_decision(packet, "archive")
    assert not packet.changed


def test_a_seed_has_the_embedded_packet_less_edits_and_fills_its_gaps():
    embedded = xmp('xmp:Label="Red" crs:Exposure2012="1" darktable:xmp_version="5"') + b"\0\0junk"
    metadata = Metadata(
        exif={Base.ImageDescription: "ignored", Base.Rating: 4, Base.Artist: "Zoë".encode().decode("latin-1")},
        iptc={25: ["a & b", "c"], 5: ["Title"], 120: ["<Caption>"]},
    )
    seed = Packet(make_seed(parse_embedded(embedded), metadata).to_bytes())
    assert [seed.text(name) for name in ("xmp:Label", "xmp:Rating", "dc:title", "dc:description", "dc:creator")] == [
        "Red", "4", "Title", "<Caption>", "Zoë",
    ]  # fmt: skip
    assert seed.get("dc:subject") == ["a & b", "c"]
    assert seed.get("crs:Exposure2012") is seed.get("darktable:xmp_version") is None


def test_windows_keywords_and_unicode_comments_are_seeded():
    tags = {Base.XPKeywords: "a; b\0".encode("utf-16-le"), Base.UserComment: b"UNICODE\0" + "Пляж".encode("utf-16-be")}
    seed = make_seed(Packet(), Metadata(tags))
    assert (seed.get("dc:subject"), seed.text("dc:description")) == (["a", "b"], "Пляж")


def test_an_edit_in_the_photo_is_carried_unless_the_sidecar_has_its_own_value():
    before = xmp('xmp:Rating="1" xmp:Label="Red" xmp:Nickname="n"', array("dc:subject", "old", "stays"))
    after = xmp('xmp:Rating="5" xmp:Label="Blue"', array("dc:subject", "stays", "new"))
    packet = tagged(before.replace(b"Red", b"Green"), "keep")
    carry_photo_edit(packet, Packet(before), Packet(after))
    assert [packet.get(name) for name in ("xmp:Rating", "xmp:Label", "xmp:Nickname")] == ["5", "Green", None]
    assert read_marks(packet).tags == {"stays", "new"}


def test_nothing_that_we_write_is_in_a_form_that_exiv2_rejects():
    old = xmp('xmp:Label="Red"').replace(b"xmlns:xmp", b"xmlns:xap").replace(b"xmp:Label", b"xap:Label")
    other = b'<rdf:Description rdf:about="uuid:1"/></rdf:RDF>'
    packet = Packet(
        old.replace(b"</rdf:RDF>", other).replace(b"<rdf:Description", b"<rdf:Description/><rdf:Description", 1)
    )
    packet.set("xmp:Rating", "3")
    assert packet.to_bytes().count(b"http://ns.adobe.com/xap/1.0/") == 1
    twice = xmp('xmp:Label="Red"', "<xmp:Label>Red</xmp:Label>")
    assert not Packet(twice).is_regular
    assert parse_embedded(twice).is_regular and parse_embedded(twice).get("xmp:Label") == "Red"


def test_darktables_one_star_is_nobodys_opinion():
    assert read_marks(Packet(xmp('xmp:Rating="1" darktable:xmp_version="5"'))).rating is None
    assert read_marks(Packet(xmp('xmp:Rating="1"'))).rating == 1
