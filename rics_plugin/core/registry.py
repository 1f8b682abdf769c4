"""Finds hosts, sidecar formats and signals by name: our own, and those that other packages add as entry points."""

import pkgutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import entry_points
from typing import Generic, TypeVar, cast

from rics_plugin.core.errors import RicsError, cause

T = TypeVar("T")


@cache
def _installed(group: str, path: tuple[str, ...]) -> list[tuple[str, str]]:
    """The search takes a while, and gives the same for as long as the import path is the same."""
    return sorted((own.name, own.value) for own in entry_points(group=group))


@dataclass(frozen=True)
class Registry(Generic[T]):
    """Nothing is imported until it is asked for, which keeps the daemon small."""

    group: str
    package: str | None
    built_in: Mapping[str, str]  # "module:class" in that package, by name

    def _added(self) -> dict[str, str]:
        return dict(_installed(self.group, tuple(sys.path)))

    def names(self) -> list[str]:
        return list({**self.built_in, **self._added()})

    def __getitem__(self, name: str) -> type[T]:
        try:
            place = f"{self.package}.{self.built_in[name]}" if name in self.built_in else self._added()[name]
            return cast(type[T], pkgutil.resolve_name(place))
        except (ImportError, AttributeError, KeyError) as error:
            raise RicsError(f"the plug-in '{name}' in {self.group} cannot be loaded: {cause(error)}") from error
