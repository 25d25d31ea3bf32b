"""What `explain` says that each difference cost."""

import json
import random
from xml.etree import ElementTree

import pytest

import sts_lib
from sts_lib.models.explain.costs import MOST_TOKENS
from sts_lib.text.pairs import MAX_TOKENS
from sts_lib.text.vocabulary import Tokens
from tests.command import ROOT, sts
from tests.compiled.test_bounds import near_pair
from tests.evaluation.labelled import WORDS
from tests.verdicts import sides

TWO = "The [big|large] kiln is lit on [Monday|Friday]."
PAIRS = [
    TWO,
    "Ida glazed the bowl[ and sold it|].",
    "Add [2 kg|2,000 g] of [grey|gray] clay for the [WHO|World Health Organization].",
    "[The owner pays the carter|The carter pays the owner].",
    "They [put the fair off|postponed the fair].",
    "[Ida|Rolf] sold [3|4] [red|blue] jugs to [us|them] in [May|June], [not |]at the [fair|shop].",
    "[Ida glazed a bowl|Parliament debates taxes].",
    "[...|kiln]",
    "[Yes, it is.|Yes it is!]",
]


def named(found):
    return [
        (
            " ".join(found.words_a[place].text for place in each.a),
            " ".join(found.words_b[place].text for place in each.b),
            each.reason,
        )
        for each in found.differences
    ]


@pytest.mark.parametrize("pair", PAIRS)
def test_costs_add_up_to_what_the_pair_lacks_of_5(softalign_2, pair):
    found = softalign_2.explain(*sides(pair))
    costs = [difference.cost for difference in found.differences]
    assert sum(costs) == pytest.approx(5 - found.score, abs=0.006)
    assert costs == sorted(costs, reverse=True)


@pytest.mark.parametrize("pair", PAIRS)
def test_costs_are_the_same_for_both_orders(softalign_2, pair):
    a, b = sides(pair)
    other = {"only in A": "only in B", "only in B": "only in A"}
    assert [(x.a, x.b, x.reason, x.cost) for x in softalign_2.explain(a, b).differences] == [
        (x.b, x.a, other.get(x.reason, x.reason), x.cost)
        for x in softalign_2.explain(b, a).differences
    ]


def test_a_harmful_difference_costs_more_than_a_harmless_one(softalign_2):
    found = softalign_2.explain(*sides(TWO))
    assert [each[:2] for each in named(found)] == [("Monday", "Friday"), ("big", "large")]
    assert found.differences[0].cost > found.differences[1].cost + 0.5


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        ("Ida glazed the bowl.", []),
        (PAIRS[1], [("and sold it", "", "only in A")]),
        ("The kiln is [|not ]safe.", [("", "not", "only in B")]),
        (PAIRS[3], [("", "", "word order")]),
        ("Come at [17:00|5 pm].", [("17:00", "5 pm", "same quantity")]),
        ("The [UN|United Nations] met.", [("UN", "United Nations", "acronym")]),
        ("A cat [naps|sleeps]", [("naps", "sleeps", "phrase")]),
        ("It left the [|the ]yard.", [("", "the", "only in B")]),
        ("It is [hot|cold] now, in a cold month.", [("hot", "cold", "same place")]),
        (PAIRS[4], [("put off", "postponed", "phrase")]),
    ],
)
def test_a_difference_names_its_words(softalign_2, pair, expected):
    assert named(softalign_2.explain(*sides(pair))) == expected


def assert_one_story(found):
    """A word and its partner are in one difference or in none, and the costs add up."""
    a, b = (
        {place: each for each in found.differences for place in getattr(each, side)}
        for side in "ab"
    )
    for words, own, other in ((found.words_a, a, b), (found.words_b, b, a)):
        for place, word in enumerate(words):
            if word.partner is None:
                assert own[place].reason.startswith("only in"), found
            else:
                assert own.get(place) is other.get(word.partner), found
                assert (place in own) == (word.reason != "same word"), found
    assert sum(x.cost for x in found.differences) == pytest.approx(5 - found.score, abs=0.006)


@pytest.mark.parametrize("name", ["softalign-2", "softalign-3", "multilingual-1"])
def test_marks_and_costs_tell_one_story(name):
    model, draw = sts_lib.load(name), random.Random(0)
    rows = (ROOT / "examples/corpus.tsv").read_text("utf-8").splitlines()[1::2]
    pairs = [*map(sides, PAIRS), *(row.split("\t")[1:3] for row in rows)]
    for a, b in [*pairs, *(near_pair(draw) for _ in range(40))]:
        found = model.explain(a, b)
        if not found.problem:
            assert_one_story(found)


@pytest.mark.parametrize("shared", ["", "Here is your task. ", "Here is your task\n"])
def test_another_operator_is_one_difference(softalign_3, shared):
    found = softalign_3.explain(*sides(f"{shared}Solve x [+|-] 5"))
    assert_one_story(found)
    assert str(found).endswith(f"cost:\n   {5 - found.score:.2f}  + / -  (same place)")


def test_a_word_that_has_moved_is_not_costed_as_word_order(softalign_2):
    found = softalign_2.explain("Yesterday the kiln cracked.", "The kiln cracked recently.")
    assert [each[:2] for each in named(found)] == [("Yesterday", "recently")]


def test_the_text_the_page_and_json_show_the_costs(softalign_2):
    found = softalign_2.explain(*sides(TWO))
    first = found.differences[0]
    line = f"{first.cost:.2f}  Monday / Friday  ({first.reason})"
    assert line in str(found).partition("What each difference cost:")[2]
    shown = "".join(next(ElementTree.fromstring(found._repr_html_()).iter("li")).itertext())
    assert shown == f"{first.cost:.2f} Monday / Friday {first.reason}"
    printed = json.loads(sts("explain", *sides(TWO), "--model", "softalign-2", "--json").stdout)
    assert printed["differences"][0] == {
        "a": [6],
        "b": [6],
        "reason": first.reason,
        "cost": first.cost,
    }


def test_the_longest_texts_are_explained_within_a_bound_on_the_work(softalign_2, monkeypatch):
    """Every other word differs, which makes the most differences that a pair can have."""
    draw = random.Random(0)
    a, b = (
        " ".join(f"{word} and" for word in draw.choices(words, k=MAX_TOKENS // 2))
        for words in (WORDS[:12], WORDS[12:])
    )
    scored, select = [], Tokens.select

    def watched(tokens, offsets, positions):
        scored.append(len(positions))
        assert sum(scored) < 10 * MOST_TOKENS
        return select(tokens, offsets, positions)

    monkeypatch.setattr(Tokens, "select", watched)
    found = softalign_2.explain(a, b)
    assert scored
    assert sum(x.cost for x in found.differences) == pytest.approx(5 - found.score, abs=0.01)
