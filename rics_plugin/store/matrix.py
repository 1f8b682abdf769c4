"""One model's vectors: an append-only float16 file, whose rows the catalogue names by content."""

import contextlib
import os
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np

from rics_plugin.core.arrays import Floats, Ints, RowFunction, Rows, per_row, widen
from rics_plugin.core.errors import DamagedStateError
from rics_plugin.store.catalogue import Catalogue, Note
from rics_plugin.store.ledger import Ledger, lead_content

_STORED = np.dtype("<f2")
_SPOT_CHECKS = 32


class FeatureMatrix:
    def __init__(self, catalogue: Catalogue, model: str) -> None:
        self.catalogue, self._db, self.model = catalogue, catalogue.db, model
        self._width_note, self._losses = Note(f"width of {model}", 0), Note(f"losses of {model}", 0)
        self.file, self.cache = catalogue.folder / f"{model}.f16", catalogue.folder / "cache" / model
        self._width = catalogue.notes[self._width_note]
        self._derived: dict[str, Floats] = {}
        self.length = int(self._db.value("SELECT count(*) FROM vectors WHERE model = ?", model))
        if (whole := _whole_rows(self.file, self._width * _STORED.itemsize)) < self.length:
            self._forget(whole)  # the file was cut short or deleted, so embed those again

    @property
    def identity(self) -> str:
        """While this holds, so does the meaning of every row number."""
        return f"{self.model} {self.catalogue.notes[self._losses]}"

    def _forget(self, first: int) -> None:
        if not self._db.is_writable:
            raise DamagedStateError(f"{self.file}: damaged. `rics run` indexes again.")
        self._db.execute("DELETE FROM vectors WHERE model = ? AND row >= ?", (self.model, first))
        self.catalogue.notes[self._losses] += 1
        self._derived.clear()
        for file in self.cache.glob("*"):
            file.unlink()
        self.catalogue.commit()
        self.length = first

    def row_of(self, content: bytes) -> int:
        """-1 if it has no vector."""
        row = self._db.value("SELECT row FROM vectors WHERE model = ? AND content = ?", self.model, content)
        return -1 if row is None else int(row)

    def rows_of(self, shots: Ledger) -> Ints:
        return np.array([self.row_of(lead_content(files)) for files in shots.files], int)

    def rows_for(self, other: "FeatureMatrix") -> Ints:
        """For each row of the other matrix, ours for the same content, or -1."""
        query = """SELECT group_concat(theirs.row), group_concat(ours.row) FROM vectors ours
            CROSS JOIN vectors theirs ON theirs.model = ? AND theirs.content = ours.content WHERE ours.model = ?"""
        rows, found = np.full(other.length, -1), self._db.execute(query, (other.model, self.model)).fetchone()
        theirs, ours = (np.fromstring(text or "", int, sep=",") for text in found)
        rows[theirs] = ours
        return rows

    def append(self, vectors: Mapping[bytes, Floats]) -> None:
        """Rows are on disk before the catalogue names them. After a kill, unnamed ones are overwritten."""
        new = {content: vector for content, vector in vectors.items() if self.row_of(content) < 0}
        if not new:
            return
        block = np.array(list(new.values()), _STORED)
        _write_from(self.file, self.length, block)
        self._width = self.catalogue.notes[self._width_note] = block.shape[1]
        for row, content in enumerate(new, self.length):
            self._db.put("vectors", self.model, content, row)
        self.length += len(new)
        self._derived.clear()

    def vectors(self, rows: Ints) -> Rows:
        return Rows(_mapped(self.file, _STORED, self.length, self._width), rows, self._derive)

    def _derive(self, name: str, function: RowFunction) -> Floats:
        """The outcome is kept in a file that grows with the matrix. It replaces any other of its kind."""
        if name in self._derived:
            return self._derived[name]

        def checked(block: Floats) -> Floats:
            with np.errstate(all="ignore"):
                if not (np.abs(np.vecdot(block, block) - 1) < 0.1).all():
                    self._forget(0)
                    raise DamagedStateError(f"{self.file}: damaged.")
            return function(block)

        file, vectors = self.cache / name, self.vectors(np.arange(self.length))
        first = checked(vectors[:1])
        done = min(self.length, _whole_rows(file, first.nbytes))
        # Each use maps it anew, since Windows neither deletes nor cuts a file that is mapped.
        first_rows = partial(_mapped, file, first.dtype, width=first.shape[1])
        spots = np.unique(np.linspace(0, done - 1, min(done, _SPOT_CHECKS)).astype(int))
        if done and not np.allclose(widen(first_rows(done)[spots]), widen(checked(vectors[spots])), atol=0.01):
            done = 0
        if done < self.length:
            rest = per_row(self.vectors(np.arange(done, self.length)), checked)
            if not self._db.is_writable:
                return self._derived.setdefault(name, np.concatenate([first_rows(done), rest]))
            self.cache.mkdir(parents=True, exist_ok=True)
            for other in () if done else self.cache.glob(f"{name.partition('-')[0]}-*"):
                with contextlib.suppress(PermissionError):  # a reader has mapped it
                    other.unlink()
            _write_from(file, done, rest)
        return self._derived.setdefault(name, first_rows(self.length))


def _whole_rows(file: Path, row_bytes: int) -> int:
    return file.stat().st_size // row_bytes if row_bytes and file.exists() else 0


def _mapped(file: Path, kind: np.dtype[np.floating], length: int, width: int) -> Floats:
    return np.asarray(np.memmap(file, kind, "r", shape=(length, width))) if length else np.empty((0, width), kind)


def _write_from(file: Path, row: int, block: Floats) -> None:
    with open(file, "ab") as stream:
        if stream.tell() != (start := row * block[0].nbytes):  # Windows cuts no file that is mapped
            stream.truncate(start)
        stream.write(block.data)
        stream.flush()
        os.fsync(stream.fileno())
