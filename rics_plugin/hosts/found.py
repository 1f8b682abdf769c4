"""Finds the hosts that read a library: the one that the config names, and those on this machine."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from fnmatch import fnmatch
from itertools import chain

from rics_plugin.config import Settings
from rics_plugin.config.schema import FIND_HOST
from rics_plugin.hosts.base import HOSTS, Finding, Host, Photos, Visit
from rics_plugin.hosts.joint import JointVisit
from rics_plugin.library.scan import Scan
from rics_plugin.sidecars.dialect import Dialects
from rics_plugin.store.catalogue import Catalogue

_USUAL, _NONE = "digikam", "none"


class Hosts:
    """All that read one library's sidecars. `remark` says how they were chosen."""

    def __init__(self, members: Sequence[Host], remark: str = "") -> None:
        self.members, self.names = members, [own.settings.name for own in members]
        self.in_words = " and ".join(own.title or own.settings.name for own in members) + remark

    @property
    def dialects(self) -> Dialects:
        return Dialects.of(chain.from_iterable(own.dialects for own in self.members))

    def clashes(self) -> Iterator[str]:
        return self.members[0].clashes()

    def watched_files(self) -> list[str]:
        return [file for own in self.members for file in own.watched_files()]

    def check(self, scan: Scan, catalogue: Catalogue | None, workers: int) -> Iterable[Finding]:
        yield Finding("ok", "host", f"Sidecars are written for {self.in_words}.")
        for own in self.members:
            yield from own.check(scan, catalogue, workers)

    def visit(self, catalogue: Catalogue, photos: Photos, nothing_moved: bool) -> Visit:
        visits = [own.visit(catalogue, photos, nothing_moved) for own in self.members]
        return JointVisit(visits) if len(visits) > 1 else visits[0]


def hosts_of(settings: Settings, read_before: Collection[str] = ()) -> Hosts:
    """`read_before` names those whose database the last pass read. One that has gone must be missed."""
    wanted = settings.host
    if wanted.name == FIND_HOST and (wanted.database or wanted.writes_metadata):
        wanted = wanted.model_copy(update={"name": _owner_of_database(settings) or _USUAL})
    named = [name for name in (wanted.name, *wanted.shared_with) if name != FIND_HOST]
    others = [] if wanted.shared_with or wanted.name == _NONE else [own for own in HOSTS.names() if own not in named]
    here = [host for host in (_host(settings, name, is_first=False) for name in others) if host.is_installed()]
    if wanted.name != FIND_HOST:
        sharing = [host.settings.name for host in here if host.has_library()]
        return _hosts(settings, [*named, *sharing])
    using = [host for host in here if host.has_library() is not False] or here
    found = [name for name in HOSTS.names() if name in read_before or name in (own.settings.name for own in using)]
    if found or named:
        return _hosts(settings, [*found, *named], ", found on this machine" * bool(found))
    return _hosts(settings, [_USUAL], ", since no photo manager was found. For another, set host.name")


def _hosts(settings: Settings, names: list[str], remark: str = "") -> Hosts:
    first, *others = dict.fromkeys(names)
    sharing = (_host(settings, name, is_first=False) for name in others if name != _NONE)
    return Hosts([_host(settings, first, is_first=True), *sharing], remark)


def _host(settings: Settings, name: str, is_first: bool) -> Host:
    """The url is the first one's, and so is a database whose name does not tell whose it is."""
    owner, own = _owner_of_database(settings), dict[str, object](name=name)
    own |= {} if is_first else {"url": ""}
    own |= {} if owner == name or (is_first and not owner) else {"database": None}
    return HOSTS[name](settings.host.model_copy(update=own), settings.roots, settings.sidecar.own_folder)


def _owner_of_database(settings: Settings) -> str | None:
    if not (place := settings.host.database):
        return None
    names = sorted(HOSTS.names(), key=lambda name: name != settings.host.name)  # a folder may hold several
    patterns = ((name, pattern) for name in names for pattern in HOSTS[name].database_names)
    return next((name for name, own in patterns if fnmatch(place.name.lower(), own) or any(place.glob(own))), None)
