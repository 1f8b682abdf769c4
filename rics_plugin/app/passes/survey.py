"""Survey: groups files into shots, each with what the user has said of it in the files, the host and the config."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain
from typing import NamedTuple

from rics_plugin.app.passes.gather import Gatherer
from rics_plugin.app.passes.measure import Indexer, Measured
from rics_plugin.app.passes.scan import Scanned
from rics_plugin.config import AlwaysKeep
from rics_plugin.core.marks import ALWAYS_ARCHIVE, ALWAYS_KEEP, Decision, Marks, pack_holdings
from rics_plugin.core.text import fold
from rics_plugin.hosts.base import Visit
from rics_plugin.library.families import Digests, differing, family_of
from rics_plugin.library.index import Index, Shot, in_groups
from rics_plugin.library.paths import Patterns
from rics_plugin.sidecars.base import SidecarFolder, Survey
from rics_plugin.sidecars.dialect import Dialects
from rics_plugin.sidecars.survey import check_sidecar_folder, survey_sidecars
from rics_plugin.signals.exposure import how_spoilt
from rics_plugin.signals.faces import pack_boxes
from rics_plugin.signals.glance import GLANCE_VALUES, Glance
from rics_plugin.signals.sketches import Sketch, outline
from rics_plugin.signals.taste.people import names_in
from rics_plugin.store.catalogue import HOST_DATABASES, Catalogue
from rics_plugin.store.ledger import SIGNS, Entry, Ledger
from rics_plugin.store.register import Register
from rics_plugin.store.takeover import Past


def _pinned_by_tag(tag: str) -> str:
    return f"the tag '{tag}' (always_keep.tags)"


@dataclass(frozen=True)
class Pins:
    wanted: AlwaysKeep
    paths: Patterns

    def of(self, files: Iterable[str], marks: Marks) -> tuple[Decision | None, str]:
        """The words go on from "pinned by"."""
        wanted = self.wanted
        people = (f"People/{own}" for name in (*marks.names, *marks.people) for own in (name, *name.split()[:1]))
        albums = map("Albums/{}".format, marks.albums)
        own = "".join(f"/{fold(tag).strip()}/\n" for tag in (*marks.tags, *people, *albums))
        if f"/{ALWAYS_ARCHIVE}/" in own and f"/{ALWAYS_KEEP}/" not in own:
            return "archive", f"your tag {ALWAYS_ARCHIVE}"
        causes = [f"your tag {ALWAYS_KEEP}"] if f"/{ALWAYS_KEEP}/" in own else []
        if (stars := marks.rating or 0) >= wanted.min_rating:
            causes.append(f"its {stars} star{'s' * (stars > 1)} (always_keep.min_rating is {wanted.min_rating})")
        if marks.pick > 0:
            causes.append("your pick or favourite mark")
        for tag in wanted.tags if own else ():
            if f"/{fold(tag).replace('|', '/').strip('/ ')}/" in own:
                causes.append(_pinned_by_tag(tag))
        patterns = dict.fromkeys(pattern for path in files for pattern in self.paths.matching(path))
        causes += [f"'{pattern}' (always_keep.paths)" for pattern in patterns]
        return "keep" if causes else None, " and by ".join(causes)

    def touched(self, old: AlwaysKeep, shots: Ledger, links: Iterable[str]) -> set[str]:
        """The families in which an edit of `always_keep` could pin or free a shot."""
        new = self.wanted
        touched = shots.has_tags & (old.tags != new.tags)
        touched |= (shots.rating >= min(old.min_rating, new.min_rating)) & (old.min_rating != new.min_rating)
        paths = Patterns(set(old.paths) ^ set(new.paths), self.paths.roots)
        files = filter(paths.matches, chain(shots.decisions_by_file(), links)) if paths else ()
        return shots.families(touched).union(map(family_of, files))

    def idle(self, shots: Ledger) -> list[str]:
        """Notes on the entries that are likely misspelt."""
        paths = shots[shots.pin != 0].decisions_by_file() if self.paths else {}
        used = set(chain.from_iterable(map(self.paths.matching, paths)))
        causes = "\n".join(set(shots.pin_cause.tolist())) if self.wanted.tags else ""
        idle = [("paths", own) for own in dict.fromkeys(self.wanted.paths) if own not in used]
        idle += [("tags", own) for own in self.wanted.tags if _pinned_by_tag(own) not in causes]
        return [f"always_keep.{key}: '{entry}' matches no photo." for key, entry in idle]


class Surveyed(NamedTuple):
    scanned: Scanned
    visit: Visit
    host_digests: Digests | None  # None if they are as stored
    before: Ledger
    files: Index
    touched: set[str]  # families of which the host or the config says something new
    fresh: Ledger  # the shots of `files`, which take the place of what `before` has of those families
    embedded: int

    @property
    def names(self) -> set[str]:
        """Of all the people in the library."""
        staying = self.before.names[~self.before.in_families(self.files.families)]
        return names_in(staying) | names_in(self.fresh.names)


@dataclass(frozen=True)
class Surveyor:
    indexer: Indexer
    catalogue: Catalogue
    folder: SidecarFolder | None
    dialects: Dialects
    pins: Pins

    def survey(self, measured: Measured, past: Past, visit: Visit) -> Surveyed:
        scanned, before = measured.scanned, past.ledger
        touched, host_digests = self.touched(scanned, before, visit)
        if not visit.database_files.items() <= self.catalogue.notes[HOST_DATABASES].items():
            touched |= before.families(~before.gone & ~before.kept)  # it may have yet to meet their keepers
        index = replace(measured.files, families=measured.files.families | past.inherited)
        index = self.indexer.widened(index, scanned, touched)
        return Surveyed(scanned, visit, host_digests, before, index, touched, *self.ledger(index, visit))

    def touched(self, scanned: Scanned, before: Ledger, visit: Visit) -> tuple[set[str], Digests | None]:
        """The families of which the host or the config says something new, and the host's digests if they are new."""
        last, digests = scanned.last, None if visit.is_unchanged else visit.digests()
        by_pins = self.pins.touched(AlwaysKeep(**last.always_keep), before.present, scanned.links) if last else set()
        by_host = set() if digests is None else differing(digests, Register(self.catalogue).digests("host"))
        return by_pins | by_host & scanned.digests.keys(), digests if by_host else None

    def ledger(self, index: Index, visit: Visit) -> tuple[Ledger, int]:
        """The shots of `index`, and how many of them were embedded in this pass."""
        if self.folder:
            check_sidecar_folder(self.catalogue, self.folder)
        parts, embedded = [], 0
        for part in index.parts(in_groups(index.families), "Reading sidecars"):
            shots = self.shots(part, visit)[1]
            parts.append(Ledger.of(list(map(self.entry, shots))))
            embedded += sum(not index.embedded.isdisjoint(shot.paths) for shot in shots)
        return Ledger.joined(parts).by_path(), embedded

    def shots(self, part: Index, visit: Visit) -> tuple[Survey, list[Shot]]:
        survey = survey_sidecars(self.catalogue, part, self.folder, self.dialects)
        shots = Gatherer(survey, self.catalogue, visit).shots()
        self.catalogue.commit()
        return survey, shots

    def entry(self, shot: Shot) -> Entry:
        marks, content, stored = shot.marks, shot.files[0][1], self.catalogue.measurements
        pin, cause = self.pins.of([*shot.paths, *shot.other_names], marks)
        if shot.doubt:
            pin, cause = "keep", f"{cause} and by {shot.doubt}" if pin == "keep" else shot.doubt
        glance, sketch = stored.get(Glance(), content), stored.get(Sketch(), content)
        brightness, clarity = GLANCE_VALUES.unpack(glance) if glance else (0, 0)
        return replace(
            Entry.of(shot.files, shot.facts),
            vector=self.indexer.bench.matrix.row_of(content),
            size=shot.size,
            brightness=brightness,
            clarity=clarity,
            spoilt=how_spoilt(sketch) if sketch else 0,
            outline=outline(sketch) if sketch else 0,
            raw_stamp=shot.raw_stamp,
            is_link=shot.is_link,
            names="\n".join(marks.people),
            boxes=pack_boxes(marks.faces),
            holds=pack_holdings(shot.holds),
            rating=max(-1, min(marks.rating or 0, 5)),
            pick=marks.pick,
            edited=marks.edited,
            has_tags=bool(marks.tags or marks.names or marks.albums),
            pin=SIGNS[pin],
            pin_cause=cause,
            tagged=SIGNS[shot.tagged],
        )
