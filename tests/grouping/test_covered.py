"""Under auto, everything that any file held is still held by a keeper."""

import os
import random

import pytest

from benchmarks.messy import lost, messy_library
from tests.support import needs_data


@needs_data
@pytest.mark.parametrize("seed", range(2, 4))
def test_nothing_is_lost_in_any_order_of_arrival_even_if_the_archived_are_moved_away(library, seed):
    files, dice = messy_library(seed, 8), random.Random(seed)
    arrived = 0
    for end in [*sorted(dice.sample(range(1, len(files)), 2)), len(files)]:
        for file in files[arrived:end]:
            file.save(library.root)
        library.run()
        kept = {os.path.relpath(shot["path"], library.root) for shot in library.json("list", "--keep")}
        assert [(file.kind, file.name) for file in lost(files[:end], kept)] == []
        arrived = end
        if dice.random() < 0.5:
            library.move_archive_away()
            assert library.run()["written"] == 0
    assert len(files) - len(kept) >= 0.7 * sum(file.is_needless for file in files)
