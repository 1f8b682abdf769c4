"""Turns the config's preferences into a taste, with the text model and the example photos that it needs."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from rics_plugin.config import Settings
from rics_plugin.core.arrays import Floats, Vectors, some
from rics_plugin.core.errors import UsageError
from rics_plugin.library.patterns import Patterns
from rics_plugin.library.scan import Stamp, scan_library, stamp_of
from rics_plugin.models import text
from rics_plugin.models.head import Head
from rics_plugin.models.model import Model
from rics_plugin.signals.taste.interests import Interest, read_interests
from rics_plugin.signals.taste.taste import Taste
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.ledger import Ledger
from rics_plugin.store.matrix import FeatureMatrix

EXAMPLE_SCORES = {"like": 1.0, "unlike": -1.0}


def read_taste(catalogue: Catalogue, settings: Settings, model: Model, before: Ledger) -> Taste:
    """Comes before the indexing, so that a wrong path or a failed download is not found hours later."""
    head = Head.load(model)
    interests, notes = read_interests(settings, head)
    phrases = _phrase_vectors(catalogue, [interest.name for interest in interests if interest.kind == "phrase"])
    wanted = [(interest.kind, interest.name, interest.score) for interest in interests]
    key = f"{wanted} {head.digest}" if head and interests else ""
    for name, score in EXAMPLE_SCORES.items():
        if places := _places(settings, name):
            for place in places:
                if not place.exists() and not before.under(str(place)).any():
                    raise UsageError(
                        f"examples.{name}: found '{place}', which does not exist; accepted: photos or folders"
                    )
            interests.append(Interest(f"photos like your examples.{name}", score, "examples", "examples", name))
            # Photos come and go inside the library without re-ranking it. Outside, that is a change of taste.
            outside = [place for place in places if not any(map(place.is_relative_to, settings.roots))]
            sizes = sorted(stamp.size for place in outside for stamp in _photos_at(place).values())
            inside = [
                str(place.relative_to(root))
                for place in places
                for root in settings.roots
                if place.is_relative_to(root)
            ]
            key += f" {name} {sorted(inside)} {sizes}"
    focused = f"{key} {settings.focus}" if (key and settings.focus) or settings.sampler == "paper" else ""
    preferences = "" if settings.sampler == "random" else focused
    return Taste(f"{model.identity} {settings.sampler} {preferences}", head, interests, phrases, settings.focus, notes)


def _phrase_vectors(catalogue: Catalogue, phrases: list[str]) -> dict[str, Floats]:
    stored = catalogue.note(f"phrases by {text.REVISION}", {})
    if missing := [phrase for phrase in phrases if phrase not in stored]:
        stored |= dict(zip(missing, text.encode(missing).round(5).tolist(), strict=True))
        catalogue.put_note(f"phrases by {text.REVISION}", {phrase: stored[phrase] for phrase in phrases})
    return {phrase: np.array(stored[phrase], np.float32) for phrase in phrases}


def _places(settings: Settings, name: str) -> Sequence[Path]:
    places: Sequence[Path] = getattr(settings.examples, name)
    return places


def _photos_at(place: Path) -> dict[str, Stamp]:
    if place.is_dir():
        return scan_library([str(place)], Patterns((), ())).photos
    return {str(place): stamp} if place.is_file() and (stamp := stamp_of(place)) else {}


def example_vectors(
    catalogue: Catalogue, matrix: FeatureMatrix, model: Model, settings: Settings, shots: Ledger, gone: Ledger
) -> tuple[dict[str, Vectors], list[str]]:
    """With remarks for the user. Examples that were archived and moved away still count."""
    rows: dict[str, set[int]] = {name: set() for name in EXAMPLE_SCORES}
    others: dict[str, dict[str, Stamp]] = {name: {} for name in EXAMPLE_SCORES}
    for name in EXAMPLE_SCORES:
        for place in _places(settings, name):
            inside = shots[shots.under(str(place))]
            rows[name] |= {*inside.vector.tolist(), *gone.vector[gone.under(str(place)) & gone.counts].tolist()}
            known = inside.decisions_by_file()
            others[name] |= {path: stamp for path, stamp in _photos_at(place).items() if path not in known}
    embedded, errors = _embed_others(catalogue, matrix, model, others["like"] | others["unlike"], settings.workers)
    notes = [f"examples: {path}: {error}" for path, error in sorted(errors.items())]
    vectors: dict[str, Vectors] = {}
    for name, stamps in others.items():
        if usable := rows[name] | {matrix.row_of(embedded[path]) for path in stamps if path in embedded}:
            # By content, since rows are numbered as the workers happen to finish.
            unordered = matrix.vectors(np.array(list(usable)))
            vectors[name] = some(unordered, np.lexsort(unordered.stored[unordered.rows, :4].T))
        elif _places(settings, name):
            notes.append(f"examples.{name} holds no readable photo, and has no effect.")
    return vectors, notes


def _embed_others(
    catalogue: Catalogue, matrix: FeatureMatrix, model: Model, stamps: dict[str, Stamp], workers: int
) -> tuple[dict[str, bytes], dict[str, str]]:
    """The contents of examples that are not part of the library, and the errors of those that cannot be read."""
    stored = catalogue.note("examples", {})
    contents = {
        path: content
        for path, stamp in stamps.items()
        if path in stored
        and stored[path][0] == list(stamp)
        and matrix.row_of(content := bytes.fromhex(stored[path][1])) >= 0
    }
    errors = {}
    if paths := sorted(stamps.keys() - contents.keys()):
        from rics_plugin.signals.embed import embed_files, store_vectors  # the decoders take a while to import

        for batch in embed_files(model, paths, workers=workers):
            for path, reading in batch:
                if reading.content and reading.vector is not None:
                    contents[path] = reading.content
                else:
                    errors[path] = reading.error or "not a photo, or it changed while it was read"
            store_vectors(matrix, batch)
        catalogue.put_note("examples", {path: [stamps[path], content.hex()] for path, content in contents.items()})
    return contents, errors
