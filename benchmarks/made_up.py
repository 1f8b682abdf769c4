"""A large made-up library that is already indexed. Its files are stubs, so it leaves decoding out.

Each scene blends two real photos' vectors with its event's. A scene has a few frames, and some frames are bursts.
"""

import contextlib
import io
import os
import sqlite3
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from datetime import datetime
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import zoom

from benchmarks.harness import DATA, Workspace, vectors_of
from rics_plugin.core.arrays import unit
from rics_plugin.library.scan import stamp_of
from rics_plugin.library.shots import CAMERA, Facts
from rics_plugin.library.xmp.packet import Packet
from rics_plugin.models.atlas import Atlas
from rics_plugin.models.model import Model
from rics_plugin.signals.evidence import subject_of
from rics_plugin.signals.findings import EXAMINATION, FINE_SKETCH, PEOPLE, SHARPNESS, TILES, Examination, Inspection
from rics_plugin.signals.glance import GLANCE_VALUES, Glance
from rics_plugin.signals.sketches import COLOUR_SIDE, SIDE, Sketch
from rics_plugin.signals.taste.second_look import keep_looks
from rics_plugin.store.decisions import DecisionStore
from rics_plugin.store.ledger import lead_content
from rics_plugin.store.matrix import FeatureMatrix
from rics_plugin.store.records import FileRecord, Seed
from rics_plugin.store.state import writing

MODEL = Model.named("default")
REAL_PHOTOS, EVENT = 600, 200
NEW_SCENE, BURST = 0.25, 0.1  # shares of the frames
_DIGIKAM_TABLES = """
CREATE TABLE Settings AS SELECT 'DBVersion' keyword, '16' value;
CREATE TABLE AlbumRoots AS SELECT 1 id, 'volumeid:?uuid=0' identifier, '/photos' specificPath;
CREATE TABLE Albums (id INTEGER PRIMARY KEY, albumRoot, relativePath, UNIQUE (albumRoot, relativePath));
CREATE TABLE Images (
    id INTEGER PRIMARY KEY, album, name, status, modificationDate, fileSize, uniqueHash, UNIQUE (album, name));
CREATE INDEX hash_index ON Images (uniqueHash);
CREATE TABLE ImageInformation (imageid INTEGER PRIMARY KEY, rating, creationDate, orientation, width, height);
CREATE TABLE ImagePositions (imageid INTEGER PRIMARY KEY, latitudeNumber, longitudeNumber, altitude);
CREATE TABLE Tags (id, pid, name);
INSERT INTO Tags VALUES (1, 0, 'Family'), (2, 0, 'Travel'), (3, 0, 'rics'), (4, 3, 'rics-keep'), (5, 3, 'rics-archive');
CREATE TABLE TagProperties (tagid, property);
CREATE TABLE ImageTags (imageid INTEGER, tagid, UNIQUE (imageid, tagid));
CREATE TABLE ImageTagProperties (imageid, tagid, property, value);
CREATE TABLE ImageComments (imageid, type, language, author, date, comment);
CREATE TABLE ImageCopyright (imageid, property, value, extraValue);
CREATE TABLE ImageProperties (imageid, property, value);
CREATE TABLE ImageRelations (subject, object, type);
"""


@cache
def real_vectors() -> np.ndarray:
    return vectors_of(MODEL, sorted((DATA / "coco/images").iterdir())[:REAL_PHOTOS])


def events(real: np.ndarray, count: int) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Each event's vectors, the seconds before each frame, and which frames repeat the one before."""
    random, spread = np.random.default_rng(0), (real - real.mean(axis=0)) / np.sqrt(len(real))

    def noise(rows: int, size: float) -> np.ndarray:
        return size * random.standard_normal((rows, len(real)), np.float32) @ spread

    for start in range(0, count, EVENT):
        kinds = random.random(min(EVENT, count - start))
        kinds[0] = 0
        opens, repeats = kinds < NEW_SCENE, kinds > 1 - BURST
        subjects = real[random.choice(random.integers(len(real), size=12), opens.sum())]
        scenes = subjects + 0.5 * real[random.integers(len(real), size=len(subjects))] + noise(len(subjects), 0.5)
        frames = (scenes + noise(1, 0.3))[np.cumsum(opens) - 1] + noise(len(kinds), 0.5)
        vectors = unit(frames[~repeats][np.cumsum(~repeats) - 1] + noise(len(kinds), 0.12))
        gaps = np.where(opens, 60, 4) + random.exponential(np.where(opens, 300, 60)).round()
        yield vectors, np.where(repeats, 1, gaps), repeats


