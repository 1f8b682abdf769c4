"""Turns the config's preferences into a taste, and finds the example photos that it needs."""

from collections.abc import Collection
from pathlib import Path

import numpy as np

from rics_plugin.config import Settings
from rics_plugin.config.schema import ExamplePhotos
from rics_plugin.core.arrays import Vectors, some
from rics_plugin.core.errors import UsageError
from rics_plugin.library.scan import Stamp, scan_library, stamp_of
from rics_plugin.models.atlas import Atlas
from rics_plugin.models.head import Head
from rics_plugin.models.model import Model
from rics_plugin.signals.base import Workbench
from rics_plugin.signals.taste.taste import Interest, Taste, read_interests, without_names
from rics_plugin.store.catalogue import Note
from rics_plugin.store.ledger import Ledger

_SCORES = {"like": 1.0, "unlike": -1.0}
_EXAMPLES = Note[dict[str, tuple[Stamp, str]]]("examples", {})  # each one's stamp and content


def read_taste(model: Model, settings: Settings, before: Ledger, names: Collection[str]) -> Taste:
    interests, notes = read_interests(settings, head := Head.load(model), names)
    key, roots = str([without_names(own, head) for own in interests]) if interests else "", settings.roots
    for name, places in settings.examples:
        if places:
            for place in places:
                if not place.exists() and not before.under(str(place)).any():
                    found = f"examples.{name}: found '{place}', which does not exist"
                    raise UsageError(f"{found}; accepted: photos or folders")
            interests.append(Interest(f"photos like your examples.{name}", _SCORES[name], "examples", "examples", name))
            # Photos come and go inside the library without re-ranking it. Outside, that is a change of taste.
            outside = [place for place in places if not any(map(place.is_relative_to, roots))]
            sizes = sorted(stamp.size for place in outside for stamp in _photos_at(place).values())
            inside = [str(own.relative_to(root)) for own in places for root in roots if own.is_relative_to(root)]
            key += f" {name} {sorted(inside)} {sizes}"
    focused = f"{key} {settings.focus}" if (key and settings.focus) or settings.sampler == "paper" else ""
    preferences = "" if settings.sampler == "random" else focused
    key = f"{model.identity} {settings.sampler} {preferences}"
    return Taste(key, head, Atlas.load(model), interests, settings.focus, notes)


def _photos_at(place: Path) -> dict[str, Stamp]:
    if place.is_dir():
        return scan_library([str(place)]).photos
    return {str(place): stamp} if place.is_file() and (stamp := stamp_of(place)) else {}


def example_vectors(bench: Workbench, examples: ExamplePhotos, ledger: Ledger) -> tuple[dict[str, Vectors], list[str]]:
    """With remarks for the user. Examples that were archived and moved away still count."""
    rows: dict[str, set[int]] = {name: set() for name, _ in examples}
    others: dict[str, dict[str, Stamp]] = {name: {} for name, _ in examples}
    for name, places in examples:
        for place in places:
            inside = ledger[ledger.under(str(place))]
            rows[name].update(inside.vector.tolist())
            known = inside.decisions_by_file()
            others[name] |= {path: stamp for path, stamp in _photos_at(place).items() if path not in known}
    matrix, (embedded, errors) = bench.matrix, _embed_others(bench, others["like"] | others["unlike"])
    notes = [f"examples: {path}: {error}" for path, error in sorted(errors.items())]
    vectors: dict[str, Vectors] = {}
    for name, stamps in others.items():
        if usable := rows[name] | {matrix.row_of(embedded[path]) for path in stamps if path in embedded}:
            # By content, since rows are numbered as the workers happen to finish.
            unordered = matrix.vectors(np.array(list(usable)))
            vectors[name] = some(unordered, np.lexsort(unordered.stored[unordered.rows, :4].T))
        elif getattr(examples, name):
            notes.append(f"examples.{name} holds no readable photo, and has no effect.")
    return vectors, notes


def _embed_others(bench: Workbench, stamps: dict[str, Stamp]) -> tuple[dict[str, bytes], dict[str, str]]:
    """The contents of examples that are not part of the library, and the errors of those that cannot be read."""
    catalogue, matrix, model, workers = bench
    stored, errors = catalogue.notes[_EXAMPLES], dict[str, str]()
    known = {path: bytes.fromhex(own) for path, (stamp, own) in stored.items() if stamps.get(path) == tuple(stamp)}
    contents = {path: content for path, content in known.items() if matrix.row_of(content) >= 0}
    if paths := sorted(stamps.keys() - contents.keys()):
        from rics_plugin.signals.reader import vectors_by_path  # the decoders take a while to import

        found, errors = vectors_by_path(model, paths, workers)
        bench.add(dict(found.values()))
        contents |= {path: content for path, (content, _) in found.items()}
        catalogue.notes[_EXAMPLES] = {path: (stamps[path], content.hex()) for path, content in contents.items()}
    return contents, errors
