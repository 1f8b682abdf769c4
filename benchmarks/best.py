"""Whether the keepers are the photos that people would pick, by their rankings and ratings."""

import argparse
import csv
import random
import re
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image
from sklearn.metrics import average_precision_score

from benchmarks import coco
from benchmarks.harness import DATA, Workspace, print_table, workspace
from benchmarks.taste import concept_files
from rics_plugin.models.fitting.keepsakes import old_print

FACE_MODEL = str(DATA.parent / "models/yunet_n_640_640.onnx")
CLEAR_GAP, CLEAR_PLACES = 0.5, 2  # on a scale of 1 to 7, and in a mean rank
_CHILDREN = re.compile(r"\b(child|children|kids?|toddler|baby|(little|young) (boy|girl)s?)\b")


def table(folder: str) -> list[dict[str, str]]:
    with open(DATA / folder / "labels.tsv") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def everyday(count: int, seed: int = 0) -> list[Path]:
    natural = sorted(name for name, label in coco.labels().items() if label["natural_mix"])
    return list(map(coco.image, random.Random(seed).sample(natural, count)))


def mark(photo: Path, *, name: str = "", tag: str = "") -> None:
    lists = (("Iptc4xmpExt:PersonInImage", name), ("dc:subject", tag))
    body = "".join(f"<{key}><rdf:Bag><rdf:li>{own}</rdf:li></rdf:Bag></{key}>" for key, own in lists if own)
    Path(f"{photo}.xmp").write_text(
        '<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:Iptc4xmpExt="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" '
        f'xmlns:dc="http://purl.org/dc/elements/1.1/">{body}</rdf:Description></rdf:RDF></x:xmpmeta>'
    )


class Portraits(NamedTuple):
    places: list[int]  # of the five keepers
    leads: list[float]  # for each archived take, by how many places people put its keeper ahead


def portraits(work: Workspace) -> Portraits:
    ranks = {Path(row["file"]).stem: float(row["mean_rank"]) for row in table("takes") if row["mean_rank"]}
    order = sorted(ranks, key=ranks.get)
    work.add((DATA / "takes/portraits-ranked").iterdir())
    places = sorted(order.index(name) + 1 for name in work.would_keep(keep=5, face_model=FACE_MODEL))
    work.would_keep(face_model=FACE_MODEL)
    archived = work.rics("list", "--archive", "--dry-run")
    return Portraits(places, [ranks[Path(own["path"]).stem] - ranks[Path(own["stand_in"]).stem] for own in archived])


class Beauty(NamedTuple):
    of_all_pairs: float  # a keeper and an archived photo of one subject: the share in which the keeper is rated higher
    of_clear_pairs: float
    lost: int
    subjects: int


def beauty(work: Workspace) -> Beauty:
    rows = table("subjects")
    rows = [row for row in rows if sum(other["theme"] == row["theme"] for other in rows) > 1]
    work.add(DATA / "subjects" / row["file"] for row in rows)
    names = work.would_keep(keep="40%", face_model=FACE_MODEL)
    themes, rating = np.array([row["theme"] for row in rows]), np.array([float(row["beauty"]) for row in rows])
    kept = np.array([Path(row["file"]).stem in names for row in rows])
    leads = (rating[:, None] - rating)[(themes[:, None] == themes) & kept[:, None] & ~kept]
    shares = (np.mean(leads[np.abs(leads) > gap] > 0) for gap in (0, CLEAR_GAP))
    return Beauty(*shares, len(set(themes) - set(themes[kept])), len(set(themes)))


class Clutter(NamedTuple):
    kept: int  # of 40
    scans_kept: int  # of 20


