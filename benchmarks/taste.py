"""How well interests are recognised, and what sentences and examples do to the choice."""

import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.metrics import average_precision_score

from benchmarks import coco
from benchmarks.harness import DATA, Workspace, print_table, vectors_of, workspace
from rics_plugin.config import Settings
from rics_plugin.models.atlas import Atlas
from rics_plugin.models.categories import CATEGORIES
from rics_plugin.models.head import Head
from rics_plugin.models.model import Model
from rics_plugin.models.siglip import SIGLIP, phrase_vectors
from rics_plugin.signals.closeup.viewer import second_looks_at
from rics_plugin.signals.taste.taste import example_probabilities, read_interests

MODEL = Model.named("default")
FOLDS = 3
SENTENCE = "I love forests and trees, but I don't care for buildings"
# Each with the subjects that it should bring more of, and less of.
SENTENCES = (
    ("I love trees and animals", "forest animal", ""),
    ("I love trees and animals, but not cars.", "forest animal", "car"),
    ("I don't care for food shots", "", "food"),
    ("Mostly flowers please. No screenshots!", "flowers", "screenshot"),
    ("I'm a landscape photographer, so mountains matter most. Cities bore me.", "mountain", "buildings"),
    ("i really like sunsets; i dont like receipts", "sunrise", "receipt"),
    ("Keep the sea and get rid of documents", "sea", "document receipt"),
    ("I can't stand pictures of buildings", "", "buildings"),
    ("I can't get enough of flowers", "flowers", ""),
    ("Woods are great, skyscrapers are boring", "forest", "buildings"),
    ("Cars and trucks are not my thing", "", "car"),
    ("I prefer mountains to the sea", "mountain", "sea"),
    ("I like animals except cats", "animal", "cat"),
    ("Not a big fan of flowers, but I adore architecture", "buildings", "flowers"),
    ("More snow and ice, fewer meals", "glacier", "food"),
    ("Never delete pictures of the ocean", "sea", ""),
    ("I have thousands of screenshots and I don't need them", "", "screenshot"),
    ("Likes: night photos, aquariums. Dislikes: paperwork", "night fish", "document"),
    ("My favourite subjects are sunrises and forests", "sunrise forest", ""),
    ("Food? Not really. I'm crazy about trains.", "train", "food"),
)
ABSENT = ("penguins", "fireworks", "dinosaur skeletons", "astronauts", "a rock concert", "lions", "ballet", "camels")
LIBRARY_SIZE = 857  # of which 60 are 7%
OTHERS = {"flowers": 30, "mountain": 30, "sea": 30, "sunrise": 30, "glacier": 20, "night": 30, "fish": 30}
OTHERS |= {"document": 20, "receipt": 20, "screenshot": 20}


def concept_files(subject: str = "*") -> list[Path]:
    return sorted((DATA / "concepts").glob(f"{subject}/*.jpg"))


def concept_precision(vectors: np.ndarray, looks: np.ndarray | None = None) -> dict[str, float]:
    """Each folder's name as an interest, among all the folders' photos. Without SigLIP's `looks`, the atlas guesses."""
    subjects, head = np.array([file.parent.name for file in concept_files()]), Head.load(MODEL)
    interests = read_interests(Settings(interests=dict.fromkeys(subjects.tolist(), 1)), head, ())[0]
    looks = np.column_stack([vectors, np.ones(len(vectors))]) @ Atlas.load(MODEL).to_siglip if looks is None else looks
    phrases = [interest.name for interest in interests if interest.kind == "phrase"]
    guesses = dict(zip(phrases, phrase_vectors(phrases, SIGLIP.encode) @ looks.T, strict=True))
    guesses |= dict(zip(head.names, head.logits(vectors, head.names).T, strict=True))
    truths = {subject: subjects == subject for subject in subjects.tolist()}
    truths["document"] = truths["document"] | truths["receipt"]
    return {own.text: average_precision_score(truths[own.text], guesses[own.name]) for own in interests}


def example_precision(vectors: np.ndarray, count: int) -> float:
    subjects, random = np.array([file.parent.name for file in concept_files()]), np.random.default_rng(0)
    results = []
    for subject in np.unique(subjects).tolist() * 3:
        shown = random.choice(np.flatnonzero(subjects == subject), count, replace=False)
        guess = example_probabilities(np.delete(vectors, shown, axis=0), vectors[shown])
        results.append(average_precision_score(np.delete(subjects, shown) == subject, guess))
    return float(np.mean(results))


