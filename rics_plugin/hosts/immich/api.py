"""Immich's API, in the form that the server's version takes."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any
from urllib.parse import quote

from pydantic import AliasPath, AwareDatetime, BaseModel, Field

from rics_plugin.config import HostSettings
from rics_plugin.hosts.server.rest import Rest, ServerError, if_allowed, read_token
from rics_plugin.library.paths import PathMap

PAGE = 1000
# The versions from which a search has these. An older one ignores a field that it lacks, and gives every asset.
_VISIBILITY, _BY_IDS, _FILTER = (1, 133), (1, 135), (3, 2)
_ONE_ALBUM_LIST = (3, 0)
_SHOWN = ["timeline", "archive"]
# For each flat field that we use: its name in a filter, and the operator.
_IN_FILTER = {
    "isFavorite": ("isFavorite", "eq"),
    "originalPath": ("originalPath", "eq"),
    "createdAfter": ("createdAt", "gte"),
    "albumIds": ("albumIds", "any"),
    "personIds": ("personIds", "any"),
    "tagIds": ("tagIds", "any"),
}


class Tag(BaseModel):
    id: str
    value: str  # its levels, joined by "/"


class Box(BaseModel):
    """In pixels of a preview, which is upright."""

    boundingBoxX1: float
    boundingBoxY1: float
    boundingBoxX2: float
    boundingBoxY2: float
    imageWidth: float
    imageHeight: float


class Person(BaseModel):
    id: str
    name: str
    updatedAt: str = ""
    faces: list[Box] | None = None  # in an asset, before version 3


class NamedBox(Box):
    person: Person | None = None


class Exif(BaseModel):
    rating: int | None = None
    description: str | None = None
    dateTimeOriginal: AwareDatetime | None = None
    timeZone: str | None = None
    latitude: float | None = None
    longitude: float | None = None


class Asset(BaseModel):
    id: str
    ownerId: str
    originalPath: str
    localDateTime: AwareDatetime  # the wall clock, as if it were UTC
    isOffline: bool = False
    exifInfo: Exif | None = None
    people: Sequence[Person] = ()


class Album(BaseModel):
    id: str
    albumName: str
    updatedAt: str
    assetCount: int
    lastModifiedAssetTimestamp: str | None = None


class _Page(BaseModel):
    items: list[Asset] = Field(validation_alias=AliasPath("assets", "items"))
    page: int | None = Field(None, validation_alias=AliasPath("assets", "nextPage"))
    cursor: str | None = Field(None, validation_alias=AliasPath("assets", "nextCursor"))


class _People(BaseModel):
    people: list[Person]
    hasNextPage: bool = False


class _Version(BaseModel):
    major: int
    minor: int


class _User(BaseModel):
    id: str


class _Tagged(BaseModel):
    tags: list[Tag] = []


class _Filled(BaseModel):
    assets: list[Asset]


class Api:
    def __init__(self, settings: HostSettings, roots: Sequence[str]) -> None:
        self._rest = Rest(settings, "/api", {"x-api-key": read_token(settings)})
        self.paths = PathMap(settings.paths, roots, is_relative=False)

    @cached_property
    def _version(self) -> tuple[int, int]:
        version = self._rest.get(_Version, "/server/version")
        return version.major, version.minor

    @cached_property
    def user(self) -> str | None:
        """The key's owner, if it may ask."""
        with if_allowed("user", set()):
            return self._rest.get(_User, "/users/me").id
        return None

    def search(self, extra: str = "", **wanted: object) -> Iterator[tuple[str, Asset]]:
        """The assets in the library, by local path. A partner's are among them, and so are those in the trash.

        Immich puts the files that it cannot find there, and their favourites must not lapse.
        """
        common: dict[str, Any] = {"size": PAGE} | ({extra: True} if extra else {})
        if self._version >= _FILTER:
            terms = {_IN_FILTER[name][0]: {_IN_FILTER[name][1]: value} for name, value in wanted.items()}
            queries: list[dict[str, Any]] = [{"filter": terms | {"visibility": {"in": _SHOWN}}}]
        elif self._version >= _VISIBILITY:
            queries = [wanted | {"withDeleted": True, "visibility": own} for own in _SHOWN]
        else:
            queries = [wanted | {"withDeleted": True, "withArchived": True}]
        for query in queries:
            yield from self._local(self._pages(common | query))

    def _pages(self, query: dict[str, Any]) -> Iterator[Asset]:
        name, places = "cursor" if "filter" in query else "page", list[object]()
        while True:
            page = self._rest.expect(_Page, self._rest.call("POST", "/search/metadata", json=query)[0])
            yield from page.items
            if not (place := getattr(page, name)):
                return
            if place in places:
                raise ServerError("Immich gives the same page again and again")
            places.append(place)
            query = query | {name: place}

    def _local(self, assets: Iterator[Asset]) -> Iterator[tuple[str, Asset]]:
        return ((path, asset) for asset in assets if (path := self.paths.to_local(asset.originalPath)))

    def albums(self) -> list[Album]:
        queries = [{}] if self._version >= _ONE_ALBUM_LIST else [{}, {"shared": "true"}]
        return [album for query in queries for album in self._rest.get(list[Album], "/albums", **query)]

    def in_album(self, album: str) -> Iterator[tuple[str, Asset]]:
        if self._version >= _BY_IDS:
            return self.search(albumIds=[album])
        return self._local(iter(self._rest.get(_Filled, f"/albums/{quote(album, safe='')}").assets))

    def people(self) -> list[Person]:
        """Those with a name. Hidden people come last, so every page is read."""
        found: dict[str, Person] = {}
        for number in range(1, 1000):
            page = self._rest.get(_People, "/people", page=number, size=PAGE, withHidden="true")
            found |= {person.id: person for person in page.people if person.name.strip()}
            if not page.hasNextPage:
                break
        return list(found.values())

    def faces(self, asset: str) -> list[NamedBox]:
        return self._rest.get(list[NamedBox], "/faces", id=asset)

    @cached_property
    def tags(self) -> list[Tag] | None:
        """The key's owner's. None where the assets of a tag cannot be searched for."""
        with if_allowed("tags", set()):
            return self._rest.get(list[Tag], "/tags") if self._version >= _BY_IDS else None
        return None

    def forget_tags(self) -> None:
        vars(self).pop("tags", None)

    def tags_of(self, asset: str) -> list[str]:
        return [tag.value for tag in self._rest.get(_Tagged, f"/assets/{quote(asset, safe='')}").tags]

    def find_sidecars(self) -> int:
        """Starts the job that links them. The status is 400 while it runs, and 403 without an admin's key."""
        return self._status("PUT", "/jobs/sidecar", {"command": "start", "force": False}, (400, 403, 404))

    def refresh(self, assets: list[str]) -> bool:
        """False if one of them is another user's, or has been deleted."""
        return self._status("POST", "/assets/jobs", {"assetIds": assets, "name": "refresh-metadata"}, (400,)) == 200

    def _status(self, method: str, path: str, body: object, foreseen: Sequence[int]) -> int:
        try:
            self._rest.call(method, path, json=body)
        except ServerError as error:
            if error.status not in foreseen or not error.status:
                raise
            return error.status
        return 200
