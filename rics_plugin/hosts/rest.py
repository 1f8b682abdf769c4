"""Calls a photo server's JSON API, with time limits and retries, and without ever showing the token."""

import logging
import os
from collections.abc import Mapping
from typing import Any

import urllib3

from rics_plugin import __version__
from rics_plugin.config import Host
from rics_plugin.core.errors import RicsError, cause

CONNECT_SECONDS, READ_SECONDS = 5.0, 60.0
BACKOFF_SECONDS = 0.5
_RETRIES = 3
_REMEDIES = {401: "the token was refused", 403: "the token lacks the right"}
logging.getLogger("urllib3").setLevel(logging.ERROR)  # a retry that succeeds is no news


class ServerError(RicsError):
    def __init__(self, message: str, status: int | None = None) -> None:
        super().__init__(message)
        self.status = status


def read_token(host: Host) -> str:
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

    def __init__(self, url: str, base: str, headers: Mapping[str, str]) -> None:
        self._base = url.rstrip("/").removesuffix(base) + base
        # Every call that we make can be repeated without harm.
        retries = urllib3.Retry(
            _RETRIES,
            allowed_methods=None,
            status_forcelist=(429, 500, 502, 503, 504),
            backoff_factor=BACKOFF_SECONDS,
            raise_on_status=False,
            respect_retry_after_header=False,  # it may ask for hours, during which the pass would hold its lock
        )
        self._pool = urllib3.PoolManager(
            headers={**headers, "Accept": "application/json", "User-Agent": f"rics/{__version__}"},
            retries=retries,
            timeout=urllib3.Timeout(connect=CONNECT_SECONDS, read=READ_SECONDS),
        )

    def call(self, method: str, path: str, **content: Any) -> tuple[Any, Mapping[str, str]]:
        """The reply's JSON and headers. `content` is `fields` for the query, or `json` for the body."""
        where = f"{method} {self._base}{path}"
        try:
            reply = self._pool.request(method, self._base + path, redirect=False, **content)
        except urllib3.exceptions.HTTPError as error:
            reason = getattr(error, "reason", None) or error
            raise ServerError(f"{where}: {cause(reason.__cause__ or reason)}") from None
        if reply.status >= 300:
            remedy = "it redirects; set host.url to the final address" if reply.status < 400 else None
            remedy = remedy or _REMEDIES.get(reply.status)
            raise ServerError(f"{where}: status {reply.status}{f', {remedy}' if remedy else ''}", reply.status)
        try:
            return reply.json() if reply.data else None, reply.headers
        except ValueError:
            raise ServerError(f"{where}: the answer is not JSON. Is host.url right?") from None
