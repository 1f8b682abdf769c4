"""What `auto` takes for a repeat: altered copies that it should find, and look-alikes that it must not."""

import random
import string
from collections.abc import Callable, Iterator
from pathlib import Path

from PIL import Image, ImageDraw, ImageEnhance, ImageFont, ImageOps

from benchmarks.bursts import large_photos
from benchmarks.harness import DATA, print_table, workspace


def shifted(image: Image.Image, share: float) -> Image.Image:
    return image.crop((round(image.width * share), round(image.height * share), *image.size))


VARIANTS: dict[str, Callable[[Image.Image], Image.Image]] = {
    "Saved again at quality 70": lambda image: image,
    "As WhatsApp sends it, at 1,600 pixels": lambda image: ImageOps.contain(image, (1600, 1600)),
    "Reduced to a third": lambda image: image.reduce(3),
    "Cropped by 1% (a version: should not be found)": lambda image: shifted(image, 0.01),
    "10% lighter (a version: should not be found)": lambda image: ImageEnhance.Brightness(image).enhance(1.1),
    "A stop and a half darker (a bracket: should not be found)": lambda image: image.point(lambda level: level * 0.6),
    "Black and white (a version: should not be found)": lambda image: image.convert("L"),
}


def text_page(seed: int, lines: int) -> Image.Image:
    words, font = random.Random(seed), ImageFont.load_default(28)
    page = Image.new("RGB", (1080, 1920), "white")
    draw = ImageDraw.Draw(page)
    draw.rectangle((0, 0, 1080, 200), fill="teal")
    for line in range(lines):
        text = " ".join("".join(words.choices(string.ascii_lowercase, k=words.randint(2, 9))) for _ in range(14))
        draw.text((80, 260 + 44 * line), text[:62], font=font, fill="black")
    return page


def look_alikes(table: Image.Image) -> Iterator[tuple[str, list[Image.Image]]]:
    yield "Screenshots of one app, with two lines of other text", [text_page(seed, 2) for seed in range(20)]
    yield "Scanned pages of one book", [text_page(seed, 34) for seed in range(20)]
    photographed = []
    for seed in range(20):
        scene = table.resize((1500, 2200))
        scene.paste(text_page(seed, 34).point(lambda level: level * 0.8), (190 + seed, 150 - seed))
        photographed.append(Image.blend(scene, Image.linear_gradient("L").resize(scene.size).convert("RGB"), 0.25))
    yield "The same pages, photographed on a table", photographed


def main() -> None:
    files = large_photos()
    photos = [ImageOps.contain(Image.open(file).convert("RGB"), (2400, 2400)) for file in files]
    rows = []
    for name, alter in VARIANTS.items():
        with workspace() as work:
            for number, photo in enumerate(photos):
                photo.save(work.library / f"{number}.jpg", quality=92)
                alter(Image.open(work.library / f"{number}.jpg")).save(
                    work.library / f"{number}-variant.jpg", quality=70
                )
            rows.append([name, len(photos), work.rics("run", "--dry-run")["archive"]])
    print_table(["Second file of each pair", "Pairs", "Found"], rows)

    rows = []
    for name, images in look_alikes(photos[0]):
        with workspace() as work:
            for number, image in enumerate(images):
                image.save(work.library / f"{number}.jpg", quality=90)
            rows.append([name, len(images), work.rics("run", "--dry-run")["archive"]])
    for folder in ("concepts/receipt", "concepts/document"):
        with workspace() as work:
            work.add(Path(DATA, folder).glob("*.jpg"))
            summary = work.rics("run", "--dry-run")
            rows.append([f"`{folder}`", summary["photos"], summary["archive"]])
    print_table(["Different pictures", "Photos", "Archived"], rows)


if __name__ == "__main__":
    main()
