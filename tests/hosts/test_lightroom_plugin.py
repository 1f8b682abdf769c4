"""The plug-in, with a choice as a pass leaves it."""

import pytest

from rics_plugin.core.errors import RicsError
from rics_plugin.core.marks import Marks
from rics_plugin.hosts.lightroom.plugin import Plugin
from rics_plugin.hosts.lightroom.reading import Reading
from tests.hosts.lightroom_plugin import needs_lua, update_collections

pytestmark = needs_lua
KEEP, ARCHIVE, ALWAYS_KEEP = "rics/rics-keep", "rics/rics-archive", "rics/rics-always-keep"
THEN = 700_000_000.25
AS_SEEN = {"rating": 1, "pickStatus": -1, "lastEditTime": THEN}


def plugin_for(state, decisions, uuids=None):
    """Each file's UUID is its name, unless `uuids` has another."""
    uuids = {name: name for name in decisions} | (uuids or {})
    records = {str(state / name): (Marks(1, -1).to_json(), {uuid: THEN}) for name, uuid in uuids.items()}
    (plugin := Plugin(state)).show(Reading(records, dict), {str(state / name): own for name, own in decisions.items()})
    return plugin.folder


def test_it_fills_its_collections_and_no_other(tmp_path):
    plugin = plugin_for(tmp_path, {"k": "keep", "a": "archive", "elsewhere": "archive"})
    photos = {"k": {}, "a": AS_SEEN, "new": {}, "copy": {"master": "a", "pickStatus": 0}}
    before = {KEEP: ["a", "new"], ARCHIVE: ["k", "new"], ALWAYS_KEEP: ["k"], "Mine/rics-keep": ["a"]}
    after = {KEEP: {"k"}, ARCHIVE: {"a"}, ALWAYS_KEEP: {"k"}, "Mine/rics-keep": {"a"}}
    assert update_collections(plugin, photos, before) == after | {"message": "rics-keep: 1, rics-archive: 1 "}


def test_it_reads_a_large_catalogue_to_its_end(tmp_path):
    decisions = {f"p{number}": "archive" for number in range(4001)}
    found = update_collections(plugin_for(tmp_path, decisions), dict.fromkeys(decisions, AS_SEEN))
    assert found[ARCHIVE] == decisions.keys()


@pytest.mark.parametrize("worked_on", ["a", "copy"])
@pytest.mark.parametrize("change", [{"rating": 2}, {"pickStatus": 1}, {"lastEditTime": THEN + 5}, None])
def test_a_photo_that_was_worked_on_since_leaves_the_archive(tmp_path, worked_on, change):
    photos = {"a": AS_SEEN, "copy": {"master": "a"}}
    photos[worked_on] = photos[worked_on] | (change or {})
    before = {ARCHIVE: ["a"], ALWAYS_KEEP: [] if change else [worked_on]}
    found = update_collections(plugin_for(tmp_path, {"a": "archive"}), photos, before)
    assert not found[ARCHIVE] and "worked on them: 1" in found["message"]


def test_a_pair_is_archived_only_if_both_its_files_are(tmp_path):
    (tmp_path / "excluded.jpg").touch()
    decisions = {"a": "archive", "kept.jpg": "keep", "b": "archive", "c": "archive"}
    plugin = plugin_for(tmp_path, decisions, {"kept.jpg": "a", "excluded.jpg": "b", "gone.jpg": "c"})
    found = update_collections(plugin, dict.fromkeys("abc", AS_SEEN))
    assert (found[KEEP], found[ARCHIVE]) == ({"a"}, {"c"})


def test_an_odd_uuid_adds_no_line(tmp_path):
    plugin = plugin_for(tmp_path, {"k": "keep"}, {"k": "k\narchive a 5 1 9999999999.0"})
    assert update_collections(plugin, {"a": {}})[ARCHIVE] == set()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (None, "not found"),
        ("rics choice 1\nkeep a\n", "cut short"),
        ("rics choice 2\nend\n", "another version"),
        ("rics choice 1\nos.exit(3)\nend\n", "did not write"),
    ],
)
def test_a_damaged_choice_changes_nothing(tmp_path, text, cause):
    choice = (plugin := plugin_for(tmp_path, {"a": "keep"})) / "choice.txt"
    choice.write_text(text) if text else choice.unlink()
    found = update_collections(plugin, {"a": {}}, {ARCHIVE: ["a"]})
    assert found.keys() == {ARCHIVE, "error"} and found[ARCHIVE] == {"a"}
    assert str(choice) in found["error"] and cause in found["error"]


def test_it_says_when_lightroom_is_busy(tmp_path):
    assert "busy" in update_collections(plugin_for(tmp_path, {"a": "keep"}), {"a": {}}, is_busy=True)["error"]


def test_a_choice_that_cannot_be_written_is_an_error(tmp_path):
    (tmp_path / "rics.lrplugin/choice.txt").mkdir(parents=True)
    with pytest.raises(RicsError, match=r"choice\.txt: .* older choice"):
        plugin_for(tmp_path, {"a": "keep"})
