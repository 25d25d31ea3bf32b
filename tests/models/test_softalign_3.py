"""softalign-3 as a whole: it tells the same from the alike, whatever else the texts share."""

import numpy as np
import pyarrow.parquet as pq
import pytest
from sklearn.metrics import roc_auc_score

import sts_lib
from sts_lib.evaluation.datasets import joined, read_sets
from sts_lib.evaluation.overlap import Fingerprints, pair_hashes
from sts_lib.features.passages import LONGEST_PASSAGE
from sts_lib.models.model import stored_model
from tests.command import EXAMPLES, commands, refusal
from tests.contradictions import CONFLICTS
from tests.models.test_softalign_2 import AFTER, BEFORE
from tests.verdicts import KEPT_FROM, annotation, conflicts, score, sides

SAME_FROM = 4
DIFFERENT = [
    "Solve y [+|-] 8 = 20.",
    "Simplify [2n+7|2n-7].",
    "Loop while i [<|>] k.",
    "Loop while i [<|≤] k.",
    "Stop if p [==|!=] q.",
    "Work out [70 - 26|26 - 70].",
    "What is [18-6|18/6]?",
    "What is [(4 + 2) * 7|4 + (2 * 7)]?",
    "The driver is written in [C|C++].",
    "Play the scale of [F|F#].",
    "The match ended [3-1|1-3].",
    "The lease starts on [04/07/2031|07/04/2031].",
    "He is immune to hepatitis [A|B].",
    "[Lists|Counts] the jars in the cellar.",
    "[Rename|Delete] the oldest folder.",
    "Ida [wants to|has to] sell the kiln.",
    "The glaze cracked [because|although] the kiln was cold.",
    "Please [archive|un-archive] my ticket.",
]
SAME = [
    "What is [12 * 4|12 × 4]?",
    "What is [31 + 17|31 plus 17]?",
    "What is [9 - 4|nine minus four]?",
    "Check that [n >= 3|n ≥ 3].",
    "Solve [3x+2=11|3x + 2 = 11].",
    "[Who painted|Do you know the painter of] Guernica?",
    "The bus leaves at [8:45|a quarter to nine].",
    "The tank is [3 quarters|three-fourths] full.",
    "Bring the [**red**|red] folder.",
    "The shop sells [sofas|couches].",
]


def test_it_is_the_default_and_no_default_recipe_needs_pytorch(softalign_3, softalign_2):
    assert sts_lib.load().signature == softalign_3.signature
    assert softalign_3.details == softalign_2.details
    for name, recipe in {"train": 2, "search": 2, "featurize": 1}.items():
        (option,) = (x for x in commands()[name].params if "--recipe" in x.opts)
        assert option.default == f"softalign-{recipe}"


@pytest.mark.parametrize("pair", DIFFERENT)
def test_look_alikes_are_different(softalign_3, pair):
    assert score(softalign_3, pair) < SAME_FROM


@pytest.mark.parametrize("pair", SAME)
def test_two_ways_to_say_one_thing_are_the_same(softalign_3, pair):
    assert score(softalign_3, pair) >= SAME_FROM
    assert conflicts(softalign_3, pair) == []


@pytest.mark.parametrize(
    ("kind", "a", "b"), [(kind, *pair) for kind, pairs in CONFLICTS.items() for pair in pairs]
)
def test_a_contradiction_is_flagged_and_rejected(softalign_3, kind, a, b):
    assert conflicts(softalign_3, f"[{a}|{b}]") == [kind]
    assert score(softalign_3, f"[{a}|{b}]") < KEPT_FROM


@pytest.mark.parametrize(
    "pair",
    [
        *DIFFERENT[-5:],
        *SAME[-5:],
        "The pots dry on long [shelves|shelving].",
        "The barrel is [hot|cold] today.",
        "[Draw a map of the yard|Write a poem about rain].",
        "Fire the kiln.[| Then wait for two days.]",
    ],
)
def test_shared_sentences_change_nothing(softalign_3, pair):
    alone = annotation(softalign_3, pair)
    assert annotation(softalign_3, BEFORE * 4 + pair) == alone
    assert annotation(softalign_3, f"tools: on\r\nsearch(query) \n\n{pair}") == alone
    if "[|" not in pair:
        assert score(softalign_3, BEFORE + pair + AFTER) == pytest.approx(alone["score"], abs=1e-4)


