"""How Google Takeout names the JSON file of a photo."""

import os
import re
from collections.abc import Iterator

from rics_plugin.library.names import EDIT_WORDS

LONGEST_NAME = 46  # it cuts the name here, and then adds any counter and ".json"
_SUPPLEMENT = "supplemental-metadata"
_COUNTED = re.compile(r"(.*?)(\(\d+\))?", re.DOTALL)
_EDITED = re.compile(rf"-(?:{EDIT_WORDS})$", re.IGNORECASE)
Key = tuple[str, str, str]  # folder, name and counter


def key_of_json(path: str) -> Key:
    folder, name = os.path.split(path)
    name, counter = _split_counter(name.rpartition(".")[0])
    rest, dot, last = name.rpartition(".")
    return folder, rest if dot and _SUPPLEMENT.startswith(last) else name, counter


def keys_of_photo(path: str) -> Iterator[Key]:
    """`a(1).jpg` has `a.jpg(1).json`, and `a-edited.jpg` shares the file of `a.jpg` or `a.HEIC`."""
    folder, name = os.path.split(path)
    stem, _, suffix = name.rpartition(".")
    plain, counter = _split_counter(stem)
    names = [(name, ""), (f"{plain}.{suffix}", counter), (plain, counter)]
    original = _EDITED.sub("", plain)
    if original == plain and len(plain) >= LONGEST_NAME:  # the ending of an edit is cut too
        original = re.sub(r"-[^\W\d_]*$", "", plain)
    if original != plain:
        original, counter = (original, counter) if counter else _split_counter(original)
        suffixes = (f".{own}" for other in (suffix, "heic", "jpg", "png") for own in (other, other.upper()))
        names += [(original + own, counter) for own in ("", *suffixes)]
    for name, counter in names:
        yield folder, name, counter
        if len(name) > LONGEST_NAME:
            yield folder, name[:LONGEST_NAME].removesuffix("."), counter


def _split_counter(stem: str) -> tuple[str, str]:
    match = _COUNTED.fullmatch(stem) if stem.endswith(")") else None
    return (match[1], match[2] or "") if match else (stem, "")
