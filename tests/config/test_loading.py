from pathlib import Path

import pytest

from rics_plugin.app.configuration import ConfigSource
from rics_plugin.config import Settings
from rics_plugin.config.describe import sample_config
from rics_plugin.config.schema import Section
from rics_plugin.core.budget import Budget
from rics_plugin.core.errors import UsageError

PROJECT = Path(__file__).parents[2]


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "c.yaml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return ConfigSource(tmp_path / "c.yaml").load()

    return load


@pytest.mark.parametrize(
    ("text", "budget"),
    [
        ("Auto", Budget()),
        ("30 %", Budget("percent", 30)),
        ("12,5%", Budget("percent", 12.5)),
        ("2000", Budget("count", 2000)),
        ("2,000", Budget("count", 2000)),
        ("0100", Budget("count", 100)),
        ("50gb", Budget("size", 50e9)),
        ("1.5 TB", Budget("size", 1.5e12)),
        ("2 GiB", Budget("size", 2**31)),
    ],
)
def test_budgets_as_people_type_them(load, text, budget):
    assert load(f"keep: {text}").keep == budget


@pytest.mark.parametrize(
    ("text", "hint"),
    [("0.3", "write 30%"), ("0", "above zero"), ("130%", "a share"), ("2.000", "2000"), ("1,500 GB", "comma")],
)
def test_doubtful_budgets_get_a_message(load, text, hint):
    with pytest.raises(UsageError, match=f"keep: found '{text}'; accepted: .*{hint}"):
        load(f"keep: {text}")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows(load, home, encoding):
    text = "library: ~/Fotos é\r\ninterests:\r\n  Animals: 1\r\n  people: -0,5\r\nexclude: 2024\r\nhost:\r\n"
    settings = load(text.encode(encoding))
    assert settings.roots == [str(home / "Fotos é")]
    assert settings.interests == {"Animals": 1, "people": -0.5}
    assert settings.exclude == ("2024",)


def test_all_errors_come_at_once(load):
    with pytest.raises(UsageError) as error:
        load("libary: x\nfocus: 2\ninterests: {anmal: 1, food: lots}\nalways_keep: {min_ratng: 3}\nhost: {name: gimp}")
    lines = str(error.value).splitlines()
    assert len(lines) == 5
    assert all("c.yaml: " in line and "found" in line and "accepted" in line for line in lines)
    for expected in ("mean 'library'", "focus: found '2'", "interests.food", "mean 'min_rating'"):
        assert expected in str(error.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("keep: 10%\nkeep: 20%", "line 2: 'keep' is set twice"),
        ("exclude: *.png", "single quotes"),
        ("interests:\n\tanimal: 1", "line 2"),
        ("- a\n- b", "top level"),
        (b"library: caf\xe9", "UTF-8"),
        ("keep: 1\nabout: a\0", "line 2: about: found the character"),
        ('keep: 1\nabout: "\\UFFFFFFFF"', "line 2: .U names no character"),
        ('host: {name: immich, url: "http://localhost/\\udce9"}', "host.url: found"),
        ("[" * 5000, "nested too deeply"),
        ("#" * 1_000_001, "limit of 1 MB"),
        ("library: p\nstate_dir: p/state", "outside the library"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_broken_files_name_the_cause(load, text, cause):
    with pytest.raises(UsageError, match=cause):
        load(text)


PLACES = (
    "library: [a, X]", "keep: X", "interests: {X: 1}", "about: X", "examples: {like: [X]}", "examples: {unlike: X}",
    "always_keep: {tags: [X]}", "exclude: X", "sidecar: {folder: X}", "host: X", "host: {database: X}",
    "host: {token_file: X}", "host: {paths: {X: a}}", "host: {paths: {a: X}}", "hooks: {after_pass: [[a, X]]}",
    "model: X", "state_dir: X",
)  # fmt: skip


@pytest.mark.parametrize("line", PLACES)
@pytest.mark.parametrize("escape", ["\\0", "\\ud800"])
def test_text_that_nothing_can_hold_is_refused_by_its_key(load, line, escape):
    with pytest.raises(UsageError, match=rf"c.yaml: {line.split(':')[0]}[\w.]*: found .*without a NUL"):
        load(line.replace("X", f'"x{escape}"'))


def test_escapes_for_an_odd_file_name_and_for_an_emoji_pass(load, tmp_path):
    settings = load('{"library": "caf\\udce9", "about": "I love dogs \\ud83d\\ude0a"}')
    assert settings.roots == [f"{tmp_path}/caf\udce9"] and settings.about == "I love dogs \U0001f60a"


def test_relative_and_nested_folders(load, tmp_path):
    assert load("library: [a, a/b, c]").roots == [str(tmp_path / "a"), str(tmp_path / "c")]


def test_the_sample_works_as_it_is_and_with_every_key_turned_on(load):
    sample = sample_config()
    assert load(sample).keep == Budget()
    lines = [line.replace("#", "", 1) if "# " not in line else line for line in sample.splitlines()]
    assert load("\n".join(lines).replace("name: auto", "name: immich")).always_keep.tags == (
        "Family",
        "People/Grandma",
        "Albums/Wedding",
    )


def test_the_sample_and_the_reference_follow_the_schema():
    assert (PROJECT / "sample_config.yaml").read_text() == sample_config()
    assert reference_table() in (PROJECT / "docs/configuration.md").read_text()


def reference_table():
    return "\n".join(["| Key | Default | Accepts | Meaning |", "|---|---|---|---|", *reference_rows(Settings, "")])


def reference_rows(section, prefix):
    for name, field in section.model_fields.items():
        if isinstance(field.default, Section):
            yield from reference_rows(type(field.default), f"{name}.")
        else:
            default = "" if field.default in (None, (), {}, "") else f"`{str(field.default).replace('False', 'false')}`"
            yield f"| `{prefix}{name}` | {default} | {field.title} | {field.description} |"