def held_back_precision() -> Iterator[tuple[float, float]]:
    """For each third of the natural-mix photos, with probes fitted on all the other photos."""
    from rics_plugin.models.fitting.training import fit_head

    labels = coco.labels()
    vectors, natural = vectors_of(MODEL, map(coco.image, labels)), [own["natural_mix"] for own in labels.values()]
    objects = sorted({name for own in labels.values() for name in own["categories"]})
    named = [{*own["categories"], *own["supercategories"]} for own in labels.values()]
    truth = {name: np.array([name in own for own in named]) for name in sorted({*CATEGORIES, *objects})}
    for fold in np.array_split(np.random.default_rng(2027).permutation(np.flatnonzero(natural)), FOLDS):
        training = {name: np.delete(column, fold) for name, column in truth.items()}
        head = fit_head(np.delete(vectors, fold, axis=0), training, vectors[:0], {"none": np.zeros(0, bool)})

        def mean_precision(names: list[str], head: Head = head, fold: np.ndarray = fold) -> float:
            guesses = zip(names, head.probabilities(vectors[fold], names).T, strict=True)
            return np.mean(
                [average_precision_score(truth[n][fold], guess) for n, guess in guesses if truth[n][fold].any()]
            )

        yield mean_precision(list(CATEGORIES)), mean_precision(objects)


class Effect(NamedTuple):
    subject: str
    photos: int
    before: int
    after: int


class MixedLibrary:
    """Forests and buildings are 7% each. Ten more subjects are 2 to 4% each, and the rest is COCO."""

    def __init__(self, work: Workspace) -> None:
        self.work, self.subjects = work, {}
        for subject, count in ({"forest": 60, "buildings": 60} | OTHERS).items():
            for number, file in enumerate(concept_files(subject)[:count]):
                shutil.copyfile(file, work.library / f"{subject}-{number}.jpg")
                self.subjects[f"{subject}-{number}"] = {subject}
        natural = sorted(name for name, label in coco.labels().items() if label["natural_mix"])
        for name in natural[: LIBRARY_SIZE - len(self.subjects)]:
            work.add([coco.image(name)])
            self.subjects[name] = {*coco.labels()[name]["categories"], *coco.labels()[name]["supercategories"]}
        self.plain = self.keep()

    def keep(self, **settings: object) -> set[str]:
        return self.work.would_keep(keep="20%", **settings)

    def effects(self, subjects: list[str], **settings: object) -> list[Effect]:
        groups = (self.subjects, self.plain, self.keep(**settings))
        return [Effect(s, *(sum(s in self.subjects[name] for name in group) for group in groups)) for s in subjects]


def _shown(effects: list[Effect]) -> str:
    return ", ".join(f"{effect.subject} {effect.before} → {effect.after}" for effect in effects)


def sentence_rows(library: MixedLibrary) -> Iterator[list[str]]:
    for sentence, more, less in ((SENTENCE, "forest", "buildings"), *SENTENCES):
        effects = library.effects(f"{more} {less}".split(), about=sentence)
        yield [sentence, _shown(effects[: len(more.split())]), _shown(effects[len(more.split()) :])]
    with tempfile.TemporaryDirectory() as folder:
        like, unlike = (
            [shutil.copy(file, f"{folder}/{name}-{file.name}") for file in concept_files(name)[-5:]]
            for name in ("sunrise", "fish")
        )
        more, less = library.effects(["sunrise", "fish"], examples={"like": like, "unlike": unlike})
        yield ["`examples`: five other photos of each", _shown([more]), _shown([less])]


def main() -> None:
    folds = np.array(list(held_back_precision()))
    print_table(
        ["Held-back COCO photos", "mAP", "Each third"],
        (
            [name, f"{values.mean():.3f}", ", ".join(f"{value:.3f}" for value in values)]
            for name, values in zip(("12 supercategories", "80 objects"), folds.T, strict=True)
        ),
    )
    vectors = vectors_of(MODEL, concept_files())
    looks = second_looks_at(list(map(str, concept_files())), 0)
    found = {"The atlas alone": concept_precision(vectors), "Second look": concept_precision(vectors, looks)}
    print_table(
        ["Phrases by", *found["Second look"], "Mean"],
        ([by, *(f"{value:.2f}" for value in (*own.values(), np.mean([*own.values()])))] for by, own in found.items()),
    )
    print_table(["Examples", "mAP"], ([count, f"{example_precision(vectors, count):.2f}"] for count in (1, 5, 20)))
    with workspace() as work:
        library = MixedLibrary(work)
        print_table(["`about`", "Kept of what is liked", "Kept of what is not"], sentence_rows(library))
        rows = []
        for phrase in ABSENT:
            changed = len(library.keep(interests={phrase: 1}) - library.plain)
            rows.append([phrase, work.rics("status")["interests"][0]["photos"], changed])
        print_table(["Absent interest", "Photos that match", "Keepers changed"], rows)


if __name__ == "__main__":
    main()
