import numpy as np
import pytest

from rics_plugin.signals.taste.taste import popularity


def test_a_dislike_weighs_twice_and_the_focus_counts_squared():
    probabilities = np.array([[0.05, 0.05], [0.95, 0.0], [0.0, 0.95]])
    absent, liked, disliked = popularity(probabilities, np.array([1, -1]), 0.5)
    assert absent == 1 and liked > 3 and disliked == pytest.approx(liked**-2)
    assert popularity(probabilities, np.array([1, -1]), 1) == pytest.approx([1, liked**4, disliked**4], rel=1e-5)
    assert (popularity(probabilities, np.array([1, -1]), 0) == 1).all()


def test_the_rarer_of_two_clashing_interests_wins():
    animal, cat = np.array([1, 1, 1, 0]), np.array([1, 0, 0, 0])
    for scores in ((1, -1), (-1, 1)):
        cats, dogs, _, neither = np.log(popularity(np.column_stack([animal, cat]), np.array(scores), 0.5))
        assert (np.sign(dogs), np.sign(cats), neither) == (*scores, 0)


def test_an_interest_that_nothing_matches_lifts_nothing():
    assert (popularity(np.array([[0.45], [0.3], [0]]), np.ones(1), 1) == 1).all()
