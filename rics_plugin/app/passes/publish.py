"""Takes favourites from a photo server, and tells it what changed."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from rics_plugin.config import Settings
from rics_plugin.core.marks import Decision
from rics_plugin.core.progress import track
from rics_plugin.library.families import family_of
from rics_plugin.store.catalogue import Catalogue
from rics_plugin.store.ledger import Ledger, all_paths


@dataclass
class Contact:
    """How a pass fared with the server."""

    favourites: frozenset[str] = frozenset()
    error: str | None = None
    queued: int = 0  # shots that it has not been told of, since it is down or has not indexed them
    unsettled: set[str] = field(default_factory=set)  # their families
    notes: list[str] = field(default_factory=list)


def read_favourites(catalogue: Catalogue, settings: Settings) -> Contact:
    """If the server cannot be read, those last seen hold."""
    if not settings.host.url:
        return Contact()
    from rics_plugin.hosts.rest import ServerError
    from rics_plugin.hosts.server import connected

    try:
        with connected(settings) as server:
            favourites = server.photos(favourites=True)
    except ServerError as error:
        return Contact(catalogue.favourites(), str(error))
    catalogue.replace_favourites(favourites)
    return Contact(frozenset(favourites))


def tell_server(
    catalogue: Catalogue,
    settings: Settings,
    contact: Contact,
    ledger: Ledger,
    families: Collection[str],
    shown: Mapping[str, Decision | None],
    resync: bool,
) -> None:
    """`shown` is what each sidecar of `families` shows now, where that is as it should be.

    What is due is the difference from what the server was last told, so no crash can lose a change.
    """
    if not settings.host.url:
        return
    from rics_plugin.hosts.rest import ServerError
    from rics_plugin.hosts.server import News, connected

    if resync or catalogue.note("server") != settings.host.url:
        catalogue.forget("told", catalogue.told())
        catalogue.put_note("server", settings.host.url)
    told, members = catalogue.told(families), map(all_paths, ledger.files[ledger.in_families(families)])
    shots = {path: paths for paths in members for path in paths}
    # A photo that was excluded while the server was down must still lose its tag there.
    shown = {path: None for path in told.keys() - shots.keys() if told[path] and os.path.exists(path)} | dict(shown)
    due = {path for path, decision in shown.items() if told.get(path) != decision}
    if due and not contact.error:
        decisions = {path: decision for path, decision in (ledger.decisions_by_file() | shown).items() if decision}
        try:
            with connected(settings) as server:
                news = News(decisions, frozenset(due), first_time=not due <= told.keys())
                for done, path in enumerate(track(server.tell(news), f"Telling {settings.host.name}", len(due)), 1):
                    # Immich hides a Live Photo's video, so a shot counts as told with any of its files.
                    for own in due.intersection(shots.get(path, [path])):
                        catalogue.put_told(own, shown[own])
                        due.remove(own)
                    if done % 100 == 0:
                        catalogue.commit()
                contact.notes += server.notes
            # What has lost its tag and is unknown to the server needs no telling.
            catalogue.forget("told", untagged := {path for path in due if not shown[path]})
            due -= untagged
        except ServerError as error:
            contact.error = str(error)
    catalogue.forget("told", [path for path in told if path not in shown and path not in shots])
    catalogue.commit()
    contact.queued = len({shots.get(path, [path])[0] for path in due})
    contact.unsettled = set(map(family_of, due))
