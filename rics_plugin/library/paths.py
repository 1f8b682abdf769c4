"""Folders as users write them in the config: patterns to match, and a server's names for them."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, product
from pathlib import Path, PurePosixPath

from pathspec import GitIgnoreSpec

from rics_plugin.core.text import fold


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
        plain = [pattern for place in places for pattern in self._plain.get(prefix + place, ())]
        name = inside + "/" * is_folder
        return plain + [pattern for own, spec, pattern in self._specs if own == prefix and spec.match_file(name)]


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


class PathMap:
    def __init__(self, folders: Mapping[Path, str], roots: Sequence[str], is_relative: bool) -> None:
        """`is_relative` paths start at the top of the server's photos. With no `folders`, both see the same photos."""
        self._relative = is_relative
        pairs = {str(local): remote for local, remote in folders.items()}
        pairs = pairs or {root: "" if is_relative else root for root in roots}
        self._pairs = [(os.path.join(local, ""), self._folder(remote)) for local, remote in pairs.items()]

    def _folder(self, remote: str) -> str:
        folder = f"{PurePosixPath('/', remote)}/".replace("//", "/")
        return folder.lstrip("/") if self._relative else folder

    def to_server(self, path: str) -> str | None:
        return _translate(path, self._pairs)

    def to_local(self, path: str) -> str | None:
        return _translate(path, ((remote, local) for local, remote in self._pairs))


def _translate(path: str, pairs: Iterable[tuple[str, str]]) -> str | None:
    fitting = [(old, new) for old, new in pairs if path.startswith(old)]
    old, new = max(fitting, key=lambda pair: len(pair[0]), default=("", ""))
    return new + path[len(old) :] if fitting else None
