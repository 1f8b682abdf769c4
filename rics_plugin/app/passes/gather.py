"""Works out what the user has said of one shot, from its files, their sidecars and side files, and digiKam."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain

from rics_plugin.app.passes.measure import Index
from rics_plugin.core.holdings import Holdings, Kind, holding
from rics_plugin.core.marks import Decision, Marks, highest
from rics_plugin.core.worth import holdings_of
from rics_plugin.hosts.digikam.carry import Standing
from rics_plugin.hosts.digikam.database import Database
from rics_plugin.hosts.digikam.opinion import record_marks
from rics_plugin.hosts.digikam.records import Record
from rics_plugin.library.metadata import is_file_time
from rics_plugin.library.scan import RAW_SUFFIXES, Stamp, split_suffix
from rics_plugin.library.shots import EXPORT, Facts
from rics_plugin.library.side_files import SideFiles
from rics_plugin.sidecars.files import SidecarNames
from rics_plugin.sidecars.survey import YamlSurvey
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.ledger import Files
from rics_plugin.store.records import SidecarSummary, Synced


@dataclass(slots=True)
class Shot:
    files: Files
    other_names: list[str]  # symbolic links and second mounts, which get no tag
    size: int
    facts: Facts
    marks: Marks
    holds: Holdings
    tagged: Decision | None  # what its sidecars say now
    at_risk: bool  # digiKam is about to overwrite something
    raw_stamp: int
    is_link: bool
    doubt: str  # why it must be kept, whatever its marks are

    @property
    def path(self) -> str:
        return self.files[0][0]


@dataclass
class Survey:
    index: Index
    names: SidecarNames
    side_files: SideFiles
    sidecars: dict[str, SidecarSummary]  # and side files
    synced: dict[str, Synced]
    yaml: YamlSurvey | None
    shots: list[Shot] = field(default_factory=list)
    unshown: dict[str, Marks] = field(default_factory=dict)  # by file, see `Synced`

    def stamp(self, path: str) -> Stamp:
        return self.index.scan.photos.get(path) or self.index.scan.videos[path]

    def summaries(self, path: str) -> list[SidecarSummary]:
        return [self.sidecars[sidecar] for sidecar in self.names.existing(path)]


@dataclass(frozen=True)
class Gatherer:
    survey: Survey
    catalogue: Catalogue
    host: Database | None
    favourites: frozenset[str]

    @cached_property
    def facts_of(self) -> Callable[[bytes], Facts]:
        return cache(self.catalogue.facts)

    @cached_property
    def _records(self) -> Mapping[str, Record]:
        index = self.survey.index
        return self.host.records([*index.contents, *index.scan.untagged_links]) if self.host else {}

    @cached_property
    def _users(self) -> Mapping[str, list[str]]:
        scan = self.survey.index.scan
        return self.survey.names.users(chain(scan.photos, scan.videos))

    @cached_property
    def _other_names(self) -> dict[str, list[str]]:
        names: dict[str, list[str]] = {}
        for name, lead in sorted(self.survey.index.scan.untagged_links.items()):
            names.setdefault(lead, []).append(name)
        return names

    def shot(self, paths: list[str]) -> Shot:
        survey, scan, contents = self.survey, self.survey.index.scan, self.survey.index.contents
        files = {path: path for path in paths} | {n: path for path in paths for n in self._other_names.get(path, ())}
        opinions, risks = zip(*(self._opinion(name, path) for name, path in files.items()), strict=True)
        marks, at_risk = highest(opinions), any(risks[: len(paths)])
        if not self.favourites.isdisjoint(files):
            marks = marks._replace(pick=1)
        summaries, in_yaml = [summary for path in paths for summary in survey.summaries(path)], Marks()
        if survey.yaml:
            summaries, at_risk = [own for path in paths if (own := survey.yaml.summaries.get(path))], False
            in_yaml = highest([in_yaml, *(summary.marks for summary in summaries)])
        pictures = [facts for path in paths if (facts := self.facts_of(contents[path])).pixels]
        # PhotoPrism makes up most of its keywords, so its file says itself which of them are holdings.
        holds = holdings_of(highest([marks, in_yaml._replace(tags=frozenset())]), highest(f.marks for f in pictures))
        holds |= self._exports([contents[path] for path in paths])
        marks, decisions = highest([marks, in_yaml]), {summary.decision for summary in summaries}
        return Shot(
            tuple((path, contents[path]) for path in paths),
            list(files)[len(paths) :],
            sum({scan.links.get(path, path): survey.stamp(path).size for path in paths}.values()),
            _best(pictures, marks),
            marks,
            holds,
            "keep" if "keep" in decisions else "archive" if "archive" in decisions else None,
            at_risk,
            hash(tuple(survey.stamp(path) for path in paths if split_suffix(path)[1] in RAW_SUFFIXES)),
            not scan.symlinks.isdisjoint(paths),
            next(self._doubts(paths, list(files)), ""),
        )

    def _exports(self, contents: list[bytes]) -> set[str]:
        """An edit that was saved under the name of its original is part of that shot."""
        origins = {own: facts.origin for own in contents if (facts := self.facts_of(own)).pixels}
        return {holding(Kind.EDIT, own) for own, origin in origins.items() if origin == EXPORT < max(origins.values())}

    def _opinion(self, name: str, path: str) -> tuple[Marks, bool]:
        """Of the file at `path` under one of its names, and whether digiKam is about to overwrite something."""
        survey, content, stamp = self.survey, self.survey.index.contents[path], self.survey.stamp(path)
        own, summaries, synced = self.facts_of(content), survey.summaries(name), survey.synced.get(path)
        before = self.facts_of(synced.content) if synced else own
        marks, at_risk = _in_files(own.marks, summaries, before.marks), False
        others = [survey.sidecars[side].marks.in_favour() for side in self._read_only(name)]
        if summaries and name == path:
            survey.unshown[path] = _unseen(own, before, synced, summaries).beyond(_shown(summaries))
            others.append(survey.unshown[path])
        if self.host and (record := self._records.get(name)):
            sidecar = survey.index.scan.sidecars.get(survey.names.main(name))
            standing = Standing.of(record, self.host.setup, name, stamp, sidecar, synced and synced.host)
            marks, at_risk = standing.marks(marks, own.marks), standing.at_risk
            others.append(record_marks(record, marks.dates, lambda: self.catalogue.seed(content)))
        elif name != path and not summaries:  # or the photo's own marks would undo what its sidecar overrules
            marks = Marks()
        marks = highest([marks, *others])
        if not own.marks.dates:  # hosts fall back on the file's time
            marks = marks._replace(dates=frozenset(d for d in marks.dates if not is_file_time(d, stamp.mtime_ns)))
        return marks if own.pixels else marks._replace(dates=frozenset()), at_risk

    def _read_only(self, name: str) -> list[str]:
        sidecars = self.survey.names.existing(name)
        return [side for side in self.survey.side_files.of(name) if side not in sidecars]

    def _doubts(self, paths: list[str], names: list[str]) -> Iterator[str]:
        survey, yaml = self.survey, self.survey.yaml
        shared = "a sidecar that it shares with another picture, which would get the same tag"
        for side in chain.from_iterable(map(survey.side_files.of, names)):
            if error := survey.sidecars[side].error:
                yield f"a sidecar that cannot be read, and so may hold stars ({os.path.basename(side)}: {error})"
            if not set(paths).issuperset(self._users.get(side, ())):
                yield shared
        if yaml:
            if any(summary.error for path in paths if (summary := yaml.summaries.get(path))):
                yield "a sidecar that cannot be read, and so may hold stars"
            if not all(yaml.users(path) <= set(paths) for path in paths):
                yield shared


def _best(pictures: list[Facts], marks: Marks) -> Facts:
    best = pictures[0]
    if len(pictures) > 1:
        best = best._replace(pixels=max(own.pixels for own in pictures), origin=max(own.origin for own in pictures))
    if best.taken is None:
        dates = chain((own.taken for own in pictures), sorted(marks.dates), sorted(marks.utc_dates))
        best = best._replace(taken=next((date for date in dates if date and date > 0), None))
    return best


def _shown(sidecars: list[SidecarSummary]) -> Marks:
    return highest(summary.marks for summary in sidecars)


def _in_files(embedded: Marks, sidecars: list[SidecarSummary], embedded_before: Marks) -> Marks:
    """A sidecar overrules the photo where it has an opinion of its own."""
    if not sidecars:
        return embedded
    marks = _shown(sidecars)
    if embedded != embedded_before:
        marks = marks.after_edit(embedded_before, embedded)
    # Once we have tagged it the sidecar holds the photo's tags, so one that it lacks was removed.
    seeded = any(summary.decision for summary in sidecars)
    return highest([marks, embedded])._replace(
        rating=embedded.rating if marks.rating is None else marks.rating,
        pick=marks.pick or embedded.pick,
        tags=marks.tags if seeded else marks.tags | embedded.tags,
    )


def _unseen(own: Facts, before: Facts, synced: Synced | None, sidecars: list[SidecarSummary]) -> Marks:
    """The photo's marks that its sidecars may never have had, and so cannot have taken back."""
    if not synced:  # another program's sidecar is taken at its word on stars, but ours may be a former photo's
        return own.marks if any(summary.decision for summary in sidecars) else Marks(tags=own.marks.tags)
    if own.look != before.look:
        return own.marks
    rating = None if before.marks.rating != own.marks.rating or synced.unshown.rating else before.marks.rating
    pick = 0 if synced.unshown.pick else before.marks.pick
    return own.marks.beyond(Marks(rating, pick, tags=before.marks.tags - synced.unshown.tags))
