"""PhotoPrism: favourites in, labels out."""

from collections import defaultdict
from collections.abc import Iterator, Set
from functools import cached_property, partial
from urllib.parse import quote

from pydantic import AliasPath, BaseModel, Field

from rics_plugin.core.marks import DECISION_TAGS
from rics_plugin.hosts.server import News, Rest, Server, ServerError, read_token
from rics_plugin.library.paths import PathMap
from rics_plugin.sidecars.dialect import Dialect, Dialects
from rics_plugin.sidecars.files import Change

PAGE = 1000
_PRIORITY = -2  # from -1 up, a label can become a photo's automatic title


class _File(BaseModel):
    Name: str
    Root: str = "/"


class _Label(BaseModel):
    LabelID: int
    Uncertainty: int = 0
    slug: str = Field(validation_alias=AliasPath("Label", "Slug"))


class _Labelled(BaseModel):
    Labels: list[_Label] | None = None


class _Photo(BaseModel):
    UID: str
    Favorite: bool | None = None
    Files: list[_File] | None = None


class PhotoPrism(Server):
    title, dialects = "PhotoPrism", Dialects([Dialect(hides_photo=False)])

    @cached_property
    def _rest(self) -> Rest:
        return Rest(self.settings, "/api/v1", {"Authorization": f"Bearer {read_token(self.settings)}"})

    def clashes(self) -> Iterator[str]:
        return self._needs_paths(bool(self.sidecar_folder or self.settings.url))

    def _search(self, **filters: str) -> Iterator[tuple[str, _Photo, _File]]:
        """Each file that lies in the library, with its local path. Pages count files, so a photo may come twice."""
        paths = PathMap(self.settings.paths, self.roots, is_relative=True)
        for archived in ({}, {"archived": "true"}):
            offset, count, last = 0, PAGE, None
            while count >= PAGE:
                query = {"count": PAGE, "offset": offset, "merged": "true", "order": "added"} | archived | filters
                page, headers = self._rest.call("GET", "/photos", fields=query)
                if page and page == last:
                    raise ServerError("PhotoPrism gives the same page again and again")
                for photo in self._rest.expect(list[_Photo], page or []):
                    yield from ((path, photo, own) for own in photo.Files or () if (path := paths.to_local(own.Name)))
                count, last = self._rest.expect(int, headers.get("X-Count", 0)), page
                offset += count

    def photos(self, favourites: bool = False) -> dict[str, str]:
        found = self._search(favorite="true") if favourites else self._search()
        wanted = ((path, photo) for path, photo, file in found if file.Root == "/")
        return {path: photo.UID for path, photo in wanted if photo.Favorite or not favourites}

    def tell(self, news: News, notes: list[str]) -> Iterator[str]:
        files = defaultdict(list)
        for path, uid in self.photos().items():
            files[uid].append(path)
        # PhotoPrism may stack what are several shots to us. One keeper keeps the stack.
        wanted = {
            uid: max((news.decisions[path] for path in paths if path in news.decisions), default=None)
            for uid, paths in files.items()
            if any(path in news.due for path in paths)
        }
        for uid in sorted(wanted, key=lambda uid: wanted[uid] != "keep"):
            self._label(uid, DECISION_TAGS[decision] if (decision := wanted[uid]) else None)
            yield from files[uid]

    def _label(self, uid: str, name: str | None) -> None:
        """Leaves this one of our labels, or none."""
        photo = f"/photos/{quote(uid, safe='')}"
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

    def untagging(self, photos: Set[str], notes: list[str]) -> Change:
        labelled = {photo.UID for name in DECISION_TAGS.values() for _, photo, _ in self._search(label=name)}
        return Change(len(labelled), lambda: list(map(partial(self._label, name=None), sorted(labelled))))
