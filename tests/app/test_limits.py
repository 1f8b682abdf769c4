from benchmarks import limits
from benchmarks.harness import Workspace


def test_what_is_past_a_limit_is_refused_by_name_under_a_memory_cap(model, tmp_path):
    assert len(list(limits.check(Workspace(tmp_path)))) == 1 + len(limits.CONFIGS)


def test_too_large_a_library_is_refused_before_it_is_indexed(unindexed, monkeypatch):
    monkeypatch.setattr("rics_plugin.library.scan.MAX_PHOTO_FILES", 2)
    unindexed.fill(3)
    result = unindexed.rics("run")
    assert result.status == 1 and "3 photo files are over the limit of 2" in result.err
