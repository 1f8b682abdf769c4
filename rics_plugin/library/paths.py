"""Folders as users write them in the config: patterns to match, and a server's names for them."""

import os
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, product
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import NamedTuple

from pathspec import GitIgnoreSpec

from rics_plugin.core.system import real_path, speller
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
    pattern = os.path.expanduser(pattern.strip().replace("\\", "/")).replace(os.sep, "/")
    if os.path.isabs(pattern):
        if Path(root).is_relative_to(real := Path(real_path(pattern))):
            return "**"
        if real.is_relative_to(root):
            pattern = f"/{real.relative_to(root).as_posix()}"
    pattern = re.sub(r"^([#!])", r"\\\1", re.sub(r"^\./", "/", fold(pattern)))
    # "[2019] Rome" is far more often a folder's name than a character class.
    return re.sub(r"([\[\]])", r"\\\1", pattern)


class _Folder(NamedTuple):
    prefix: str
    separator: str


class PathMap:
    def __init__(self, folders: Mapping[Path, str], roots: Sequence[str], is_relative: bool) -> None:
        """`is_relative` paths start at the top of the server's photos. With no `folders`, both see the same photos."""
        self._relative, self._spell = is_relative, speller()
        pairs = {str(local): remote for local, remote in folders.items()}
        pairs = pairs or {root: "" if is_relative else root for root in roots}
        self._pairs = [(_Folder(os.path.join(own, ""), os.sep), self._folder(remote)) for own, remote in pairs.items()]

    def _folder(self, remote: str) -> _Folder:
        if not self._relative and re.match(r"[A-Za-z]:|\\\\", remote):  # the server runs on Windows
            return _Folder(str(PureWindowsPath(remote)).rstrip("\\") + "\\", "\\")
        folder = f"{PurePosixPath('/', remote)}/".replace("//", "/")
        return _Folder(folder.lstrip("/") if self._relative else folder, "/")

    def to_server(self, path: str) -> str | None:
        return _translate(path, self._pairs)

    def to_local(self, path: str) -> str | None:
        found = _translate(path, ((remote, local) for local, remote in self._pairs))
        # A Mac may list a share's accents otherwise than the server stores them.
        return found if not found or found.isascii() else self._spell(found)


def _translate(path: str, pairs: Iterable[tuple[_Folder, _Folder]]) -> str | None:
    """Windows takes either separator."""
    fitting = [(old, new) for old, new in pairs if path.replace("/", old.separator).startswith(old.prefix)]
    if not fitting:
        return None
    old, new = max(fitting, key=lambda pair: len(pair[0].prefix))
    return new.prefix + path[len(old.prefix) :].replace(old.separator, "/").replace("/", new.separator)