@pytest.mark.parametrize("ending", ["[!!|!?]", '[."|.)]', "[! ! ! !|...]"])
def test_punctuation_is_never_all_that_is_compared(softalign_3, ending):
    assert score(softalign_3, f"{BEFORE}The kiln is lit{ending}") > 4.8


def test_line_breaks_cost_nothing(softalign_3):
    assert score(softalign_3, "The kiln[ |\n]is lit.[ |\r\n\n]It is hot.[|\n]") == 5


def test_a_picture_sets_two_sentences_apart(softalign_3):
    assert score(softalign_3, "The first firing went [✓|✗]. The kiln is cold now.") < SAME_FROM


def test_a_text_is_not_the_same_as_its_first_sentences(softalign_3):
    row = annotation(softalign_3, f"{BEFORE}[|{AFTER}]")
    assert row["score"] < KEPT_FROM and row["b_in_a"] < 0.6 < 0.95 < row["a_in_b"]


def test_an_explanation_shows_the_shared_sentences_and_costs_the_rest(softalign_3):
    why = softalign_3.explain(*sides(f"{BEFORE}Solve y [+|-] 8 = 20 for me.{AFTER}"))
    assert [word.text for word in why.words_a][:2] == ["The", "pottery"]
    equal = [x for x in why.words_a if x.reason == "same word"]
    assert len(equal) == len(why.words_a) - 1
    assert all(why.words_b[word.partner].text == word.text for word in equal)
    named = [why.words_a[place].text for each in why.differences for place in each.a]
    assert named == ["+"]
    assert sum(each.cost for each in why.differences) == pytest.approx(5 - why.score, abs=0.01)


def long_text(words, shift=0):
    """No sentence ends in it, so none is shared."""
    vocabulary = (BEFORE + AFTER).replace(".", "").split()
    drawn = np.random.default_rng(0).choice(vocabulary, words + shift)
    return drawn[shift:].tolist()


@pytest.mark.parametrize("place", [3, LONGEST_PASSAGE - 1, 700, 1499])
def test_a_long_text_is_cut_into_passages_and_one_number_still_counts(softalign_3, place):
    words = long_text(1500)
    pair = " ".join([*words[:place], "for [17|71] days", *words[place:]])
    assert conflicts(softalign_3, pair) == ["number"]
    assert score(softalign_3, pair.replace("71", "seventeen")) > 4.5
    why = softalign_3.explain(*sides(pair))
    assert [word.text for word in why.words_a if word.conflicts] == ["17", "days"]
    assert sum(each.cost for each in why.differences) == pytest.approx(5 - why.score, abs=0.01)


def test_passages_stay_in_step_after_an_insertion(softalign_3):
    row = softalign_3.annotate(*([" ".join(long_text(1500 - x, x))] for x in (0, 30))).to_pylist()[
        0
    ]
    assert row["b_in_a"] > 0.999 and row["overlap"] > 0.999


def test_no_dev_or_test_pair_and_no_measured_sentence_was_trained_on(softalign_3, sts_data):
    trained = Fingerprints.load(stored_model(softalign_3).arrays)
    paths = "stsbenchmark/sts-dev.csv stsbenchmark/sts-test.csv semeval/2016 semeval/2017".split()
    pairs = joined(read_sets(sts_data / path for path in paths)).labelled()
    assert not trained.has_pair(pair_hashes(pairs.a, pairs.b)).any()
    rows = pq.read_table(sts_data / "same-meaning.parquet", filters=[("part", "!=", "train")])
    texts = (rows[side].to_pylist() for side in ("sentence1", "sentence2"))
    assert not trained.has_a_sentence(pair_hashes(*texts)).any()


def test_it_keeps_its_accuracy(softalign_3, sts_data):
    rows = pq.read_table(sts_data / "same-meaning.parquet", filters=[("part", "=", "choose")])
    scores, labels = (
        softalign_3.score(rows["sentence1"], rows["sentence2"]),
        rows["label"].to_numpy(),
    )
    assert roc_auc_score(labels != "different", scores) > 0.9
    assert np.mean(labels[scores >= 4.5] == "different") < 0.04


def test_its_recipe_names_what_it_needs(in_a_new_folder, monkeypatch):
    monkeypatch.setattr("sts_lib.models.learners.verdicts.find_spec", lambda _: None)
    told = refusal("train", EXAMPLES.with_name("corpus.tsv"), "--recipe", "softalign-3", "-o", "m")
    assert "pip install '.[distill]'" in told and "--from" in told
