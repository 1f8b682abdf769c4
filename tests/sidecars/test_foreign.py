import pytest

from rics_plugin.core.marks import Kind
from rics_plugin.sidecars.foreign import Foreign
from tests.holdings import kinds


@pytest.mark.parametrize(
    ("name", "text", "stars", "pick", "expected"),
    [
        ("a.pp3", "[Version]\r\nVersion=346\r\n[General]\r\nRank=4\r\nColorLabel=1\r\n", 4, 0, {Kind.LABEL}),
        ("a.pp3", "[General]\nRank=0\n[Exposure]\nCompensation=1", None, 0, {Kind.EDIT}),
        ("a.dop", "Items = {\n{\nRating = 0,\n},\n{\nRating = 5,\nShouldProcess = 0,\n}}", 5, 1, {Kind.EDIT}),
        ("a.on1", '{"photos": {"1": {"metadata": {"Rating": 4}}}}', 4, 0, {Kind.EDIT}),
        ("a.AAE", "<key>adjustmentEditorBundleID</key><string>com.apple.mobileslideshow<", None, 0, {Kind.EDIT}),
        ("a.AAE", "<key>adjustmentEditorBundleID</key>\n<string>com.apple.camera<", None, 0, {Kind.FILE}),
        ("a.WAV", "RIFF", None, 0, {Kind.MEMO}),
        ("a.json", '\ufeff{"favorited": true, "description": "Nap", "title": "a.jpg"}', None, 1, {Kind.CAPTION}),
        ("a.json", '{"people": 1, "photoTakenTime": {"timestamp": "1e999"}, "geoData": []}', None, 0, set()),
        ("a.json", "", None, 0, set()),
    ],
)
def test_side_files(tmp_path, name, text, stars, pick, expected):
    (tmp_path / name).write_text(text)
    marks = Foreign().read(str(tmp_path / name)).marks
    assert (marks.rating, marks.pick, kinds(marks.held), marks.edited) == (stars, pick, expected, Kind.EDIT in expected)
