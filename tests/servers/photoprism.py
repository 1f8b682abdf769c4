"""PhotoPrism. The library is the folder `holiday` of its originals, and files of one stem are one photo."""

import re
from fnmatch import fnmatchcase

import yaml
from PIL import Image

from tests.servers.stand_in import TOKEN, StandIn

PRIORITIES = {"": 1, "meta": 16, "xmp": 32, "manual": 64}


class PhotoPrism(StandIn):
    name, folder = "photoprism", "holiday"
    LABELS = ("cat", "rics-keep", "rics-archive")

    def __init__(self, root, sidecar_folder=None):
        super().__init__(root)
        self.labels, self.keywords, self.denied = {}, {}, set()
        self.sidecar_folder, self._uids = sidecar_folder, {}

    def is_authorised(self, headers):
        return headers["Authorization"] == f"Bearer {TOKEN}"

    def uid(self, name):
        return self._uids.setdefault(name[:-4], f"p{len(self._uids)}")

    def shows(self, decision):
        return {name for name in self.names if f"rics-{decision}" in self.labels.get(self.uid(name), ())}

    def add(self, name):
        """Loads the YAML, lets the photo's own keywords compete with it, makes one up, and writes the YAML anew."""
        if not self.sidecar_folder:
            return
        file = self.sidecar_folder / self.folder / f"{name[:-4]}.yml"
        details = yaml.safe_load(file.read_text())["Details"] if file.exists() else {}
        words, source = set(re.findall(r"[\w-]+", details.get("Keywords", ""))), details.get("KeywordsSrc", "")
        with Image.open(self.root / name) as image:
            embedded = set(re.findall(r"<rdf:li>(\w+)", image.info.get("xmp", b"").decode()))
        if embedded and (PRIORITIES[source] <= PRIORITIES["meta"] or not words):
            words, source = embedded | (words if source == "meta" else set()), "meta"
        self.keywords[name] = words | {"grey"}
        details = {"Keywords": ", ".join(sorted(self.keywords[name]))} | ({"KeywordsSrc": source} if source else {})
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(yaml.safe_dump({"UID": self.uid(name), "Title": "Unknown", "Details": details}))

    def route(self, method, path, query, body):
        if path in self.denied:
            return 403, {"error": "Permission denied"}, {}
        if (method, path) == ("GET", "/api/v1/photos"):
            return self._search(query)
        if (method, path, query.get("type")) == ("GET", "/api/v1/albums", "album"):
            albums = enumerate(self.albums.items())
            return 200, [{"UID": f"a{n}", "Title": name, "PhotoCount": len(own)} for n, (name, own) in albums], {}
        if (method, path, query.get("type")) == ("GET", "/api/v1/subjects", "person"):
            people = enumerate(self.people.items())
            return 200, [{"UID": f"j{n}", "Name": name, "FileCount": len(own)} for n, (name, own) in people], {}
        uid, label = re.fullmatch(r"/api/v1/photos/(\w+)(?:/label(?:/(\d+))?)?", path).groups()
        labels = self.labels.setdefault(uid, {"cat"})
        if method == "POST":
            assert body["Priority"] < -1 and body["Uncertainty"] == 0
            labels.add(body["Name"])
        elif method == "DELETE":
            labels.remove(self.LABELS[int(label)])
        shown = [
            {"LabelID": self.LABELS.index(slug), "Uncertainty": 0, "Label": {"Slug": slug, "Name": slug.title()}}
            for slug in labels
        ]
        names = (name for name in self.names if self.uid(name) == uid) if method == "GET" else ()
        files = [self._file(name) | {"Markers": self._markers(name)} for name in names]
        return 200, {"UID": uid, "Labels": shown, "Files": files}, {}

    def _file(self, name):
        return {"Name": f"{self.folder}/{name}", "Root": "/"}

    def _markers(self, name):
        box = {"Type": "face", "X": 0.25, "Y": 0.25, "W": 0.25, "H": 0.5}
        return [box | {"Name": ""}, *(box | {"Name": person} for person, own in self.people.items() if name in own)]

    def _search(self, query):
        groups = {"s": self.albums, "subject": self.people}
        sets = [list(own.values())[int(query[key][1:])] for key, own in groups.items() if key in query]
        sets += [self.favourites] if "favorite" in query else []
        uids = [set(map(self.uid, own)) for own in sets] + ([set(query["uid"].split("|"))] if "uid" in query else [])
        names = [
            name
            for name in self.names
            if (name in self.archived) == ("archived" in query)
            and all(self.uid(name) in own for own in uids)
            and ("filename" not in query or fnmatchcase(self._file(name)["Name"], query["filename"]))
            and ("label" not in query or query["label"] in self.labels.get(self.uid(name), ()))
        ][int(query["offset"]) :][: int(query["count"])]
        photos = {}
        for name in names:
            photos.setdefault(self.uid(name), {"UID": self.uid(name), "Files": []})["Files"].append(self._file(name))
        return 200, list(photos.values()), {"X-Count": len(names)}
