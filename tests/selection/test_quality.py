"""The floors for the quality of the choice, on public photo sets."""

import numpy as np
import pytest

from benchmarks import best, bursts, paper, quality, taste
from benchmarks.coco import CocoLibrary
from benchmarks.harness import workspace
from tests.support import needs_data

pytestmark = [needs_data, pytest.mark.usefixtures("model")]


@pytest.fixture(scope="module")
def coco(model):
    """This guards the samplers. The benchmarks hold the head to photos that it has not seen."""
    with workspace() as work:
        yield CocoLibrary(work, quality.LIBRARY_SIZE, seed=2027, fit=False)


def test_scenes_are_kept():
    scenes = quality.measure_scenes()
    assert scenes.lost <= scenes.lost_by_random / 3
    assert scenes.lost_by_auto == 0
    assert scenes.found_first >= 0.9


@pytest.mark.parametrize("names", [("animal",), ("food",), quality.TRIPLES[0]], ids="+".join)
def test_interests_match_the_oracle_and_stay_varied(coco, names):
    result = quality.measure_interest(coco, names)
    assert result.share >= result.oracle_share - 0.02
    assert result.categories >= 0.95 * result.oracle_categories


@pytest.mark.parametrize("names", [paper.ONE, paper.THREE], ids="+".join)
def test_both_samplers_beat_random_choice(coco, names):
    judge = paper.Judge(coco, coco.vectors(), names, paper.STAND_IN_COSINE["dinov2"])
    random, _, papers, default, oracle = paper.compare(coco, judge, names, 200).values()
    assert papers.pi >= 1.03 * random.pi and papers.liked_share > random.liked_share + 0.1
    assert default.weighted_pi >= 1.3 * random.weighted_pi
    assert default.without_stand_in < oracle.without_stand_in


def test_decisions_are_steady(coco):
    for change, decisions, flipped in quality.steadiness(coco):
        assert flipped <= (decisions / 100 if "new photos" in change else 0), change


def test_the_shipped_head_makes_a_change_of_taste_act_at_once(library):
    library.add_subjects(30, "buildings", "forest", "mountain", "sea", "night")
    flowers = library.add_subjects(30, "flowers")
    kept = []
    for interests in ({}, {"flowers": 1}, {}):
        library.configure(keep=30, interests=interests)
        library.run()
        kept.append(library.tagged("keep"))
    assert kept[0] == kept[2]
    assert len(kept[0] & flowers) < 10 and len(kept[1] & flowers) >= 20, "a sixth of the photos, of 30 keepers"


def test_a_sentence_steers_the_choice_and_an_absent_interest_does_not():
    with workspace() as work:
        library = taste.MixedLibrary(work)
        forests, buildings = library.effects(["forest", "buildings"], about=taste.SENTENCE)
        assert forests.after >= 2 * forests.before
        assert buildings.after < buildings.before and buildings.after <= buildings.photos / 10, (
            "half the budget's share"
        )
        assert library.keep(interests={"a rock concert": 1, "dinosaur skeletons": -1}) == library.plain


def test_accidents_do_not_win_for_being_unusual():
    assert bursts.accidents_kept(160) == (16, 0)


def test_the_portraits_that_stay_are_those_that_people_rank_high():
    with workspace() as work:
        places, leads = best.portraits(work)
    assert sum(places) / 5 <= 13
    assert np.mean([lead > 0 for lead in leads if abs(lead) >= best.CLEAR_PLACES]) >= 0.75


def test_the_more_beautiful_photo_of_a_subject_stays():
    with workspace() as work:
        found = best.beauty(work)
    assert found.of_clear_pairs >= 0.7 and found.lost <= found.subjects / 7


def test_people_and_old_scans_outrank_screenshots_and_memes():
    with workspace() as work:
        found = best.clutter(work, own_folders=True, seed=1)
    assert found.kept <= 4 and found.scans_kept >= 6


def test_information_retained_does_not_rise_with_focus(coco):
    retained = []
    for focus in (0, 0.5, 1):
        coco.work.configure(keep="10%", interests={"animal": 1}, focus=focus)
        retained.append(coco.work.rics("run", "--dry-run")["information_retained"])
    assert retained == sorted(retained, reverse=True)
