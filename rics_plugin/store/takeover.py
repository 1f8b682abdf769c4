"""Makes a pass the one owner of its photos: it takes over the libraries inside its folders, with all they know."""

import contextlib
import logging
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rics_plugin.config import Settings
from rics_plugin.core.arrays import in_blocks
from rics_plugin.core.errors import RicsError
from rics_plugin.store.catalogue import FORMAT_VERSION, HOST_DATABASES, HOST_SERVER, RAW_SIZES_OF_FORMAT_1, Catalogue
from rics_plugin.store.claims import claims_without, load_claims, save_claims
from rics_plugin.store.decisions import DecisionStore
from rics_plugin.store.ledger import Ledger
from rics_plugin.store.matrix import FeatureMatrix
from rics_plugin.store.owners import Overlaps, Shared, states_locked
from rics_plugin.store.passes import PassLog
from rics_plugin.store.register import Register
from rics_plugin.store.repositories import stored_family
from rics_plugin.store.state import editing, glancing, reading

log = logging.getLogger(__name__)
Opener = Callable[[Path], contextlib.AbstractContextManager[Catalogue | None]]
_VECTORS_AT_ONCE = 10_000


class Past(NamedTuple):
    ledger: Ledger  # the decisions in force, with those of the inner libraries
    inherited: set[str]  # the families that only those have


@dataclass(frozen=True)
class Owner:
    catalogue: Catalogue
    matrix: FeatureMatrix
    settings: Settings

    def borrow_index(self) -> bool:
        """Returns whether there are inner libraries. What cannot be had from another state is indexed again."""
        overlaps = Overlaps(self.settings, self.catalogue.folder)
        for folder in overlaps.indexed:
            # Migrating a state waits for its pass, and that of an outer library may be waiting for ours.
            opener = glancing if folder.ours in overlaps.ours.roots else reading
            with contextlib.suppress(RicsError), opened(folder.state, self.catalogue, opener) as source:
                if source and source.format == FORMAT_VERSION:
                    copy_index(source, self.catalogue, folder, self.matrix)
            self.catalogue.commit()
        return bool(overlaps.inner)

    def look_over(self, before: Ledger) -> Past:
        """Leaves the inner libraries as they are."""
        with states_locked(self.catalogue.folder):
            inner, ledger = Overlaps(self.settings, self.catalogue.folder).inner, before
        for folder in inner:
            with opened(folder.state, self.catalogue, reading) as source:
                ledger = with_decisions(ledger, source, folder, self.matrix) if source else ledger
        return _past(before, ledger)

    def take_over(self, before: Ledger, is_folder_named: bool) -> Past:
        """The claim comes first, so that after a kill they refuse to tag, and the next pass goes on from here."""
        catalogue, ledger = self.catalogue, before
        with states_locked(catalogue.folder):
            (overlaps := Overlaps(self.settings, catalogue.folder)).refuse_if_owned(is_folder_named)
            save_claims(catalogue, [*claims_without(catalogue, self.settings.roots), overlaps.ours])
            catalogue.commit()
        for folder in overlaps.inner:
            with opened(folder.state, catalogue, editing) as source:
                assert source
                ledger = with_decisions(ledger, source, folder, self.matrix)
                copy_tagging(source, catalogue, folder, self.matrix)
                DecisionStore(catalogue).save_ledger(ledger)
                Register(catalogue).save_circumstances(None)
                catalogue.commit()
                release(source, [folder.root])
                _announce(folder.ours, PassLog(source).settings(), self.settings)
        return _past(before, ledger)


def _past(before: Ledger, ledger: Ledger) -> Past:
    return Past(ledger, set() if ledger is before else ledger.families(~ledger.gone) - before.families(~before.gone))


def _announce(folder: str, theirs: Settings | None, ours: Settings) -> None:
    log.info("%s was a library of its own, and is now part of this one.", folder)
    for name in ("always_keep", "exclude") if theirs else ():
        if getattr(theirs, name) not in (getattr(ours, name), getattr(Settings(), name)):
            log.warning("Its %s no longer counts. Copy what you still want of it into this library's config.", name)


def release(catalogue: Catalogue, roots: list[str], server_knows: bool = True) -> None:
    """The state no longer tags these folders, and forgets what it wrote there. Its index stays."""
    save_claims(catalogue, claims_without(catalogue, roots))
    catalogue.synced.forget_roots(roots)
    catalogue.folder_sidecars.forget_roots(roots)
    catalogue.told.forget_roots(roots if server_knows else ())
    if not load_claims(catalogue):
        PassLog(catalogue).save_report(None)
    Register(catalogue).save_circumstances(None)
    catalogue.commit()


