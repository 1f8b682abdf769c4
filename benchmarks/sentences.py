"""How many of the labelled sentences in tests/data/about are understood, and how many are read wrongly."""

import re
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import print_table
from rics_plugin.signals.taste.about import read_about

SETS = sorted((Path(__file__).parents[1] / "tests/data/about").glob("*.txt"))
OUTCOMES = ("understood", "left out", "stray", "inverted")


class Sentence(NamedTuple):
    kind: str
    text: str
    labels: dict[str, str]  # a word of each subject, and its mark

    def outcome(self) -> str:
        """Stray is an effect on something that was neither liked nor disliked."""
        found, stray = set(), False
        for subject, score in read_about(self.text).scores.items():
            named = {word: mark for word, mark in self.labels.items() if re.search(rf"\b{word}", subject)}
            if ("-" if score > 0 else "+") in named.values():
                return "inverted"
            stray |= not named or "=" in named.values()
            found |= named.keys()
        wanted = {word for word, mark in self.labels.items() if mark in "+-"}
        return "stray" if stray else "understood" if wanted <= found else "left out"


def sentences(file: Path) -> Iterator[Sentence]:
    kind = ""
    for line in file.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            kind = line.strip("[]")
        elif not line.startswith("#"):
            text, labels = line.rsplit(" => ", 1)
            yield Sentence(kind, text.replace("\\n", "\n"), {label[1:]: label[0] for label in labels.split()})


def main() -> None:
    rows = []
    for file in SETS:
        for kind in dict.fromkeys(sentence.kind for sentence in sentences(file)):
            counts = Counter(sentence.outcome() for sentence in sentences(file) if sentence.kind == kind)
            rows.append([file.stem, kind, counts.total(), *(counts[outcome] for outcome in OUTCOMES)])
    print_table(["Set", "Kind", "Sentences", *map(str.capitalize, OUTCOMES)], rows)


if __name__ == "__main__":
    main()
