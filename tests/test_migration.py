"""What release 0.1.0 stored opens whole.

The archive holds drawn photos, the state that 0.1.0 made of them under `keep: 40%` after three archived ones were moved
away, and what its `rics list --json` printed.
"""

import json
import tarfile
from pathlib import Path

import pytest


@pytest.mark.parametrize("reads_first", [True, False])
def test_format_1(library, tmp_path, reads_first):
    with tarfile.open(Path(__file__).parent / "data/format-1.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    lists = (tmp_path / "lists.json").read_text()
    if reads_first:
        library.configure(library=[])
        for arguments, shots in json.loads(lists.replace("ROOT", "/former/photos")).items():
            assert library.json("list", *arguments.split()) == shots
    library.configure(keep="40%", host="none")
    summary = library.run()
    assert (summary["embedded"], summary["written"], summary["moved_away"], summary["notes"]) == (0, 0, 3, [])
    for decision in ("--keep", "--archive"):
        expected = json.loads(lists.replace("ROOT", str(library.root)))[decision]
        assert library.json("list", decision) == expected
