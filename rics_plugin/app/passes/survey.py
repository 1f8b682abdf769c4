"""Gathers each shot with what the user has said about it: in the files, the sidecars, the host and the config."""

from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from rics_plugin.app.passes.gather import Gatherer, Shot, Survey
from rics_plugin.app.passes.measure import Index, in_groups
from rics_plugin.app.passes.pins import Pins
from rics_plugin.config import Settings
from rics_plugin.core.holdings import pack_holdings
from rics_plugin.core.progress import track
from rics_plugin.hosts.digikam.visit import DigiKam
from rics_plugin.library.patterns import Patterns
from rics_plugin.library.scan import SIDECAR_SUFFIX, split_suffix
from rics_plugin.library.shots import group_shots
from rics_plugin.library.side_files import SideFiles
from rics_plugin.sidecars.base import read_summaries
from rics_plugin.sidecars.files import SidecarNames, read_summary
from rics_plugin.sidecars.foreign import read_side_file
from rics_plugin.sidecars.survey import check_yaml_folder, survey_yaml
from rics_plugin.signals.sketches import outline
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.ledger import SIGNS, Entry, Ledger, pack
from rics_plugin.store.matrix import FeatureMatrix
from rics_plugin.store.records import SidecarSummary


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
        catalogue, scan, side_files = self.catalogue, index.scan, SideFiles(index.scan)
        owners, stamps = chain(index.contents, index.unreadable, scan.links), scan.sidecars | scan.sides
        needed = {side: stamps[side] for path in owners for side in side_files.of(path)}
        summaries = read_summaries(catalogue, "sidecars", catalogue.sidecars(index.families), needed, _read)
        yaml = survey_yaml(catalogue, index, self.settings)
        survey = Survey(index, SidecarNames.of(scan), side_files, summaries, catalogue.synced(index.families), yaml)
        gatherer = Gatherer(survey, catalogue, self.digikam.database if index.contents else None, self.favourites)
        facts = {path: gatherer.facts_of(content) for path, content in index.contents.items()}
        survey.shots = list(map(gatherer.shot, group_shots(facts, scan.links)))
        catalogue.commit()
        return survey

    def entry(self, shot: Shot) -> Entry:
        marks, names = shot.marks, [*(path for path, _ in shot.files), *shot.other_names]
        pin, cause = self._pins.of(names, marks)
        if shot.doubt:
            pin, cause = "keep", f"{cause} and by {shot.doubt}" if pin == "keep" else shot.doubt
        return Entry.of(pack(shot.files), shot.size, shot.facts)._replace(
            vector=self.matrix.row_of(shot.files[0][1]),
            outline=outline(self.catalogue.sketch(shot.files[0][1])),
            raw_stamp=shot.raw_stamp,
            is_link=shot.is_link,
            holds=pack_holdings(shot.holds),
            rating=max(-1, min(marks.rating or 0, 5)),
            pick=marks.pick,
            edited=marks.edited,
            has_tags=bool(marks.tags or marks.names),
            pin=SIGNS[pin],
            pin_cause=cause,
            tagged=SIGNS[shot.tagged],
        )

    @cached_property
    def _pins(self) -> Pins:
        return Pins(self.settings.always_keep, Patterns(self.settings.always_keep.paths, self.settings.roots))


def family_count(index: Index) -> int:
    return len(index.families)


def _read(path: str) -> SidecarSummary | None:
    return read_summary(path) if split_suffix(path)[1] == SIDECAR_SUFFIX else read_side_file(path)
