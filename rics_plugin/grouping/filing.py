"""Says how well a photo is filed, so that of two equal copies the one in its proper place stays."""

import os
import re
from collections.abc import Sequence

import numpy as np

from rics_plugin.core.arrays import Ints

_STRAY = re.compile(
    r"back.?up|sicherung|sauvegarde|respaldo|download|t[ée]l[ée]chargement|descarga|inbox|unsort|to.?sort|uploads|"
    r"whatsapp|telegram|messenger|recover|new folder|neuer ordner|duplicate|attachment|"
    r"(?<![^\W_])(?:bak|old(?= (?:laptop|pc|computer|phone|iphone|mac|disk|drive)|$)|copy|copies|kopie|dupes|te?mp|"
    r"dump|imports?|imported|incoming|misc|desktop|trash|dcim|\d{3}(?:apple|canon|nikon|msdcf|_\w{4})|(?:sd.?)?card|"
    r"usb|takeout|sent|received|exports?)(?![^\W_])",
    re.IGNORECASE,
)
_DATED = re.compile(r"(?<!\d)(?:19|20)\d\d(?:\d\d){0,2}(?!\d)")
_MOST_OF_IT = 0.6


def filing_of(paths: Sequence[str], events: Ints, contents: Ints, roots: Sequence[str]) -> Ints:
    """Higher is better. It is the same for all photos of one event in one folder, so that they stay together."""
    numbers: dict[str, int] = {}
    folder = np.array([numbers.setdefault(path.rpartition(os.sep)[0], len(numbers)) for path in paths], np.int64)
    strays, dated, named = np.array([_by_name(own, roots) for own in numbers], int).T[:, folder]
    # How much of its event lies in its folder, and how much of its folder is that event.
    _, place, together = np.unique(folder << 32 | events + 1, return_inverse=True, return_counts=True)
    in_event = np.bincount(events[np.unique(contents, return_index=True)[1]] + 1, minlength=events.max() + 2)
    is_gathered = (events >= 0) & (together[place] >= _MOST_OF_IT * in_event[events + 1])
    is_own = (events >= 0) & (together[place] >= _MOST_OF_IT * np.bincount(folder)[folder])
    return np.asarray(-16 * strays + 8 * dated + 4 * named + 2 * is_gathered + is_own)


def _by_name(folder: str, roots: Sequence[str]) -> tuple[int, bool, bool]:
    """How many of its names call it stray, whether one is dated, and whether it lies below the top of the library."""
    root = next((own for own in roots if os.path.join(folder, "").startswith(os.path.join(own, ""))), "")
    names = folder[len(os.path.dirname(root)) :].split(os.sep)
    strays = sum(bool(_STRAY.search(name)) for name in names)
    return strays, any(map(_DATED.search, names[2:])), folder != root
