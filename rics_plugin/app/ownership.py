"""Makes a pass the one owner of its photos: it takes over the libraries inside its folders."""

import contextlib
import logging
from collections.abc import Callable, Iterator
from pathlib import Path

from rics_plugin.app.passes.options import Options
from rics_plugin.app.passes.scan import REGISTER_NOTE
from rics_plugin.config import Settings
from rics_plugin.core.errors import RicsError
from rics_plugin.sidecars.survey import YAML_TABLE
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.claims import claims_without, load_claims, register_locked, save_claims
from rics_plugin.store.ledger import Ledger, save_ledger
from rics_plugin.store.matrix import FeatureMatrix
from rics_plugin.store.owners import Neighbours
from rics_plugin.store.passes import load_settings
from rics_plugin.store.state import editing, glancing, reading
from rics_plugin.store.takeover import copy_index, copy_tagging, with_decisions

log = logging.getLogger(__name__)
Opener = Callable[[Path], contextlib.AbstractContextManager[Catalogue | None]]


def borrow_index(neighbours: Neighbours, catalogue: Catalogue, matrix: FeatureMatrix) -> None:
    """What cannot be had from another state is simply indexed again."""
    for folder in neighbours.indexed:
        # Migrating a state waits for its pass, and that of an outer library may be waiting for ours.
        opener = glancing if folder.ours in neighbours.ours.roots else reading
        with contextlib.suppress(RicsError), opened(folder.state, catalogue, opener) as source:
            if source and not source.is_outdated:
                copy_index(source, catalogue, folder, matrix)
        catalogue.commit()


def take_over(
    before: Ledger, catalogue: Catalogue, matrix: FeatureMatrix, settings: Settings, options: Options
) -> Ledger:
    """Returns `before` with the decisions of the inner libraries, which a dry run only looks at.

    The claim comes first, so that after a kill they refuse to tag, and the next pass goes on from here.
    """
    with register_locked(catalogue.folder):
        neighbours = Neighbours(settings, catalogue.folder)
        if not options.dry_run:
            neighbours.refuse_if_owned(options.is_folder_named)
            save_claims(catalogue, [*claims_without(catalogue, settings.roots), neighbours.ours])
            catalogue.commit()
    for folder in neighbours.inner:
        with opened(folder.state, catalogue, reading if options.dry_run else editing) as source:
            before = with_decisions(before, source, catalogue, folder, matrix) if source else before
            if source and not options.dry_run:
                copy_tagging(source, catalogue, folder, matrix)
                save_ledger(catalogue, before)
                catalogue.put_note(REGISTER_NOTE, None)
                catalogue.commit()
                release(source, [folder.root], "told")
                _announce(folder.ours, load_settings(source, draft=False), settings)
    return before


def _announce(folder: str, theirs: Settings | None, ours: Settings) -> None:
    log.info("%s was a library of its own, and is now part of this one.", folder)
    for name in ("always_keep", "exclude") if theirs else ():
        if getattr(theirs, name) not in (getattr(ours, name), getattr(Settings(), name)):
            log.warning("Its %s no longer counts. Copy what you still want of it into this library's config.", name)


def release(catalogue: Catalogue, roots: list[str], *tables: str) -> None:
    """The state no longer tags these folders, and forgets what it wrote there. Its index stays."""
    save_claims(catalogue, claims_without(catalogue, roots))
    for table in ("synced", YAML_TABLE, *tables):
        for number in filter(None, map(catalogue.known_roots().get, roots)):
            catalogue.connection.execute(f"DELETE FROM {table} WHERE root = ?", (number,))
    if not load_claims(catalogue):
        catalogue.put_note("last pass", None)
    catalogue.put_note(REGISTER_NOTE, None)
    catalogue.commit()


@contextlib.contextmanager
def opened(state: Path, ours: Catalogue, opener: Opener) -> Iterator[Catalogue | None]:
    """With a state_dir, the other library may share our state."""
    with contextlib.nullcontext(ours) if state == ours.folder.resolve() else opener(state) as catalogue:
        yield catalogue
