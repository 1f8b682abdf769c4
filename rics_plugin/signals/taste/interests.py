"""Lists what the config's `interests` and `about` ask for, and how each is to be recognised."""

import difflib
from math import inf
from typing import Literal, NamedTuple

import yaml

from rics_plugin.config import Settings
from rics_plugin.config.schema import MAX_PHRASE
from rics_plugin.core.errors import UsageError
from rics_plugin.models.categories import CATEGORIES, CLUTTER, JARGON, category_of, plain
from rics_plugin.models.head import Head
from rics_plugin.signals.taste.about import Unread, read_about


class Interest(NamedTuple):
    text: str  # as the user put it
    score: float
    source: Literal["interests", "about", "examples"]
    kind: Literal["category", "phrase", "examples"]
    name: str  # of the category, or the phrase to encode


def read_interests(settings: Settings, head: Head | None) -> tuple[list[Interest], list[str]]:
    """With remarks for the user. Where both name a subject, `interests` overrules `about`."""
    reading = read_about(settings.about)
    notes = [advice(unread) for unread in reading.unread]
    known = head.names if head else []
    found: dict[tuple[str, str], Interest] = {}
    source: Literal["about", "interests"]
    for source, scores in (("about", reading.scores), ("interests", settings.interests)):
        for text, score in scores.items():
            phrase = plain(text)
            category = category_of(phrase, known)
            if category is None or (source == "about" and category in JARGON):
                found["phrase", phrase] = Interest(text, score, source, "phrase", phrase)
                for close in difflib.get_close_matches(phrase, CATEGORIES + CLUTTER, 1, 0.8):
                    if source == "interests" and close not in JARGON:
                        notes.append(f"interests: '{text}' is read as a phrase. Did you mean '{close}'?")
            else:
                found["category", category] = Interest(text, score, source, "category", category)
    interests = [interest for _, interest in sorted(found.items()) if interest.score]
    for interest in interests:
        if head is None:
            raise UsageError(
                f"{interest.source}: needs a head for model {settings.model}: run `rics fit DATASET` first, "
                "or use examples"
            )
        if interest.kind == "phrase" and not head.to_text.size:
            raise UsageError(
                f"{interest.source}: found '{interest.text}', but the head for model {settings.model} was fitted "
                f"without captions; accepted: {', '.join(known)}"
            )
    return interests, notes


def advice(unread: Unread) -> str:
    subjects = [subject[:MAX_PHRASE] for subject in unread.subjects] or ["SUBJECT"]
    more, less = (
        yaml.safe_dump(dict.fromkeys(subjects, score), default_flow_style=True, sort_keys=False, width=inf).strip()
        for score in (1, -1)
    )
    return (
        f"about: '{unread.text}' has no effect, since its meaning is not sure. "
        f"In its place write `interests: {more}` for more, or `interests: {less}` for less."
    )
