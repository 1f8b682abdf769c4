"""Marks teach a taste, which new photos get at once and old ones on request."""

import shutil
from pathlib import Path

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.best import mark
from benchmarks.taste import concept_files
from rics_plugin.core.arrays import unit
from rics_plugin.signals.taste.learning import learn
from rics_plugin.store.ledger import Ledger
from tests.support import needs_data

SUBJECTS = np.arange(400) // 50


def taught(seed, liked, disliked, **columns):
    random = np.random.default_rng(seed)
    vectors = unit(random.normal(size=(8, 64))[SUBJECTS] + random.normal(size=(400, 64)))
    ids, pin = np.arange(1, 401), np.zeros(400, int)
    pin[liked], pin[disliked] = 1, -1
    shots = Ledger(np.array(["\0a.jpg\0"] * 400, object), **{"id": ids, "leader": ids, "pin": pin} | columns)
    return learn(shots, vectors, None, None).liking(vectors)


@settings(max_examples=15)
@given(st.integers(0, 10**6))
def test_ten_marks_each_way_teach_their_subjects_and_no_other(seed):
    means = np.bincount(SUBJECTS, taught(seed, range(10), range(50, 60))) / 50
    assert means[0] > 0.5 and means[1] < -0.5 and np.abs(means[2:]).mean() < 0.15


def test_marks_at_random_hardly_ever_teach():
    orders = (np.random.default_rng(seed).permutation(400) for seed in range(100))
    assert sum(taught(seed, own[:10], own[10:20]).any() for seed, own in enumerate(orders)) <= 3


def test_culling_a_subject_teaches_nothing_against_it():
    assert not taught(0, range(10), range(10, 25)).any()
    leader = np.where(np.arange(400) < 15, 20, np.arange(1, 401))
    assert not taught(0, [], range(15), leader=leader).any(), "they are only takes"


@needs_data
def test_a_taste_is_described_and_applied_to_new_photos_and_on_request(library, no_phrases):
    def add(numbers):
        for subject in ("flowers", "night", "forest", "fish"):
            for number in numbers:
                shutil.copyfile(concept_files(subject)[number], library / f"{subject}-{number}.jpg")

    def kept(subject, numbers):
        return {f"{subject}-{number}.jpg" for number in numbers} & library.tagged("keep")

    add(old := range(30))
    library.run("--keep", "40%")
    pinned = sorted({f"flowers-{number}.jpg" for number in old} - kept("flowers", old))[:10]
    before, unwanted = library.tagged("keep"), sorted(kept("fish", old))[:5]
    unwanted += sorted({f"fish-{number}.jpg" for number in old} - kept("fish", old))[:5]
    for names, tag in ((pinned, "rics-always-keep"), (unwanted, "rics-always-archive")):
        for name in names:
            mark(Path(library / name), tag=tag)
    summary = library.run("--keep", "40%")
    assert library.tagged("keep") == before - {*unwanted} | {*pinned} and "--afresh" in summary["notes"][-1]
    status = library.rics("status").out.decode()
    assert "more flowers, as in" in status and "less aquariums, as in" in status

    add(new := range(30, 40))
    library.run("--keep", "40%")
    assert len(kept("flowers", new)) >= 8 and len(kept("fish", new)) <= 1
    assert not kept("flowers", old) - before - {*pinned}
    library.run("--keep", "40%", "--afresh")
    assert len(kept("flowers", old)) >= 27 and len(kept("fish", old)) <= 2
