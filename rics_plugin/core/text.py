"""Text as people and programs write it: checked, folded, or read as a wall clock's date."""

import contextlib
import re
import unicodedata
from collections.abc import Iterable
from datetime import UTC, datetime

_DATE = re.compile(r"(\d{4})[-:/](\d\d)[-:/](\d\d)(?:[T ](\d\d):(\d\d)(?::(\d\d))?)?")


def usable_text(text: str) -> str:
    """Refuses what no file name, command or database can hold. Escapes for the bytes of an odd file name pass."""
    try:
        if b"\0" not in text.encode(errors="surrogateescape"):
            return text
    except UnicodeEncodeError:
        pass
    raise ValueError("text without a NUL or any other character that cannot be encoded")


def fold(text: str) -> str:
    """One spelling for names that differ only in case or in how an accent is encoded."""
    return unicodedata.normalize("NFC", text).casefold()


def parse_date(text: str) -> datetime | None:
    """Of EXIF or XMP. None if it is no real date."""
    try:
        match = _DATE.match(text.strip())
        year, month, day, hour, minute, second = map(int, match.groups("0")) if match else [0] * 6
        return datetime(year, month, day, hour, minute, second, tzinfo=UTC)
    except ValueError:
        return None


def real_dates(dates: Iterable[datetime | None]) -> frozenset[float]:
    """Without those at which programs and unset clocks start counting."""
    starts = ((1904, 1, 1), (1970, 1, 1))
    return frozenset(d.timestamp() for d in dates if d and d.year > 1800 and (d.year, d.month, d.day) not in starts)


def is_file_time(wall_clock: float, *times_ns: int) -> bool:
    """Hosts show a file's time for a photo without a date, in their own zone or in UTC.

    digiKam 8 takes that of its birth, which is its ctime until it is changed or renamed.
    """
    if not 0 <= wall_clock < 2**33:
        return False
    times = [wall_clock]
    with contextlib.suppress(OSError):  # Windows knows no local time around the start of 1970
        times.append(datetime.fromtimestamp(wall_clock, UTC).replace(tzinfo=None).timestamp())
    return any(abs(time - own / 1e9) < 3 for time in times for own in times_ns)
