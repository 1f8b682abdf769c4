"""Says whether the user has ordered a shot kept or archived, and by what."""

from collections.abc import Iterable
from dataclasses import dataclass

from rics_plugin.config import AlwaysKeep
from rics_plugin.core.marks import ALWAYS_ARCHIVE, ALWAYS_KEEP, Decision, Marks
from rics_plugin.library.patterns import Patterns, fold
from rics_plugin.store.ledger import Ledger


def _pinned_by_tag(tag: str) -> str:
    return f"the tag '{tag}' (always_keep.tags)"


def idle_tags(shots: Ledger, wanted: AlwaysKeep) -> list[str]:
    """Notes on the entries that are likely misspelt."""
    causes = "\n".join(set(shots.pin_cause.tolist())) if wanted.tags else ""
    idle = (tag for tag in wanted.tags if _pinned_by_tag(tag) not in causes)
    return [f"always_keep.tags: '{tag}' matches no photo." for tag in idle]


@dataclass(frozen=True)
class Pins:
    wanted: AlwaysKeep
    paths: Patterns

    def of(self, files: Iterable[str], marks: Marks) -> tuple[Decision | None, str]:
        """The words go on from "pinned by"."""
        wanted = self.wanted
        own = "".join(f"/{fold(tag).strip()}/\n" for tag in (*marks.tags, *(f"People/{name}" for name in marks.names)))
        if f"/{ALWAYS_ARCHIVE}/" in own and f"/{ALWAYS_KEEP}/" not in own:
            return "archive", f"your tag {ALWAYS_ARCHIVE}"
        causes = [f"your tag {ALWAYS_KEEP}"] if f"/{ALWAYS_KEEP}/" in own else []
        if (stars := marks.rating or 0) >= wanted.min_rating:
            causes.append(f"its {stars} star{'s' * (stars > 1)} (always_keep.min_rating is {wanted.min_rating})")
        if marks.pick > 0:
            causes.append("your pick or favourite mark")
        for tag in wanted.tags if own else ():
            if f"/{fold(tag).replace('|', '/').strip('/ ')}/" in own:
                causes.append(_pinned_by_tag(tag))
        patterns = dict.fromkeys(pattern for path in files for pattern in self.paths.matching(path))
        causes += [f"'{pattern}' (always_keep.paths)" for pattern in patterns]
        return "keep" if causes else None, " and by ".join(causes)
