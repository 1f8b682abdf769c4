"""The `keep` setting: how much of the library to keep."""

import math
import re
from dataclasses import dataclass
from typing import Literal

FORMS = "auto, a share (30%), a number of photos (2000) or a size (50 GB)"
_BYTES = {f"{prefix}b": 1000**power for power, prefix in enumerate("kmgt", 1)}
_BYTES |= {f"{prefix}ib": 1024**power for power, prefix in enumerate("kmgt", 1)}
_BYTES |= {prefix: _BYTES[f"{prefix}b"] for prefix in "mgt"} | {"b": 1, "bytes": 1}


@dataclass(frozen=True)
class Budget:
    kind: Literal["auto", "percent", "count", "size"] = "auto"
    amount: float = 0

    @classmethod
    def parse(cls, text: str) -> "Budget":
        """Raises ValueError that says what is accepted."""
        text = " ".join(text.casefold().split())
        if text == "auto":
            return cls()
        if count := re.fullmatch(r"(\d{1,12}|[1-9]\d{0,2}(?:[, _']\d{3}){1,3})(?: ?(?:photo|shot)s?)?", text):
            budget = cls("count", int(re.sub(r"\D", "", count[1])))
        elif re.fullmatch(r"0?[.,]\d+", text):
            raise ValueError(f"{FORMS}. For a share, write {float(text.replace(',', '.')) * 100:g}%")
        elif re.fullmatch(r"[1-9]\d{0,2},\d{3} ?[a-z]+", text):
            raise ValueError(f"{FORMS}. This comma could mark thousands or decimals: leave it out, or use a point")
        elif measured := re.fullmatch(r"(\d{1,15}(?:[.,]\d+)?|\.\d+) ?(%|[a-z]+)", text):
            number, unit = float(measured[1].replace(",", ".")), measured[2]
            if unit in _BYTES:
                budget = cls("size", round(number * _BYTES[unit]))
            elif unit in ("%", "percent") and number <= 100:
                budget = cls("percent", number)
            else:
                raise ValueError(FORMS)
        else:
            raise ValueError(FORMS)
        if budget.amount <= 0:
            raise ValueError(f"{FORMS}, above zero")
        return budget

    def limit(self, base: int) -> int:
        """Shots or bytes to keep, where a share is taken of `base` shots."""
        if self.kind == "percent":
            return max(1, math.floor(base * self.amount / 100 + 0.5))
        return int(self.amount)

    def smallest_base(self, keepers: int) -> int:
        """The fewest shots of which this share keeps `keepers`."""
        base = max(0, math.floor((keepers - 0.5) * 100 / self.amount)) if keepers > 1 else 0
        while self.limit(base) < keepers:
            base += 1
        return base

    def __str__(self) -> str:
        if self.kind == "percent":
            return f"{self.amount:g}%"
        if self.kind == "size":
            return format_size(self.amount)
        return "auto" if self.kind == "auto" else str(int(self.amount))


def format_size(size: float) -> str:
    for unit in ("TB", "GB", "MB", "kB"):
        if size >= _BYTES[unit.lower()]:
            return f"{round(size / _BYTES[unit.lower()], 1):g} {unit}"
    return f"{size:g} B"