@contextlib.contextmanager
def opened(state: Path, ours: Catalogue, opener: Opener) -> Iterator[Catalogue | None]:
    """With a state_dir, the other library may share our state."""
    with contextlib.nullcontext(ours) if state == ours.folder.resolve() else opener(state) as catalogue:
        yield catalogue


def copy_index(source: Catalogue, target: Catalogue, folder: Shared, matrix: FeatureMatrix) -> None:
    """Saves reading and embedding the photos again."""
    _copy_by_path(source, target, folder, ["files"])
    if source is target:
        return
    contents: Iterable[bytes]
    if folder.root == folder.theirs:  # all, for the photos that were moved away and the sidecars' earlier seeds
        contents = [content for (content,) in source.db.execute("SELECT content FROM facts")]
    else:
        contents = {content for (content,) in _rows_in(source, folder, "files", ["content"]) if content}
    for table in ("facts", "seeds", "measurements"):
        query = f"SELECT * FROM {table} WHERE content = ?"
        rows = (row for own in contents for row in source.db.execute(query, (own,)))
        _insert(target, table, source.db.columns(table), rows)
    sizes = {*target.notes[RAW_SIZES_OF_FORMAT_1], *source.notes[RAW_SIZES_OF_FORMAT_1]}
    target.notes[RAW_SIZES_OF_FORMAT_1] = sorted(sizes)
    theirs = FeatureMatrix(source, matrix.model)
    lacking = [(own, row) for own in contents if matrix.row_of(own) < 0 <= (row := theirs.row_of(own))]
    for block in in_blocks(len(lacking), _VECTORS_AT_ONCE):
        names, places = zip(*lacking[block], strict=True)
        matrix.append(dict(zip(names, theirs.vectors(np.array(places))[:], strict=True)))


def copy_tagging(source: Catalogue, target: Catalogue, folder: Shared, matrix: FeatureMatrix) -> None:
    """Besides the index, what the sidecars were last brought in line with, and what a server was told."""
    copy_index(source, target, folder, matrix)
    _copy_by_path(source, target, folder, [table.name for table in source.path_tables])
    target.notes[HOST_DATABASES] = {**source.notes[HOST_DATABASES], **target.notes[HOST_DATABASES]}
    target.notes[HOST_SERVER] = target.notes[HOST_SERVER] or source.notes[HOST_SERVER]


def with_decisions(ledger: Ledger, source: Catalogue, folder: Shared, matrix: FeatureMatrix) -> Ledger:
    """`ledger` with the decisions on a root of `source`. Where both have tagged it, only those on what has left."""
    ours, inner = DecisionStore(matrix.catalogue), DecisionStore(source)
    theirs = inner.part(source.roots.known()[folder.root], os.path.join(folder.ours, ""))
    is_new = ~np.isin(theirs.fingerprint, ledger.fingerprint)
    theirs = theirs[is_new & (theirs.gone | (not ledger.present.under(folder.ours).any()))]
    if not len(theirs):
        return ledger
    if choice := (len(ledger) and ours.choice()) or inner.choice():
        ours.save_choice(choice._replace(inputs=""))
    theirs = replace(theirs, vector=matrix.rows_of(theirs), cluster_hash=np.zeros(len(theirs), int))
    joined = Ledger.joined([ledger, theirs]).by_path()
    return joined[np.argsort(joined.gone, kind="stable")]


def _inside(root: str, folder: str) -> bytes:
    """What the stored paths of the folder's files begin with."""
    return os.fsencode(os.path.join(folder, "").removeprefix(os.path.join(root, "")))


def _rows_in(source: Catalogue, folder: Shared, table: str, columns: list[str]) -> list[Any]:
    start = _inside(folder.root, folder.theirs)
    query = f"SELECT {', '.join(columns)} FROM {table} WHERE root = ? AND path BETWEEN ? AND ?"
    return source.db.execute(query, (source.roots.known()[folder.root], start, start + b"\xff" * 8)).fetchall()


def _copy_by_path(source: Catalogue, target: Catalogue, folder: Shared, tables: Iterable[str]) -> None:
    ours = os.path.join(folder.ours, "")
    number, prefix = next(own for own in target.roots.prefixes.items() if ours.startswith(own[1]))
    old, new = _inside(folder.root, folder.theirs), _inside(prefix, folder.ours)
    for table in tables:
        values = source.db.columns(table)[2:-1]
        rows = _rows_in(source, folder, table, ["path", *values])
        moved = ((number, (own := new + path[len(old) :]), stored_family(own), *rest) for path, *rest in rows)
        _insert(target, table, ["root", "path", "family", *values], moved)


def _insert(target: Catalogue, table: str, columns: list[str], rows: Iterable[Any]) -> None:
    query = f"INSERT OR IGNORE INTO {table} ({', '.join(columns)}) VALUES ({','.join('?' * len(columns))})"
    target.db.sqlite.executemany(query, rows)
