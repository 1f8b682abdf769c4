"""A made-up Lightroom catalogue, with those tables and columns that rics reads."""

import contextlib
import os
import sqlite3
import zlib

# As in a real one, most columns have no type, and numbers are floats.
TABLES = {
    "AgLibraryRootFolder": "absolutePath, relativePathFromCatalog",
    "AgLibraryFolder": "rootFolder INTEGER, pathFromRoot",
    "AgLibraryFile": "folder INTEGER, baseName, extension, sidecarExtensions",
    "Adobe_images": "id_global, rootFile INTEGER, masterImage INTEGER, rating, pick DEFAULT 0, colorLabels DEFAULT '', "
    "touchTime DEFAULT 0, captureTime, originalCaptureTime",
    "Adobe_imageDevelopSettings": "image INTEGER, text, hasDevelopAdjustments INTEGER, hasDevelopAdjustmentsEx, "
    "croppedWidth DEFAULT 'uncropped'",
    "Adobe_libraryImageDevelopSnapshot": "image INTEGER, text, hasDevelopAdjustments",
    "Adobe_AdditionalMetadata": "image INTEGER, xmp DEFAULT ''",
    "AgLibraryIPTC": "image INTEGER, caption",
    "AgHarvestedExifMetadata": "image INTEGER, hasGPS INTEGER, gpsLatitude, gpsLongitude",
    "AgLibraryKeyword": "parent INTEGER, name, keywordType",
    "AgLibraryKeywordImage": "image INTEGER, tag INTEGER",
    "AgLibraryFace": "image INTEGER, tl_x DEFAULT '', tl_y DEFAULT '', br_x, br_y",
    "AgLibraryKeywordFace": "face INTEGER, tag INTEGER, userPick INTEGER, userReject INTEGER",
    "AgLibraryCollection": "parent INTEGER, name, creationId, systemOnly DEFAULT ''",
    "AgLibraryCollectionImage": "image INTEGER, collection INTEGER",
    "AgLibraryFolderStackImage": "image INTEGER, stack INTEGER, position",
}


class Lrcat:
    def __init__(self, path, root, relative=None):
        path.parent.mkdir(parents=True, exist_ok=True)
        self.path, self.images, self._held = path, {}, None
        self.sql("PRAGMA journal_mode = WAL")
        with self.held():
            for table, columns in TABLES.items():
                self.sql(f"CREATE TABLE {table} (id_local INTEGER PRIMARY KEY, {columns})")
            self._root = self.put("AgLibraryRootFolder", absolutePath=f"{root}/", relativePathFromCatalog=relative)
            self._top_keyword = self.put("AgLibraryKeyword", name=None)

    def _connect(self):
        db = sqlite3.connect(self.path, isolation_level=None)
        db.execute("PRAGMA synchronous = OFF")
        return contextlib.closing(db)

    @contextlib.contextmanager
    def held(self):
        """As while Lightroom runs: locked, with the latest changes in the log."""
        with self._connect() as self._held:
            self.sql("PRAGMA locking_mode = EXCLUSIVE")
            yield
        self._held = None

    def sql(self, query, *values):
        with contextlib.nullcontext(self._held) if self._held else self._connect() as db:
            return db.execute(query, values).lastrowid

    def put(self, table, **row):
        return self.sql(f"INSERT INTO {table} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", *row.values())

    def add(self, name, beside=None, **columns):
        folder, file = os.path.split(name)
        stem, _, extension = file.rpartition(".")
        folder = self.put("AgLibraryFolder", rootFolder=self._root, pathFromRoot=folder and f"{folder}/")
        file = self.put("AgLibraryFile", folder=folder, baseName=stem, extension=extension, sidecarExtensions=beside)
        self.images[name] = self.put("Adobe_images", id_global=self.uuid(name), rootFile=file, **columns)
        self.detail("Adobe_imageDevelopSettings", name, text="s = { Exposure2012 = 0 }", hasDevelopAdjustmentsEx=-1.0)

    def uuid(self, name):
        return f"{zlib.crc32(name.encode()):08X}-AB"

    def virtual_copy(self, name, copy, **columns):
        query = "INSERT INTO Adobe_images (id_global, rootFile, masterImage) SELECT ?, rootFile, id_local"
        query += " FROM Adobe_images WHERE id_local = ?"
        self.images[copy] = self.sql(query, self.uuid(copy), self.images[name])
        self.set(copy, **columns)

    def set(self, name, **columns):
        for column, value in columns.items():
            self.sql(f"UPDATE Adobe_images SET {column} = ? WHERE id_local = ?", value, self.images[name])

    def detail(self, table, name, **row):
        return self.put(table, image=self.images[name], **row)

    def develop(self, name, settings, **flags):
        self.sql("DELETE FROM Adobe_imageDevelopSettings WHERE image = ?", self.images[name])
        flags = flags or {"hasDevelopAdjustmentsEx": 1.0}
        self.detail("Adobe_imageDevelopSettings", name, text=f"s = {{ {settings} }}", **flags)

    def keyword(self, *levels, kind=None):
        tag = self._top_keyword
        for level in levels:
            tag = self.put("AgLibraryKeyword", parent=tag, name=level, keywordType=kind)
        return tag

    def tag(self, name, *levels, kind=None):
        self.detail("AgLibraryKeywordImage", name, tag=self.keyword(*levels, kind=kind))

    def face(self, name, person, corners, **answers):
        face = self.detail("AgLibraryFace", name, **dict(zip(("tl_x", "tl_y", "br_x", "br_y"), corners, strict=True)))
        self.put("AgLibraryKeywordFace", face=face, tag=self.keyword(person, kind="person"), **answers)

    def collect(self, name, *levels, kind="collection", system=0.0):
        own = None
        for level, is_last in zip(levels, [False] * (len(levels) - 1) + [True], strict=True):
            creation = f"com.adobe.ag.library.{kind if is_last else 'group'}"
            own = self.put("AgLibraryCollection", parent=own, name=level, creationId=creation, systemOnly=system)
        self.detail("AgLibraryCollectionImage", name, collection=own)

    def packet(self, name, xmp):
        self.detail("Adobe_AdditionalMetadata", name, xmp=len(xmp).to_bytes(4) + zlib.compress(xmp))
