"""The one schema behind validation, the sample config and the reference page."""

import difflib
import os
import shlex
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import urlsplit

import pydantic
from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo

from rics_plugin.core.budget import FORMS, Budget
from rics_plugin.core.system import WINDOWS, real_path
from rics_plugin.core.text import usable_text

MAX_INTERESTS, MAX_PHRASE, MAX_ABOUT, MAX_PATH = 200, 200, 5000, 4096
FIND_HOST = "auto"


def suggestion(word: str, choices: Iterable[str]) -> str:
    close = difflib.get_close_matches(word.casefold(), list(choices), n=1, cutoff=0.7)
    return f" Did you mean '{close[0]}'?" if close else ""


def _budget(value: object) -> Budget:
    if not isinstance(value, str):
        raise ValueError(FORMS)
    return Budget.parse(value)


def _nameable(path: Path) -> Path:
    os.fsencode(path)  # fails where the system's encoding lacks one of its letters
    return path


def _location(path: Path, info: ValidationInfo) -> Path:
    folder = info.context["folder"] if info.context else Path.cwd()
    return Path(real_path(folder / os.path.expanduser(path)))


def _url(url: str) -> str:
    parts = urlsplit(url)
    is_plain = url.isprintable() and set(url).isdisjoint("@?# ")
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0 or not is_plain:
        raise ValueError("an address such as http://localhost:2342, without a password")
    return url.rstrip("/")


class Command(NamedTuple):
    words: tuple[str, ...]
    folder: Path

    @property
    def program(self) -> str:
        """Windows would look for a relative path in our own folder, not in the command's."""
        return os.path.join(self.folder, self.words[0]) if os.path.dirname(self.words[0]) else self.words[0]


def _words(line: str) -> list[str]:
    words = shlex.shlex(line, posix=True)
    words.whitespace_split, words.commenters, words.escape = True, "", "" if WINDOWS else "\\"
    return list(words)


def _command(value: object, info: ValidationInfo) -> Command:
    try:
        words = _words(value) if isinstance(value, str) else value
    except ValueError:
        words = None
    if not (words and isinstance(words, list) and all(isinstance(word, str) for word in words)):
        raise ValueError("a command line with its quotes closed, or a list of its words")
    return Command(tuple(map(os.path.expanduser, words)), _location(Path(), info))


def _text_edit(method: str, *arguments: str) -> BeforeValidator:
    return BeforeValidator(lambda value: getattr(value, method)(*arguments) if isinstance(value, str) else value)


def _registered(kind: str) -> AfterValidator:
    def check(name: str, info: ValidationInfo) -> str:
        *others, last = names = info.context[kind]() if info.context else [name]
        if name not in names:
            raise ValueError(f"{', '.join(others)} or {last}")
        return name

    return AfterValidator(check)


_one_or_many = BeforeValidator(lambda value: [value] if isinstance(value, str | Path) else value)
_any_case = _text_edit("casefold")
_decimal_comma = _text_edit("replace", ",", ".")
Text = Annotated[str, Field(min_length=1)]
Texts = Annotated[tuple[Text, ...], _one_or_many]
Place = Annotated[Path, _text_edit("strip"), BeforeValidator(lambda value: value or None), AfterValidator(_nameable)]
Location = Annotated[Place, AfterValidator(_location)]
Phrase = Annotated[str, Field(max_length=MAX_PHRASE, pattern=r"\w")]
Examples = Annotated[tuple[Place, ...], _one_or_many]
Score = Annotated[float, Field(ge=-1, le=1), _decimal_comma]


def option(default: Any, *, accepts: str, about: str, example: str, **limits: Any) -> Any:
    return Field(default, title=accepts, description=about, examples=[example], **limits)


def _texts_in(value: object) -> Iterable[str]:
    """No key takes more than a list of lists. Going by identity keeps YAML's aliases from multiplying the work."""
    found = {id(value): value}
    for _ in range(2):
        for part in list(found.values()):
            inner = [*part, *part.values()] if isinstance(part, dict) else part if isinstance(part, list) else ()
            found.update((id(item), item) for item in inner)
    return (part for part in found.values() if isinstance(part, str))


