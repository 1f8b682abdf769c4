"""Matches files against the folders and patterns that users write in the config."""

import os
import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import accumulate, product

from pathspec import GitIgnoreSpec


def fold(text: str) -> str:
    """One spelling for names that differ only in case or in how an accent is encoded."""
    return unicodedata.normalize("NFC", text).casefold()


class Patterns:
    def __init__(self, patterns: Iterable[str], roots: Sequence[str]) -> None:
        # The review page offers plain paths by the hundred, so those are looked up rather than matched.
        self._plain: dict[str, list[str]] = {}
        self._specs: list[tuple[str, GitIgnoreSpec, str]] = []
        for pattern, root in product(patterns, roots):
            prefix, line = os.path.join(root, ""), _line(pattern, root)
            if re.fullmatch(r"(/[^/*?\\]+)+", line):
                self._plain.setdefault(prefix + line[1:], []).append(pattern)
            else:
                self._specs.append((prefix, GitIgnoreSpec.from_lines([line]), pattern))
        self.roots = roots
        self._prefixes = [os.path.join(root, "") for root in roots]

    def __bool__(self) -> bool:
        return bool(self._plain or self._specs)

    def covers(self, folder: str) -> bool:
        """Whether it is one of the roots, or lies in one."""
        return os.path.join(folder, "").startswith(tuple(self._prefixes))

    def matches(self, path: str, is_folder: bool = False) -> bool:
        return bool(self.matching(path, is_folder))

    def matching(self, path: str, is_folder: bool = False) -> list[str]:
        """The patterns that match, as the user wrote them."""
        prefix = next(filter(path.startswith, self._prefixes), None) if self else None
        if prefix is None:
            return []
        inside = fold(path[len(prefix) :])
        places = accumulate(inside.split(os.sep), "{}/{}".format) if self._plain else ()
        return [pattern for place in places for pattern in self._plain.get(prefix + place, ())] + [
            pattern for own, spec, pattern in self._specs if own == prefix and spec.match_file(inside + "/" * is_folder)
        ]


def _line(pattern: str, root: str) -> str:
    pattern = os.path.expanduser(pattern.strip().replace("\\", "/"))
    if os.path.isabs(pattern):
        real = os.path.realpath(pattern)
        if os.path.join(root, "").startswith(os.path.join(real, "")):
            return "**"
        if real.startswith(os.path.join(root, "")):
            pattern = "/" + os.path.relpath(real, root).replace(os.sep, "/")
    pattern = re.sub(r"^([#!])", r"\\\1", re.sub(r"^\./", "/", fold(pattern)))
    # "[2019] Rome" is far more often a folder's name than a character class.
    return re.sub(r"([\[\]])", r"\\\1", pattern)
