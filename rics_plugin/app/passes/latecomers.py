"""Notices the marks that come between a shot's decision and the writing of its tag."""

import os

from rics_plugin.app.news import news_of_archived
from rics_plugin.app.passes.gather import Shot, Survey
from rics_plugin.app.passes.measure import Index
from rics_plugin.app.passes.scan import Changes
from rics_plugin.app.passes.survey import Surveyor
from rics_plugin.hosts.digikam.records import Record
from rics_plugin.library.families import family_of
from rics_plugin.library.scan import sidecars_on_disk, stamp_of
from rics_plugin.store.ledger import Entry, Ledger


class Latecomers:
    def __init__(self, surveyor: Surveyor, changes: Changes, archived: Ledger) -> None:
        self._surveyor, families = surveyor, set(map(family_of, archived.paths))
        self._changed = families - changes.look_again(families)[1]  # while they were indexed and decided on
        self._records: dict[str, Record] = {}
        self._version = -1

    def survey(self, part: Index) -> Survey:
        """Notes first what digiKam's database says of these photos."""
        if host := self._surveyor.digikam.database if part.contents else None:
            self._version, self._records = host.version(), host.records(part.contents)
        return self._surveyor.survey(part)

    def concern(self, shot: Shot, decided: Entry, survey: Survey) -> bool:
        """To be asked just before the write."""
        paths = [path for path, _ in shot.files]
        return (
            family_of(shot.path) in self._changed
            or any(_has_other_side_files(path, survey) for path in paths)
            or self._is_edited_in_digikam(shot, paths, decided)
        )

    def _is_edited_in_digikam(self, shot: Shot, paths: list[str], decided: Entry) -> bool:
        """Before the survey, or after it."""
        if not (host := self._surveyor.digikam.database):
            return False
        then, records = self._records, host.records(paths) if host.version() != self._version else {}
        return news_of_archived(decided, self._surveyor.entry(shot)) is not None or any(
            path not in then or then[path].values != now.values for path, now in records.items()
        )


def _has_other_side_files(photo: str, survey: Survey) -> bool:
    scan = survey.index.scan
    if survey.yaml and stamp_of(survey.yaml.name_of(photo) or "") != scan.yaml.get(photo):
        return True
    names = survey.side_files.of(photo)
    known = {scan.sidecars.get(name) or scan.sides[name] for name in names}
    return known != set(map(stamp_of, {*names, *filter(os.path.isfile, sidecars_on_disk(photo))}))
