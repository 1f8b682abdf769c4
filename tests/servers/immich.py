"""Immich. It reads a sidecar only when a job says so, and only one that it has linked."""

import re
import uuid
from dataclasses import dataclass, field
from datetime import UTC, datetime
from itertools import accumulate

from lxml import etree
from PIL import ExifTags, Image

from tests.servers.stand_in import TOKEN, StandIn

LONG_AGO = "2020-01-01T00:00:00.000Z"
LEAST_RIGHTS = frozenset({"asset.read", "job.create"})
ALL_RIGHTS = LEAST_RIGHTS | {"album.read", "person.read", "face.read", "tag.read", "user.read"}
_RIGHTS = {
    "albums": "album.read",
    "people": "person.read",
    "faces": "face.read",
    "tags": "tag.read",
    "users": "user.read",
}
_BOX = {"boundingBoxX1": 100, "boundingBoxX2": 200, "boundingBoxY1": 50, "boundingBoxY2": 150}
_RDF = "{http://www.w3.org/1999/02/22-rdf-syntax-ns#}"


def id_of(*words):
    return str(uuid.uuid5(uuid.NAMESPACE_OID, " ".join(words)))


@dataclass
class Asset:
    name: str
    owner: str = "owner"
    tags: set = field(default_factory=set)
    stars: int | None = None
    description: str = ""
    taken: datetime | None = None
    place: tuple | None = None
    added: str = LONG_AGO
    is_linked: bool = False
    is_trashed: bool = False
    is_offline: bool = False  # such an asset is in the trash too

    def __post_init__(self):
        self.id = id_of(self.name, self.owner)


def _properties(xmp):
    """Each with its texts, by its name without the namespace."""
    nodes = (node for block in etree.fromstring(xmp).iter(f"{_RDF}Description") for node in block)
    found = {etree.QName(node).localname: [text.strip() for text in node.itertext() if text.strip()] for node in nodes}
    return {name: texts for name, texts in found.items() if texts}


def _degrees(text):
    whole, minutes = text[:-1].split(",")
    return round((int(whole) + float(minutes) / 60) * (-1 if text[-1] in "SW" else 1), 5)


