"""Keeps digiKam from showing a tag that is not a photo's decision.

When it first meets a file that is identical to one it knows, it shows that one's tags and reads no sidecar.
"""

from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property

import numpy as np

from rics_plugin.app.passes.gather import Shot, Survey
from rics_plugin.core.arrays import Ints
from rics_plugin.core.marks import DECISION_TAGS, Decision
from rics_plugin.hosts.digikam.database import Database
from rics_plugin.library.families import family_of
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.ledger import Ledger, Reason, unpack
from rics_plugin.store.register import load_digests, save_digests

_MEMORY, _SETUP_NOTE = "stale tags", "setup at the last mending"
_CAN_GO = {DECISION_TAGS["archive"]}


class _Mending(IntEnum):
    """The numbers are stored."""

    TRIED = 1  # the sidecar was written again, and digiKam has yet to scan it
    FAILED = 2


def stale_in_digikam(host: Database, ledger: Ledger) -> set[str]:
    """The photos on which it shows a tag of ours that is not their decision."""
    wanted = ledger.decisions_by_file()
    shown = host.our_tags()
    return {path for path, own in wanted.items() if shown.get(path, set()) - {DECISION_TAGS[own]}}


class Mender:
    """Has a sidecar that is right written once more, where digiKam has scanned it and still shows something else."""

    def __init__(self, catalogue: Catalogue, families: set[str], resync: bool) -> None:
        self._catalogue, self._resync = catalogue, resync
        self._before = load_digests(catalogue, _MEMORY)
        self._now = {path: own for path, own in self._before.items() if family_of(path) not in families}
        self._setup = self._setup_before = catalogue.note(_SETUP_NOTE)

    def due(self, host: Database, survey: Survey, right: list[tuple[Shot, Decision]]) -> Iterator[str]:
        """From the shots whose sidecars need no change."""
        paths = [path for shot, _ in right for path, _ in shot.files]
        shown, setup = host.our_tags(paths), host.setup
        self._setup = ascii(setup)
        remembered = {} if self._resync or self._setup != self._setup_before else self._before
        wrong = {
            path: shot
            for shot, decision in right
            for path, _ in shot.files
            if path in shown and shown[path] != {DECISION_TAGS[decision]} and (shot.tagged or shown[path] >= _CAN_GO)
        }
        for path, record in host.records(wrong).items():
            stamps = filter(None, (survey.stamp(path), survey.index.scan.sidecars.get(survey.names.main(path))))
            is_scanned = record.scanned_at(max(stamp.mtime_ns for stamp in stamps))
            is_futile = False in (setup.reads_sidecars, setup.rescans) or path in remembered
            if shown[path] if self._resync else is_scanned and not is_futile:
                yield path
            elif is_futile and (is_scanned or setup.reads_sidecars is False):
                self._now[path] = _Mending.FAILED
            elif path in remembered:
                self._now[path] = remembered[path]

    def tried(self, paths: set[str]) -> None:
        self._now |= dict.fromkeys(paths, _Mending.TRIED)

    def save(self) -> None:
        if self._now != self._before or self._setup != self._setup_before:
            save_digests(self._catalogue, _MEMORY, self._now)
            self._catalogue.put_note(_SETUP_NOTE, self._setup)

    def notes(self) -> list[str]:
        if not (failed := [path for path, own in self._now.items() if own == _Mending.FAILED]):
            return []
        return [
            f"digiKam shows a stale tag or none on {len(failed):,} files, such as {min(failed)}, and its settings keep "
            "rics from mending that. It must read sidecars, rescan modified files, and clean up as it does so (digiKam "
            "8: write tags to the metadata). See `rics doctor`. Until then, go by `rics list`, not by its filter."
        ]


class Copies:
    """Holds back a copy's archive tag while digiKam could show that tag on its keeper as well."""

    def __init__(self, ledger: Ledger) -> None:
        self._shots, self._waiting = ledger.present, dict[int, str]()  # the keeper's file, by the copy's row

    @cached_property
    def _named(self) -> Ints:
        shots = self._shots
        return np.column_stack([shots.rows_of(ids) for ids in (shots.stand_in, shots.leader, shots.related)])

    def waiting(self, host: Database, shots: list[Shot], rows: list[int]) -> set[int]:
        """Those of these rows that must not show the tag yet."""
        relied_on = [
            (row, shot, *file)
            for shot, row in zip(shots, rows, strict=True)
            if row >= 0 and not self._shots.kept[row]
            for file in self._relied_on(row, shot)
        ]
        shown = host.our_tags({path for _, _, path, _ in relied_on})
        found = {
            row: path
            for row, shot, path, is_identical in relied_on
            if (is_identical and path not in shown) or (shown.get(path) == _CAN_GO and shot.tagged != "archive")
        }
        self._waiting |= found
        return set(found)

    def _relied_on(self, row: int, shot: Shot) -> Iterator[tuple[str, bool]]:
        """Its keepers' files, and whether it has an identical one."""
        contents = {content for _, content in shot.files}
        for keeper in set(self._named[row].tolist()) - {-1}:
            for place, (path, content) in enumerate(
                unpack(self._shots.files[keeper]) if self._shots.kept[keeper] else ()
            ):
                if content in contents or (not place and self._shots.reason[row] == Reason.REPEAT):
                    yield path, content in contents

    def notes(self) -> list[str]:
        if not self._waiting:
            return []
        return [
            f"{len(self._waiting):,} copies wait for their archive tag until digiKam shows the photo that stays, "
            f"such as {min(self._waiting.values())}, or its filter could select every copy. Use Tools > Scan for new "
            "Items, and run rics again. If digiKam does not manage these photos, set host.name: none."
        ]
