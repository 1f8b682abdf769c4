"""How sentences are read."""

import re
from itertools import product
from operator import itemgetter

import pytest
import yaml
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from benchmarks.sentences import SETS, sentences
from rics_plugin.config import Settings
from rics_plugin.signals.taste.about import read_about
from rics_plugin.signals.taste.idioms import AROUND
from rics_plugin.signals.taste.lexicon import SCORED, Role
from rics_plugin.signals.taste.taste import advice
from rics_plugin.signals.taste.words import spellings, words_of


@pytest.mark.parametrize(
    ("text", "scores"),
    [
        ("I love trees and animals, but not cars.", {"trees": 1, "animals": 1, "cars": -1}),
        ("I don\u2019t care for food shots", {"food": -0.7}),
        ("i really like sunsets at the sea; i dont like selfies", {"sunsets at the sea": 1, "selfies": -0.7}),
        ("Mostly my dog. No screenshots please!", {"dog": 0.7, "screenshots": -1}),
        ("I can't stand food. I can't get enough of flowers", {"food": -1, "flowers": 1}),
        ("Cats are great, cars and trucks are not my thing", {"cats": 0.7, "cars": -0.7, "trucks": -0.7}),
        ("I love the sea and cars are boring", {"sea": 1, "cars": -0.7}),
        ("I prefer landscapes to portraits", {"landscapes": 0.7, "portraits": -0.3}),
        ("I like dogs more than cats", {"dogs": 0.7}),
        ("I hate vehicles, except for old trains", {"vehicles": -1, "old trains": 0.7}),
        ("I like trains a little, and I absolutely hate buses", {"trains": 0.35, "buses": -1}),
        ("I don't mind people but I am not interested in sports", {"people": 0.3, "sports": -0.7}),
        ("I don't want to lose any photos of babies", {"babies": 1}),
        ("We have two cats. I love them!", {"cats": 1}),
        ("I hate cars. Trucks too.", {"cars": -1, "trucks": -1}),
        ("Food? Not really.", {"food": -0.7}),
        ("I love dogs because they are loyal and funny", {"dogs": 1}),
        ("I'm not only into birds but also insects", {"birds": 0.7, "insects": 0.7}),
        ("I love animals like foxes", {"animals": 1, "foxes": 1}),
        ("I like landscapes without people", {"landscapes": 0.7, "people": -0.7}),
        ("I hate photos without people", {"people": 0.7}),
        ("The best photos are of the kids", {"kids": 1}),
        ("I love black and white portraits", {"black and white portraits": 1}),
        ("I hate to lose photos of my kids. Screenshots suck.", {"kids": 1, "screenshots": -1}),
        ("I like dogs rather than cats, sometimes keep boats", {"dogs": 0.7, "cats": -0.3, "boats": 0.35}),
        ("Trains are okay. Never delete quokkas", {"trains": 0.3, "quokkas": 1}),
        ("trees, old barns", {"trees": 0.7, "old barns": 0.7}),
        ("Likes:\r\n- dogs\r\n- boats\r\nDislikes:\r\n- cars", {"dogs": 0.7, "boats": 0.7, "cars": -0.7}),
        ("I like long\nwalks\nno cars", {"long walks": 0.7, "cars": -1}),
    ],
)
def test_sentences(text, scores):
    assert read_about(text) == (scores, [])


@pytest.mark.parametrize(
    "text",
    [
        "I am a retired teacher from Leeds",
        "Ich mag keine Autos",
        "I love nuking screenshots",
        "I want fewr selfies",
        "I want screenshots obliterated",
        "I love screenshot blockers",
        "Keep screenshots in the cloud",
        "I hate the lack of dog photos",
        "I hate blurry photos of my kids",
        "Delete some dog photos",
        "I hate cars, sunsets slap",
        "I hate cars and cherishe dogs",
        "No selfies, landscapes, family",
        "Dogs, cats, screenshots no",
        "I love dogs, cats and cars are dull",
        "I love animals (not cats) and trees",
        "Never delete dogs or archive cats",
        "Don't keep screenshots and delete dogs",
        "Archive kids: no",
        "Delete the dogs? Never!",
        "Lose my dog photos and we have a problem",
        "I love screenshots. Just kidding.",
        "Things I can't be having:\n- cars\n- food",
        "What can go? Cars.",
        "+dogs -cars",
        "Likes: dogs, negatives: cars",
        "I love cats. I hate cats.",
    ],
)
def test_what_is_not_sure_has_no_effect_and_is_reported(text):
    reading = read_about(text)
    assert not reading.scores and reading.unread


