import os

import numpy as np
import pytest

from rics_plugin.grouping.copies import filing_of


def filing(*folders, events=None, contents=None, root="/mnt/photos"):
    paths = [os.path.join(root, folder, f"{number}.jpg") for number, folder in enumerate(folders)]
    events, contents = events or [-1] * len(paths), contents or range(len(paths))
    return filing_of(paths, np.array(events), np.array(contents), [root]).tolist()


def test_a_dated_folder_beats_a_named_one_the_top_and_any_stray():
    scores = filing("2019/Rome", "Rome", "", "Backup/2019", "Backup/Rome", "Backup/Downloads/2019")
    assert scores == sorted(set(scores), reverse=True)


@pytest.mark.parametrize(
    "name", ["Old laptop", "old", "Téléchargements", "WhatsApp Images", "100CANON", "SD card", "to_sort", "Rome copy"]
)
def test_stray_folders(name):
    assert filing(name) == filing("Backup") < filing("Rome")


@pytest.mark.parametrize("name", ["Old Town", "Temple", "Cardiff", "Presents", "Important", "Route 12019"])
def test_names_that_only_resemble_a_stray_or_a_year(name):
    assert filing(name) == filing("Rome")


def test_the_folders_above_the_library_say_nothing_but_its_own_name_may():
    assert filing("Rome", root="/backup/2019/photos") == filing("Rome") > filing("Rome", root="/mnt/backup")


def test_the_folder_of_an_event_beats_a_mixed_one_and_a_pick_from_it():
    folders, contents = ["Rome"] * 4 + ["All"] * 8 + ["Best"], [0, 1, 2, 3, *range(8), 0]
    scores = filing(*folders, events=[content // 4 for content in contents], contents=contents)
    assert len(set(scores[:4])) == 1 and scores[0] > scores[4] > scores[-1]