class Immich(StandIn):
    name, folder = "immich", "/mnt/media/my photos"

    def __init__(self, root, version=(3, 2, 2)):
        super().__init__(root)
        self.version, self.rights, self.job_status, self.jobs = version, ALL_RIGHTS, 200, 0
        self.assets = {}  # by id

    def is_authorised(self, headers):
        return headers["x-api-key"] == TOKEN

    def __getitem__(self, name):
        return self.assets[id_of(name, "owner")]

    def shows(self, decision, owner="owner"):
        return {own.name for own in self.assets.values() if own.owner == owner and f"rics/rics-{decision}" in own.tags}

    def add(self, name, owner="owner"):
        asset = Asset(name, owner, is_linked=self._sidecar(name).exists())
        self.assets[asset.id] = asset
        self._refresh(asset)

    def save_tags(self, name, tags):
        """An edit where it can write to the library: it changes that one list."""
        self[name].tags, tree = set(tags), etree.parse(self._sidecar(name))
        (array := next(tree.iter("{*}TagsList"))[0]).clear()
        for tag in sorted(tags):
            etree.SubElement(array, f"{_RDF}li").text = tag
        tree.write(self._sidecar(name))

    def _sidecar(self, name):
        return self.root / f"{name}.xmp"

    def _refresh(self, asset):
        """Replaces all that the user can edit with what the files say."""
        if not (self.root / asset.name).exists():
            return
        with Image.open(self.root / asset.name) as image:
            found = _properties(image.info["xmp"]) if "xmp" in image.info else {}
            taken = image.getexif().get_ifd(ExifTags.IFD.Exif).get(ExifTags.Base.DateTimeOriginal)
        found |= {"DateTimeOriginal": [taken.replace(":", "-", 2)]} if taken else {}
        if asset.is_linked and self._sidecar(asset.name).exists():
            found |= _properties(self._sidecar(asset.name).read_bytes())
        asset.tags = set(
            found.get("TagsList") or (tag.replace("|", "/") for tag in found.get("hierarchicalSubject", ()))
        )
        first = {name: texts[0] for name, texts in found.items()}
        asset.stars = int(first.get("Rating", 0)) or None
        asset.description = first.get("ImageDescription") or first.get("description", "")
        modified = datetime.fromtimestamp((self.root / asset.name).stat().st_mtime, UTC)
        taken = datetime.fromisoformat(first["DateTimeOriginal"]) if "DateTimeOriginal" in first else modified
        asset.taken = taken if taken.tzinfo else taken.replace(tzinfo=UTC)
        asset.place = tuple(_degrees(first[key]) for key in ("GPSLatitude", "GPSLongitude") if key in first) or None

    def route(self, method, path, query, body):
        kind, _, rest = path.removeprefix("/api/").partition("/")
        if _RIGHTS.get(kind, "asset.read") not in self.rights:
            return 403, {"message": "Missing required permission"}, {}
        if (method, path) == ("PUT", "/api/jobs/sidecar"):
            return self._find_sidecars(body["force"])
        if (method, path) == ("POST", "/api/assets/jobs") and body["name"] == "refresh-metadata":
            if not all(own in self.assets and self.assets[own].owner == "owner" for own in body["assetIds"]):
                return 400, {"message": "Not found or no asset.update access"}, {}
            for asset in body["assetIds"]:
                self._refresh(self.assets[asset])
            return 204, None, {}
        if (method, path) == ("POST", "/api/search/metadata"):
            return 200, self._search(body), {}
        assert method == "GET"
        return 200, getattr(self, f"_get_{kind}")(rest, query), {}

    def _find_sidecars(self, force):
        """It refreshes each asset that it looks at, whether or not it finds one."""
        self.jobs += self.job_status == 200
        for asset in self.assets.values() if self.job_status == 200 else ():
            if force or not asset.is_linked:
                asset.is_linked = self._sidecar(asset.name).exists()
                self._refresh(asset)
        counts = dict.fromkeys(("active", "completed", "delayed", "failed", "paused", "waiting"), 0)
        return self.job_status, {"jobCounts": counts, "queueStatus": {"isActive": False, "isPaused": False}}, {}

    def _since(self, *version, **fields):
        return fields if self.version >= version else {}

    def _before(self, *version, **fields):
        return fields if self.version < version else {}

    def _get_server(self, rest, query):
        return dict(zip(("major", "minor", "patch"), self.version, strict=True)) | self._since(3, prerelease=None)

    def _user(self):
        texts = {"id": id_of("owner"), "email": "", "name": "", "profileImagePath": "", "profileChangedAt": LONG_AGO}
        return texts | {"avatarColor": "blue"}

    def _get_users(self, rest, query):
        unset = dict.fromkeys(("deletedAt", "license", "quotaSizeInBytes", "quotaUsageInBytes", "storageLabel"))
        given = {"isAdmin": True, "oauthId": "", "shouldChangePassword": False, "status": "active"}
        dates = {"createdAt": LONG_AGO, "updatedAt": LONG_AGO}
        return self._user() | unset | given | dates | self._since(3, 2, clusterGroupId=id_of("group"))

    def _tag(self, tag):
        dates = {"createdAt": LONG_AGO, "updatedAt": LONG_AGO}
        return {"id": id_of(tag), "name": tag.rpartition("/")[2], "value": tag} | dates

    @staticmethod
    def _with_parents(tags):
        return {name for tag in tags for name in accumulate(tag.split("/"), "{}/{}".format)}

    def _all_tags(self):
        return self._with_parents({tag for own in self.assets.values() if own.owner == "owner" for tag in own.tags})

    def _get_tags(self, rest, query):
        return list(map(self._tag, sorted(self._all_tags())))

    def _get_assets(self, rest, query):
        return self._asset(asset := self.assets[rest]) | {"tags": list(map(self._tag, sorted(asset.tags)))}

    def _album(self, name, assets):
        texts = {"id": id_of(name), "albumName": name, "description": "", "createdAt": LONG_AGO, "updatedAt": LONG_AGO}
        flags = dict.fromkeys(("hasSharedLink", "isActivityEnabled", "shared"), False)
        others = {"assetCount": len(self.albums[name]), "albumThumbnailAssetId": None, "albumUsers": []}
        return texts | flags | others | self._before(3, assets=assets, owner=self._user(), ownerId=id_of("owner"))

    def _get_albums(self, rest, query):
        if not rest:
            return [] if "shared" in query else [self._album(name, []) for name in self.albums]
        name = next(name for name in self.albums if id_of(name) == rest)
        return self._album(name, [self._asset(own) for own in self.assets.values() if own.name in self.albums[name]])

    def _person(self, name):
        return {"id": id_of(name), "name": name, "birthDate": None, "isHidden": False, "thumbnailPath": ""}

    def _get_people(self, rest, query):
        people = list(map(self._person, self.people))
        return {"people": people, "total": len(people), "hidden": 0, "hasNextPage": False}

    def _in_picture(self, asset):
        box = _BOX | {"id": id_of("face"), "imageWidth": 400, "imageHeight": 200}
        return [(self._person(name), box) for name, files in self.people.items() if asset.name in files]

    def _get_faces(self, rest, query):
        return [box | {"person": person} for person, box in self._in_picture(self.assets[query["id"]])]

    def _asset(self, asset, withExif=False, withPeople=False):
        taken = asset.taken or datetime.fromisoformat(LONG_AGO)
        reply = {
            "id": asset.id,
            "ownerId": id_of(asset.owner),
            "originalPath": f"{self.folder}/{asset.name}",
            "originalFileName": asset.name.rpartition("/")[2],
            "isFavorite": asset.name in self.favourites and asset.owner == "owner",
            "isArchived": asset.name in self.archived,
            "isOffline": asset.is_offline,
            "isTrashed": asset.is_trashed or asset.is_offline,
            "localDateTime": taken.replace(tzinfo=UTC).isoformat(),
            **dict.fromkeys(("fileCreatedAt", "fileModifiedAt", "updatedAt"), LONG_AGO),
            "type": "IMAGE",
            "checksum": "",
            "thumbhash": None,
            "hasMetadata": True,
            "duration": None,
            **self._before(3, duration="0:00:00.00000", deviceAssetId="", deviceId="Library Import"),
            **self._since(1, 133, visibility=self._visibility(asset)),
            **self._since(2, 5, createdAt=asset.added, width=None, height=None, isEdited=False),
        }
        if withExif:
            latitude, longitude = asset.place or (None, None)
            hours = taken.utcoffset().total_seconds() / 3600
            when = {
                "dateTimeOriginal": taken.astimezone(UTC).isoformat(),
                "timeZone": f"UTC{hours:+g}" if hours else None,
            }
            where = {"latitude": latitude, "longitude": longitude}
            reply["exifInfo"] = {"rating": asset.stars, "description": asset.description} | when | where
        if withPeople:
            reply["people"] = [person | self._before(3, faces=[box]) for person, box in self._in_picture(asset)]
        return reply

    def _visibility(self, asset):
        return "archive" if asset.name in self.archived else "timeline"

    def _tests(self, body):
        """What an asset must pass, from the flat fields or from a filter."""
        if "filter" in body:
            assert not body.keys() - {"filter", "cursor", "size", "withExif", "withPeople"}, "the two styles are mixed"
            body = {re.sub("At$", "After", name): next(iter(own.values())) for name, own in body["filter"].items()}
        else:
            shown = ["timeline", "archive"] if body.get("withArchived") else [body.get("visibility", "timeline")]
            yield lambda own: body.get("withDeleted") or not (own.is_trashed or own.is_offline)
            body = body | {"visibility": shown}
        for key, groups in (("albumIds", self.albums), ("personIds", self.people)):
            for files in (files for name, files in groups.items() if id_of(name) in body.get(key, ())):
                yield lambda own, files=files: own.name in files
        if "tagIds" in body:
            tag = next((tag for tag in self._all_tags() if [id_of(tag)] == body["tagIds"]), None)
            yield lambda own: own.owner == "owner" and own.tags and tag in self._with_parents(own.tags)
        if "originalPath" in body:
            yield lambda own: body["originalPath"] in f"{self.folder}/{own.name}"
        if "isFavorite" in body:
            yield lambda own: own.name in self.favourites
        if "createdAfter" in body:
            yield lambda own: own.added >= body["createdAfter"]
        yield lambda own: self._visibility(own) in body["visibility"]

    def _search(self, body):
        assets, size, page = self.assets.values(), body["size"], int(body.get("page") or body.get("cursor") or 1)
        for test in self._tests(body):
            assets = list(filter(test, assets))
        extras = {name: True for name in ("withExif", "withPeople") if body.get(name)}
        items = [self._asset(own, **extras) for own in assets[(page - 1) * size : page * size]]
        following = str(page + 1) if len(assets) > page * size else None
        paging = {"nextPage": None} | self._since(3, 2, nextCursor=None)
        paging["nextCursor" if "filter" in body else "nextPage"] = following
        empty = {"total": 0, "count": 0, "items": [], "facets": []}
        return {"albums": empty, "assets": empty | {"total": len(items), "count": len(items), "items": items} | paging}
