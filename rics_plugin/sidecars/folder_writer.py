"""Which YAML sidecars are due, and writing one shot's."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping

from rics_plugin.app.passes.gather import Shot
from rics_plugin.app.passes.measure import Index
from rics_plugin.core.errors import BadFileError, cause
from rics_plugin.core.marks import Decision
from rics_plugin.library.patterns import Patterns
from rics_plugin.library.scan import stamp_of
from rics_plugin.sidecars.folder import read_yaml, tag_yaml
from rics_plugin.sidecars.survey import YAML_TABLE, YamlSurvey
from rics_plugin.sidecars.xmp.merge import BadSidecarError
from rics_plugin.store.catalogue import Catalogue


class YamlWriter:
    def __init__(self, catalogue: Catalogue, index: Index, survey: YamlSurvey) -> None:
        self._catalogue, self._index, self._survey = catalogue, index, survey

    def is_due(self, shot: Shot, decision: Decision) -> bool:
        summaries = (self._survey.summaries.get(path) for path, _ in shot.files)
        return not all(summary and summary.decision == decision and summary.consistent for summary in summaries)

    def outcasts(self, exclude: Patterns) -> Iterator[tuple[str, bytes | None]]:
        for photo, summary in sorted(self._survey.summaries.items()):
            is_outcast = photo in self._index.unreadable or (exclude.matches(photo) and os.path.exists(photo))
            if summary.decision and is_outcast and not self._survey.users(photo):
                yield photo, None

    def write(self, contents: Mapping[str, bytes | None], decision: Decision | None, dry_run: bool) -> bool:
        by_name = defaultdict(list)
        for photo in contents:
            by_name[str(self._survey.name_of(photo))].append(photo)
        return sum(self._write(name, photos, decision, dry_run) for name, photos in by_name.items()) > 0

    def _write(self, name: str, photos: list[str], decision: Decision | None, dry_run: bool) -> bool:
        scan = self._index.scan
        is_as_scanned = stamp_of(name) == scan.yaml.get(photos[0])
        try:
            changed = tag_yaml(name, decision, photos, dry_run) is not None
            summary = read_yaml(name) if changed and not dry_run else None
        except BadFileError as error:
            raise BadSidecarError(name, cause(error)) from error
        except OSError as error:
            error.filename = name
            raise
        if summary:
            for photo in photos:
                if is_as_scanned and decision:
                    scan.yaml[photo] = summary.stamp
                self._catalogue.put_sidecar(photo, summary, YAML_TABLE)
        elif changed and not dry_run:
            self._catalogue.forget(YAML_TABLE, photos)
        return changed

    def tidy(self) -> None:
        """Nothing is kept of files that have left."""
