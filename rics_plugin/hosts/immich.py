"""Immich: favourites in, and jobs that make it read our sidecars."""

from collections.abc import Collection, Iterator

from rics_plugin.config import Settings
from rics_plugin.hosts.rest import Rest, ServerError, read_token
from rics_plugin.hosts.server import News
from rics_plugin.library.path_map import PathMap

PAGE = 1000


class Immich:
    def __init__(self, settings: Settings) -> None:
        self._rest = Rest(settings.host.url, "/api", {"x-api-key": read_token(settings.host)})
        self._paths = PathMap(settings)
        self.notes: list[str] = []

    def photos(self, favourites: bool = False) -> dict[str, str]:
        found = {}
        for visibility in ("timeline", "archive"):
            page, before = 1, 0
            while page > before:
                query = {"page": page, "size": PAGE, "visibility": visibility}
                query |= {"isFavorite": True} if favourites else {}
                assets = self._rest.call("POST", "/search/metadata", json=query)[0]["assets"]
                for asset in assets["items"]:
                    if (asset.get("isFavorite") or not favourites) and (
                        path := self._paths.to_local(asset["originalPath"])
                    ):
                        found[path] = asset["id"]
                page, before = int(assets.get("nextPage") or 0), page
        return found

    def tell(self, news: News) -> Iterator[str]:
        assets = {path: asset for path, asset in self.photos().items() if path in news.due}
        if assets and news.first_time:
            self._find_sidecars(again=False)
        yield from self._refresh(assets)

    def _find_sidecars(self, again: bool) -> None:
        try:
            self._rest.call("PUT", "/jobs/sidecar", json={"command": "start", "force": again})
        except ServerError as error:
            if error.status == 400:  # the running job may already have passed our files
                raise ServerError("Immich's sidecar job is already running", error.status) from None
            if error.status not in (403, 404):
                raise
            self.notes.append(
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

    def clean(self, files: Collection[str], dry_run: bool) -> int:
        assets = {path: asset for path, asset in self.photos().items() if path in files}
        if assets and not dry_run:
            self._find_sidecars(again=True)  # unlinks those that were deleted
            list(self._refresh(assets))
        return len(assets)
