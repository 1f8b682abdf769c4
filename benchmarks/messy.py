"""A family's messy library, made at random from real photos: what `auto` loses of it, and what it finds.

Every file comes with what it holds. Nothing is lost if the keepers hold all that any file did.
"""

import argparse
import io
import random
import struct
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path

from PIL import ExifTags, Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from benchmarks.bursts import large_photos
from benchmarks.harness import DATA, print_table, workspace

Change = Callable[[Image.Image, random.Random], Image.Image]
FOLDERS = ["2021/2021-07 Lake", "2022/Birthday", "Old laptop backup", "Downloads", "Omas Bilder", "DCIM/100CANON", "."]
_PACKET = """<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"
 xmlns:exif="http://ns.adobe.com/exif/1.0/" xmlns:crs="http://ns.adobe.com/camera-raw-settings/1.0/">
{}</rdf:Description></rdf:RDF></x:xmpmeta>"""
MARKS = {
    "stars": "<xmp:Rating>{0}</xmp:Rating>",
    "title": '<dc:title><rdf:Alt><rdf:li xml:lang="x-default">Day {0} at the lake</rdf:li></rdf:Alt></dc:title>',
    "caption": '<dc:description><rdf:Alt><rdf:li xml:lang="x-default">Step {0}</rdf:li></rdf:Alt></dc:description>',
    "keyword": "<dc:subject><rdf:Bag><rdf:li>Trip {0}</rdf:li></rdf:Bag></dc:subject>",
    "edit": "<crs:HasSettings>True</crs:HasSettings><crs:Exposure2012>0.{0}</crs:Exposure2012>",
    "position": "<exif:GPSLatitude>4{0},10.5N</exif:GPSLatitude><exif:GPSLongitude>11,30.2E</exif:GPSLongitude>",
}


_WORDS = ("title", "caption", "keyword")


def reduced(image: Image.Image, dice: random.Random) -> Image.Image:
    scale = dice.uniform(0.4, 0.8)
    return image.resize([round(scale * length) for length in image.size], dice.choice([1, 2, 3]))


def cropped(image: Image.Image, dice: random.Random, least: float, most: float) -> Image.Image:
    left, top, right, bottom = (round(dice.uniform(least, most) * length) for length in image.size * 2)
    return image.crop((left, top, image.width - right, image.height - bottom))


