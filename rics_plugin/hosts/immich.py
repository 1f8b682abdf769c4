"""Immich: favourites in, and jobs that make it read our sidecars."""

from collections.abc import Iterator, Set
from functools import cached_property

from pydantic import AliasPath, BaseModel, Field

from rics_plugin.hosts.server import News, Rest, Server, ServerError, read_token
from rics_plugin.library.paths import PathMap
from rics_plugin.sidecars.dialect import Dialect, Dialects, Name
from rics_plugin.sidecars.files import Change

PAGE = 1000


class _Asset(BaseModel):
    id: str
    originalPath: str
    isFavorite: bool | None = None


class _Page(BaseModel):
    items: list[_Asset] = Field(validation_alias=AliasPath("assets", "items"))
    next: int | None = Field(None, validation_alias=AliasPath("assets", "nextPage"))


class Immich(Server):
    title = "Immich"
    dialects = Dialects([Dialect((Name.LONG, Name.SHORT), imports_short=True, hides_photo=False, edits_tags_list=True)])

    @cached_property
    def _rest(self) -> Rest:
        return Rest(self.settings, "/api", {"x-api-key": read_token(self.settings)})

    def clashes(self) -> Iterator[str]:
        if self.sidecar_folder:
            yield "sidecar.format: found 'yaml'; accepted: xmp, which is all that Immich reads"

    def photos(self, favourites: bool = False) -> dict[str, str]:
        found, paths = {}, PathMap(self.settings.paths, self.roots, is_relative=False)
        for visibility in ("timeline", "archive"):
            number, before = 1, 0
            while number > before:
                query = {"page": number, "size": PAGE, "visibility": visibility}
                query |= {"isFavorite": True} if favourites else {}
                page = self._rest.expect(_Page, self._rest.call("POST", "/search/metadata", json=query)[0])
                for asset in page.items:
                    if (asset.isFavorite or not favourites) and (path := paths.to_local(asset.originalPath)):
                        found[path] = asset.id
                number, before = page.next or 0, number
        return found

    def tell(self, news: News, notes: list[str]) -> Iterator[str]:
        assets = {path: asset for path, asset in self.photos().items() if path in news.due}
        if assets and news.first_time:
            self._find_sidecars(notes, again=False)
        yield from self._refresh(assets)

    def _find_sidecars(self, notes: list[str], again: bool) -> None:
        try:
            self._rest.call("PUT", "/jobs/sidecar", json={"command": "start", "force": again})
        except ServerError as error:
            if error.status == 400:  # the running job may already have passed our files
                raise ServerError("Immich's sidecar job is already running", error.status) from None
            if error.status not in (403, 404):
                raise
            notes.append(
                "Immich did not let rics start its sidecar job, which takes an admin's key with job.create. "
                f"Under Administration > Jobs, run Sidecar metadata > {'Sync' if again else 'Discover'}."
            )

    def _refresh(self, assets: dict[str, str]) -> Iterator[str]:
        paths = list(assets)
        for start in range(0, len(paths), PAGE):
            batch = paths[start : start + PAGE]
            job = {"assetIds": [assets[path] for path in batch], "name": "refresh-metadata"}
            self._rest.call("POST", "/assets/jobs", json=job)
            yield from batch

    def untagging(self, photos: Set[str], notes: list[str]) -> Change:
        def make() -> None:
            self._find_sidecars(notes, again=True)  # unlinks those that were deleted
            list(self._refresh(assets))

        assets = {path: asset for path, asset in self.photos().items() if path in photos}
        return Change(len(assets), make) if assets else Change()
