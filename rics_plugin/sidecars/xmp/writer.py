"""Which XMP sidecars are due, and writing one shot's."""

import json
import os
from collections.abc import Iterator, Mapping
from datetime import datetime
from functools import cached_property

from rics_plugin.app.passes.gather import Shot, Survey
from rics_plugin.app.passes.survey import Surveyor
from rics_plugin.core.marks import Decision, Marks, highest
from rics_plugin.library.patterns import Patterns
from rics_plugin.library.scan import Stamp, sidecars_on_disk
from rics_plugin.sidecars.files import SidecarNames, summarise, write_sidecar
from rics_plugin.sidecars.xmp.merge import Edit, Merger
from rics_plugin.store.catalogue import Catalogue

REPLACED_LOG = "replaced.jsonl"


class XmpWriter:
    def __init__(self, surveyor: Surveyor, survey: Survey, stale: set[str]) -> None:
        self._catalogue, self._digikam, self._survey, self._stale = surveyor.catalogue, surveyor.digikam, survey, stale
        self._names: dict[str, SidecarNames] = {}

    @cached_property
    def _merger(self) -> Merger:
        return Merger(self._catalogue.seed, self._digikam.database, self._survey.synced, self._stale)

    def is_due(self, shot: Shot, decision: Decision) -> bool:
        survey = self._survey
        for path, content in shot.files:
            synced = survey.synced.get(path)
            if synced is None or synced.content != content or survey.names.main(path) not in survey.sidecars:
                return True
            if synced.unshown != survey.unshown.get(path, Marks()):
                return True
            versions = (survey.sidecars[name] for name in survey.names.versions.get(path, ()))
            if any(summary.stamp.size and summary.decision != decision for summary in versions):
                return True
            for summary in survey.summaries(path):
                if summary.decision != decision or not summary.consistent or path in self._stale:
                    return True
        return shot.at_risk

    def outcasts(self, exclude: Patterns) -> Iterator[tuple[str, bytes | None]]:
        survey, index = self._survey, self._survey.index
        absent = survey.synced.keys() - index.contents.keys()
        paths = [path for path in absent if exclude.matches(path) and os.path.exists(path)]
        in_use = {name for path in index.contents for name in survey.names.existing(path)}
        # A folder that is mounted twice has each sidecar under two names.
        in_use_stamps = {survey.sidecars[name].stamp for name in in_use}

        def is_tagged(name: str) -> bool:
            summary = survey.sidecars.get(name)
            return bool(summary and summary.decision and name not in in_use)

        paths += [path for path in index.unreadable if any(map(is_tagged, survey.side_files.of(path)))]
        paths += [path for path in index.scan.excluded if any(map(is_tagged, survey.names.withheld(path)))]
        paths += [
            path
            for path in index.scan.untagged_links
            if any(is_tagged(n) and survey.sidecars[n].stamp not in in_use_stamps for n in survey.names.existing(path))
        ]
        for path in sorted(set(paths)):
            self._names[path] = SidecarNames(name for name in sidecars_on_disk(path) if name not in in_use)
            self._names[path].versions = survey.names.versions
            yield path, survey.synced[path].content if path in survey.synced else None

    def write(self, contents: Mapping[str, bytes | None], decision: Decision | None, dry_run: bool) -> bool:
        survey = self._survey
        edits, synced = self._merger.merge(contents, self._names.get(min(contents), survey.names), decision)
        if dry_run:
            return bool(edits)
        stamps, now = survey.index.scan.sidecars, {}
        for edit in edits:
            stamp = write_edit(edit, self._catalogue)
            if edit.as_read == stamps.get(edit.path):
                stamps[edit.path] = stamp
            edit.packet.changed, edit.packet.recognised_by_hosts = False, True
            now[edit.path] = summarise(edit.packet, stamp)
            self._catalogue.put_sidecar(edit.path, now[edit.path])
        if decision:
            for file, state in synced.items():
                if (unshown := survey.unshown.get(file, Marks())) != Marks():
                    names = [*survey.names.existing(file), survey.names.main(file)]
                    unshown = unshown.beyond(highest((now.get(n) or survey.sidecars[n]).marks for n in names))
                self._catalogue.put_synced(file, state._replace(unshown=unshown))
        else:
            self._catalogue.forget("synced", contents)
        return bool(edits)

    def tidy(self) -> None:
        """A sidecar that stays behind is remembered, since another photo may take its name."""
        survey, index = self._survey, self._survey.index
        absent = survey.synced.keys() - index.contents.keys() - self._names.keys()
        absent = {path for path in absent if not survey.names.existing(path)}
        self._catalogue.forget("synced", absent - index.unreadable.keys() - index.changing)


def write_edit(edit: Edit, catalogue: Catalogue) -> Stamp:
    if edit.replaced:
        entry = {"time": datetime.now().astimezone().isoformat(), "sidecar": edit.path, "was": edit.replaced}
        with open(catalogue.folder / REPLACED_LOG, "a", encoding="ascii") as log:
            print(json.dumps(entry), file=log)
    return write_sidecar(edit.path, edit.packet.to_bytes(), edit.as_read, edit.photos)