def watermarked(image: Image.Image, dice: random.Random) -> Image.Image:
    place = dice.choice([0.03, 0.7]) * image.width, 0.91 * image.height
    ImageDraw.Draw(image).text(place, "(c) a studio", "white", font_size=image.height // 28)
    return image


def drawn_on(image: Image.Image, dice: random.Random) -> Image.Image:
    left, top = (dice.uniform(0.1, 0.7) * length for length in image.size)
    ImageDraw.Draw(image).ellipse((left, top, left + 90, top + 70), outline=dice.choice(["red", "magenta"]), width=4)
    return image


def retouched(image: Image.Image, dice: random.Random) -> Image.Image:
    left, top = (round(dice.uniform(0.3, 0.7) * length) for length in image.size)
    spot = image.crop((left, top, left + 16, top + 16))
    image.paste(spot.point(lambda level: level + 60 if level < 128 else level - 60), (left, top))
    return image


COPIES: dict[str, Change] = {
    "recompressed": lambda image, dice: image,
    "converted": lambda image, dice: image,
    "reduced": reduced,
    "turned": lambda image, dice: image.transpose(dice.choice([2, 3, 4])),
    "mirrored and reduced": lambda image, dice: reduced(ImageOps.mirror(image), dice),
    "bordered": lambda image, dice: ImageOps.expand(reduced(image, dice), 14, dice.choice(["white", "black"])),
    "watermarked": lambda image, dice: watermarked(reduced(image, dice), dice),
    "slightly cropped": lambda image, dice: reduced(cropped(image, dice, 0.01, 0.04), dice),
}
VERSIONS: dict[str, Change] = {
    "cropped": lambda image, dice: cropped(image, dice, 0.02, 0.15),
    "straightened": lambda image, dice: cropped(image.rotate(dice.uniform(1, 3), 3), dice, 0.04, 0.05),
    "toned": lambda image, dice: ImageEnhance.Brightness(image).enhance(dice.choice([0.9, 1.08, 1.25])),
    "black and white": lambda image, dice: image.convert("L"),
    "drawn on": drawn_on,
    "retouched": retouched,
    "cropped for the web": lambda image, dice: reduced(cropped(image, dice, 0.1, 0.15), dice),
}


@dataclass
class File:
    kind: str
    data: bytes
    holds: set[tuple[object, ...]]
    suffix: str = ".jpg"
    beside: dict[str, bytes] = field(default_factory=dict)  # by suffix
    is_needless: bool = False  # it holds nothing that some other file does not
    name: str = ""

    def save(self, library: Path) -> None:
        (file := library / self.name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(self.data)
        for suffix, data in self.beside.items():
            file.with_suffix(suffix).write_bytes(data)


def camera(taken: datetime | None) -> bytes:
    exif = Image.Exif()
    if taken:
        exif[ExifTags.Base.Make] = "Camera"
        exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = f"{taken:%Y:%m:%d %H:%M:%S}"
    return exif.tobytes() if taken else b""


def encoded(image: Image.Image, taken: datetime | None, quality: int = 92, form: str = "JPEG") -> bytes:
    image.info.clear()
    image.save(stream := io.BytesIO(), form, quality=quality, exif=camera(taken), compress_level=1)
    return stream.getvalue()


def with_date(jpeg: bytes, taken: datetime | None) -> bytes:
    """The same image data under other EXIF."""
    bare = jpeg[:20] + jpeg[22 + int.from_bytes(jpeg[22:24]) :] if jpeg[20:22] == b"\xff\xe1" else jpeg
    exif = camera(taken)
    return bare[:20] + (b"\xff\xe1" + (len(exif) + 2).to_bytes(2) + exif if exif else b"") + bare[20:]


def video(content: bytes) -> bytes:
    def box(kind: bytes, body: bytes) -> bytes:
        return struct.pack(">I", 8 + len(body)) + kind + body

    header = box(b"mvhd", struct.pack(">5I", 0, 0, 0, 600, 1800) + bytes(80))
    return box(b"ftyp", b"qt  \0\0\0\0qt  ") + box(b"moov", header) + box(b"mdat", content)


def copy_of(source: File, picture: object, taken: datetime | None, dice: random.Random) -> File:
    kind = dice.choice(["identical", "stripped", "re-dated", "damaged", *COPIES])
    later = taken and taken + timedelta(hours=dice.choice([2, 9, 700]))
    if kind == "damaged":
        at = dice.randrange(len(source.data) // 3, len(source.data) - 9000)
        return File(kind, source.data[:at] + bytes(6000) + source.data[at + 6000 :], set())
    if kind not in COPIES:
        data = source.data if kind == "identical" else with_date(source.data, later if kind == "re-dated" else None)
        return File(kind, data, {(picture, "in full"), (picture, "at all")}, is_needless=True)
    image = COPIES[kind](Image.open(io.BytesIO(source.data)), dice)
    form = dice.choice(["PNG", "WEBP"]) if kind == "converted" else "JPEG"
    data = encoded(image, dice.choice([None, None, taken, later]), dice.choice([60, 75, 85, 97]), form)
    return File(kind, data, {(picture, "at all")}, "." + form.lower().replace("jpeg", "jpg"), is_needless=True)


def mark(file: File, owner: object, kinds: Sequence[str], dice: random.Random) -> None:
    """`owner` is the picture or take that the mark is about."""
    kind, value, file.is_needless = dice.choice(kinds), dice.randint(1, 5), False
    if kind == "video":
        file.beside[".mov"] = video(bytes([value]) * 500)
    else:
        file.beside[f"{file.suffix}.xmp"] = _PACKET.format(MARKS[kind].format(value)).encode()
    file.holds |= {(owner, kind, own) for own in (range(1, value + 1) if kind == "stars" else [value])}


def scene_files(number: int, scene: Image.Image, faces: Sequence[Path], dice: random.Random) -> Iterator[File]:
    taken = datetime(2021, 7, 1, 9) + timedelta(days=3 * number) if dice.random() < 0.8 else None
    width, height = scene.width - 30, scene.height - 30

    def frame(face: Path | None = None) -> Image.Image:
        image, left, top = scene.copy(), dice.randint(0, 30), dice.randint(0, 30)
        if face:
            image.paste(Image.open(face).convert("RGB").resize((height // 4, height // 3)), (width // 2, height // 3))
        return image.crop((left, top, left + width, top + height))

    original = File("original", encoded(frame(), taken), {(number, "in full"), (number, "at all")})
    sources: list[tuple[File, object]] = [(original, number)]
    for kind in dice.sample(sorted(VERSIONS), dice.randint(0, 2)):
        data = encoded(VERSIONS[kind](Image.open(io.BytesIO(original.data)), dice), dice.choice([taken, taken, None]))
        sources.append((File(kind, data, {((number, kind), "in full"), ((number, kind), "at all")}), (number, kind)))
    for source, picture in sources:
        copies = [copy_of(source, picture, taken, dice) for _ in range(dice.randint(0, 3 if source is original else 1))]
        for file in (source, *copies):
            if file.holds and dice.random() < 0.25:
                mark(file, picture, [*MARKS, "video"], dice)
            yield file
    for step in range(dice.randint(0, 3) if taken else 0):
        face = dice.choice(faces) if dice.random() < 0.3 else None
        image = frame(face).filter(ImageFilter.GaussianBlur(0 if face else dice.uniform(1, 2)))
        data = encoded(image, taken and taken + timedelta(seconds=1 + step))
        file = File(
            "another person" if face else "take", data, {(number, face)} if face else set(), is_needless=not face
        )
        if dice.random() < 0.25:
            mark(file, (number, step), [kind for kind in MARKS if kind != "position"], dice)
            # The same words on another take of the scene are no loss.
            file.holds = {(number, *own[1:]) if own[1] in _WORDS else own for own in file.holds}
        yield file


def messy_library(seed: int, count: int, side: int = 900) -> list[File]:
    """In their order of arrival."""
    dice, files = random.Random(seed), []
    photos = [*large_photos(), *sorted((DATA / "takes").glob("*/01.jpg"))]
    faces = sorted((DATA / "faces/smiles").iterdir())
    for number, photo in enumerate(dice.sample(photos, count)):
        (image := Image.open(photo)).draft("RGB", (side, side))
        scene = ImageOps.contain(ImageOps.exif_transpose(image).convert("RGB"), (side, side))
        files += scene_files(number, scene, faces, dice)
    dice.shuffle(files)
    for number, file in zip(dice.sample(range(10_000), len(files)), files, strict=True):
        stem = dice.choice(["IMG_{:04}", "DSC{:05}", "photo {} (1)", "Köln {}", "IMG-20210704-WA{:04}"]).format(number)
        file.name = str(Path(dice.choice(FOLDERS), stem + file.suffix))
    return files


def lost(files: Iterable[File], kept: set[str]) -> list[File]:
    """Those that hold something which no keeper does."""
    held = set().union(*(file.holds for file in files if file.name in kept))
    return [file for file in files if not file.holds <= held]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(100, 110))
    counts: dict[str, Counter[str]] = {name: Counter() for name in ("files", "needless", "found", "lost")}
    for seed in parser.parse_args().seeds:
        with workspace() as work:
            files = messy_library(seed, 20)
            for file in files:
                file.save(work.library)
            work.rics("run")
            kept = {str(Path(shot["path"]).relative_to(work.library)) for shot in work.rics("list", "--keep")}
        needless = [file for file in files if file.is_needless]
        # Of equal files any may be the one that stays.
        spare = [file for file in needless if file.name in kept and not lost(files, kept - {file.name})]
        found = [file for file in needless if file not in spare]
        for name, own in zip(counts, (files, needless, found, lost(files, kept)), strict=True):
            counts[name].update(file.kind for file in own)
    rows = ([kind, *(own[kind] for own in counts.values())] for kind in sorted(counts["files"]))
    print_table(["Kind", "Files", "Needless", "Of those, found", "Lost something"], rows)


if __name__ == "__main__":
    main()
