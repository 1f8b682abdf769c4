"""What photo servers have in common: a JSON API, from which favourites come and which is told what changed."""

import logging
import os
from abc import abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from pydantic import TypeAdapter, ValidationError

from rics_plugin import __version__
from rics_plugin.config import HostSettings
from rics_plugin.core.errors import HostError, cause
from rics_plugin.core.marks import Decision, Marks
from rics_plugin.core.progress import track
from rics_plugin.hosts.base import Delivery, Finding, Host, Photos, Tags, Visit
from rics_plugin.library.families import family_of
from rics_plugin.library.scan import Scan
from rics_plugin.sidecars.files import Change
from rics_plugin.store.catalogue import HOST_SERVER, Catalogue

CONNECT_SECONDS, READ_SECONDS = 5.0, 60.0
BACKOFF_SECONDS = 0.5
_RETRIES = 3
_REMEDIES = {401: "the token was refused", 403: "the token lacks the right"}
logging.getLogger("urllib3").setLevel(logging.ERROR)  # a retry that succeeds is no news
T = TypeVar("T")


class ServerError(HostError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def read_token(host: HostSettings) -> str:
    source = host.token_file or f"the environment variable {host.token_env}"
    try:
        token = host.token_file.read_text("utf-8-sig") if host.token_file else os.environ.get(host.token_env, "")
    except OSError as error:
        raise ServerError(f"{source}: {cause(error)}") from None
    except ValueError:
        raise ServerError(f"{source}: not UTF-8 text") from None
    token = token.strip()
    if not (token and token.isascii() and token.isprintable()):
        raise ServerError(f"{source} must hold the token for {host.name}, and nothing else")
    return token


class Rest:
    """Follows no redirect and no proxy setting, so that the token goes to the configured server alone."""

    def __init__(self, host: HostSettings, base: str, headers: Mapping[str, str]) -> None:
        import urllib3  # the daemon has a host, and calls none

        self._host, self._base = host, host.url.rstrip("/").removesuffix(base) + base
        self._failure = urllib3.exceptions.HTTPError
        # Every call that we make can be repeated without harm.
        retries = urllib3.Retry(
            _RETRIES,
            allowed_methods=None,
            status_forcelist=(429, 500, 502, 503, 504),
            backoff_factor=BACKOFF_SECONDS,
            raise_on_status=False,
            respect_retry_after_header=False,  # it may ask for hours, during which the pass would hold its lock
        )
        timeout = urllib3.Timeout(connect=CONNECT_SECONDS, read=READ_SECONDS)
        headers = {**headers, "Accept": "application/json", "User-Agent": f"rics/{__version__}"}
        self._pool = urllib3.PoolManager(headers=headers, retries=retries, timeout=timeout)

    def call(self, method: str, path: str, **content: Any) -> tuple[Any, Mapping[str, str]]:
        """The reply's JSON and headers. `content` is `fields` for the query, or `json` for the body."""
        where = f"{method} {self._base}{path}"
        try:
            reply = self._pool.request(method, self._base + path, redirect=False, **content)
        except self._failure as error:
            reason = getattr(error, "reason", None) or error
            raise ServerError(f"{where}: {cause(reason.__cause__ or reason)}") from None
        if reply.status >= 300:
            remedy = "it redirects; set host.url to the final address" if reply.status < 400 else None
            remedy = remedy or _REMEDIES.get(reply.status)
            raise ServerError(f"{where}: status {reply.status}{f', {remedy}' if remedy else ''}", reply.status)
        try:
            return reply.json() if reply.data else None, reply.headers
        except ValueError:
            raise ServerError(f"{where}: the answer is not JSON; check host.url") from None

    def expect(self, shape: type[T], answer: object) -> T:
        """All that is read of an answer passes through here, so that any other error is known to be ours."""
        try:
            return TypeAdapter(shape).validate_python(answer)
        except ValidationError as error:
            where = ".".join(map(str, error.errors()[0]["loc"])) or "at its top"
            raise ServerError(f"{self._host.url}: the answer is not what {self._host.name} gives ({where})") from None


class News(NamedTuple):
    """All by local path."""

    decisions: Mapping[str, Decision]  # of every file that shows a tag
    due: Collection[str]  # the files that the server must be told of; one without a decision has lost its tag
    first_time: bool  # some of them may have a sidecar that the server has never seen


class Server(Host):
    @abstractmethod
    def photos(self, favourites: bool = False) -> dict[str, str]:
        """The server's id for each file that it has, by local path."""

    @abstractmethod
    def tell(self, news: News, notes: list[str]) -> Iterator[str]:
        """Yields each file once the server has been told. One that it has not indexed yet stays due."""

    @abstractmethod
    def untagging(self, photos: Set[str], notes: list[str]) -> Change: ...

    def visit(self, catalogue: Catalogue, photos: Photos, nothing_moved: bool) -> Visit:
        return _ServerVisit(self, catalogue) if self.settings.url else Visit()

    def check(self, scan: Scan, catalogue: Catalogue | None, workers: int) -> Iterable[Finding]:
        name, url = self.settings.name, self.settings.url
        if not url:
            remedy = "Set host.url, and put the token into the environment or host.token_file."
            message = "With no url, its favourites are no pins, and flips may not show."
            return [Finding("warning", name, message, remedy)]
        try:
            known = len(self.photos().keys() & scan.photos.keys())
        except HostError as error:
            return [Finding("problem", name, str(error), "Check that it runs, and host.url and the token.")]
        message = f"{url} answers, and has {known:,} of the {len(scan.photos):,} photo files."
        if known >= len(scan.photos) / 2:
            return [Finding("ok", name, message)]
        remedy = "Let it index the library, or set host.paths to the folders' names on the server."
        return [Finding("warning" if known else "problem", name, message, remedy)]


class _ServerVisit(Visit):
    def __init__(self, server: Server, catalogue: Catalogue) -> None:
        self._server, self._catalogue = server, catalogue

    @cached_property
    def marks(self) -> Mapping[str, Marks]:
        table, inside = self._catalogue.server_marks, tuple(self._catalogue.roots.prefixes.values())
        old = new = set(table.all())
        try:
            new = {path for path in self._server.photos(favourites=True) if path.startswith(inside)}
        except HostError as error:
            self.error = str(error)
        table.forget(old - new)
        for path in new - old:
            table.put(path, Marks(pick=1))
        return dict.fromkeys(new, Marks(pick=1))

    def publish(self, tags: Tags) -> Delivery:
        """What is due is the difference from what the server was last told, so no crash can lose a change."""
        catalogue, table, ledger = self._catalogue, self._catalogue.told, tags.ledger
        error, notes = self.error, list[str]()
        if tags.resync or catalogue.notes[HOST_SERVER] != self._server.settings.url:
            table.forget(table.all())
            catalogue.notes[HOST_SERVER] = self._server.settings.url
        told, shots = table.of(tags.families), ledger[ledger.in_families(tags.families)].paths_by_file()
        # A photo that was excluded while the server was down must still lose its tag there.
        shown = {own: None for own in told.keys() - shots.keys() if told[own] and os.path.exists(own)} | {**tags.shown}
        due = {path for path, decision in shown.items() if told.get(path) != decision}
        if due and not error:
            decisions = {path: decision for path, decision in (ledger.decisions_by_file() | shown).items() if decision}
            telling = self._server.tell(News(decisions, frozenset(due), first_time=not due <= told.keys()), notes)
            try:
                for done, path in enumerate(track(telling, f"Telling {self._server.settings.name}", len(due)), 1):
                    # A server may hide a Live Photo's video, so a shot counts as told with any of its files.
                    for own in due.intersection(shots.get(path, [path])):
                        table.put(own, shown[own])
                        due.remove(own)
                    if done % 100 == 0:
                        catalogue.commit()
                # What has lost its tag and is unknown to the server needs no telling.
                table.forget(untagged := {path for path in due if not shown[path]})
                due -= untagged
            except HostError as failure:
                error = str(failure)
        table.forget([path for path in told if path not in shown and path not in shots])
        catalogue.commit()
        return Delivery(error, len({shots.get(path, [path])[0] for path in due}), set(map(family_of, due)), notes)

    def untagging(self, photos: Set[str], notes: list[str]) -> Change:
        """After a run in which the server was down, the sidecars no longer tell which photos were tagged."""
        return self._server.untagging(self._catalogue.told.all().keys() | photos, notes)
