"""Copies what one state knows of a folder into another. Doing it twice changes nothing."""

import os
import sqlite3
from collections.abc import Iterable
from typing import Any

import numpy as np

from rics_plugin.core.arrays import in_blocks
from rics_plugin.store.catalogue import PATH_TABLES, Catalogue, stored_family
from rics_plugin.store.decisions import load_basis, save_basis
from rics_plugin.store.ledger import Ledger, lead_content, load_part
from rics_plugin.store.matrix import FeatureMatrix
from rics_plugin.store.owners import Shared

_NOT_BY_CONTENT = ("notes", "roots", "blobs", "vectors", *PATH_TABLES)
_RAW_SIZES = "RAW sizes of format 1"
_VECTORS_AT_ONCE = 10_000


def copy_index(source: Catalogue, target: Catalogue, folder: Shared, matrix: FeatureMatrix) -> None:
    """Saves reading and embedding the photos again."""
    _copy_by_path(source, target, folder, ["files"])
    if source is target:
        return
    contents: Iterable[bytes]
    if folder.root == folder.theirs:  # all, for the photos that were moved away and the sidecars' earlier seeds
        contents = [content for (content,) in source.connection.execute("SELECT content FROM facts")]
    else:
        contents = {content for (content,) in _rows_in(source, folder, "files", ["content"]) if content}
    for table, columns in _tables(source).items():
        if table not in _NOT_BY_CONTENT:
            query = f"SELECT {', '.join(columns)} FROM {table}"
            if "content" in columns:
                query += " WHERE content = ?"
                rows: Iterable[Any] = (row for own in contents for row in source.connection.execute(query, (own,)))
            else:
                rows = source.connection.execute(query)
            _insert(target.connection, table, columns, rows)
    target.put_note(_RAW_SIZES, sorted({*target.note(_RAW_SIZES, ()), *source.note(_RAW_SIZES, ())}))
    theirs = FeatureMatrix(source, matrix.model)
    lacking = [(own, row) for own in contents if matrix.row_of(own) < 0 <= (row := theirs.row_of(own))]
    for block in in_blocks(len(lacking), _VECTORS_AT_ONCE):
        names, places = zip(*lacking[block], strict=True)
        matrix.append(dict(zip(names, theirs.vectors(np.array(places))[:], strict=True)))


def copy_tagging(source: Catalogue, target: Catalogue, folder: Shared, matrix: FeatureMatrix) -> None:
    """Besides the index, what the sidecars were last brought in line with, and what a server was told."""
    copy_index(source, target, folder, matrix)
    _copy_by_path(source, target, folder, PATH_TABLES)
    for name in ("digikam", "server"):
        target.put_note(name, target.note(name) or source.note(name))


def with_decisions(
    ledger: Ledger, source: Catalogue, target: Catalogue, folder: Shared, matrix: FeatureMatrix
) -> Ledger:
    """`ledger` with the decisions on a root of `source`. Where both have tagged it, only those on what has left."""
    theirs = load_part(source, source.known_roots()[folder.root], os.path.join(folder.ours, ""))
    theirs = theirs[(ledger.rows_of(theirs.id) < 0) & (theirs.gone | (not ledger.present.under(folder.ours).any()))]
    if not len(theirs):
        return ledger
    if basis := (len(ledger) and load_basis(target)) or load_basis(source):
        save_basis(target, basis._replace(inputs=""), draft=False)
    theirs = theirs.replaced(vector=[matrix.row_of(lead_content(files)) for files in theirs.files], circle=0)
    joined = Ledger.joined([ledger, theirs])
    joined = joined[np.argsort(joined.files, kind="stable")]
    return joined[np.argsort(joined.gone, kind="stable")]


def _tables(catalogue: Catalogue) -> dict[str, list[str]]:
    db = catalogue.connection
    names = [name for (name,) in db.execute("SELECT name FROM sqlite_master WHERE type = 'table'")]
    return {name: [column[1] for column in db.execute(f"PRAGMA table_info({name})")] for name in names}


def _inside(root: str, folder: str) -> bytes:
    """What the stored paths of the folder's files begin with."""
    return os.fsencode(os.path.join(folder, "").removeprefix(os.path.join(root, "")))


def _rows_in(source: Catalogue, folder: Shared, table: str, columns: list[str]) -> list[Any]:
    start = _inside(folder.root, folder.theirs)
    query = f"SELECT {', '.join(columns)} FROM {table} WHERE root = ? AND path BETWEEN ? AND ?"
    return source.connection.execute(query, (source.known_roots()[folder.root], start, start + b"\xff" * 8)).fetchall()


def _copy_by_path(source: Catalogue, target: Catalogue, folder: Shared, tables: Iterable[str]) -> None:
    number, prefix = next(own for own in target.prefixes.items() if os.path.join(folder.ours, "").startswith(own[1]))
    old, new, layout = _inside(folder.root, folder.theirs), _inside(prefix, folder.ours), _tables(source)
    for table in tables:
        values = [column for column in layout[table] if column not in ("root", "path", "family")]
        rows = _rows_in(source, folder, table, ["path", *values])
        moved = ((number, (own := new + path[len(old) :]), stored_family(own), *rest) for path, *rest in rows)
        _insert(target.connection, table, ["root", "path", "family", *values], moved)


def _insert(db: sqlite3.Connection, table: str, columns: list[str], rows: Iterable[Any]) -> None:
    db.executemany(
        f"INSERT OR IGNORE INTO {table} ({', '.join(columns)}) VALUES ({','.join('?' * len(columns))})", rows
    )
