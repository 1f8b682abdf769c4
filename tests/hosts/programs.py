"""Drives the real digiKam and darktable: those of this machine, and Debian 13's, which most users have."""

import contextlib
import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile

import pytest

from tests.support import DATA

SCRIPTS = DATA.parent / "hosts"
OURS = {"rics/rics-keep", "rics/rics-archive"}


def _needs(*programs):
    return pytest.mark.skipif(not all(map(shutil.which, programs)), reason=f"needs {' and '.join(programs)}")


_in_debian_13 = _needs("mmdebstrap", "bwrap")
DIGIKAM_7, DIGIKAM_8 = pytest.param("7.9", marks=_needs("digikam")), pytest.param("8.6", marks=_in_debian_13)
DARKTABLES = [pytest.param("4.2", marks=_needs("darktable")), pytest.param("5.0", marks=_in_debian_13)]


def differences(before, after):
    return [(name, before.get(name), after.get(name)) for name in before | after if before.get(name) != after.get(name)]


class Program:
    def __init__(self, library, folder, version):
        self.library, self.folder, self.version = library, folder, version

    def _shown(self, script, switches):
        """What it shows for each file: stars, title, caption and tags."""
        for _ in range(2):  # without a window it fails to start now and then. A fault of ours would fail it every time
            with contextlib.suppress(AssertionError):
                return self._run(script, switches)
        return self._run(script, switches)

    def _run(self, script, switches):
        system = ["bash", SCRIPTS / "debian13.sh"] if self.version in ("8.6", "5.0") else []
        command, environment = [*system, "bash", script, self.library.root, self.folder], os.environ | switches
        with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
            process = subprocess.Popen(command, env=environment, stdout=out, stderr=err, start_new_session=True)
            try:
                status = process.wait()
            finally:
                with contextlib.suppress(ProcessLookupError):  # digiKam leaves an ExifTool behind, which keeps polling
                    os.killpg(process.pid, signal.SIGKILL)
            out.seek(0), err.seek(0)
            assert not status, err.read()
            rows = [line.split("\t") for line in out.read().decode(errors="replace").split("\n") if line]
        # Of a photo's duplicates, the first.
        return {name: (*texts, set(filter(None, tags.split(";")))) for name, *texts, tags in reversed(rows)}

    def sql(self, statement, *values):
        with contextlib.closing(sqlite3.connect(self.database)) as db, db:
            return db.execute(statement, values).fetchall()


class Darktable(Program):
    @property
    def database(self):
        return self.folder / "config/library.db"

    @property
    def writes_sidecars(self):
        """5.0 leaves that to a background job, which does not run without its window."""
        return self.version == "4.2"

    def scan(self, **switches):
        return self._shown(SCRIPTS / "darktable_tags.sh", {f"DT_{name}": str(own) for name, own in switches.items()})

    def set(self, name, **columns):
        for column, value in columns.items():
            self.sql(f"UPDATE images SET {column} = ? WHERE filename GLOB ?", value, name)

    def rate(self, name, stars):
        self.sql("UPDATE images SET flags = flags & ~15 | ? WHERE filename GLOB ?", 8 if stars < 0 else stars, name)

    def add(self, table, name, *values):
        self.sql(f"INSERT INTO {table} SELECT id{', ?' * len(values)} FROM images WHERE filename GLOB ?", *values, name)

    def text(self, name, key, text):
        self.sql(
            "DELETE FROM meta_data WHERE key = ? AND id IN (SELECT id FROM images WHERE filename GLOB ?)", key, name
        )
        if text:
            self.add("meta_data", name, key, text)

    def _tag(self, tag):
        with contextlib.closing(sqlite3.connect(self.database.with_name("data.db"))) as db, db:
            db.execute("INSERT OR IGNORE INTO tags (name) VALUES (?)", (tag,))
            return db.execute("SELECT id FROM tags WHERE name = ?", (tag,)).fetchone()[0]

    def tag(self, name, tag):
        self.add("tagged_images", name, self._tag(tag), 0)

    def untag(self, tag):
        self.sql("DELETE FROM tagged_images WHERE tagid = ?", self._tag(tag))

    def details(self):
        """Everything else that a reload can change."""
        queries = (
            "SELECT filename, datetime_taken, round(latitude, 5), round(longitude, 5) FROM images",
            "SELECT filename, key, trim(value) AS v FROM meta_data JOIN images USING (id) WHERE v > '' AND key != 7",
            "SELECT filename, color FROM color_labels JOIN images ON id = imgid",
        )
        return {row for query in queries for row in self.sql(query)}


class Digikam(Program):
    @property
    def database(self):
        return self.folder / "db/digikam4.db"

    def scan(self, *more_settings, **switches):
        """digiKam 8 has no "Clean up". It cleans what is ticked for writing, so CLEAN ticks all that."""
        switches = {"INTERNAL_TAGS": 1, "CLEAN": 1, **switches}
        if self.version == "8.6" and switches["CLEAN"]:
            saved = ("Tags", "Rating", "EXIF Comments", "Pick Label", "Color Label", "Position", "Template", "FaceTags")
            more_settings = (*more_settings, *(f"Save {name}" for name in saved))
        group, script = "[Metadata Settings]\n", self.folder.with_suffix(".sh")
        settings = group + "".join(f"{name}=true\n" for name in more_settings)
        script.write_text((SCRIPTS / "digikam_tags.sh").read_text().replace(group, settings))
        return self._shown(script, {f"DK_{name}": str(value) for name, value in switches.items()})

    def images(self, name):
        return [number for (number,) in self.sql("SELECT id FROM Images WHERE name GLOB ?", name)]

    def set(self, name, **columns):
        for image in self.images(name):
            for column, value in columns.items():
                self.sql(f"UPDATE ImageInformation SET {column} = ? WHERE imageid = ?", value, image)

    def comment(self, name, kind, text):
        for image in self.images(name):
            self.sql("DELETE FROM ImageComments WHERE imageid = ? AND type = ?", image, kind)
            if text:
                self.sql("INSERT INTO ImageComments VALUES (NULL, ?, ?, 'x-default', NULL, NULL, ?)", image, kind, text)

    def tag(self, name, *levels):
        tag = 0
        for level in levels:
            self.sql("INSERT OR IGNORE INTO Tags (pid, name) VALUES (?, ?)", tag, level)
            ((tag,),) = self.sql("SELECT id FROM Tags WHERE pid = ? AND name = ?", tag, level)
        for image in self.images(name):
            self.sql("INSERT OR IGNORE INTO ImageTags VALUES (?, ?)", image, tag)
        return tag

    def untag(self, level):
        self.sql("DELETE FROM ImageTags WHERE tagid IN (SELECT id FROM Tags WHERE name = ?)", level)

    def details(self):
        """Everything else that a rescan can change."""
        queries = {
            "ImageInformation": "substr(creationDate, 1, 19), max(orientation, 1)",
            "ImagePositions": "round(latitudeNumber, 5), round(longitudeNumber, 5), round(altitude)",
            "ImageCopyright": "property, trim(value)",
            "ImageProperties": "property, value",
            "ImageTagProperties": "tagid, value",
        }
        select = "SELECT name, {} FROM {} JOIN Images ON imageid = Images.id"
        rows = {row for table, columns in queries.items() for row in self.sql(select.format(columns, table))}
        return {row for row in rows if len(row) > 3 or row[-1]}
