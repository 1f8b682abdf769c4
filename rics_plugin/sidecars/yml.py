"""A PhotoPrism YAML sidecar, edited as text so that every other byte survives."""

import contextlib
import math
import re
from functools import lru_cache
from typing import Any

import yaml

from rics_plugin.core.errors import BadFileError
from rics_plugin.core.marks import DECISION_TAGS, Decision, Kind, Marks, keyword_holdings, real_places, text_holdings
from rics_plugin.core.text import parse_date, real_dates
from rics_plugin.sidecars.folder import FolderFormat

_MARK = "  # added by rics"  # on a line that goes again when our keyword does
_OURS = f"(?:{'|'.join(DECISION_TAGS.values())})"
# At first indexing, a photo's own keywords replace those of a lower source, join those of this one, and are
# ignored beside those of a higher.
_SOURCE = "KeywordsSrc: meta"
_ADDED_SOURCE = re.compile(rf"(?m)^ +{_SOURCE}{_MARK}\r?\n|(?<=\{{){_SOURCE},{_MARK}\r?\n ")
_DEGREES = re.compile(r"-?\d{1,3}(\.\d+)?")
_KEYWORD = re.compile(rf"(?i)(?:^\s*{_OURS}\s*(?:,\s*|$)|,\s*{_OURS}(?=\s*(?:,|$)))")


class Yaml(FolderFormat):
    written, limit, version = ".yml", 1_000_000, 2

    def parse(self, data: bytes) -> tuple[Marks, list[Decision]]:
        return (sidecar := _opened(data)).marks, sidecar.decisions

    def with_decision(self, data: bytes, decision: Decision | None) -> bytes:
        return _opened(data).with_decision(decision)


class _Loader(yaml.BaseLoader):
    """PhotoPrism writes no aliases, and through one an edit could reach another value."""

    def compose_node(self, parent: Any, index: Any) -> Any:
        if self.check_event(yaml.AliasEvent):
            raise BadFileError("has a YAML alias, which PhotoPrism does not write")
        return super().compose_node(parent, index)


def _parse(text: str) -> tuple[Any, dict[str, Any]]:
    loader = _Loader(text)
    try:
        node = loader.get_single_node()
        values = loader.construct_document(node) if node else {}
    except (yaml.YAMLError, RecursionError) as error:
        raise BadFileError(f"not valid YAML: {getattr(error, 'problem', None) or type(error).__name__}") from error
    if not isinstance(values, dict):
        raise BadFileError("is YAML, but not in PhotoPrism's form")
    if (details := values.get("Details", "")) in ("", "null", "~"):
        details = {}
    if not isinstance(details, dict) or not isinstance(details.get("Keywords", ""), str):
        raise BadFileError("its Details or Keywords are not in PhotoPrism's form")
    words = details.get("Keywords", "")
    words = [] if words in ("null", "~") else [word.strip() for word in words.split(",") if word.strip()]
    return node, values | {"Details": details | {"Keywords": words}}


