from benchmarks import limits
from benchmarks.harness import Workspace


def test_what_is_past_a_limit_is_refused_by_name_under_a_memory_cap(tmp_path):
    assert len(list(limits.check(Workspace(tmp_path)))) == 1 + len(limits.CONFIGS)
