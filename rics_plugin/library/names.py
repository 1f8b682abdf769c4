"""What cameras, apps and people mean by the names of files and folders."""

import os
import re
from functools import lru_cache

import xxhash

from rics_plugin.library.scan import RAW_SUFFIXES

# What Google Photos, Lightroom and others add to an edit's name, in the user's language.
EDIT_WORDS = (
    "edited|edit|bearbeitet|bewerkt|edytowane|modificat[oa]|modifi(?:é|e\u0301?)e?|ha editado|editad[oa]|editat|"
    "redigerad|redigeret|redigert|muokattu|upraveno|szerkesztve|düzenlendi|измененный|изменено|編集済み|編集|편집|수정됨|"
    "已修改|已編輯|编辑"
)
_COPY_WORDS = "copy|kopie|kopia|kopi|copie|copia|cópia|копия|コピー|副本"
_EDIT_ENDING = re.compile(rf"(?:[-_ ]+\(?(?:{EDIT_WORDS})\)?(?:[-_ ]?\d\d?)?|_v\d+|~\d+)$", re.IGNORECASE)
_COPY_ENDING = re.compile(rf"(?:[-_ ]+\(?(?:{_COPY_WORDS})(?: \d+)?\)?| ?\(\d{{1,4}}\))$", re.IGNORECASE)
_APPLE = re.compile(r"^IMG_([EO])(?=\d)", re.IGNORECASE)
# PXL_20231207_032108788.RAW-01.MP.COVER, and the 00100lrPORTRAIT_00100_BURST20190511_COVER of earlier Pixels.
_PIXEL_PARTS = re.compile(r"(_\d{8}_\d{6,9}(?:~\d+)?)(?:\.[A-Z]+(?:_[A-Z]+)*(?:-\d\d+)?)+")
_PIXEL_PORTRAIT = re.compile(r"^\d{5}[a-z]*PORTRAIT_\d{5}_(BURST\d+)(?:_COVER)?")
# The parts of one press have two digits. The frames of a burst have three, and are shots of their own.
_SAMSUNG_PART = re.compile(r"^(\d{8}_\d{6})_\d\d$")
_FORMATS = "|".join(
    [*sorted(suffix[1:] for suffix in RAW_SUFFIXES), "jpe?g|hei[cf]|hif|s?ooc|original|negative|camera"]
)
_FORMAT_FOLDER = re.compile(
    rf"(?<![^\W_])(?:expert )?(?:{_FORMATS})s?(?:[-_ ]?(?:files|photos|pictures|images))?(?![^\W_])", re.IGNORECASE
)


def without_pixel_parts(stem: str) -> str:
    return _PIXEL_PORTRAIT.sub(r"\1", _PIXEL_PARTS.sub(r"\1", stem)) if "." in stem or "BURST" in stem else stem


def without_apple_letter(name: str) -> str:
    return _APPLE.sub("IMG_", name)


def shot_stem(path: str) -> str:
    """The same for the files that a camera saves of one exposure, in one folder."""
    folder, separator, name = path.rpartition(os.sep)
    return folder + separator + _SAMSUNG_PART.sub(r"\1", without_pixel_parts(name.rpartition(".")[0]))


def exposure_named(path: str) -> tuple[int, bool]:
    """A number for the exposure that a file is named after, and whether the name calls it an edit."""
    name = without_pixel_parts(os.path.basename(path).rpartition(".")[0])
    name = re.sub("^copy of ", "", name, flags=re.IGNORECASE)
    is_edit = bool((apple := _APPLE.match(name)) and apple[1] in "Ee")
    while ending := _EDIT_ENDING.search(name, 1) or _COPY_ENDING.search(name, 1):
        name, is_edit = name[: ending.start()], is_edit or ending.re is _EDIT_ENDING
    return name_number(without_apple_letter(name).lower()), is_edit


def name_number(name: str) -> int:
    return xxhash.xxh3_64_intdigest(os.fsencode(name)) >> 1


@lru_cache(maxsize=4096)
def home_folder(folder: str) -> str:
    """Where its photos would lie if they were not sorted by format: `trip` for `trip/RAW` and for `trip JPG`."""
    parent, name = os.path.split(folder)
    rest, count = _FORMAT_FOLDER.subn("", name)
    if not count:
        return folder
    rest = rest.strip(" _-.+&()[]")
    return parent if re.fullmatch(r"\d{0,2}", rest) else os.path.join(parent, rest)


def folder_number(path: str) -> int:
    """Of the folder that a photo is filed in. 0 for those over which a program spreads files by their hash."""
    folder = home_folder(os.path.dirname(path))
    return 0 if re.search(r"([\\/][0-9a-f]{2}){2}$", folder) else name_number(folder)
