import numpy as np

from rics_plugin.signals.taste.popularity import popularity


def test_popularity():
    probabilities = np.array([[0.05, 0.05], [0.95, 0.0], [0.0, 0.95]])
    absent, liked, disliked = popularity(probabilities, np.array([1, -1]), 0.5)
    assert disliked < absent == 1 < liked < popularity(probabilities, np.array([1, -1]), 1)[1]
    assert (popularity(probabilities, np.array([1, -1]), 0) == 1).all()


def test_the_rarer_of_two_clashing_interests_wins():
    animal, cat = np.array([1, 1, 1, 0]), np.array([1, 0, 0, 0])
    for scores in ((1, -1), (-1, 1)):
        cats, dogs, _, neither = np.log(popularity(np.column_stack([animal, cat]), np.array(scores), 0.5))
        assert (np.sign(dogs), np.sign(cats), neither) == (*scores, 0)


def test_an_interest_that_nothing_matches_lifts_nothing():
    assert (popularity(np.array([[0.45], [0.3], [0]]), np.ones(1), 1) == 1).all()
