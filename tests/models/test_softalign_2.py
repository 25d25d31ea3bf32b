"""softalign-2 as a whole: its verdicts, its shares of each side, and its accuracy."""

import numpy as np
import pytest

import sts_lib
from sts_lib.evaluation.datasets import joined, read_sets
from sts_lib.evaluation.overlap import Fingerprints, pair_hashes
from sts_lib.models.model import stored_model
from tests.contradictions import CONFLICTS, NO_CONFLICT
from tests.verdicts import KEPT_FROM, annotation, conflicts, score

BEFORE = (
    "The pottery stands at the edge of the village, beside a stream that once drove its mill. "
    "Clay is dug from a pit behind the sheds and left to weather through the cold months. "
)
AFTER = (
    " Apprentices sweep the yard, stack the wood and mix the glazes in tall wooden barrels. "
    "Most of the ware goes by road to markets along the coast, packed in straw."
)


def test_its_details_follow_the_old_ones(softalign_2):
    old = sts_lib.load("softalign-1").details
    assert softalign_2.details == (*old, "detail_conflict", "a_in_b", "b_in_a")


@pytest.mark.parametrize(
    ("kind", "a", "b"), [(kind, *pair) for kind, pairs in CONFLICTS.items() for pair in pairs]
)
def test_a_contradiction_is_flagged_and_rejected(softalign_2, kind, a, b):
    assert conflicts(softalign_2, f"[{a}|{b}]") == [kind]
    assert score(softalign_2, f"[{a}|{b}]") < KEPT_FROM


@pytest.mark.parametrize(("a", "b"), NO_CONFLICT)
def test_a_look_alike_is_not_flagged(softalign_2, a, b):
    assert conflicts(softalign_2, f"[{a}|{b}]") == []


@pytest.mark.parametrize("repeats", [1, 8])
@pytest.mark.parametrize(
    ("kind", "sentence"),
    [
        ("negation", "The kiln [is|is not] safe to enter."),
        ("antonym", "The bricks are [wet|dry] inside."),
        ("number", "A firing needs [5 kg|5 g] of salt."),
        ("swap", "[The owner pays the carter|The carter pays the owner]."),
        ("detail", "The kiln is lit on [Monday|Friday]."),
    ],
)
def test_a_contradiction_costs_in_a_paragraph(softalign_2, kind, sentence, repeats):
    pair = BEFORE * repeats + sentence + AFTER * repeats
    assert conflicts(softalign_2, pair) == [kind]
    assert score(softalign_2, pair) < KEPT_FROM


def test_a_harmless_edit_costs_little_in_a_paragraph(softalign_2):
    assert score(softalign_2, f"{BEFORE}The kiln is [big|large] and old.{AFTER}") > 4


@pytest.mark.parametrize(
    "text",
    [
        "Ida &apos;s well @-@ known shop doesn &apos;t sell &quot; seconds &quot; at 5 : 30 .",
        "Ida 's well - known shop does n't sell `` seconds '' at 5:30 .",
        "Ida&#8217;s well-known shop doesn&#x27;t sell &ldquo;seconds&rdquo;&nbsp;at 5:30.",
        "IDA'S WELL-KNOWN SHOP DOESN'T SELL \"SECONDS\" AT 5:30.",
    ],
)
def test_escapes_spacing_and_case_cost_nothing(softalign_2, text):
    written = "Ida's well-known shop doesn't sell \"seconds\" at 5:30."
    assert score(softalign_2, f"[{written}|{text}]") > 4.8


@pytest.mark.parametrize("part", ["Ida glazed the bowl", "Ida glazed the bowl."])
def test_the_shares_tell_an_omission_from_an_addition(softalign_2, part):
    """In byte order one part comes before the whole, and the other after it."""
    whole = "Ida glazed the bowl and sold it to a tourist."
    omission, addition = softalign_2.annotate([whole, part], [part, whole]).to_pylist()
    assert omission["a_in_b"] < 0.75 < 0.95 < omission["b_in_a"]
    assert (addition["b_in_a"], addition["a_in_b"]) == (omission["a_in_b"], omission["b_in_a"])
    explained = softalign_2.explain(whole, part)
    assert (explained.a_in_b, explained.b_in_a) == (omission["a_in_b"], omission["b_in_a"])


def test_the_shares_stay_with_their_rows_among_problems(softalign_2):
    whole, part = "Ida glazed the bowl and sold it to a tourist.", "Ida glazed the bowl."
    table = softalign_2.annotate([None, whole, "", part], [part, part, whole, whole])
    low, high = (annotation(softalign_2, f"[{whole}|{part}]")[x] for x in ("a_in_b", "b_in_a"))
    assert table["a_in_b"].to_pylist() == [None, low, None, high]
    assert table["b_in_a"].to_pylist() == [None, high, None, low]


@pytest.mark.parametrize("text", ["Ida glazed 3 bowls.", "it is", "👍", "河边", "..."])
def test_each_of_two_identical_texts_is_wholly_in_the_other(softalign_2, text):
    row = annotation(softalign_2, text)
    assert (row["a_in_b"], row["b_in_a"]) == pytest.approx((1, 1), abs=1e-5)


def test_unrelated_texts_have_little_of_each_other(softalign_2):
    row = annotation(softalign_2, "[Ida glazed a bowl|Parliament debates taxes].")
    assert max(row["a_in_b"], row["b_in_a"]) < 0.3


def test_no_dev_or_test_pair_was_trained_on(softalign_2, sts_data):
    trained = Fingerprints.load(stored_model(softalign_2).arrays)
    paths = "stsbenchmark/sts-dev.csv stsbenchmark/sts-test.csv semeval/2016 semeval/2017".split()
    pairs = joined(read_sets(sts_data / path for path in paths)).labelled()
    assert not trained.has_pair(pair_hashes(pairs.a, pairs.b)).any()


@pytest.mark.parametrize(
    ("path", "floor"), [("stsbenchmark/sts-test.csv", 0.82), ("semeval/2016", 0.80)]
)
def test_it_keeps_its_accuracy(softalign_2, path, floor, sts_data):
    sets = [each.labelled() for each in read_sets([sts_data / path])]
    found = [np.corrcoef(softalign_2.score(x.a, x.b), x.labels)[0, 1] for x in sets]
    assert np.average(found, weights=list(map(len, sets))) >= floor
