import os
from pathlib import Path

import pytest

from tests.support import needs_data, picture


def test_a_photo_finds_its_like_from_inside_and_outside(library, tmp_path):
    library.fill(20)
    picture(3).crop((4, 3, 316, 237)).save(library / "crop\n.jpg")
    picture(7).resize((200, 150)).save(tmp_path / "outside.png")
    library.run("--keep", "5")
    inside = library.rics("search", "--like", library / "003.jpg", "-0").out.split(b"\0")[:-1]
    assert len(inside) == 15 and inside[0] == bytes(library / "crop\n.jpg") and bytes(library / "003.jpg") not in inside
    assert (
        library.rics("search", "--like", tmp_path / "outside.png", "--limit", 1).out
        == bytes(library / "007.jpg") + b"\n"
    )
    kept = library.json("search", "--like", tmp_path / "outside.png", "--kept")
    assert {Path(shot["path"]).name for shot in kept} == library.tagged("keep")
    assert [shot["score"] for shot in kept] == sorted((shot["score"] for shot in kept), reverse=True)
    os.unlink(kept[0]["path"])
    assert {shot["path"] for shot in library.json("search", "--kept", "cats")} == {shot["path"] for shot in kept[1:]}
    result = library.rics("search", "--like", library.config)
    assert result.status == 1 and "config.yaml: not a picture" in result.err
    assert library.rics("search", "--like", "nowhere.jpg").status == 2


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give either"),
        (["a", "--like", "b"], "give either"),
        (["a", "--limit", "0"], "argument --limit"),
        ([" "], "accepted: words"),
        (["a" * 201], "up to 200 characters"),
    ],
)
def test_wrong_searches(unindexed, arguments, message):
    result = unindexed.rics("search", *arguments)
    assert (result.status, result.out) == (2, b"") and message in result.err


@needs_data
def test_names_and_phrases_find_their_subjects(library):
    library.add_subjects(10, "flowers", "forest", "receipt", "sea")
    library.run("--dry-run")
    for text, subject in (("receipts", "receipt"), ("a bunch of flowers", "flowers"), ("trees in the woods", "forest")):
        found = library.json("search", *text.split(), "--limit", 5)
        assert [Path(shot["path"]).parent.name for shot in found] == [subject] * 5
    assert "No photo clearly" in library.rics("search", "giraffe").err
    assert library.rics("search", "--kept", "sea").status == 1
