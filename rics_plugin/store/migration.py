"""Brings a catalogue of an earlier format up to date, without reading or embedding any photo again."""

import math
import os
import sqlite3
from collections import defaultdict
from itertools import groupby, product

from rics_plugin.core.holdings import Kind, holding, pack_holdings
from rics_plugin.core.marks import Marks, highest, marks_from_json
from rics_plugin.core.worth import holdings_of
from rics_plugin.library.scan import RAW_SUFFIXES, split_suffix
from rics_plugin.library.xmp.packet import Packet
from rics_plugin.library.xmp.seed import read_seed
from rics_plugin.store.catalogue import PATH_TABLES, Catalogue, create_tables, stored_family
from rics_plugin.store.claims import load_claims, save_claims
from rics_plugin.store.ledger import Entry, Ledger, Reason, load_part, pack, save_part, shot_id, unpack


def migrate(catalogue: Catalogue, db: sqlite3.Connection, version: int) -> None:
    """The next pass finds no register, so it looks at every shot, fills in the other columns and decides again."""
    _add_families(db)
    _read_seeds(catalogue, db)
    _note_missed_marks(db)
    if version == 1:
        _verdicts_to_ledgers(catalogue, db)
    _fill_ledgers(catalogue)
    save_claims(catalogue, load_claims(catalogue))  # they are worked out from the register
    db.execute("DELETE FROM notes WHERE name IN ('register', 'digikam state')")
    db.execute("DELETE FROM blobs WHERE name LIKE 'digests of %' OR name = 'unsettled'")
    for name in ("basis", "draft basis"):
        if basis := catalogue.note(name):
            catalogue.put_note(name, basis | {"inputs": ""})


def _add_families(db: sqlite3.Connection) -> None:
    db.create_function("stored_family", 1, stored_family)
    for table in PATH_TABLES:
        db.execute(f"ALTER TABLE {table} RENAME TO former_{table}")
    create_tables(db)
    for table in PATH_TABLES:
        unshown = [Marks().to_json()] * (table == "synced")
        if table != "sidecars":  # they say more than was read of them
            columns = f"*, {'?, ' * len(unshown)}stored_family(path)"
            db.execute(f"INSERT INTO {table} SELECT {columns} FROM former_{table}", unshown)
        db.execute(f"DROP TABLE former_{table}")
    db.execute("UPDATE yaml_sidecars SET size = -1")  # read again too, but they show that the folder was in use


def _read_seeds(catalogue: Catalogue, db: sqlite3.Connection) -> None:
    """A seed lacks the edits inside a DNG, so the file's content stands for them."""
    for content, old in db.execute("SELECT content, marks FROM facts").fetchall():
        seed, edits = catalogue.seed(content), [holding(Kind.EDIT, content)] * marks_from_json(old).edited
        taken, marks = read_seed(Packet(seed.xmp), seed.exif, frozenset(edits))
        db.execute("UPDATE facts SET taken = ?, marks = ? WHERE content = ?", (taken, marks.to_json(), content))


def _note_missed_marks(db: sqlite3.Connection) -> None:
    """Marks that a picture gained were not carried into its sidecar if it was renamed before the next pass."""
    looks = defaultdict[object, dict[bytes, Marks]](dict)
    for content, marks, *look in db.execute(
        "SELECT content, marks, pixels, brightness, clarity FROM facts WHERE pixels"
    ):
        looks[tuple(look)][content] = marks_from_json(marks)
    gained = {}
    for states in looks.values():
        distinct = {marks.beyond(Marks()) for marks in states.values()}
        for content, marks in states.items() if len(distinct) > 1 else ():
            gained[content] = highest(map(marks.beyond, distinct)).to_json()
    rows = db.execute("SELECT content, root, path FROM synced").fetchall()
    updates = ((gained[content], *key) for content, *key in rows if content in gained)
    db.executemany("UPDATE synced SET unshown = ? WHERE root = ? AND path = ?", updates)


def _fill_ledgers(catalogue: Catalogue) -> None:
    """Also for the shots that were moved away, which no pass will look at again."""
    for (folder, root), draft in product(catalogue.known_roots().items(), (False, True)):
        prefix = os.path.join(folder, "")
        if not len(ledger := load_part(catalogue, root, prefix, draft)):
            continue
        entries = []
        for files, rating, pick in zip(ledger.files, ledger.rating.tolist(), ledger.pick.tolist(), strict=True):
            facts = [catalogue.facts(content) for _, content in unpack(files)]
            marks = highest(own.marks for own in facts if own.pixels)
            holds = pack_holdings(holdings_of(highest([marks, Marks(rating, pick)]), marks))
            entries.append(Entry.of(files, 0, facts[0])._replace(holds=holds))
        found = Ledger.of(entries)
        columns = {name: found.columns[name] for name in ("taken", "family", "stem", "named_edit", "holds")}
        save_part(catalogue, root, prefix, Ledger(ledger.columns | columns), draft)


def _verdicts_to_ledgers(catalogue: Catalogue, db: sqlite3.Connection) -> None:
    """Format 1 had a row for each file."""
    prefixes = {number: os.path.join(folder, "") for folder, number in catalogue.known_roots().items()}
    catalogue.put_note("RAW sizes of format 1", _raw_sizes(db))
    for draft in (False, True):
        shots, ids, parts = [], {}, defaultdict(list)
        rows = db.execute("SELECT * FROM verdicts WHERE draft = ? ORDER BY gone DESC, rowid", (draft,))
        for _, group in groupby(rows, lambda row: row[3]):
            members = list(group)
            files = pack((prefixes[row[0]] + os.fsdecode(row[1]), row[4]) for row in members)
            ids[members[0][:2]] = shot_id(files)  # of two shots with one path, the one that is present comes last
            shots.append((files, members[0]))
        for files, (root, _, _, _, content, size, decision, reason, *stand_in, similarity, gone) in shots:
            entry = Entry.of(files, size, catalogue.facts(content))._replace(
                kept=decision == "keep",
                reason=Reason[reason.upper()],
                stand_in=ids.get(tuple(stand_in), 0),
                similarity=math.nan if similarity is None else similarity,
                gone=bool(gone),
            )
            parts[root].append(entry)
        for root, entries in parts.items():
            entries.sort(key=lambda entry: (entry.gone, entry.files))
            save_part(catalogue, root, prefixes[root], Ledger.of(entries), draft)
    db.execute("DROP TABLE verdicts")


def _raw_sizes(db: sqlite3.Connection) -> list[int]:
    """Those that were moved away have only the size of their shot, which is theirs if they were alone in it."""
    rows = db.execute("SELECT path, size FROM files UNION SELECT path, size FROM verdicts WHERE gone")
    return sorted({size for path, size in rows if split_suffix(os.fsdecode(path))[1] in RAW_SUFFIXES})
