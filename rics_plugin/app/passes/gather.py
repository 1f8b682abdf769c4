"""Works out what the user has said of one shot, from its files, their sidecars and side files, and the host."""

import os
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, partial
from itertools import chain

from rics_plugin.core.marks import Kind, Marks, highest, holding, holdings_of
from rics_plugin.core.text import is_file_time
from rics_plugin.hosts.base import Visit
from rics_plugin.library.index import Shot
from rics_plugin.library.scan import is_raw
from rics_plugin.library.shots import EXPORT, Facts, group_shots
from rics_plugin.sidecars.base import Survey
from rics_plugin.sidecars.database import HostDatabase, Opinion, TaggedFile, Weigher
from rics_plugin.signals.glance import Glance
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.records import SidecarSummary


@dataclass(frozen=True)
class Gatherer:
    survey: Survey
    catalogue: Catalogue
    visit: Visit

    def shots(self) -> list[Shot]:
        facts = {path: self._facts_of(content) for path, content in self.survey.index.contents.items()}
        return list(map(self._shot, group_shots(facts, self.survey.index.scan.links)))

    @cached_property
    def _facts_of(self) -> Callable[[bytes], Facts]:
        return cache(self.catalogue.descriptions.facts)

    @cached_property
    def _weighers(self) -> list[tuple[HostDatabase, Mapping[str, Weigher]]]:
        paths = [*self.survey.index.contents, *self.survey.index.scan.untagged_links]
        return [(host, host.weighers(paths)) for host in self.visit.databases]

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

    def _shot(self, paths: list[str]) -> Shot:
        survey, index = self.survey, self.survey.index
        scan, contents = index.scan, index.contents
        files = {path: path for path in paths} | {n: path for path in paths for n in self._other_names.get(path, ())}
        unshown = {path: self._unshown(path) for path in paths if survey.names.existing(path)}
        opinions, risks = zip(*(self._opinion(name, path, unshown) for name, path in files.items()), strict=True)
        marks = highest([*opinions, *filter(None, map(self.visit.marks.get, files))])
        in_folder = [own for path in paths if (own := survey.in_folder.get(path))]
        summaries = in_folder if survey.folder else [own for path in paths for own in survey.summaries(path)]
        outside = highest([Marks(), *(summary.marks for summary in in_folder)])
        pictures = [facts for path in paths if (facts := self._facts_of(contents[path])).pixels]
        # A server makes up most of its keywords, so its file says itself which of them are holdings.
        holds = holdings_of(highest([marks, outside._replace(tags=frozenset())]), highest(f.marks for f in pictures))
        holds |= self._exports([contents[path] for path in paths])
        marks, decisions = highest([marks, outside]), {summary.decision for summary in summaries}
        if marks.faces:
            orientation = self.catalogue.descriptions.seed(contents[paths[0]]).exif.get("orientation", 1)
            marks = marks._replace(faces=frozenset(face.upright(orientation) for face in marks.faces))
        return Shot(
            tuple((path, contents[path]) for path in paths),
            list(files)[len(paths) :],
            sum({scan.links.get(path, path): index.stamp(path).size for path in paths}.values()),
            _best(pictures, marks),
            marks,
            holds,
            "keep" if "keep" in decisions else "archive" if "archive" in decisions else None,
            any(risks[: len(paths)]),
            unshown,
            hash(tuple(map(index.stamp, filter(is_raw, paths)))),
            not scan.symlinks.isdisjoint(paths),
            next(self._doubts(paths, list(files)), ""),
        )

    def _exports(self, contents: list[bytes]) -> set[str]:
        """An edit that was saved under the name of its original is part of that shot."""
        origins = {own: facts.origin for own in contents if (facts := self._facts_of(own)).pixels}
        return {holding(Kind.EDIT, own) for own, origin in origins.items() if origin == EXPORT < max(origins.values())}

    def _unshown(self, path: str) -> Marks:
        """The photo's marks that its sidecars have never had, and so cannot have taken back."""
        content, synced = self.survey.index.contents[path], self.survey.synced.get(path)
        own, sidecars = self._facts_of(content).marks, self.survey.summaries(path)
        if not synced:  # another program's sidecar is taken at its word on stars, but ours may be a former photo's
            own = own if any(summary.decision for summary in sidecars) else Marks(tags=own.tags)
        elif content == synced.content or self._look(content) == self._look(synced.content):
            before, unshown = self._facts_of(synced.content).marks, synced.unshown
            rating = None if before.rating != own.rating or unshown.rating else before.rating
            own = own.beyond(Marks(rating, 0 if unshown.pick else before.pick, tags=before.tags - unshown.tags))
        return own.beyond(_shown(sidecars))

    def _look(self, content: bytes) -> object:
        """Stays the same when only the file's metadata changes."""
        return self._facts_of(content).pixels, self.catalogue.measurements.get(Glance(), content)

    def _opinion(self, name: str, path: str, unshown: Mapping[str, Marks]) -> tuple[Marks, bool]:
        """Of the file at `path` under one of its names, and whether the host is about to overwrite something."""
        survey, content, stamp = self.survey, self.survey.index.contents[path], self.survey.index.stamp(path)
        own, summaries, synced = self._facts_of(content), survey.summaries(name), survey.synced.get(path)
        before = self._facts_of(synced.content) if synced else own
        marks, at_risk = _in_files(own.marks, summaries, before.marks), False
        others = [survey.beside[side].marks.in_favour() for side in self._read_only(name)]
        others += [unshown[name]] if name in unshown else []
        if opinions := list(self._opinions_of_hosts(name, path, marks)):
            marks, at_risk = highest(own.weighed for own in opinions), any(own.at_risk for own in opinions)
            others += [own.added for own in opinions]
        elif name != path and not summaries:  # or the photo's own marks would undo what its sidecar overrules
            marks = Marks()
        marks = highest([marks, *others])
        if not own.marks.dates:  # hosts fall back on the file's time
            marks = marks._replace(dates=frozenset(d for d in marks.dates if not is_file_time(d, *stamp[1:])))
        return marks if own.pixels else marks._replace(dates=frozenset()), at_risk

    def _opinions_of_hosts(self, name: str, path: str, in_files: Marks) -> Iterator[Opinion]:
        index, synced = self.survey.index, self.survey.synced.get(path)
        content, is_shared = index.contents[path], len(self.survey.names.dialects) > 1
        seed = partial(self.catalogue.descriptions.seed, content)
        for host, weighers in self._weighers:
            if weigh := weighers.get(name):
                sidecar = index.scan.sidecars.get(self.survey.names.read_by(host.dialect, name))
                carried = synced.carried.get(host.name) if synced else None
                file = TaggedFile(name, index.stamp(path), sidecar, carried, seed, is_shared)
                yield weigh(file, in_files, self._facts_of(content).marks)

    def _read_only(self, name: str) -> list[str]:
        sidecars = self.survey.names.existing(name)
        return [side for side in self.survey.side_files.of(name) if side not in sidecars]

    def _doubts(self, paths: list[str], names: list[str]) -> Iterator[str]:
        survey = self.survey
        shared = "a sidecar that it shares with another picture, which would get the same tag"
        for side in chain.from_iterable(map(survey.side_files.of, names)):
            if error := survey.beside[side].error:
                yield f"a sidecar that cannot be read, and so may hold stars ({os.path.basename(side)}: {error})"
        for sidecar in chain.from_iterable(map(survey.names.once_tagged, names)):
            if not set(paths).issuperset(self._users.get(sidecar, ())):
                yield shared
        if any(summary.error for path in paths if (summary := survey.in_folder.get(path))):
            yield "a sidecar that cannot be read, and so may hold stars"
        if not all(survey.sharers(path) <= set(paths) for path in paths):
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


def _less_seeded(marks: Marks, embedded: Marks) -> Marks:
    rating, pick = None if marks.rating == embedded.rating else marks.rating, marks.pick * (marks.pick != embedded.pick)
    return marks._replace(rating=rating, pick=pick)


def _in_files(embedded: Marks, sidecars: list[SidecarSummary], embedded_before: Marks) -> Marks:
    """A sidecar overrules the photo where it has an opinion of its own."""
    if not sidecars:
        return embedded
    marks = _shown(sidecars)
    if len(sidecars) > 1:  # what we copied from the photo into one is no opinion against the other's
        marks = highest(_less_seeded(own.marks, embedded_before) if own.is_ours else own.marks for own in sidecars)
    if embedded != embedded_before:
        marks = marks.after_edit(embedded_before, embedded)
    # Once we have tagged it the sidecar holds the photo's tags, so one that it lacks was removed.
    seeded = any(summary.decision for summary in sidecars)
    rating = embedded.rating if marks.rating is None else marks.rating
    tags = marks.tags if seeded else marks.tags | embedded.tags
    return highest([marks, embedded])._replace(rating=rating, pick=marks.pick or embedded.pick, tags=tags)
