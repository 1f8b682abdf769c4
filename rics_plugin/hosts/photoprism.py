"""PhotoPrism: favourites, albums and people in, labels out."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Set
from functools import cached_property, partial
from itertools import chain
from types import MappingProxyType
from urllib.parse import quote

from pydantic import AliasChoices, AliasPath, BaseModel, Field

from rics_plugin.core.marks import DECISION_TAGS, Face, Marks
from rics_plugin.hosts.server import FEW, News, Server, ServerVisit
from rics_plugin.hosts.server.listings import ALBUMS, FAVOURITES, PEOPLE, Listing, Members
from rics_plugin.hosts.server.rest import Rest, ServerError, if_allowed, read_token
from rics_plugin.library.paths import PathMap
from rics_plugin.sidecars.dialect import Dialect, Dialects
from rics_plugin.sidecars.files import Change
from rics_plugin.store.catalogue import Catalogue

PAGE = 1000
_MOST = 100_000  # that one call can give
_PRIORITY = -2  # from -1 up, a label can become a photo's automatic title


class _Marker(BaseModel):
    """Its box is a corner and a size, in shares of the picture as it is shown."""

    Name: str = ""
    Invalid: bool = False
    X: float = 0
    Y: float = 0
    W: float = 0
    H: float = 0


class _File(BaseModel):
    Name: str
    Root: str = "/"
    Markers: list[_Marker] | None = None


class _Group(BaseModel):
    """An album or a person."""

    UID: str
    name: str = Field("", validation_alias=AliasChoices("Title", "Name"))
    UpdatedAt: str = ""
    PhotoCount: int = 0
    FileCount: int = 0


class _Label(BaseModel):
    LabelID: int
    Uncertainty: int = 0
    slug: str = Field(validation_alias=AliasPath("Label", "Slug"))


class _Labelled(BaseModel):
    Labels: list[_Label] | None = None


class _Photo(BaseModel):
    UID: str
    Files: list[_File] | None = None


def _address(uid: str) -> str:
    return f"/photos/{quote(uid, safe='')}"


def _stem(name: str) -> str:
    """A RAW's faces are found in a JPEG that is named after it."""
    return name.rpartition("/")[2].partition(".")[0]