def clutter(work: Workspace, own_folders: bool, seed: int = 0) -> Clutter:
    """Among four family albums, with made-up scans of old prints."""
    dice = random.Random(seed)
    for album in sorted((DATA / "albums").glob("[1357]-*")):
        shutil.copytree(album, work.library / album.name, copy_function=shutil.copyfile, dirs_exist_ok=True)
    for kind in ("screenshot", "meme"):
        (folder := work.library / (kind if own_folders else "1-birthday")).mkdir(exist_ok=True)
        for number, file in enumerate(dice.sample(concept_files(kind), 20)):
            shutil.copyfile(file, folder / f"clutter-{kind}-{number}.jpg")
    others = dice.sample(sorted((DATA / "albums").glob("[2468]-*/*.jpg")), 20)
    for number, file in enumerate(others):
        old_print(dice, lambda file=file: Image.open(file).convert("RGB")).save(folder.parent / f"scan-{number}.jpg")
    kept = work.would_keep(keep="40%", face_model=FACE_MODEL)
    return Clutter(*(sum(name.startswith(kind) for name in kept) for kind in ("clutter", "scan")))


def search(work: Workspace, others: int = 1000) -> tuple[float, float]:
    """At once, where each search is the library's first, and when the second look is complete."""
    rows = table("subjects")
    work.add([*(DATA / "subjects" / row["file"] for row in rows), *everyday(others)])
    work.would_keep(face_model=FACE_MODEL)
    shutil.copytree(work.state, untouched := work.folder / "untouched")

    def precision(query: str, afresh: bool) -> float:
        if afresh:
            shutil.rmtree(work.state)
            shutil.copytree(untouched, work.state)
        found = [Path(shot["path"]).name for shot in work.rics("search", query, "--limit", 10**6)]
        right = {row["file"] for row in rows if row["query"] == query}
        return average_precision_score([name in right for name in found], -np.arange(len(found)))

    queries = sorted({row["query"] for row in rows} - {""})
    at_once = np.mean([precision(query, True) for query in queries])
    work.rics("run", "--dry-run", "--second-look")
    return at_once, np.mean([precision(query, False) for query in queries])


