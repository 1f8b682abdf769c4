"""Gathers each shot with what the user has said about it: in the files, the sidecars, the host and the config."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain

import numpy as np
import xxhash

from rics_plugin.config import Settings
from rics_plugin.holdings import Kind, holding, pack_holdings
from rics_plugin.hosts.digikam.carry import Standing
from rics_plugin.hosts.digikam.records import Record
from rics_plugin.library.families import family_of
from rics_plugin.library.patterns import Patterns
from rics_plugin.library.scan import RAW_SUFFIXES, Stamp, split_suffix
from rics_plugin.library.shots import Facts, group_shots
from rics_plugin.marks import ALWAYS_ARCHIVE, ALWAYS_KEEP, Decision, Marks, highest
from rics_plugin.progress import track
from rics_plugin.sampling.sketches import outline
from rics_plugin.sidecars.files import SidecarNames, read_summary
from rics_plugin.steps.digikam import DigiKam
from rics_plugin.steps.index import Index, in_groups
from rics_plugin.steps.pins import Pins
from rics_plugin.steps.sidecar_cache import read_summaries
from rics_plugin.steps.survey_yaml import YamlSurvey, check_yaml_folder, survey_yaml
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.ledger import SIGNS, Entry, Files, Ledger, pack
from rics_plugin.store.matrix import FeatureMatrix
from rics_plugin.store.records import SidecarSummary, Synced


@dataclass(slots=True)
class Shot:
    files: Files
    size: int
    facts: Facts
    marks: Marks
    tagged: Decision | None  # what its sidecars say now
    at_risk: bool  # digiKam is about to overwrite something
    raw_stamp: int
    doubt: str = ""  # why it must be kept, whatever its marks are

    @property
    def path(self) -> str:
        return self.files[0][0]


@dataclass
class Survey:
    index: Index
    names: SidecarNames
    sidecars: dict[str, SidecarSummary]
    synced: dict[str, Synced]
    yaml: YamlSurvey | None
    shots: list[Shot] = field(default_factory=list)

    def stamp(self, path: str) -> Stamp:
        return self.index.scan.photos.get(path) or self.index.scan.videos[path]


@dataclass(frozen=True)
class Surveyor:
    catalogue: Catalogue
    matrix: FeatureMatrix
    digikam: DigiKam
    favourites: frozenset[str]
    settings: Settings

    def shots(self, index: Index) -> tuple[Ledger, int]:
        """The shots of `index`, and how many of them were embedded in this pass."""
        check_yaml_folder(self.catalogue, self.settings)
        parts, embedded, groups = [], 0, in_groups(sorted(index.families))
        for part in track(index.parts(groups), "Reading sidecars", len(index.families), "photos", family_count):
            shots = self.survey(part).shots
            parts.append(Ledger.of(list(map(self.entry, shots))))
            embedded += sum(any(path in index.embedded for path, _ in shot.files) for shot in shots)
        ledger = Ledger.joined(parts)
        return ledger[np.argsort(ledger.files, kind="stable")], embedded

    def survey(self, index: Index) -> Survey:
        catalogue, names, stamps = self.catalogue, SidecarNames(index.scan.sidecars), index.scan.sidecars
        needed = {
            name: stamps[name] for path in chain(index.contents, index.unreadable) for name in names.existing(path)
        }
        summaries = read_summaries(catalogue, "sidecars", catalogue.sidecars(index.families), needed, read_summary)
        yaml = survey_yaml(catalogue, index, self.settings)
        survey, facts = Survey(index, names, summaries, catalogue.synced(index.families), yaml), cache(catalogue.facts)
        host = self.digikam.database if index.contents else None
        records = host.records(index.contents) if host else {}
        users = names.users(chain(index.scan.photos, index.scan.videos))
        for paths in group_shots({path: facts(content) for path, content in index.contents.items()}):
            survey.shots.append(shot := self._gather(paths, survey, facts, records))
            if not self.favourites.isdisjoint(paths):
                shot.marks = shot.marks._replace(pick=1)
            if yaml:
                summary, shot.at_risk = yaml.summaries.get(shot.path), False
                shot.tagged = summary and summary.decision
                shot.marks = highest([shot.marks, summary.marks]) if summary else shot.marks
            shot.doubt = next(_doubts(paths, survey, users), "")
        catalogue.commit()
        return survey

    def _gather(
        self, paths: list[str], survey: Survey, facts_of: Callable[[bytes], Facts], records: Mapping[str, Record]
    ) -> Shot:
        index, host = survey.index, self.digikam.database
        facts = [facts_of(index.contents[path]) for path in paths]
        opinions, decisions, at_risk = [], set(), False
        for path, own in zip(paths, facts, strict=True):
            summaries = [survey.sidecars[sidecar] for sidecar in survey.names.existing(path)]
            decisions |= {summary.decision for summary in summaries}
            synced = survey.synced.get(path)
            marks = _in_files(own.marks, summaries, facts_of(synced.content).marks if synced else own.marks)
            if host and (record := records.get(path)):
                sidecar = index.scan.sidecars.get(survey.names.main(path))
                standing = Standing.of(record, host.setup, path, survey.stamp(path), sidecar, synced and synced.host)
                marks, at_risk = standing.marks(marks, own.marks), at_risk or standing.at_risk
            opinions.append(marks)
        best = facts[0]
        if len(facts) > 1:
            best = best._replace(pixels=max(own.pixels for own in facts), origin=max(own.origin for own in facts))
        return Shot(
            tuple((path, index.contents[path]) for path in paths),
            sum(survey.stamp(path).size for path in paths),
            best,
            highest(opinions),
            "keep" if "keep" in decisions else "archive" if "archive" in decisions else None,
            at_risk,
            hash(tuple(survey.stamp(path) for path in paths if split_suffix(path)[1] in RAW_SUFFIXES)),
        )

    def entry(self, shot: Shot) -> Entry:
        marks = shot.marks
        pin: Decision | None
        pin, cause = ("keep", shot.doubt) if shot.doubt else self._pins.of(shot.files, marks)
        return Entry.of(pack(shot.files), shot.size, shot.facts)._replace(
            vector=self.matrix.row_of(shot.files[0][1]),
            outline=outline(self.catalogue.sketch(shot.files[0][1])),
            raw_stamp=shot.raw_stamp,
            stem=xxhash.xxh3_64_intdigest(os.fsencode(family_of(os.path.basename(shot.path)).lower())) >> 1,
            holds=pack_holdings(_holdings(shot)),
            rating=max(-1, min(marks.rating or 0, 5)),
            pick=marks.pick,
            edited=marks.edited,
            has_tags=bool(marks.tags),
            pin=SIGNS[pin],
            pin_cause=cause,
            tagged=SIGNS[shot.tagged],
        )

    @cached_property
    def _pins(self) -> Pins:
        return Pins(self.settings.always_keep, Patterns(self.settings.always_keep.paths, self.settings.roots))


def family_count(index: Index) -> int:
    return len(index.families)


def _holdings(shot: Shot) -> Iterator[str]:
    marks = shot.marks
    yield from (holding(Kind.STARS, str(star)) for star in range(marks.rating or 0))
    yield from (holding(Kind.KEYWORD, tag) for tag in marks.tags if not tag.endswith((ALWAYS_KEEP, ALWAYS_ARCHIVE)))
    flags = {Kind.PICK: marks.pick > 0, Kind.EDIT: marks.edited, Kind.DATE: shot.facts.taken is not None}
    yield from (holding(kind) for kind, is_held in flags.items() if is_held)


def _doubts(paths: list[str], survey: Survey, users: Mapping[str, list[str]]) -> Iterator[str]:
    unreadable = "a sidecar that cannot be read, and so may hold stars"
    shared = "a sidecar that it shares with another picture, which would get the same tag"
    for sidecar in chain.from_iterable(map(survey.names.existing, paths)):
        if survey.sidecars[sidecar].error:
            yield unreadable
        if not set(paths).issuperset(users[sidecar]):
            yield shared
    if survey.yaml:
        if (summary := survey.yaml.summaries.get(paths[0])) and summary.error:
            yield unreadable
        if not survey.yaml.users(paths[0]) <= set(paths):
            yield shared


def _in_files(embedded: Marks, sidecars: list[SidecarSummary], embedded_before: Marks) -> Marks:
    """A sidecar overrules the photo where it has an opinion of its own."""
    if not sidecars:
        return embedded
    marks = highest(summary.marks for summary in sidecars)
    if embedded != embedded_before:
        marks = marks.after_edit(embedded_before, embedded)
    # Once we have tagged it the sidecar holds the photo's tags, so one that it lacks was removed.
    seeded = any(summary.decision for summary in sidecars)
    return Marks(
        embedded.rating if marks.rating is None else marks.rating,
        marks.pick or embedded.pick,
        marks.edited or embedded.edited,
        marks.tags if seeded else marks.tags | embedded.tags,
    )