class Section(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(frozen=True, extra="forbid")

    @pydantic.field_validator("*", mode="before")
    @classmethod
    def _text_is_usable(cls, value: Any, info: ValidationInfo) -> Any:
        if not isinstance(cls.model_fields[info.field_name or ""].default, Section):  # which checks its own keys
            for text in _texts_in(value):
                usable_text(text)
        return value

    @pydantic.model_validator(mode="before")
    @classmethod
    def _blank_means_default(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return {
            key: value
            for key, value in values.items()
            if key not in cls.model_fields or not (value in ("", "null") or (value == "~" and key != "library"))
        }


class AlwaysKeep(Section):
    min_rating: int = option(
        4,
        ge=1,
        le=6,
        accepts="1 to 5 stars, or 6 to pin nothing by stars",
        about="Photos with at least this many stars are always kept.",
        example="4",
    )
    tags: Texts = option(
        (),
        accepts="a list of tags",
        about="Photos with one of these tags or a tag below it, of these people or in these albums, are always kept.",
        example="[Family, People/Grandma, Albums/Wedding]",
    )
    paths: Texts = option(
        (),
        accepts="a list of folders, files or patterns",
        about="Photos here are always kept. Written like the entries of exclude.",
        example="[2019/Wedding]",
    )


class ExamplePhotos(Section):
    like: Examples = option(
        (),
        accepts="a list of photos or folders",
        about="More of what these show. A relative path is looked for in the library, then beside the config.",
        example="[2024/garden]",
    )
    unlike: Examples = option(
        (), accepts="a list of photos or folders", about="Less of what these show.", example="[~/whiteboard.jpg]"
    )


HostName = Annotated[str, _any_case, _registered("host")]


class HostSettings(Section):
    name: HostName = option(
        FIND_HOST,
        accepts="auto, digikam, darktable, lightroom, photoprism, immich or none",
        about="Your photo manager. auto finds the first three on this machine, and else writes as for digiKam.",
        example="auto",
    )
    shared_with: Annotated[tuple[HostName, ...], _one_or_many] = option(
        (),
        accepts="a list of such names",
        about="Others that read the same folders. By default, those on this machine that have photos there.",
        example="[digikam]",
    )
    database: Location | None = option(
        None,
        accepts="digikam4.db, darktable's library.db, a .lrcat, or the folder of one",
        about="Where the photo manager's database is. By default it is found through that program's own settings.",
        example="~/Pictures/digikam4.db",
    )
    writes_metadata: bool = option(
        False,
        accepts="true or false",
        about="For a database that rics cannot read (MySQL): confirms that its program saves all metadata to files.",
        example="false",
    )

    url: Annotated[str, AfterValidator(_url)] = option(
        "",
        accepts="an http or https address",
        about="Where PhotoPrism or Immich runs.",
        example="http://localhost:2342",
    )
    token_env: Annotated[str, Field(pattern=r"^[A-Za-z_]\w*$")] = option(
        "RICS_TOKEN",
        accepts="the name of an environment variable",
        about="Holds PhotoPrism's app password or Immich's API key.",
        example="RICS_TOKEN",
    )
    token_file: Location | None = option(
        None, accepts="a file", about="Holds that token, in place of the variable.", example="~/.config/rics/token"
    )
    paths: dict[Location, Annotated[str, Field(max_length=MAX_PATH)]] = option(
        {},
        accepts="lines of 'folder here: folder there'",
        about="How the host names your folders: in full, or for PhotoPrism from its originals folder on.",
        example="{~/Pictures: /mnt/photos}",
    )

    @pydantic.model_validator(mode="before")
    @classmethod
    def _name_alone(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value


class Sidecar(Section):
    format: Annotated[str, _any_case, _registered("format")] = option(
        "xmp",
        accepts="xmp or yaml",
        about="xmp goes beside each photo. yaml is PhotoPrism's, and writes nothing into the library.",
        example="xmp",
    )
    folder: Location | None = option(
        None, accepts="a folder", about="For yaml: PhotoPrism's sidecar folder.", example="~/photoprism/storage/sidecar"
    )
    only_archived: bool = option(
        False, accepts="true or false", about="Tags only photos that are or once were archived.", example="false"
    )

    @pydantic.model_validator(mode="after")
    def _others_need_a_folder(self) -> Self:
        if self.format != "xmp" and not self.folder:
            raise ValueError(f"format: {self.format} only with a folder, since beside a photo it hides the host's own")
        return self

    @property
    def own_folder(self) -> Path | None:
        """None where sidecars go beside the photos."""
        return None if self.format == "xmp" else self.folder


class Hooks(Section):
    after_pass: Annotated[tuple[Annotated[Command, BeforeValidator(_command)], ...], _one_or_many] = option(
        (),
        accepts="a list of commands, each a line or a list of words",
        about="Run without a shell, in the config's folder, with the pass's changes as JSON on standard input.",
        example="[python3 ~/rics-plugin/hooks/notify.py]",
    )
    timeout: float = option(
        300, gt=0, le=86400, accepts="seconds, up to a day", about="How long each may take.", example="300"
    )


class Settings(Section):
    library: Annotated[tuple[Location, ...], _one_or_many] = option(
        (), accepts="a folder or a list of folders", about="Where your photos are.", example="~/Pictures"
    )
    keep: Annotated[Budget, BeforeValidator(_budget)] = option(
        Budget(),
        accepts=FORMS,
        about="How much to keep. auto archives only the copies and takes that a kept photo covers.",
        example="30%",
    )
    interests: dict[Phrase, Score] = option(
        {},
        max_length=MAX_INTERESTS,
        accepts=f"up to {MAX_INTERESTS} lines of 'phrase: score', with up to {MAX_PHRASE} characters and -1 to 1",
        about="The subjects and people that you want more (1) or less (-1) of. They act only when keep is not auto.",
        example="{animal: 1, sunsets at the sea: 0.7, screenshot: -1}",
    )
    about: str = option(
        "",
        max_length=MAX_ABOUT,
        accepts=f"English text of up to {MAX_ABOUT:,} characters",
        about="The same in your own sentences. `rics status` shows how they were read.",
        example="I love trees and animals, but not cars.",
    )
    examples: ExamplePhotos = ExamplePhotos()
    focus: Annotated[float, _decimal_comma] = option(
        0.5,
        ge=0,
        le=1,
        accepts="a number from 0 to 1",
        about="0 chooses for variety only, 1 puts your interests above all.",
        example="0.5",
    )
    always_keep: AlwaysKeep = AlwaysKeep()
    exclude: Texts = option(
        (),
        accepts="a list of folders, files or patterns",
        about="Photos to leave alone. A bare name matches at any depth; a path starts at the library.",
        example='[Screenshots, 2024/scans, "*.gif"]',
    )
    sidecar: Sidecar = Sidecar()
    host: HostSettings = HostSettings()
    hooks: Hooks = Hooks()
    workers: int = option(
        0,
        ge=0,
        le=256,
        accepts="0 to 256",
        about="How many photos are read at a time. 0 is one per core, up to 16.",
        example="1",
    )
    model: Text = option(
        "default",
        accepts="default, paper, or the name of a timm model",
        about="The image model. With another one, interests and about need `rics fit` first.",
        example="default",
    )
    face_model: Location | None = option(
        None,
        accepts="an ONNX file of the YuNet face detector",
        about="In place of its download.",
        example="~/models/yunet.onnx",
    )
    sampler: Annotated[Literal["default", "paper", "random"], _any_case] = option(
        "default",
        accepts="default, paper or random",
        about="How a budget is spent. paper and random are there for comparison.",
        example="default",
    )
    state_dir: Location | None = option(
        None,
        accepts="a folder outside the library",
        about="Where the index is kept. By default in your data folder, one per library.",
        example="~/rics-state",
    )

    @property
    def roots(self) -> list[str]:
        """The library's folders, less those that lie inside another."""
        folders = set(self.library)
        return sorted(str(folder) for folder in folders if folders.isdisjoint(folder.parents))

    def in_folders(self, folders: Iterable[str]) -> Self:
        return self.model_copy(update={"library": tuple(map(Path, folders))})
