import pytest

from benchmarks import taste
from benchmarks.harness import vectors_of
from tests.support import needs_data

pytestmark = [needs_data, pytest.mark.usefixtures("model")]


def test_subjects_that_nothing_was_fitted_on_are_recognised():
    precision = taste.concept_precision(vectors_of(taste.MODEL, taste.concept_files()))
    assert sum(precision.values()) / len(precision) >= 0.6
    assert precision["document"] >= 0.85
    assert precision["screenshot"] >= 0.82  # 0.85 is measured, but on 28 photos, and int8 differs between processors