def kids_archived(work: Workspace, count: int = 130, others: int = 470) -> Iterator[tuple[str, int]]:
    """Photos whose captions mention children get two names, and some of adults a third."""
    captions = {name: " ".join(label.get("captions") or []).lower() for name, label in coco.labels().items()}
    kids = [name for name in sorted(captions) if _CHILDREN.search(captions[name])][:count]
    rest = [name for name in sorted(captions) if captions[name] and not _CHILDREN.search(captions[name])][:others]
    work.add(map(coco.image, kids + rest))
    for number, name in enumerate(kids):
        mark(work.library / f"{name}.jpg", name=("Mia Berg", "Tom Berg")[number % 2])
    for name in [name for name in rest if " man " in captions[name]][: others // 8]:
        mark(work.library / f"{name}.jpg", name="Uncle Ben")
    for about in ("I love my kids", "I love Mia and Tom"):
        yield about, len(set(kids) - work.would_keep(keep="30%", about=about, face_model=FACE_MODEL))


class Learning(NamedTuple):
    liked: float  # the odds that its other photos are kept, over those before
    disliked: float


class LearningLibrary:
    """Eight subjects of 50 photos among 300 others, under `keep: 30%`."""

    SUBJECTS = ("flowers", "forest", "sea", "buildings", "night", "sunrise", "fish", "mountain")

    def __init__(self, work: Workspace, others: int = 300) -> None:
        self.work = work
        for subject in self.SUBJECTS:
            for number, file in enumerate(concept_files(subject)[:50]):
                shutil.copyfile(file, work.library / f"{subject}-{number}.jpg")
        work.add(everyday(others))
        self.names = sorted(file.stem for file in work.library.glob("*.jpg"))
        self.before = self.corrected([], [])

    def corrected(self, pinned: Iterable[str], archived: Iterable[str]) -> set[str]:
        for sidecar in self.work.library.glob("*.xmp"):
            sidecar.unlink()
        for names, tag in ((pinned, "rics-always-keep"), (archived, "rics-always-archive")):
            for name in names:
                mark(self.work.library / f"{name}.jpg", tag=tag)
        return self.work.would_keep("--afresh", keep="30%", face_model=FACE_MODEL)

    def taught(self, liked: str, disliked: str) -> Learning:
        more, less = ([name for name in self.names if name.startswith(own)] for own in (liked, disliked))
        pinned = [name for name in more if name not in self.before][:10]
        archived = sorted(less, key=lambda name: name not in self.before)[::2][:10]
        after = self.corrected(pinned, archived)

        def odds(names: set[str], kept: set[str]) -> float:
            return (len(names & kept) + 0.5) / (len(names - kept) + 0.5)

        others = ({*more} - {*pinned}, {*less} - {*archived})
        return Learning(*(odds(own, after) / odds(own, self.before) for own in others))

    def at_random(self, seed: int) -> int:
        """How many lessons ten corrections each way teach."""
        dice = random.Random(seed)
        self.corrected(dice.sample(sorted({*self.names} - self.before), 10), dice.sample(sorted(self.before), 10))
        return len(self.work.rics("status")["learnt"])


def _portrait_rows(work: Workspace) -> Iterator[list[str]]:
    places, leads = portraits(work)
    shown = f"{np.mean(places):.1f}: {' '.join(map(str, places))}"
    yield ["Mean place of the 5 kept among 52 ranked portraits", "13", shown]
    shown = f"{_share(leads, 0)}; {_share(leads, CLEAR_PLACES)} that they put {CLEAR_PLACES} places apart or more"
    yield ["Takes where people prefer the frame that was kept", "80%", shown]


def _share(leads: list[float], gap: float) -> str:
    clear = [lead > 0 for lead in leads if abs(lead) >= gap]
    return f"{np.mean(clear):.0%} of {len(clear)}"


def _beauty_rows(work: Workspace) -> Iterator[list[str]]:
    found = beauty(work)
    shares = f"{found.of_all_pairs:.0%}; {found.of_clear_pairs:.0%} where the ratings differ by {CLEAR_GAP}"
    yield ["The keeper is the more beautiful of two photos of one subject", "70%", shares]
    yield ["Subjects lost meanwhile", "1 in 8", f"{found.lost} of {found.subjects}"]


def _clutter_rows(work: Workspace) -> Iterator[list[str]]:
    for own_folders, where in ((False, "mixed into an album"), (True, "in folders of their own")):
        found = [clutter(Workspace(work.folder / f"{where} {seed}"), own_folders, seed) for seed in range(3)]
        kept, scans = (", ".join(map(str, own)) for own in zip(*found, strict=True))
        yield [f"Screenshots and memes kept, of 40 {where}; three draws", "4", f"{kept}; of 20 old scans, {scans}"]


def _search_rows(work: Workspace) -> Iterator[list[str]]:
    at_once, complete = search(work)
    yield ["Search for 31 subjects that COCO lacks, mAP at once", "0.75", f"{at_once:.2f}"]
    yield ["The same, when the second look is complete", "0.85", f"{complete:.2f}"]


def _kids_rows(work: Workspace) -> Iterator[list[str]]:
    for about, archived in kids_archived(work):
        yield [f'"{about}" at 30%, with names: kids\' photos archived', "0", f"{archived} of 130"]


def _learning_rows(work: Workspace) -> Iterator[list[str]]:
    library = LearningLibrary(work)
    subjects = library.SUBJECTS
    found = np.array([library.taught(liked, subjects[place - 3]) for place, liked in enumerate(subjects)])
    for odds, words, target in zip(found.T, ("pins", "overrides"), ("2", "0.5"), strict=True):
        shown = f"{np.median(odds):.2f}, from {odds.min():.2f} to {odds.max():.2f}"
        yield [f"Odds for a subject's other photos after ten {words}; 8 subjects", target, shown]
    yield ["Lessons from ten corrections each way at random, in 20 tries", "0", sum(map(library.at_random, range(20)))]


def main() -> None:
    parts = {
        "portraits": _portrait_rows,
        "beauty": _beauty_rows,
        "clutter": _clutter_rows,
        "search": _search_rows,
        "kids": _kids_rows,
        "learning": _learning_rows,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)

    def rows(names: Iterable[str]) -> Iterator[list[str]]:
        for name in names:
            with workspace() as work:
                yield from parts[name](work)

    print_table(["Work", "Target", "Measured"], rows(parser.parse_args().only))


if __name__ == "__main__":
    main()
