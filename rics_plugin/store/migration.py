"""Brings a catalogue of an earlier format up to date, without reading or embedding any photo again."""

import json
import math
import os
import re
import struct
from collections import defaultdict
from dataclasses import replace
from itertools import groupby, product
from typing import Any
from urllib.parse import unquote

from rics_plugin.core.marks import Kind, Marks, highest, holding, holdings_of, marks_from_json, pack_holdings
from rics_plugin.library.index import Files
from rics_plugin.library.scan import is_raw
from rics_plugin.library.xmp.opinion import read_marks
from rics_plugin.library.xmp.packet import Packet
from rics_plugin.library.xmp.seed import read_seed
from rics_plugin.store.arrays import load_arrays, save_arrays
from rics_plugin.store.catalogue import FORMAT_VERSION, RAW_SIZES_OF_FORMAT_1, Catalogue
from rics_plugin.store.claims import load_claims, save_claims
from rics_plugin.store.decisions import DecisionStore
from rics_plugin.store.ledger import Entry, Ledger, Reason, fingerprint_of, unpack
from rics_plugin.store.passes import PassLog, Slot
from rics_plugin.store.records import ChoiceSummary
from rics_plugin.store.repositories import Connection, stored_family

_HEAD_IN_TASTE = re.compile(r"(?<=\)\]) [0-9a-f]{16}\b")
_RENAMED_COLUMNS = {"circle": "cluster_hash", "whole": "bundle", "edge": "won_by", "extra": "holds_more"}
# A comparison's key ended in two bytes for its kind and version. Those of earlier versions are of no more use.
_COMPARISON_KINDS = """VALUES ('0200', 1, 'comparison', 2), ('0201', 1, 'close comparison', 2),
    ('0101', 0, 'examination', 1), ('0201', 0, 'overlay', 1), ('0301', 0, 'people', 1)"""
_TO_MEASUREMENTS = f"""INSERT INTO facts
    SELECT content, pixels, origin, taken, exposure_bias, duration, bracketed, marks FROM former_facts;
INSERT INTO seeds SELECT content, seed, exif FROM details;
INSERT INTO measurements SELECT content, x'', 'glance', 1, packed(brightness, clarity) FROM former_facts WHERE pixels;
INSERT INTO measurements SELECT content, x'', 'sketch', 1, sketch FROM details WHERE length(sketch);
INSERT INTO measurements SELECT content, x'', 'sharpness', version, maps FROM inspections;
INSERT INTO measurements SELECT content, x'', 'fine sketch', version, fine_sketch FROM inspections;
WITH kinds (ending, of_sketches, name, version) AS ({_COMPARISON_KINDS})
    INSERT INTO measurements SELECT substr(pair, 1, 16), substr(pair, 17, length(pair) - 18), name, version, outcome
    FROM comparisons JOIN kinds ON hex(substr(pair, -2)) = ending AND (length(pair) = 34) = of_sketches;
UPDATE notes SET name = 'host database' WHERE name = 'digikam';
UPDATE notes SET name = 'host server' WHERE name = 'server';
UPDATE notes SET name = 'sidecar folder' WHERE name = 'yaml folder';
DELETE FROM blobs WHERE name IN ('digests of files', 'digests of digikam', 'digests of favourites', 'unsettled');
DROP TABLE details; DROP TABLE inspections; DROP TABLE comparisons"""
_TO_SEVERAL_HOSTS = """UPDATE notes SET name = 'host databases',
    json = iif(json = 'null', '{}', '{"digikam": ' || json || '}') WHERE name = 'host database';
DELETE FROM notes WHERE name IN ('register', 'digikam state')"""
# What stands in each column that a table by path once lacked.
_ADDED_COLUMNS = {
    "family": "stored_family(path)",
    "unshown": f"'{Marks().to_json()}'",
    "carried": """iif(host IS NULL, '{}', '{"digikam": ' || host || '}')""",
    "form": "''",
    "is_ours": "0",
    "marks": f"'{Marks(pick=1).to_json()}'",  # of a server's favourites
}


def bring_up_to_date(catalogue: Catalogue) -> None:
    """In one transaction. The next pass finds no register, so it looks at every shot and decides again."""
    db, version = catalogue.db, catalogue.format
    db.execute("BEGIN IMMEDIATE")
    if not version:
        catalogue.create_tables()
    if 0 < version < 5:
        save_claims(catalogue, load_claims(catalogue))  # up to format 2 they follow from the register
        if version < 4:
            db.execute("ALTER TABLE facts RENAME TO former_facts")
        _rebuild_path_tables(catalogue, version)
        if version < 4:
            _from_format_3(catalogue, version)
        for statement in _TO_SEVERAL_HOSTS.split(";"):
            db.execute(statement)
        _read_faces(catalogue)
    _from_format_5(db)
    _note_favours(catalogue)
    db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    catalogue.commit()
    db.execute("VACUUM")  # or the dropped tables would keep their room


