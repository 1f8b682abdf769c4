"""Sets the steps up, each with only those settings that it needs."""

import contextlib
from dataclasses import replace

import xxhash

from rics_plugin import __version__
from rics_plugin.app.news import CHANGED
from rics_plugin.app.passes.apply import Tagger
from rics_plugin.app.passes.appraise import Appraiser
from rics_plugin.app.passes.group import Goal, Grouper
from rics_plugin.app.passes.measure import Indexer
from rics_plugin.app.passes.options import Options
from rics_plugin.app.passes.plan import Planner
from rics_plugin.app.passes.preferences import read_taste
from rics_plugin.app.passes.scan import Scanned, Scanner
from rics_plugin.app.passes.survey import Pins, Surveyed, Surveyor
from rics_plugin.config import Settings
from rics_plugin.core.errors import RicsError
from rics_plugin.hosts.base import Visit, if_readable
from rics_plugin.hosts.found import hosts_of
from rics_plugin.library.index import Index
from rics_plugin.library.paths import Patterns
from rics_plugin.library.scan import Stamp
from rics_plugin.models.model import Model
from rics_plugin.sidecars.base import FORMATS, sidecar_folder
from rics_plugin.signals.base import Workbench, all_signals
from rics_plugin.signals.face_model import FaceModel, check_face_model
from rics_plugin.signals.taste.second_look import second_looks
from rics_plugin.store.catalogue import HOST_DATABASES, Catalogue
from rics_plugin.store.ledger import Ledger
from rics_plugin.store.matrix import FeatureMatrix
from rics_plugin.store.passes import Slot
from rics_plugin.store.register import Circumstances
from rics_plugin.store.takeover import Owner


class Steps:
    def __init__(self, catalogue: Catalogue, settings: Settings, options: Options) -> None:
        self.catalogue, self._settings, self._options = catalogue, settings, options
        matrix = FeatureMatrix(catalogue, (model := Model.named(settings.model)).identity)
        self._bench = bench = Workbench(catalogue, matrix, model, settings.workers)
        exclude, folder, signals = Patterns(settings.exclude, settings.roots), sidecar_folder(settings), all_signals()
        self._versions = (__version__, matrix.identity, FORMATS.names(), [(own.name, own.version) for own in signals])
        pins = Pins(settings.always_keep, Patterns(settings.always_keep.paths, settings.roots))
        self.hosts = hosts = hosts_of(settings, catalogue.notes[HOST_DATABASES])
        rules = _digest(
            self._versions, settings.roots, settings.sidecar, settings.host, hosts.names, hosts.dialects.key
        )
        circumstances = Circumstances(rules, list(settings.exclude), settings.always_keep.model_dump())
        self.scanner = Scanner(catalogue, exclude, folder, circumstances, options.resync)
        self.indexer = Indexer(bench, self.scanner, signals, options.settle_seconds)
        self.owner = Owner(catalogue, matrix, settings)
        self.surveyor = Surveyor(self.indexer, catalogue, folder, hosts.dialects, pins)
        face_model = FaceModel(catalogue, settings.face_model)
        self.grouper = Grouper(bench, exclude, face_model, options.accept_missing, options.dry_run)
        self.planner = Planner(bench, Appraiser(bench, settings.examples, options.second_look), pins)
        self.tagger = Tagger(self.surveyor, FORMATS[settings.sidecar.format](), settings, options.resync)

    def goal(self, before: Ledger, names: set[str]) -> Goal:
        settings, flags = self._settings, (self._options.forget_moved, self._options.afresh)
        budget, taste = settings.keep, read_taste(self._bench.model, settings, before, names)
        if settings.face_model and not settings.face_model.is_file():
            check_face_model(settings.face_model)
        rules = ascii((str(budget), taste.key, self._bench.matrix.identity, *flags))
        looks = second_looks(self.catalogue).length  # this also mends a damaged store of them
        known = (settings.face_model, taste.phrases and looks, self._options.second_look)
        preferences = (settings.always_keep, taste.key, taste.head_key, taste.interests, taste.notes)
        inputs = _digest(self._versions, budget, preferences, known)
        wishes = (budget, taste, settings.sampler, settings.sidecar.only_archived, settings.model)
        return Goal(*wishes, *flags, rules, inputs)

    def visit(self, scanned: Scanned) -> Visit:
        def photos() -> dict[str, Stamp]:
            return {path: record.stamp for path, record in self.catalogue.files.all().items()}

        return self.hosts.visit(self.catalogue, photos, scanned.nothing_left)


def _digest(*values: object) -> str:
    return xxhash.xxh3_128_hexdigest(ascii(values).encode())


class _Recogniser(Indexer):
    """Reads no photo. One that is not as it was indexed counts as unreadable, for this cause."""

    def _embed(self, index: Index, stamps: dict[str, Stamp]) -> None:
        index.unreadable.update(dict.fromkeys(stamps, CHANGED))


def look_at_library(catalogue: Catalogue, settings: Settings, slot: Slot, in_force: Ledger, also: set[str]) -> Surveyed:
    """At the families that may have changed since the last pass, and `also` at some others."""
    steps = Steps(catalogue, settings, Options())
    recogniser = _Recogniser(**vars(replace(steps.indexer, signals=(), settle_seconds=0)))
    scanned = steps.scanner.scan(None)
    with contextlib.closing(steps.visit(scanned)) as visit:
        visit = if_readable(visit) if slot is Slot.DRY_RUN else visit
        touched, _ = steps.surveyor.touched(scanned, in_force, visit)
        if visit.error:
            raise RicsError(f"nothing is listed, since the server's favourites cannot be read: {visit.error}")
        # Only now, since indexing ends the catalogue's still view.
        index = recogniser.widened(recogniser.index(scanned.files, scanned.families), scanned, touched | also)
        return Surveyed(scanned, visit, None, in_force, index, touched | also, *steps.surveyor.ledger(index, visit))
