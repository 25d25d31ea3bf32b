import json
import re
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

import sts_lib
from sts_lib.cli import main
from sts_lib.models.storage import shipped_models
from tests.contradictions import CONFLICTS, NO_CONFLICT

A, B = "The dog ran to 15 cars quickly", "Fifteen automobiles: a puppy runs to the gate"


@pytest.fixture(scope="module", params=["softalign-1", "softalign-2"])
def model(request):
    return sts_lib.load(request.param)


def links(words, others):
    return {
        word.text: (None if word.partner is None else others[word.partner].text, word.reason)
        for word in words
    }


def test_it_says_which_word_matched_which_and_why(model):
    explanation = model.explain(A, B)
    found = links(explanation.words_a, explanation.words_b)
    assert found["The"] == ("the", "same word")
    assert found["ran"] == ("runs", "same stem")
    reason = {"softalign-1": "same number", "softalign-2": "same quantity"}[model.name]
    assert found["15"] == ("Fifteen", reason)
    assert found["cars"] == ("automobiles", "synonym")
    assert found["dog"][0] == "puppy"
    assert links(explanation.words_b, explanation.words_a)["gate"] == (None, "unmatched")


def test_the_sides_stay_as_they_were_given(model):
    forth, back = model.explain(A, B), model.explain(B, A)
    assert [word.text for word in forth.words_a] == A.split()
    assert (forth.words_a, forth.words_b) == (back.words_b, back.words_a)


@pytest.mark.parametrize(
    ("a", "b"), [(A, B), *NO_CONFLICT[:5], *(pairs[0] for pairs in CONFLICTS.values())]
)
def test_it_shows_the_alignment_that_the_score_used(model, a, b):
    explanation, row = model.explain(a, b), model.annotate([a], [b]).to_pylist()[0]
    assert explanation.score == pytest.approx(row["score"], abs=1e-6)
    assert {f"{kind}_conflict" for kind in explanation.conflicts} == {
        name for name, value in row.items() if value is True
    }
    sides = explanation.words_a, explanation.words_b
    assert {kind for side in sides for word in side for kind in word.conflicts} == set(
        explanation.conflicts
    )
    shares = sorted(
        sum(word.weight * word.strength for word in side) / sum(word.weight for word in side)
        for side in sides
    )
    assert shares == pytest.approx(
        [explanation.features["aligned_low"], explanation.features["aligned_high"]], abs=1e-5
    )


@pytest.mark.parametrize("name", list(shipped_models()))
def test_every_model_explains_its_own_score(name):
    model = sts_lib.load(name)
    explanation = model.explain("Sales rose", "Sales fell")
    assert explanation.score == pytest.approx(
        model.score(["Sales rose"], ["Sales fell"])[0], abs=1e-6
    )
    assert "Antonym conflict" in repr(explanation)
    assert bool(explanation.words_a) == name.startswith("softalign")
    assert bool(explanation.differences) == (name == "softalign-2")
    assert explanation.features


def test_text_stays_text_in_a_page_and_a_terminal(model):
    explanation = model.explain(
        "<script>alert('x')</script> a&b \x1b[2J \x9b31m", 'say "x" onload=y'
    )
    page = ElementTree.fromstring(explanation._repr_html_())
    assert {element.tag for element in page.iter()} == set(
        "div pre svg path text title span".split()
    )
    assert "script" in "".join(page.itertext())
    assert all(line.isprintable() for line in str(explanation).split("\n"))


def test_the_picture_has_a_line_for_each_link(model):
    page = ElementTree.fromstring(model.explain("Sales rose", "Sales fell")._repr_html_())
    assert [line.findtext("title") for line in page.iter("path")] == [
        "same word, 1.00",
        "antonym, 0.00",
    ]


def test_a_pair_with_no_score_says_why(model):
    assert repr(model.explain("", "A dog")) == "No score: missing"


def test_the_command_prints_colour_only_to_a_terminal():
    arguments = ["explain", "The coach thanked the player", "The player thanked the coach"]
    plain, coloured = (
        CliRunner().invoke(main, arguments, color=color).stdout for color in (False, True)
    )
    assert "Swap conflict: coach, player" in plain
    assert "Conflicts lowered the score from" in plain
    assert coloured != plain == re.sub(r"\x1b\[\d+m", "", coloured)


def test_the_command_prints_json():
    printed = json.loads(CliRunner().invoke(main, ["explain", A, B, "--json"]).stdout)
    assert printed["model"] == sts_lib.load().signature
    assert printed["words_a"][2]["reason"] == "same stem"


def test_the_command_refuses_an_empty_text():
    result = CliRunner().invoke(main, ["explain", " ", B])
    assert (result.exit_code, result.stderr) == (2, "Error: One of the two texts is empty.\n")