class PhotoPrism(Server):
    title, dialects = "PhotoPrism", Dialects([Dialect(hides_photo=False)])
    rights = MappingProxyType({
        kind: f"PhotoPrism's {kind} cannot be read, and so pin nothing. Add {kind} to the app password's scope."
        for kind in (ALBUMS, PEOPLE)
    })  # fmt: skip
    after_clean = "If PhotoPrism has indexed our keywords from sidecars, remove those that remain there."

    @cached_property
    def _rest(self) -> Rest:
        return Rest(self.settings, "/api/v1", {"Authorization": f"Bearer {read_token(self.settings)}"})

    @cached_property
    def _paths(self) -> PathMap:
        return PathMap(self.settings.paths, self.roots, is_relative=True)

    def clashes(self) -> Iterator[str]:
        return self._needs_paths(bool(self.sidecar_folder or self.settings.url))

    def connect(self, catalogue: Catalogue, nothing_moved: bool) -> ServerVisit:
        return _Visit(self, catalogue, nothing_moved)

    def _search(self, **filters: str) -> Iterator[tuple[str, _Photo, _File]]:
        """Each file that lies in the library, with its local path. Pages count files, so a photo may come twice."""
        for archived in ({}, {"archived": "true"}):
            offset, count, last = 0, PAGE, None
            while count >= PAGE:
                query = {"count": PAGE, "offset": offset, "merged": "true", "order": "added"} | archived | filters
                page, headers = self._rest.call("GET", "/photos", fields=query)
                if page and page == last:
                    raise ServerError("PhotoPrism gives the same page again and again")
                for photo in self._rest.expect(list[_Photo], page or []):
                    files = ((self._paths.to_local(own.Name), own) for own in photo.Files or ())
                    yield from ((path, photo, own) for path, own in files if path)
                count, last = self._rest.expect(int, headers.get("X-Count", 0)), page
                offset += count

    def photos(self, **filters: str) -> dict[str, str]:
        """Each file's UID."""
        return {path: photo.UID for path, photo, file in self._search(**filters) if file.Root == "/"}

    def stacks(self, paths: Collection[str]) -> dict[str, str]:
        """As `photos`, for at least these files and those that are stacked with them."""
        if len(paths) > FEW:
            return self.photos()
        names = (re.sub(r"[|\\]", "*", name) for name in filter(None, map(self._paths.to_server, paths)))
        uids = {uid for name in names for path, uid in self.photos(filename=name).items() if path in paths}
        return self.photos(uid="|".join(sorted(uids))) if uids else {}

    def listings(self, missed: set[str]) -> Iterator[Listing]:
        yield Listing(FAVOURITES, "", None, self._favourites)
        # Its other types of album are made from folders, months and places.
        sources = ((ALBUMS, "/albums", "album", self._album), (PEOPLE, "/subjects", "person", self._person))
        for kind, address, wanted, read in sources:
            with if_allowed(kind, missed):
                answer = self._rest.call("GET", address, fields={"count": _MOST, "type": wanted})[0]
                for group in filter(lambda own: own.name.strip(), self._rest.expect(list[_Group], answer or [])):
                    yield Listing(kind, group.UID, group.model_dump_json(), partial(read, group))

    def _favourites(self, before: Members) -> Members:
        return dict.fromkeys(self.photos(favorite="true"), Marks(pick=1))

    def _album(self, album: _Group, before: Members) -> Members:
        return dict.fromkeys(self.photos(s=album.UID), Marks(albums=frozenset([album.name])))

    def _person(self, person: _Group, before: Members) -> Members:
        """A box takes a call for its photo, so one that is known is not asked for again."""
        names, found = frozenset([person.name]), {}
        for path, uid in self.photos(subject=person.UID).items():
            is_known = path in before and before[path].names == names
            found[path] = before[path] if is_known else Marks(names=names, faces=self._faces(uid, path, person.name))
        return found

    def _faces(self, uid: str, path: str, name: str) -> frozenset[Face]:
        stem, files = _stem(self._paths.to_server(path) or ""), self._rest.get(_Photo, _address(uid)).Files or ()
        markers = chain.from_iterable(file.Markers or () for file in files if _stem(file.Name) == stem)
        boxes = (own for own in markers if own.Name == name and own.W > 0 and own.H > 0 and not own.Invalid)
        return frozenset(Face(name, b.X + b.W / 2, b.Y + b.H / 2, b.W, b.H, is_upright=True) for b in boxes)

    def labelled(self) -> set[str]:
        return {photo.UID for name in DECISION_TAGS.values() for _, photo, _ in self._search(label=name)}

    def label(self, uid: str, name: str | None) -> None:
        """Leaves this one of our labels, or none."""
        photo = _address(uid)
        try:
            if name:
                label = {"Name": name, "Uncertainty": 0, "Priority": _PRIORITY}
                found = self._rest.call("POST", f"{photo}/label", json=label)[0]
            else:
                found = self._rest.call("GET", photo)[0]
            for own in self._rest.expect(_Labelled, found).Labels or ():
                if own.slug in DECISION_TAGS.values() and own.slug != name and own.Uncertainty < 100:
                    self._rest.call("DELETE", f"{photo}/label/{own.LabelID}")
        except ServerError as error:
            if error.status != 404:  # deleted meanwhile
                raise


class _Visit(ServerVisit):
    _server: PhotoPrism

    def _tell(self, news: News, notes: list[str]) -> Iterator[str]:
        files = defaultdict(list)
        for path, uid in self._server.stacks(news.due).items():
            files[uid].append(path)
        # PhotoPrism may stack what are several shots to us. One keeper keeps the stack.
        wanted = {
            uid: max((news.decisions[path] for path in paths if path in news.decisions), default=None)
            for uid, paths in files.items()
            if any(path in news.due for path in paths)
        }
        for uid in sorted(wanted, key=lambda uid: wanted[uid] != "keep"):
            self._server.label(uid, DECISION_TAGS[decision] if (decision := wanted[uid]) else None)
            yield from files[uid]

    def _untagging(self, photos: Set[str], notes: list[str]) -> Change:
        labelled, unlabel = self._server.labelled(), partial(self._server.label, name=None)
        return Change(len(labelled), lambda: list(map(unlabel, sorted(labelled))))
