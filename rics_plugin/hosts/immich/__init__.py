"""Immich: the user's marks in, and jobs that make it read our sidecars."""

from collections.abc import Iterator
from functools import cached_property
from types import MappingProxyType

from rics_plugin.hosts.immich.api import Api
from rics_plugin.hosts.immich.listings import FACES, TAGS, Lister
from rics_plugin.hosts.server import Server, ServerVisit
from rics_plugin.hosts.server.listings import ALBUMS, PEOPLE, Listing
from rics_plugin.sidecars.dialect import Dialect, Dialects, Name
from rics_plugin.store.catalogue import Catalogue


class Immich(Server):
    title = "Immich"
    dialects = Dialects([Dialect((Name.LONG, Name.SHORT), hides_photo=False, edits_tags_list=True)])
    after_clean = "In Immich, delete the tags rics-keep and rics-archive, which are now empty."
    rights = MappingProxyType({
        ALBUMS: "Immich's albums cannot be read, and so pin nothing. Give the API key album.read.",
        PEOPLE: "Immich's people cannot be read, and so pin nothing. Give the API key person.read.",
        FACES: "Immich's people come without the places of their faces. Give the API key face.read.",
        TAGS: (
            "Immich's tags cannot be searched, so each photo is asked for before a refresh, and an override tag that "
            "Immich could not save may be seen only then. Give the API key tag.read, on Immich 1.135 or later."
        ),
    })  # fmt: skip

    @cached_property
    def _api(self) -> Api:
        return Api(self.settings, self.roots)

    def clashes(self) -> Iterator[str]:
        if self.sidecar_folder:
            yield "sidecar.format: found 'yaml'; accepted: xmp, which is all that Immich reads"

    def photos(self) -> set[str]:
        return {path for path, asset in self._api.search() if not asset.isOffline}

    def listings(self, missed: set[str]) -> Iterator[Listing]:
        return Lister(self._api, missed).listings()

    def connect(self, catalogue: Catalogue, nothing_moved: bool) -> ServerVisit:
        from rics_plugin.hosts.immich.visit import ImmichVisit  # the daemon must stay small

        return ImmichVisit(self, catalogue, nothing_moved, lambda: self._api)