def make_library(work: Workspace, count: int) -> None:
    """In a child, so that its memory goes when it is done."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(_make, work, count, real_vectors()).result()


def _make(work: Workspace, count: int, real: np.ndarray) -> None:
    random, seed, clock = np.random.default_rng(1), Seed(Packet().to_bytes(), {}), 1e9
    Image.new("L", (8, 8)).save(stub := io.BytesIO(), "JPEG", optimize=True)
    views = [zoom(random.uniform(40, 215, (SIDE // 2,) * 2), 2, order=1).ravel() for _ in range(1000)]
    with writing(work.state, [str(work.library)]) as catalogue:
        matrix, put = FeatureMatrix(catalogue, MODEL.identity), catalogue.measurements.put
        for event, (vectors, gaps, repeats) in enumerate(events(real, count)):
            (folder := work.library / f"{event // 50:03}/Event {event:04}").mkdir(parents=True)
            contents, times = [random.bytes(16) for _ in gaps], clock + np.cumsum(gaps)
            clock, in_burst = times[-1] + 86400, repeats | np.roll(repeats, -1)
            shown = (random.integers(len(views)) + np.cumsum(~repeats)) % len(views)
            # No two views have one outline, as hardly any real photos do.
            tiles, colours = (random.integers(-30, 30, (len(gaps), size))[np.cumsum(~repeats) - 1] for size in (16, 2))
            for row, content in enumerate(contents):
                (file := folder / f"IMG_{event * EVENT + row:07}.jpg").write_bytes(stub.getvalue() + content)
                light = views[shown[row]] + np.kron(tiles[row].reshape(4, 4), np.ones((SIDE // 4,) * 2)).ravel()
                light = (light + random.integers(-2, 3, SIDE**2)).astype(np.uint8)
                colour = np.repeat(128 + colours[row], COLOUR_SIDE**2).astype(np.uint8)
                catalogue.descriptions.put(content, Facts(12_000_000, CAMERA, times[row]), seed)
                put(Glance(), content, GLANCE_VALUES.pack(light.mean(), 0.5))
                put(Sketch(), content, light.tobytes() + colour.tobytes())
                catalogue.files.put(str(file), FileRecord(stamp_of(file), content))
                if in_burst[row]:
                    maps = np.multiply.outer([random.uniform(0.5, 1), 0.55, 0, 1], np.ones((TILES,) * 2))
                    put(SHARPNESS, content, Inspection(*maps).to_bytes())
                    put(FINE_SKETCH, content, b"\x80" * 48)
                    put(EXAMINATION, subject_of([content]), Examination().to_bytes())
                    for other in contents[row - _frames_before(repeats, row) : row]:
                        put(PEOPLE, subject_of(sorted([content, other])), bytes([True]))
            matrix.append(dict(zip(contents, vectors, strict=True)))
            if event % 50 == 0:
                catalogue.commit()
        catalogue.commit()


def lend_second_looks(work: Workspace) -> None:
    """Made up by the atlas, for all photos."""
    with writing(work.state, [str(work.library)]) as catalogue:
        shots, to_siglip = DecisionStore(catalogue).ledger(), Atlas.load(MODEL).to_siglip
        vectors = FeatureMatrix(catalogue, MODEL.identity).vectors(shots.vector)
        looks = unit(vectors[:] @ to_siglip[:-1] + to_siglip[-1])
        keep_looks(catalogue, dict(zip(map(lead_content, shots.files), looks, strict=True)))


def _frames_before(repeats: np.ndarray, row: int) -> int:
    return int(np.argmin(repeats[row::-1]))


def make_digikam_database(work: Workspace) -> Path:
    """The tables that rics reads, for a collection that digiKam has just scanned, with tags and places."""
    with contextlib.closing(sqlite3.connect(file := work.folder / "digikam4.db")) as db, db:
        db.executescript(_DIGIKAM_TABLES)
        for album, folder in enumerate(sorted(work.library.glob("*/Event*")), 1):
            db.execute("INSERT INTO Albums VALUES (?, 1, ?)", (album, f"/{folder.relative_to(work.library)}"))
            for photo in sorted(folder.glob("*.jpg")):
                scanned = datetime.fromtimestamp(os.path.getmtime(f"{photo}.xmp")).isoformat(timespec="milliseconds")
                values = (album, photo.name, scanned, photo.stat().st_size)
                image = db.execute("INSERT INTO Images VALUES (NULL, ?, ?, 1, ?, ?, ?2)", values).lastrowid
                db.execute("INSERT INTO ImageInformation VALUES (?, 0, ?, 1, 4000, 3000)", (image, scanned))
                db.execute("INSERT INTO ImagePositions VALUES (?, 48.1, 11.5, 500)", (image,))
                ours = 4 if b"rics-keep" in Path(f"{photo}.xmp").read_bytes() else 5
                db.executemany("INSERT INTO ImageTags VALUES (?, ?)", [(image, 1), (image, 2), (image, ours)])
    return file
