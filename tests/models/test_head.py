import pytest

from benchmarks import taste
from benchmarks.harness import vectors_of
from tests.support import needs_data

pytestmark = [needs_data, pytest.mark.usefixtures("model")]


def test_subjects_that_nothing_was_fitted_on_are_recognised():
    precision = taste.concept_precision(vectors_of(taste.MODEL, taste.concept_files()))
    assert sum(precision.values()) / len(precision) >= 0.7
    assert precision["document"] >= 0.85
    assert precision["screenshot"] >= 0.75 and precision["meme"] >= 0.74  # many of these memes are screenshots
