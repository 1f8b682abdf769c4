"""Progress on standard error: a bar on a terminal, plain log lines elsewhere."""

import logging
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from typing import TypeVar

log = logging.getLogger(__name__)
T = TypeVar("T")
LOG_EVERY_SECONDS = 10.0
BAR_AFTER_SECONDS = 0.5


def track(
    items: Iterable[T], label: str, total: int, unit: str = "files", size: Callable[[T], int] | None = None
) -> Iterator[T]:
    """`size` says how many units an item stands for."""
    done, started, is_terminal = 0, time.monotonic(), sys.stderr.isatty()
    logged, bar = started, None
    try:
        for item in items:
            yield item
            done, now = done + (size(item) if size else 1), time.monotonic()
            if is_terminal and now - started >= BAR_AFTER_SECONDS:
                from tqdm import tqdm  # most jobs are over before it is needed

                if bar is None:
                    bar = tqdm(None, label, total, unit=f" {unit}", smoothing=0.05, dynamic_ncols=True, initial=done)
                bar.update(done - bar.n)
            elif not is_terminal and (now - logged >= LOG_EVERY_SECONDS or (done == total and now - started >= 1)):
                rate, logged = done / (now - started), now
                left = timedelta(seconds=round((total - done) / rate))
                log.info("%s: %d of %d %s, %.1f a second, %s left", label, done, total, unit, rate, left)
    finally:
        if bar is not None:
            bar.close()
