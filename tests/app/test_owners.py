"""No two states tag one photo."""

import json
import shutil
import sqlite3

import pytest

from rics_plugin.store import takeover
from rics_plugin.store.owners import known_states
from tests.support import wait_until, watching


class Nest:
    """A library of three folders. Each call names its folders, and gets a state of the kind under test."""

    def __init__(self, library, states):
        self.library, self._states = library, states
        for number, folder in enumerate("abc"):
            library.fill(3, first=10 * number, folder=folder)

    def call(self, command, folders, *arguments, **settings):
        roots = [str(self.library.root / folder) for folder in folders.split()]
        state = {"default": "", "shared": "state", "apart": f"state of {folders}"}[self._states]
        self.library.configure(**{"library": roots, "state_dir": state} | settings)
        return self.library.rics(command, "--json", *arguments)

    def json(self, command, folders, *arguments, **settings):
        result = self.call(command, folders, *arguments, **settings)
        assert result.status == 0, result.err
        return json.loads(result.out)

    def assert_refuses(self, command, folders, *arguments, **settings):
        before = self.library.snapshot()
        result = self.call(command, folders, *arguments, **settings)
        assert result.status == 2 and "one owner" in result.err and self.library.snapshot() == before
        return result.err


@pytest.fixture(params=["default", "shared", "apart"])
def nest(library, request):
    return Nest(library, request.param)


@pytest.fixture
def apart(library):
    return Nest(library, "apart")


def test_the_outer_library_takes_over_index_decisions_and_what_has_left(nest):
    library = nest.library
    for folder in "ab":
        nest.json("run", folder, keep=2)
    moved = min(library.tagged("archive"))
    (library / moved).unlink()  # and no pass has seen that
    archived, trial = library.tagged("archive"), nest.json("run", ".", "--dry-run", keep=6)
    assert (trial["embedded"], trial["moved_away"]) == (3, 1)
    assert nest.json("run", "a", keep=2)["written"] == 0, "a dry run takes nothing over"
    summary = nest.json("run", ".", keep=6)
    assert (summary["embedded"], summary["photos"], summary["moved_away"]) == (0, 8, 1)
    assert library.tagged("archive") > archived and nest.json("run", ".", keep=6)["written"] == 0
    for folder in "ab":
        assert f"the library {library.root} " in nest.assert_refuses("run", folder)


def test_a_part_of_a_library_is_refused_but_can_be_tried_and_read(nest):
    library = nest.library
    nest.json("run", ".", keep=4, always_keep={"paths": ["a"]})
    draft = nest.json("run", ".", "--dry-run", keep=5)
    (link := library.root.with_name("link")).symlink_to(library / "a")
    for command in ("run", "watch", "clean"):
        nest.assert_refuses(command, "a")
        nest.assert_refuses(command, ".", link)
    trial = nest.json("run", "a", "--dry-run", keep=1)
    assert (trial["embedded"], trial["archive"]) == (0, 2) and len(
        nest.json("list", "a", "--archive", "--dry-run")
    ) == 2
    assert len(nest.json("list", ".", "--keep", "--dry-run")) == draft["keep"]
    assert nest.json("status", "a")["photos"] == 9 and not nest.json("status", ".")["failure"]
    inside = {str(library / name) for name in library.tagged("archive") if name.startswith("b/")}
    assert {shot["path"] for shot in nest.json("list", "b", "--archive")} == inside != set()


def test_dry_runs_and_cleaned_libraries_own_nothing(nest):
    nest.json("run", ".", "--dry-run")
    assert nest.json("run", "a")["embedded"] == 0
    nest.json("clean", ".")
    assert not nest.library.snapshot("*.xmp") and not any(known.claims for known in known_states())
    nest.json("run", ".")
    nest.json("clean", ".")
    assert nest.json("run", "a")["written"] == 3


def test_a_folder_that_the_outer_library_does_not_reach_is_free(apart):
    apart.library.fill(1, first=50, folder=".hidden")
    apart.json("run", "a")
    assert apart.json("run", ".", exclude=["a"])["photos"] == 6
    assert [apart.json("run", folder)["photos"] for folder in ("a", ".hidden")] == [3, 1]
    assert apart.json("run", ".")["embedded"] == 0
    apart.assert_refuses("run", "a")


def test_a_takeover_says_that_the_inner_configs_pins_end(nest):
    nest.json("run", "a", always_keep={"paths": ["000.jpg"]})
    err = nest.call("run", ".").err
    assert "Its always_keep no longer counts" in err and "exclude" not in err


def test_several_folders(nest):
    for folder in "ab":
        nest.json("run", folder)
    assert nest.json("run", "a b c")["embedded"] == 3
    nest.assert_refuses("run", "a b c", nest.library / "b", "--keep", "1")


def test_a_config_may_drop_one_of_its_folders(library):
    nest = Nest(library, "default")
    nest.json("run", "b")
    nest.json("run", "a b")
    assert nest.json("run", "b")["photos"] == 3


def test_a_second_state_for_one_folder_is_refused_until_the_first_is_deleted(apart, tmp_path):
    apart.json("run", "a")
    for state in ("", "other"):
        assert str(tmp_path / "state of a") in apart.assert_refuses("run", "a", state_dir=state)
    shutil.rmtree(tmp_path / "state of a")
    assert apart.json("run", "a", state_dir="other")["written"] == 0


@pytest.mark.parametrize("step", ["with_decisions", "copy_tagging", "release"])
def test_a_takeover_that_was_cut_short_goes_on(apart, monkeypatch, step):
    def interrupt(*arguments):
        raise KeyboardInterrupt

    apart.json("run", "a", keep=1)
    apart.library.move_archive_away()
    apart.json("run", "a", keep=1)
    with monkeypatch.context() as patch:
        patch.setattr(takeover, step, interrupt)
        assert apart.call("run", ".").status == 130
    apart.assert_refuses("run", "a")
    summary = apart.json("run", ".")
    assert (summary["embedded"], summary["photos"], summary["moved_away"]) == (0, 7, 2)


def test_states_that_nested_before_claims_were_noted(library):
    nest = Nest(library, "default")
    nest.json("run", "a", keep=1)
    library.move_archive_away()
    (inner,) = known_states()
    inner.state.rename(aside := library.root.with_name("aside"))
    nest.json("run", ".")
    aside.rename(inner.state)
    for known in known_states():
        with sqlite3.connect(known.state / "catalogue.sqlite") as db:
            db.execute("DELETE FROM notes WHERE name = 'claims'")
        db.close()
    nest.assert_refuses("run", "a")
    assert nest.json("run", ".")["photos"] == 7
    assert [claim.roots for known in known_states() for claim in known.claims] == [[str(library.root)]]


def test_an_inner_daemon_stops_when_it_is_taken_over(library):
    library.fill(3, folder="a")
    library.configure(library=str(library / "a"))
    with watching(library, ends_with=2) as (passes, log):
        wait_until(lambda: passes.read_text())
        assert library.call("run", library.root, "--keep", "1").status == 0
        wait_until(lambda: "rics: " in log.read_text())
    assert f"is part of the library {library.root} " in log.read_text() and len(library.tagged("keep")) == 1
