"""Which XMP sidecars are due, and the change that brings one shot's up to date."""

import os
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial

from rics_plugin.core.marks import Decision, Marks, highest
from rics_plugin.library.index import Shot
from rics_plugin.library.paths import Patterns
from rics_plugin.library.scan import sidecars_on_disk
from rics_plugin.sidecars.base import Survey, Writer
from rics_plugin.sidecars.database import HostDatabase
from rics_plugin.sidecars.files import Change
from rics_plugin.sidecars.names import SidecarNames
from rics_plugin.sidecars.xmp.merge import Edit, Merger, summarise
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.records import Summaries


@dataclass
class XmpWriter(Writer):
    catalogue: Catalogue
    survey: Survey
    hosts: Sequence[HostDatabase]
    _untagged: set[str] = field(default_factory=set)

    def is_due(self, shot: Shot, decision: Decision) -> bool:
        survey = self.survey
        for path, content in shot.files:
            synced = survey.synced.get(path)
            if synced is None or (synced.content, synced.form) != (content, survey.names.dialects.form):
                return True
            versions = (survey.beside[name] for name in survey.names.versions.get(path, ()))
            if (
                synced.unshown != shot.unshown.get(path, Marks())
                or any(name not in survey.beside for name in survey.names.wanted(path))
                or any(summary.stamp.size and summary.decision != decision for summary in versions)
                or any(summary.decision != decision or not summary.consistent for summary in survey.summaries(path))
            ):
                return True
        return shot.at_risk

    def tagging(self, shot: Shot, decision: Decision | None, even_if_right: Container[str]) -> Change:
        survey = self.survey
        merger = Merger(self.catalogue.descriptions.seed, self.hosts, survey.synced, survey.names, even_if_right)
        edits, synced = merger.merge(dict(shot.files), decision)

        def make() -> None:
            now = self._write(edits, () if decision else shot.paths)
            for file, state in synced.items() if decision else ():
                if (unshown := shot.unshown.get(file, Marks())) != Marks():
                    names = survey.names.once_tagged(file)
                    unshown = unshown.beyond(highest((now.get(n) or survey.beside[n]).marks for n in names))
                self.catalogue.synced.put(file, state._replace(unshown=unshown))

        return Change(bool(edits), make)

    def untagging(self, exclude: Patterns) -> Iterator[tuple[str, Callable[[], Change]]]:
        survey, index = self.survey, self.survey.index
        absent = survey.synced.keys() - index.contents.keys()
        paths = [path for path in absent if exclude.matches(path) and os.path.exists(path)]
        in_use = {name for path in index.contents for name in survey.names.existing(path)}
        # A folder that is mounted twice has each sidecar under two names.
        in_use_stamps = {survey.beside[name].stamp for name in in_use}

        def is_tagged(name: str) -> bool:
            summary = survey.beside.get(name)
            return bool(summary and summary.decision and name not in in_use)

        paths += [path for path in index.unreadable if any(map(is_tagged, survey.side_files.of(path)))]
        paths += [path for path in index.scan.excluded if any(map(is_tagged, survey.names.withheld(path)))]
        paths += [
            path
            for path in index.scan.untagged_links
            if any(is_tagged(n) and survey.beside[n].stamp not in in_use_stamps for n in survey.names.existing(path))
        ]
        self._untagged.update(paths)
        return ((path, partial(self._untagging, path, in_use)) for path in sorted(set(paths)))

    def _untagging(self, path: str, in_use: set[str]) -> Change:
        unused = (name for name in sidecars_on_disk(path) if name not in in_use)
        names, synced = SidecarNames(unused, self.survey.names.dialects), self.survey.synced
        names.versions = self.survey.names.versions
        merger = Merger(self.catalogue.descriptions.seed, self.hosts, synced, names)
        edits = merger.merge({path: synced[path].content if path in synced else None}, None)[0]
        return Change(bool(edits), partial(self._write, edits, [path]))

    def _write(self, edits: list[Edit], untagged: Iterable[str]) -> Summaries:
        stamps, now = self.survey.index.scan.sidecars, {}
        for edit in edits:
            stamp = edit.write(self.catalogue.folder)
            if edit.as_read == stamps.get(edit.path):
                stamps[edit.path] = stamp
            edit.packet.changed, edit.packet.recognised_by_hosts = False, True
            now[edit.path] = summarise(edit.packet, stamp)
            self.catalogue.sidecars.put(edit.path, now[edit.path])
        self.catalogue.synced.forget(untagged)
        return now

    def tidy(self) -> None:
        """A sidecar that stays behind is remembered, since another photo may take its name."""
        survey, index = self.survey, self.survey.index
        absent = survey.synced.keys() - index.contents.keys() - self._untagged - index.unreadable.keys()
        self.catalogue.synced.forget(path for path in absent - index.changing if not survey.names.existing(path))
