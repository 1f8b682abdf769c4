"""Tells which of the head's categories a phrase names."""

import re
from collections.abc import Container

CATEGORIES = (
    "person", "vehicle", "outdoor", "animal", "accessory", "sports",
    "kitchen", "food", "furniture", "electronic", "appliance", "indoor",
)  # fmt: skip
CLUTTER = ("screenshot", "document", "receipt", "meme")
# As COCO's categories these mean street furniture, ornaments and tableware, which no sentence does.
JARGON = ("outdoor", "indoor", "kitchen")
_ALIASES = {
    "person": "people, human",
    "sports": "sport",
    "food": "meal",
    "screenshot": "screen shot, screen capture, screen grab, screengrab, screencap",
    "document": "paperwork, scanned document",
    "airplane": "plane, aeroplane, aircraft",
    "bicycle": "bike",
    "motorcycle": "motorbike",
    "cell phone": "phone, mobile phone, smartphone",
    "couch": "sofa",
    "tv": "television",
    "donut": "doughnut",
    "refrigerator": "fridge",
    "knife": "knives",
}
_NAME_OF = {alias: name for name, aliases in _ALIASES.items() for alias in aliases.split(", ")}
_PICTURES = r"(?:photo|picture|pic|image|photograph)s?"


def plain(phrase: str) -> str:
    """Without the words that every photo would match."""
    phrase = " ".join(phrase.casefold().replace("_", " ").split())
    return re.sub(rf"^(?:(?:{_PICTURES}|shots) of )?(?:my |our |the )?| {_PICTURES}$", "", phrase) or phrase


def singulars(phrase: str) -> list[str]:
    """What it could be the plural of."""
    forms = (phrase.removesuffix("s"), re.sub("(?<=[sxzho])es$", "", phrase), re.sub("ies$", "y", phrase))
    return [form for form in forms if form != phrase]


def category_of(phrase: str, names: Container[str]) -> str | None:
    if phrase in ("outdoors", "indoors"):
        return None
    forms = (phrase, *singulars(phrase))
    return next((name for form in forms if (name := _NAME_OF.get(form, form)) in names), None)