class YamlSidecar:
    def __init__(self, data: bytes = b"") -> None:
        try:
            self._text = data.decode()
            self._node, self._values = _parse(self._text)
            self._leave_out_source()
        except (UnicodeDecodeError, yaml.YAMLError):
            raise BadFileError("not UTF-8 text") from None
        keywords = self._values["Details"]["Keywords"]
        self._users = [word for word in keywords if word.lower() not in DECISION_TAGS.values()]
        self.decisions = [decision for decision, tag in DECISION_TAGS.items() if tag in map(str.lower, keywords)]

    def _leave_out_source(self) -> None:
        """The one that we added says nothing of whose the keywords are."""
        details = {name: own for name, own in self._values["Details"].items() if name != "KeywordsSrc"}
        if (text := _ADDED_SOURCE.sub("", self._text, 1)) != self._text:
            with contextlib.suppress(BadFileError):
                if (parsed := _parse(text))[1] == self._values | {"Details": details}:
                    self._text, (self._node, self._values) = text, parsed

    @property
    def marks(self) -> Marks:
        favourite = str(self._values.get("Favorite")).lower() in ("true", "yes", "on", "y")
        values, details = self._values, self._values["Details"]
        captions = [self._typed(values, "Caption"), self._typed(values, "Description"), self._typed(details, "Notes")]
        held = text_holdings(Kind.TITLE, [self._typed(values, "Title")]) | text_holdings(Kind.CAPTION, captions)
        degrees = [self._typed(values, name, "PlaceSrc") for name in ("Lat", "Lng")]
        taken = self._typed(values, "TakenAtLocal", "TakenSrc") or self._typed(values, "TakenAt", "TakenSrc")
        return Marks(
            pick=int(favourite),
            tags=frozenset(self._users),
            held=held.union(keyword_holdings(self._users if self._is_users(details, "KeywordsSrc") else ())),
            dates=real_dates([parse_date(taken)]),
            places=real_places([*map(float, degrees)] if all(map(_DEGREES.fullmatch, degrees)) else None),
        )

    def _is_users(self, values: dict[str, Any], source: str) -> bool:
        """PhotoPrism makes up titles and keywords, and notes where each value came from. Its files have a UID."""
        return values.get(source, "" if "UID" in self._values else "manual") in ("manual", "batch")

    def _typed(self, values: dict[str, Any], name: str, source: str = "") -> str:
        value = values.get(name)
        return value if isinstance(value, str) and self._is_users(values, source or f"{name}Src") else ""

    def with_decision(self, decision: Decision | None) -> bytes:
        """Empty if nothing is left but what we added."""
        text, node, details = self._text, self._node, self._values["Details"]
        if self.decisions != ([decision] if decision else []):
            ours = [DECISION_TAGS[decision]] if decision else []
            details = details | {"Keywords": self._users + ours}
            text, node = self._first_with(details, self._edits("".join(ours)))
        if decision and "KeywordsSrc" not in details:
            text, _ = self._first_with(details | {"KeywordsSrc": "meta"}, [_with_source(text, _child(node, "Details"))])
        return text.encode()

    def _first_with(self, details: dict[str, Any], candidates: list[str]) -> tuple[str, Any]:
        for text in candidates:
            with contextlib.suppress(BadFileError):
                node, values = _parse(text)
                if values == self._values | {"Details": details}:
                    return text, node
        raise BadFileError("is laid out in a way that rics cannot edit safely")

    def _edits(self, ours: str) -> list[str]:
        """Candidates, the gentlest first. The caller takes the first that means what it should."""
        text, end = self._text, _line_end(self._text)
        details = _child(self._node, "Details")
        added = f"Keywords: {ours}{_MARK}{end}"
        if details is None:
            return [f"{text}{end * (text[-1:] not in ('', chr(10)))}Details:{_MARK}{end}  {added}"]
        start, stop = details.start_mark.index, details.end_mark.index
        if (keywords := _child(details, "Keywords")) is None:
            if not details.value or isinstance(details, yaml.ScalarNode):
                return [f"{text[:start].rstrip(' ')}{end}  Keywords: {ours}{text[stop:]}"]
            if details.flow_style:
                return [f"{text[: start + 1]}Keywords: {ours}, {text[start + 1 :]}"]
            return [f"{text[:start]}{added}{' ' * details.start_mark.column}{text[start:]}"]

        start, stop = keywords.start_mark.index, keywords.end_mark.index
        quote = keywords.style if keywords.style in ("'", '"') else ""
        rest = _KEYWORD.sub("", _KEYWORD.sub("", text[start + len(quote) : stop - len(quote)])) if self._users else ""
        inner = ", ".join(filter(None, (rest, ours)))
        afresh = yaml.safe_dump(", ".join(filter(None, [*self._users, ours])), default_style='"', width=math.inf)
        values = [f"{quote}{inner}{quote}" or '""', f" {afresh.strip()}", f" {afresh.strip()}{end}"]
        edits = [f"{text[:start]}{value}{text[stop:]}" for value in values]
        if not inner:
            without = re.sub(rf"(?m)^ +Keywords: {_OURS}{_MARK}\r?\n", "", text)
            edits.insert(0, re.sub(rf"(?m)^(\ufeff?)Details:{_MARK}\r?\n(?! )", r"\1", without))
        return edits


_opened = lru_cache(maxsize=1)(YamlSidecar)  # a file is parsed, and at once checked


def _line_end(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def _with_source(text: str, details: Any) -> str:
    start, column, end = details.start_mark.index, details.start_mark.column, _line_end(text)
    if details.flow_style:
        return f"{text[: start + 1]}{_SOURCE},{_MARK}{end} {text[start + 1 :]}"
    return f"{text[:start]}{_SOURCE}{_MARK}{end}{' ' * column}{text[start:]}"


def _child(node: Any, key: str) -> Any:
    pairs = node.value if isinstance(node, yaml.MappingNode) else ()
    return next((value for name, value in reversed(pairs) if name.value == key), None)
