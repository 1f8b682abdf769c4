"""Calls to a server's JSON API."""

import contextlib
import logging
import os
from collections.abc import Hashable, Iterator, Mapping
from functools import cache
from typing import Any, TypeVar, cast

from pydantic import TypeAdapter, ValidationError

from rics_plugin import __version__
from rics_plugin.config import HostSettings
from rics_plugin.core.errors import HostError, cause

CONNECT_SECONDS, READ_SECONDS = 5.0, 60.0
BACKOFF_SECONDS = 0.5
_RETRIES = 3
_REMEDIES = {401: "the token was refused", 403: "the token lacks the right"}
logging.getLogger("urllib3").setLevel(logging.ERROR)  # a retry that succeeds is no news
T = TypeVar("T")
_adapter = cache(TypeAdapter[Any])  # making one takes longer than a call


class ServerError(HostError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


@contextlib.contextmanager
def if_allowed(kind: str, missed: set[str]) -> Iterator[None]:
    """Around the calls for something that a token need not have the right to read."""
    try:
        yield
    except ServerError as error:
        if error.status != 403:
            raise
        missed.add(kind)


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

    def get(self, shape: type[T], path: str, **query: object) -> T:
        return self.expect(shape, self.call("GET", path, fields=query)[0])

    def expect(self, shape: type[T], answer: object) -> T:
        """All that is read of an answer passes through here, so that any other error is known to be ours."""
        try:
            return cast(T, _adapter(cast(Hashable, shape)).validate_python(answer))
        except ValidationError as error:
            where = ".".join(map(str, error.errors()[0]["loc"])) or "at its top"
            raise ServerError(f"{self._host.url}: the answer is not what {self._host.name} gives ({where})") from None
