"""Brings a catalogue of format 1 to format 2, which holds the decisions by column."""

import math
import os
import sqlite3
from collections import defaultdict
from itertools import groupby

from rics_plugin.library.scan import RAW_SUFFIXES, split_suffix
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.ledger import Entry, Ledger, Reason, pack, save_part, shot_id


def to_format_2(catalogue: Catalogue, db: sqlite3.Connection) -> None:
    """The next pass finds no register, so it looks at every shot and fills in the other columns."""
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
