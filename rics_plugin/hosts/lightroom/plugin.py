"""Puts the plug-in into the state folder, with the choice that it shows in Lightroom."""

import os
import re
from collections.abc import Iterator, Mapping
from importlib.resources import files
from pathlib import Path

from rics_plugin.core.errors import RicsError, cause
from rics_plugin.core.marks import Decision, marks_from_json
from rics_plugin.hosts.lightroom.reading import Reading

_FOLDER, _CHOICE = "rics.lrplugin", "choice.txt"
_FIRST_LINE, _LAST_LINE = "rics choice 1", "end"  # as Choice.lua expects them


class Plugin:
    def __init__(self, state: Path) -> None:
        self.folder = state / _FOLDER

    @property
    def is_there(self) -> bool:
        return (self.folder / _CHOICE).is_file()

    @property
    def directions(self) -> str:
        return (
            f"To see the choice in Lightroom, add {self.folder} in File > Plug-in Manager. After each pass, choose "
            "Library > Plug-in Extras > Update the rics collections."
        )

    def show(self, reading: Reading, decisions: Mapping[str, Decision]) -> None:
        for source in files(__package__).joinpath(_FOLDER).iterdir():
            self._put(source.name, source.read_bytes())
        self._choose(sorted(_lines(reading, decisions)))

    def show_nothing(self) -> None:
        if self.is_there:
            self._choose([])

    def _choose(self, lines: list[str]) -> None:
        self._put(_CHOICE, "\n".join([_FIRST_LINE, *lines, _LAST_LINE, ""]).encode())

    def _put(self, name: str, data: bytes) -> None:
        file, temporary = self.folder / name, self.folder / f"{name}.new"
        try:
            if not file.is_file() or file.read_bytes() != data:
                self.folder.mkdir(exist_ok=True)
                temporary.write_bytes(data)
                os.replace(temporary, file)
        except OSError as error:
            raise RicsError(f"{file}: {cause(error)}. Until it is written, Lightroom shows an older choice.") from error


def _lines(reading: Reading, decisions: Mapping[str, Decision]) -> Iterator[str]:
    """Photos go by their UUID, so no file name reaches the plug-in, and it may run on another machine.

    One that is archived has the stars, the flag and the time by which the plug-in tells whether it has changed since.
    """
    decided = {reading.spelling(path): own for path, own in decisions.items()}
    kept, undecided, archived = set[str](), set[str](), dict[str, str]()
    for path, (said, touches) in reading.records.items():
        if decided.get(path) == "keep":
            kept.update(touches)
        elif path in decided:
            marks = marks_from_json(said)
            archived |= {uuid: f"{marks.rating or 0} {marks.pick} {time:.3f}" for uuid, time in touches.items()}
        elif os.path.exists(path):  # Lightroom would move it with the other file of its pair
            undecided.update(touches)
    is_plain = re.compile("[0-9A-Za-z-]+").fullmatch
    yield from (f"keep {uuid}" for uuid in filter(is_plain, kept))
    yield from (f"archive {uuid} {archived[uuid]}" for uuid in filter(is_plain, archived.keys() - kept - undecided))
