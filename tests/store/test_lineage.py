import os
import shutil
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from rics_plugin.library.paths import Patterns
from rics_plugin.library.shots import Facts
from rics_plugin.store.ledger import Entry, Ledger
from rics_plugin.store.lineage import follow
from tests.internals import shots
from tests.support import exif, picture

NAMES = st.sampled_from([f"/p/{name}.jpg" for name in "abcde"])
ALL_UNLIKE = SimpleNamespace(row_of=lambda content: content[0], vectors=lambda rows: np.eye(4)[rows])


def next_ledger(before, files):
    found = Ledger.of([Entry.of(((path, bytes([own]) * 16),), Facts()) for path, own in sorted(files.items())])
    history = follow(before, found, ALL_UNLIKE, Patterns((), ()), {})
    return Ledger.joined([replace(found, id=history.ids(found)), replace(before[history.gone], gone=True)])


@given(st.lists(st.dictionaries(NAMES, st.integers(0, 3)), min_size=1, max_size=8))
def test_no_two_shots_share_an_id_and_none_changes_its_own(libraries):
    ledger, contents = Ledger.of(), {}
    for files in libraries:
        before, ledger = ledger, next_ledger(ledger, files)
        assert len(set(ledger.id)) == len(ledger) and ledger.id.all() and set(before.id) <= set(ledger.id)
        for own in map(ledger.entry, range(len(ledger))):
            assert contents.setdefault(own.id, own.files[-32:]) == own.files[-32:]
        assert next_ledger(ledger, files).id.tolist() == ledger.id.tolist()


def test_a_copy_under_a_renamed_shots_old_name_is_a_new_shot():
    first = next_ledger(Ledger.of(), {"/p/a.jpg": 0})
    both = next_ledger(next_ledger(first, {"/p/b.jpg": 0}), {"/p/a.jpg": 0, "/p/b.jpg": 0})
    assert both.id[1] == first.id[0] != both.id[0]


def test_an_id_survives_a_rename_new_metadata_and_a_stay_on_another_disk(library, tmp_path):
    library.fill(3)
    library.configure(keep=2)
    library.run()
    (name,) = library.tagged("archive")
    own = shots(library)[name].id

    os.rename(library / name, photo := library / "trip/renamed.jpg")
    library.run()
    assert shots(library)["renamed.jpg"].id == own
    picture(int(name[:3])).save(photo, exif=exif("2020:01:01 12:00:00"))
    library.run()
    assert shots(library)["renamed.jpg"].id == own
    shutil.move(photo, tmp_path / "cold.jpg")
    assert library.run()["moved_away"] == 1
    shutil.move(tmp_path / "cold.jpg", library / "back.jpg")
    assert library.run()["moved_away"] == 0 and shots(library)["back.jpg"].id == own


def test_similarity_follows_a_stand_in_that_was_edited(library):
    library.fill(2)
    library.configure(keep=1)
    library.run()
    (keeper,), (archived,) = library.tagged("keep"), library.tagged("archive")
    before = shots(library)
    picture(int(keeper[:3])).crop((20, 15, 300, 225)).save(library / keeper)
    library.run()
    after = shots(library)
    assert after[archived].stand_in == before[keeper].id and after[archived].similarity != before[archived].similarity
