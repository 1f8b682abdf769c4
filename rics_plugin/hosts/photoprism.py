"""PhotoPrism: favourites in, labels out."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from typing import Any
from urllib.parse import quote

from rics_plugin.config import Settings
from rics_plugin.core.marks import DECISION_TAGS
from rics_plugin.hosts.rest import Rest, ServerError, read_token
from rics_plugin.hosts.server import News
from rics_plugin.library.path_map import PathMap

PAGE = 1000
_PRIORITY = -2  # from -1 up, a label can become a photo's automatic title


class PhotoPrism:
    def __init__(self, settings: Settings) -> None:
        self._rest = Rest(settings.host.url, "/api/v1", {"Authorization": f"Bearer {read_token(settings.host)}"})
        self._paths = PathMap(settings)
        self.notes: list[str] = []

    def _search(self, **filters: str) -> Iterator[dict[str, Any]]:
        """Pages count files, so a photo may come twice, each time with some of them."""
        for archived in ({}, {"archived": "true"}):
            offset, count, last = 0, PAGE, None
            while count >= PAGE:
                query = {"count": PAGE, "offset": offset, "merged": "true", "order": "added"} | archived | filters
                photos, headers = self._rest.call("GET", "/photos", fields=query)
                if photos and photos == last:
                    raise ServerError("PhotoPrism gives the same page again and again")
                yield from photos or ()
                count, last = int(headers.get("X-Count", 0)), photos
                offset += count

    def photos(self, favourites: bool = False) -> dict[str, str]:
        return {
            path: photo["UID"]
            for photo in (self._search(favorite="true") if favourites else self._search())
            for file in photo.get("Files") or ()
            if (photo.get("Favorite") or not favourites) and file.get("Root", "/") == "/"
            if (path := self._paths.to_local(file["Name"]))
        }

    def tell(self, news: News) -> Iterator[str]:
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
            for own in found.get("Labels") or ():
                slug = own["Label"]["Slug"]
                if slug in DECISION_TAGS.values() and slug != name and own.get("Uncertainty", 0) < 100:
                    self._rest.call("DELETE", f"{photo}/label/{int(own['LabelID'])}")
        except ServerError as error:
            if error.status != 404:  # deleted meanwhile
                raise

    def clean(self, files: Collection[str], dry_run: bool) -> int:
        labelled = {
            photo["UID"]
            for name in DECISION_TAGS.values()
            for photo in self._search(label=name)
            if any(self._paths.to_local(file["Name"]) for file in photo.get("Files") or ())
        }
        for uid in () if dry_run else sorted(labelled):
            self._label(uid, None)
        return len(labelled)
