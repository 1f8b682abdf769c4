"""A library with a stand-in for its host."""

import contextlib

from rics_plugin.store.catalogue import Catalogue
from tests.servers.stand_in import TOKEN


@contextlib.contextmanager
def serving(server, library, monkeypatch):
    """Eight photos, of which four are to be kept. Pages are short, so that every listing has several."""
    monkeypatch.setenv("RICS_TOKEN", f"{TOKEN}\n")
    monkeypatch.setattr("rics_plugin.hosts.server.rest.BACKOFF_SECONDS", 0)
    for client in ("immich.api", "immich.visit", "photoprism"):
        monkeypatch.setattr(f"rics_plugin.hosts.{client}.PAGE", 3)
    library.fill(8, folder="trip & co")
    with contextlib.closing(server):
        server.index()
        server.archived = {server.names[5]}
        server.host = {"name": server.name, "url": server.url + "/", "paths": {str(library.root): server.folder}}
        library.configure(keep=4, host=server.host)
        yield server


def agrees(server, library):
    return all(server.shows(decision) == library.tagged(decision) for decision in ("keep", "archive"))


def marks_from_server(library, name):
    with contextlib.closing(Catalogue(library.state)) as catalogue:
        catalogue.roots.use([str(library.root)])
        return catalogue.server_marks.all().get(str(library / name))