def _from_format_5(db: Connection) -> None:
    """A taste named its head, which has been fitted again. That is no change of taste, and must not rank afresh."""
    db.execute("DELETE FROM notes WHERE name GLOB 'phrases by *' OR name = 'register'")
    query = "SELECT name, json FROM notes WHERE name IN ('basis', 'draft basis', 'last pass', 'last dry run')"
    for name, text in db.execute(query).fetchall():
        stored = json.loads(text)
        stored |= {key: _HEAD_IN_TASTE.sub("", stored[key]) for key in ("taste", "rehearses") if key in stored}
        for interest in stored.get("interests", ()):
            interest |= {"unsure": 0, "unsure_keep": 0, "people": []}
        db.put("notes", name, json.dumps(stored))


def _note_favours(catalogue: Catalogue) -> None:
    """They are part of the popularity, and without interests all of it. Ranks need them before the next pass."""
    for (folder, root), slot in product(catalogue.roots.known().items(), Slot):
        store, prefix = DecisionStore(catalogue, slot), os.path.join(folder, "")
        if (choice := store.choice()) and not choice.interests and len(part := store.part(root, prefix)):
            store.save_part(root, prefix, replace(part, favour=part.popularity.astype(float).round(6)))


def _rebuild_path_tables(catalogue: Catalogue, version: int) -> None:
    db = catalogue.db
    renamed = {"server_marks": "favourites"} | ({"folder_sidecars": "yaml_sidecars"} if version < 4 else {})
    db.sqlite.create_function("stored_family", 1, stored_family)
    names = [table.name for table in catalogue.path_tables]
    for name in names:
        db.execute(f"DROP INDEX IF EXISTS {renamed.get(name, name)}_by_family")
        db.execute(f"ALTER TABLE {renamed.get(name, name)} RENAME TO former_{name}")
    catalogue.create_tables()
    for name in names:
        had = db.columns(f"former_{name}")
        columns = ", ".join(own if own in had else _ADDED_COLUMNS[own] for own in db.columns(name))
        db.execute(f"INSERT INTO {name} SELECT {columns} FROM former_{name}")
        db.execute(f"DROP TABLE former_{name}")
    # They say more than was read of them. The rows stay, to show where each lay.
    db.execute("UPDATE sidecars SET ctime_ns = -1")
    if version < 3:
        db.execute("UPDATE folder_sidecars SET ctime_ns = -1")


def _from_format_3(catalogue: Catalogue, version: int) -> None:
    """Or from an earlier one."""
    db = catalogue.db
    db.sqlite.create_function("packed", 2, lambda *values: struct.pack("<dd", *values))
    for statement in _TO_MEASUREMENTS.split(";"):
        db.execute(statement)
    _rename_columns(catalogue)
    if version < 3:
        read_seeds(catalogue)
        note_missed_marks(db)
        if version == 1:
            verdicts_to_ledgers(catalogue)
        fill_ledgers(catalogue)
    db.execute("DROP TABLE former_facts")


def _read_faces(catalogue: Catalogue) -> None:
    for content, text in catalogue.db.execute("SELECT content, marks FROM facts").fetchall():
        if (marks := marks_from_json(text)).names:
            faces = read_marks(Packet(catalogue.descriptions.seed(content).xmp)).faces
            query = "UPDATE facts SET marks = ? WHERE content = ?"
            catalogue.db.execute(query, (marks._replace(faces=faces).to_json(), content))


def _rename_columns(catalogue: Catalogue) -> None:
    """What was a shot's id is now its fingerprint as well."""
    query = "SELECT name FROM blobs WHERE name GLOB 'ledger [0-9]*' OR name GLOB 'draft [0-9]*'"
    for (name,) in catalogue.db.execute(query).fetchall():
        stored = {_RENAMED_COLUMNS.get(key, key): own for key, own in load_arrays(catalogue, name).items()}
        stored.pop("spared", None)
        save_arrays(catalogue, name, stored | {"fingerprint": stored["id"]})


def read_seeds(catalogue: Catalogue) -> None:
    """A seed lacks the edits inside a DNG, so the file's content stands for them."""
    db = catalogue.db
    for content, old in db.execute("SELECT content, marks FROM facts").fetchall():
        seed, edits = catalogue.descriptions.seed(content), [holding(Kind.EDIT, content)] * marks_from_json(old).edited
        taken, marks = read_seed(Packet(seed.xmp), seed.exif, frozenset(edits))
        db.execute("UPDATE facts SET taken = ?, marks = ? WHERE content = ?", (taken, marks.to_json(), content))


def note_missed_marks(db: Connection) -> None:
    """Marks that a picture gained were not carried into its sidecar if it was renamed before the next pass."""
    looks = defaultdict[object, dict[bytes, Marks]](dict)
    query = "SELECT content, new.marks, new.pixels, brightness, clarity FROM facts new"
    for content, marks, *look in db.execute(f"{query} JOIN former_facts USING (content) WHERE new.pixels"):
        looks[tuple(look)][content] = marks_from_json(marks)
    gained = {}
    for states in looks.values():
        distinct = {marks.beyond(Marks()) for marks in states.values()}
        for content, marks in states.items() if len(distinct) > 1 else ():
            gained[content] = highest(map(marks.beyond, distinct)).to_json()
    rows = db.execute("SELECT content, root, path FROM synced").fetchall()
    updates = ((gained[content], *key) for content, *key in rows if content in gained)
    db.sqlite.executemany("UPDATE synced SET unshown = ? WHERE root = ? AND path = ?", updates)


