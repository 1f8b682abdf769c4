"""Immich's favourites, albums, people and override tags."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime, timedelta
from functools import partial
from itertools import islice

from rics_plugin.core.marks import ALWAYS_ARCHIVE, ALWAYS_KEEP, Face, Marks, highest
from rics_plugin.hosts.immich.api import PAGE, Album, Api, Asset, Box, Person, Tag
from rics_plugin.hosts.server.listings import ALBUMS, FAVOURITES, PEOPLE, TRUSTED_SECONDS, Listing, Members
from rics_plugin.hosts.server.rest import if_allowed

TAGS, FACES = "tags", "faces"


class Lister:
    def __init__(self, api: Api, missed: set[str]) -> None:
        self._api, self._missed = api, missed

    def listings(self) -> Iterator[Listing]:
        yield Listing(FAVOURITES, "", None, self._favourites)
        with if_allowed(ALBUMS, self._missed):
            for album in self._api.albums():
                yield Listing(ALBUMS, album.id, album.model_dump_json(), partial(self._album, album))
        with if_allowed(PEOPLE, self._missed):
            for person in (people := self._api.people()):
                yield Listing(PEOPLE, person.id, person.model_dump_json(), partial(self._person, person))
            yield from [Listing(PEOPLE, "lately", None, self._lately)] if people else []
        if self._api.tags is None:
            self._missed.add(TAGS)
        for tag in self._api.tags or ():
            if tag.value.lower().rpartition("/")[2] in (ALWAYS_KEEP, ALWAYS_ARCHIVE):
                yield Listing(TAGS, tag.id, None, partial(self._tagged, tag))

    def _favourites(self, before: Members) -> Members:
        """A partner's are found too, although the answer denies that they are favourites."""
        return {path: Marks(pick=1) for path, _ in self._api.search(isFavorite=True)}

    def _album(self, album: Album, before: Members) -> Members:
        marks = Marks(albums=frozenset(filter(None, [album.albumName.strip()])))
        return {path: marks for path, _ in self._api.in_album(album.id)}

    def _tagged(self, tag: Tag, before: Members) -> Members:
        return {path: Marks(tags=frozenset([tag.value])) for path, _ in self._api.search(tagIds=[tag.id])}

    def _person(self, person: Person, before: Members) -> Members:
        return self._named(self._api.search("withPeople", personIds=[person.id]), before, person.id)

    def _lately(self, before: Members) -> Members:
        """Nothing tells that a person has been found in a new photo. These are watched until all are read again."""
        since = datetime.now(UTC) - timedelta(seconds=2 * TRUSTED_SECONDS)
        assets = self._api.search("withPeople", createdAfter=since.strftime("%Y-%m-%dT%H:%M:%S.000Z"))
        return self._named(islice(assets, PAGE), before)

    def _named(self, assets: Iterable[tuple[str, Asset]], before: Members, only: str = "") -> Members:
        found = defaultdict(list)
        for path, asset in assets:
            for person in asset.people:
                if person.name.strip() and only in ("", person.id):
                    faces = self._faces(asset, person, before.get(path, Marks()))
                    found[path].append(Marks(names=frozenset([person.name]), faces=frozenset(faces)))
        return {path: highest(marks) for path, marks in found.items()}

    def _faces(self, asset: Asset, person: Person, before: Marks) -> list[Face]:
        """From version 3 a box takes a call for its asset, so one that is known is not asked for again."""
        boxes = person.faces
        if boxes is None and (known := [face for face in before.faces if face.name == person.name]):
            return known
        if boxes is None and FACES not in self._missed:
            with if_allowed(FACES, self._missed):
                boxes = [own for own in self._api.faces(asset.id) if own.person and own.person.id == person.id]
        return [_face(person.name, box) for box in boxes or () if box.imageWidth > 0 and box.imageHeight > 0]


def _face(name: str, box: Box) -> Face:
    left, right = box.boundingBoxX1 / box.imageWidth, box.boundingBoxX2 / box.imageWidth
    top, bottom = box.boundingBoxY1 / box.imageHeight, box.boundingBoxY2 / box.imageHeight
    x, y, width, height = (
        round(own, 6) for own in ((left + right) / 2, (top + bottom) / 2, right - left, bottom - top)
    )
    return Face(name, x, y, width, height, is_upright=True)
