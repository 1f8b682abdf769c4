"""Checks a set-up without changing it."""

from typing import Literal, NamedTuple


class Finding(NamedTuple):
    status: Literal["ok", "warning", "problem"]
    check: str
    message: str
    remedy: str | None = None