def fill_ledgers(catalogue: Catalogue) -> None:
    """Also for the shots that were moved away, which no pass will look at again."""
    for (folder, root), slot in product(catalogue.roots.known().items(), Slot):
        store, prefix, entries = DecisionStore(catalogue, slot), os.path.join(folder, ""), []
        ledger = store.part(root, prefix)
        for old in map(ledger.entry, range(len(ledger))):
            facts = [catalogue.descriptions.facts(content) for _, content in unpack(old.files)]
            marks = highest(own.marks for own in facts if own.pixels)
            holds = pack_holdings(holdings_of(highest([marks, Marks(old.rating, old.pick)]), marks))
            entries.append(replace(Entry.of(unpack(old.files), facts[0]), holds=holds))
        found = Ledger.of(entries).columns
        columns = {name: found[name] for name in ("taken", "family", "stem", "named_edit", "holds")}
        store.save_part(root, prefix, replace(ledger, **columns))


def verdicts_to_ledgers(catalogue: Catalogue) -> None:
    """Format 1 had a row for each file."""
    db = catalogue.db
    # RAWs that were moved away have only the size of their shot, which is theirs if they were alone in it.
    sizes = db.execute("SELECT path, size FROM files UNION SELECT path, size FROM verdicts WHERE gone")
    catalogue.notes[RAW_SIZES_OF_FORMAT_1] = sorted({size for path, size in sizes if is_raw(os.fsdecode(path))})
    prefixes = {number: os.path.join(folder, "") for folder, number in catalogue.roots.known().items()}
    for slot in Slot:
        shots, ids, parts, store = [], {}, defaultdict(list), DecisionStore(catalogue, slot)
        rows = db.execute("SELECT * FROM verdicts WHERE draft = ? ORDER BY gone DESC, rowid", (slot is Slot.DRY_RUN,))
        for _, group in groupby(rows, lambda row: row[3]):
            members = list(group)
            files = tuple((prefixes[row[0]] + os.fsdecode(row[1]), row[4]) for row in members)
            ids[members[0][:2]] = fingerprint_of(files)  # of two shots with one path, the one that is present is last
            shots.append((files, members[0]))
        if not shots:
            continue
        store.save_choice(choice := _explainable_choice(catalogue, slot))
        for files, (root, *verdict) in shots:
            parts[root].append(_entry(catalogue, choice, files, ids, *verdict[4:]))
        for root, entries in parts.items():
            store.save_part(root, prefixes[root], Ledger.of(sorted(entries, key=lambda own: (own.gone, own.files))))
    db.execute("DROP TABLE verdicts")


def _explainable_choice(catalogue: Catalogue, slot: Slot) -> ChoiceSummary:
    """It named the model only in the taste, and kept nothing of a dry run but its report."""
    in_force, report = DecisionStore(catalogue).choice(), PassLog(catalogue, slot).report()
    choice = in_force or ChoiceSummary(f"{catalogue.db.value('SELECT model FROM vectors')} default", "auto")
    if slot is Slot.DRY_RUN and report:
        choice = choice._replace(budget=report.budget, interests=report.interests)
        choice = choice._replace(information_retained=report.information_retained)
    model, sampler = choice.taste.split()[:2]
    return choice._replace(model=unquote(model.rpartition("-r")[0]), matrix=f"{model} 0", sampler=sampler)


def _entry(catalogue: Catalogue, choice: ChoiceSummary, files: Files, ids: dict[Any, int], *verdict: Any) -> Entry:
    size, decision, reason, *place, similarity, gone = verdict
    entry = Entry.of(files, catalogue.descriptions.facts(content := files[0][1]))
    query = """SELECT brightness, clarity, coalesce(row, -1) FROM former_facts
        LEFT JOIN vectors ON model = ?2 AND vectors.content = ?1 WHERE former_facts.content = ?1"""
    brightness, clarity, vector = catalogue.db.execute(query, (content, choice.matrix.split()[0])).fetchone()
    stand_in, pin = ids.get(tuple(place), 0), {"pinned": 1, "override": -1}.get(reason, 0)
    return replace(
        entry,
        id=entry.fingerprint,
        vector=vector,
        size=size,
        brightness=brightness,
        clarity=clarity,
        pin=pin,
        pin_cause="a mark of yours" * abs(pin),
        leader=stand_in if reason == "repeat" and stand_in else entry.fingerprint,
        kept=decision == "keep",
        reason=Reason[reason.upper()],
        stand_in=stand_in,
        similarity=math.nan if similarity is None else similarity,
        gone=bool(gone),
    )
