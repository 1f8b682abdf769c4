"""Reads the config file and reports all its faults at once."""

import re
import reprlib
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from rics_plugin.config.schema import Section, Settings, suggestion
from rics_plugin.core.errors import UsageError, cause

MAX_CONFIG_BYTES = 1_000_000
_PLAIN_HOST_KEYS = {"name", "shared_with", "database", "writes_metadata", "paths"}
_short = reprlib.Repr()
_short.maxstring, _short.maxlevel = 200, 2


class _TextLoader(yaml.BaseLoader):
    """Leaves scalars as typed, so that a folder named 2024 or 010 or no stays a name."""

    def check_printable(self, data: str) -> None:
        if match := self.NON_PRINTABLE.search(data):
            lines = data[: match.start()].split("\n")
            keys = re.findall(r"(?m)^ *(\w+):", data[: match.start()]) or ["top level"]
            raise ValueError(f"line {len(lines)}: {keys[-1]}: found the character {match[0]!r}; accepted: UTF-8 text")

    def scan_flow_scalar(self, style: str) -> Any:
        try:
            return super().scan_flow_scalar(style)
        except (ValueError, OverflowError):
            raise yaml.MarkedYAMLError(problem="\\U names no character", problem_mark=self.get_mark()) from None

    def construct_scalar(self, node: yaml.ScalarNode) -> str:
        """Joins the two halves in which JSON writes an emoji."""
        text = str(super().construct_scalar(node))
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "surrogatepass")

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        seen = set()
        for key, _ in node.value:
            if isinstance(key.value, str):
                if key.value in seen:
                    raise yaml.MarkedYAMLError(problem=f"'{key.value}' is set twice", problem_mark=key.start_mark)
                seen.add(key.value)
        return super().construct_mapping(node, deep)


def read_config(file: Path, choices: Mapping[str, Callable[[], list[str]]]) -> Settings:
    """`choices` gives the accepted names for "host" and for "format"."""
    try:
        with file.open("rb") as stream:
            data = stream.read(MAX_CONFIG_BYTES + 1)
        if len(data) > MAX_CONFIG_BYTES:
            raise UsageError(f"{file}: larger than the limit of 1 MB for a config")
        values = yaml.load(data, _TextLoader)
    except OSError as error:
        raise UsageError(f"{file}: {cause(error)}") from error
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise UsageError(
            f"{file}: line {line}: {error.problem}. Write 'key: value' once per key, with plain spaces "
            "(no tabs or no-break spaces, which pasted text often has), "
            "and put patterns such as '*.gif' and Windows paths in single quotes."
        ) from error
    except yaml.YAMLError as error:
        raise UsageError(f"{file}: not UTF-8 text; save it as UTF-8 ({str(error).splitlines()[0]})") from error
    except ValueError as error:
        raise UsageError(f"{file}: {error}") from error
    except RecursionError as error:
        raise UsageError(f"{file}: nested too deeply") from error
    try:
        return Settings.model_validate(values or {}, context={"folder": file.parent, **choices})
    except ValidationError as error:
        raise UsageError("\n".join(f"{file}: {_explain(fault)}" for fault in error.errors())) from error


def _explain(fault: ErrorDetails) -> str:
    keys = [str(part) for part in fault["loc"] if part != "[key]"]
    section: type[Section] = Settings
    accepts = None
    for key in keys:
        if (field := section.model_fields.get(key)) is None:
            break
        if not isinstance(field.default, Section):
            accepts = field.title
            break
        section = type(field.default)
    names = list(section.model_fields)
    # A password may have been put into the address, or under a key of the user's own invention.
    is_secret = keys[:1] == ["host"] and _PLAIN_HOST_KEYS.isdisjoint(keys[1:2])
    found = f"{'.'.join(keys) or 'top level'}: found {'a value' if is_secret else _short.repr(fault['input'])}"
    if fault["type"] == "extra_forbidden":
        return f"{found}, but there is no such key; accepted: {', '.join(names)}.{suggestion(keys[-1], names)}"
    if fault["type"] == "value_error":
        accepts = str(fault["ctx"]["error"])
    return f"{found}; accepted: {accepts or 'lines of key: value, for ' + ', '.join(names)}"
