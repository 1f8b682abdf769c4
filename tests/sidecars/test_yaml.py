"""PhotoPrism's YAML sidecars."""

import shutil

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from rics_plugin.core.errors import BadFileError
from rics_plugin.core.marks import Kind
from rics_plugin.sidecars.yml import Yaml, YamlSidecar
from tests.holdings import kinds
from tests.support import DATA, needs_data

BACKUP = """TakenAt: 2020-11-11T09:07:18Z
UID: pr2xu7myk7wrbk21
Title: 'Café: no'
ISO: 0100
Details:
  Keywords: beach, blue, a very long list
    that is folded, sea
  KeywordsSrc: manual
  Notes: rics-keep is a word here
CreatedAt: 2021-01-01T00:00:00Z
"""
# As release 0.4.0 wrote a new file, and one of PhotoPrism's.
EARLIER = (
    b"Details:  # added by rics\n  Keywords: rics-keep  # added by rics\n",
    b"UID: x\nDetails:\n  Keywords: grey, rics-keep\n",
)


def keywords(data):
    return [word.strip() for word in str(yaml.safe_load(data)["Details"]["Keywords"]).split(",")]


@pytest.mark.parametrize(
    "text",
    [
        "",
        BACKUP,
        BACKUP.replace("\n", "\r\n"),
        "\ufeffUID: x  # a comment\n",
        'Details:\n  Keywords: ""\n',
        "Details:\n    Keywords: 'it''s, 2020'\n",
        'Details:\n  Keywords: "caf\\u00e9"\n',
        "Details:\n  Artist: Ann\nFavorite: true\n",
        "Details: {Keywords: 'a, b'}\n",
    ],
)
def test_tagging_a_flip_and_the_undo_leave_every_byte(text):
    kept = YamlSidecar(text.encode()).with_decision("keep")
    archived = YamlSidecar(kept).with_decision("archive")
    assert keywords(kept)[-1] == "rics-keep" and keywords(archived) == [*keywords(kept)[:-1], "rics-archive"]
    assert yaml.safe_load(archived)["Details"]["KeywordsSrc"] == ("manual" if "manual" in text else "meta")
    assert YamlSidecar(archived).marks == YamlSidecar(text.encode()).marks
    assert YamlSidecar(archived).with_decision(None) == text.encode()


@pytest.mark.parametrize(
    "text",
    [
        "UID: x",
        "Details:\nUID: x\n",
        "Details: null\n",
        "Details: {}\n",
        "Details: {Artist: Ann}\n",
        "Details: {Keywords: a}\n",
        "Details:\n  Keywords:\n  Artist: Ann\n",
        "Details:\n  Keywords: |\n    a, b\n  Artist: Ann\n",
        "Details:\n  Keywords: Rics-Keep, a, rics-archive, b\n",
        "Details:\n  Keywords: 2020, rics-keep\n",
    ],
)
def test_other_layouts_keep_their_meaning(text):
    before, tagged = YamlSidecar(text.encode()), YamlSidecar(text.encode()).with_decision("archive")
    assert keywords(tagged).count("rics-archive") == 1
    after = YamlSidecar(YamlSidecar(tagged).with_decision(None))
    assert (after.marks, after.decisions) == (before.marks, [])


@given(st.lists(st.text(), max_size=4), st.text(), st.sampled_from([None, '"', "'", "|"]))
def test_any_keywords_survive(words, title, style):
    values = {"Title": title, "Details": {"Keywords": ", ".join(words)}}
    before = YamlSidecar(yaml.safe_dump(values, default_style=style, allow_unicode=True, width=30).encode())
    tagged = before.with_decision("keep")
    assert YamlSidecar(tagged).marks == before.marks and YamlSidecar(tagged).decisions == ["keep"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"- a list", "is YAML, but not"),
        (b"a: [", "not valid YAML"),
        (b"\xff\xfe", "not UTF-8"),
        (b"\0", "not UTF-8"),
        (b"Details: text", "its Details"),
        (b"a: &x b\nc: *x", "alias"),
        (b"[" * 9999, "not valid YAML"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_not_photoprisms_is_refused(data, cause):
    with pytest.raises(BadFileError, match=cause):
        YamlSidecar(data)


def test_a_read_only_library_is_tagged_pinned_and_cleaned_in_the_sidecar_folder(library, tmp_path):
    library.fill(6, folder="2020")
    photos, folder = library.snapshot(), tmp_path / "sidecar"
    (folder / "2020").mkdir(parents=True)
    own = {"000": BACKUP, "001": BACKUP + "Favorite: true\n", "002": "a: ["}
    for name, text in own.items():
        (folder / f"2020/{name}.yml").write_text(text)

    def tagged(decision):
        files = folder.rglob("*.yml")
        return {file.stem for file in files if file.stem != "002" and f"rics-{decision}" in keywords(file.read_bytes())}

    settings = {"keep": 3, "sidecar": {"format": "yaml", "folder": str(folder)}}
    library.configure(**settings)
    summary = library.run(status=1)
    assert (summary["pinned"], summary["written"]) == (2, 5) and "002.yml" in summary["problems"][0]["path"]
    assert "001" in tagged("keep") and len(tagged("archive")) == 3
    (folder / "2020/002.yml").unlink()
    del own["002"]
    library.run()
    before = tagged("keep")
    shutil.rmtree(library.state)
    assert library.run()["written"] == 0 and tagged("keep") == before

    folder.rename(tmp_path / "unmounted")
    assert "not mounted" in library.rics("run").err and not folder.exists()
    (tmp_path / "unmounted").rename(folder)
    library.configure(**settings, exclude=["005.jpg"])
    library.run()
    assert not (folder / "2020/005.yml").exists()
    library.json("clean")
    assert {file.stem: file.read_text() for file in folder.rglob("*.yml")} == own
    assert library.snapshot() == photos


def test_files_of_earlier_releases_get_the_source_of_their_keywords(library, tmp_path, monkeypatch):
    library.fill(2)
    (folder := tmp_path / "sidecar").mkdir()
    (folder / "000.yml").write_text(own := "UID: x\nDetails:\n  Keywords: grey\n")
    library.configure(sidecar={"format": "yaml", "folder": str(folder)})
    with monkeypatch.context() as earlier:
        earlier.setattr(Yaml, "version", 1)
        earlier.setattr(Yaml, "with_decision", lambda self, data, decision: EARLIER[b"UID" in data])
        earlier.setattr("rics_plugin.app.passes.steps.__version__", "0.0.0")
        assert library.run()["written"] == 2
    assert [library.run()["written"] for _ in range(2)] == [2, 0]
    assert {yaml.safe_load(file.read_text())["Details"]["KeywordsSrc"] for file in folder.iterdir()} == {"meta"}
    assert not YamlSidecar((folder / "000.yml").read_bytes()).marks.held
    library.json("clean")
    assert [file.read_text() for file in folder.iterdir()] == [own]


@pytest.mark.parametrize(
    ("sidecar", "message"),
    [({"format": "yaml"}, "only with a folder"), ({"format": "yaml", "folder": "photos"}, "outside")],
)
def test_yaml_never_goes_beside_the_photos(unindexed, sidecar, message):
    unindexed.configure(sidecar=sidecar)
    result = unindexed.rics("run")
    assert result.status == 2 and message in result.err


@needs_data
def test_what_photoprism_made_up_is_no_holding():
    text = (DATA / "sidecars/photoprism-1.yml").read_text()
    assert not YamlSidecar(text.encode()).marks.held
    assert kinds(YamlSidecar(f"TitleSrc: manual\n{text}".encode()).marks.held) == {Kind.TITLE}