def test_a_sentence_that_is_not_understood_leaves_the_others_alone():
    reading = read_about("I love dogs. Boats are the cat's elbow. No screenshots! The rest can do as it likes.")
    assert reading.scores == {"dogs": 1, "screenshots": -1} and len(reading.unread) == 2


@pytest.mark.parametrize("file", SETS, ids=lambda file: file.stem)
def test_no_labelled_sentence_is_misread_and_most_are_understood(file):
    outcomes = [(sentence, sentence.outcome()) for sentence in sentences(file)]
    assert not [sentence.text for sentence, outcome in outcomes if outcome in ("inverted", "stray")]
    for kind, share in (("plain", 0.9), ("idiomatic", 0.5)):
        own = [outcome for sentence, outcome in outcomes if sentence.kind == kind]
        assert own.count("understood") >= share * len(own)


FRAMES = {
    Role.FEELING: "I {} dogs",
    Role.IDIOM: "{} dogs",
    Role.ACTION: "{} dogs",
    Role.AMOUNT: "{} dogs",
    Role.QUALITY: "dogs are {}",
    Role.PRAISE: "dogs are {}",
    Role.EFFECT: "dogs {}",
    Role.VERDICT: "dogs {}",
    Role.FATE: "dogs should be {}",
    Role.ANSWER: "dogs? {}",
}

CLAUSES = [
    (frame.format(" ".join(spelling)), score)
    for role, frame in FRAMES.items()
    for score, phrases in SCORED[role].items()
    for spelling in spellings(phrases)
] + [
    (f"{' '.join(before)} dogs {' '.join(after)}", score)
    for score, pairs in AROUND.items()
    for pair in pairs
    for before, after in product(*map(spellings, pair))
]

clauses = st.sampled_from(CLAUSES)


@settings(max_examples=1000)
@given(clauses)
def test_no_phrase_of_the_lexicon_hides_another(clause):
    text, score = clause
    assume(text != "dogs? no")  # read as the stronger "no dogs"
    assert read_about(text) == ({"dogs": score}, [])


DENIALS = (
    "It is not true that {}", "I never said {}", "Nobody could claim that {}", "{}, said no one ever", "{}. Not.",
    "{}... not!", "As if {}", "{}. Just kidding!", "{}? No way.", "People think {}, but they are wrong",
    "If I were mad, {}", "Do not assume the following:\n{}", "{}, or so you would think", "I doubt\n{}",
)  # fmt: skip


@settings(max_examples=500)
@given(clauses, st.sampled_from(DENIALS))
def test_a_denied_clause_never_keeps_its_sign(clause, denial):
    text, score = clause
    assert all(found * score < 0 for found in read_about(denial.format(text)).scores.values())


@settings(max_examples=500)
@given(clauses, st.sampled_from(["not", "never", "hardly", "nto", "blorking", "unblorked"]), st.data())
def test_a_negation_or_an_unknown_verb_form_is_never_passed_over(clause, word, data):
    words, score = clause[0].split(), clause[1]
    words.insert(data.draw(st.integers(0, len(words))), word)
    text = " ".join(words)
    assume(not any(word in found.text.split() and " " in found.text for found in words_of(text, 0, len(text))))
    assert all(found * score < 0 for found in read_about(text).scores.values())


@settings(max_examples=500)
@given(clauses, clauses, st.sampled_from([". ", ", ", " and ", " but ", "\n", " ", "; "]))
def test_neighbours_never_turn_each_other_round(first, second, joint):
    scores = read_about(first[0] + joint + second[0].replace("dogs", "boats")).scores
    assert scores.get("dogs", 0) * first[1] >= 0 and scores.get("boats", 0) * second[1] >= 0


WORDS = sorted({word for text, _ in CLAUSES for word in text.split()} | {*",.:?\n(", "but", "and", "except", "Mia's"})


@settings(max_examples=200)
@given(st.text() | st.lists(st.sampled_from(WORDS) | clauses.map(itemgetter(0))).map(" ".join))
def test_any_text_gives_scores_of_the_documented_scale_and_advice_that_is_a_valid_config(text):
    scores = read_about(text).scores
    assert all(scores) and set(map(abs, scores.values())) <= {1, 0.7, 0.3, 0.5, 0.35, 0.15}
    for unread in read_about(text).unread:
        more, less = (yaml.safe_load(line) for line in re.findall(r"`(interests: \{.*?\})`", advice(unread))[-2:])
        assert set(Settings(**more).interests.values()) == {1} and set(Settings(**less).interests.values()) == {-1}
