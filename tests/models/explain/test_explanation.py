import json
import re
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

import sts_lib
from sts_lib.cli import main
from sts_lib.models.storage import shipped_models
from tests.contradictions import CONFLICTS, NO_CONFLICT

A, B = "The dog ran to 15 cars quickly", "Fifteen automobiles: a puppy runs to the gate"


@pytest.fixture(scope="module", params=["softalign-1", "softalign-2"])
def model(request):
    return sts_lib.load(request.param)


def texts_in(page):
    return ["".join(side.itertext()) for side in page.iterfind(".//p[@dir]")]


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
    assert bool(explanation.words_a) == name.startswith(("softalign", "multilingual"))
    assert bool(explanation.differences) == (
        name in ("softalign-2", "softalign-3", "multilingual-1")
    )
    assert explanation.features


def test_text_stays_text_in_a_page_and_a_terminal(model):
    explanation = model.explain(
        "<script>alert('x')</script> a&b \x1b[2J \x9b31m", 'say "x" onload=y'
    )
    page = ElementTree.fromstring(explanation._repr_html_())
    assert {element.tag for element in page.iter()} <= set(
        "div style pre p span b bdi small ul li details summary".split()
    )
    assert texts_in(page) == ["<script>alert('x')</script> a&b ␛[2J \x9b31m", 'say "x" onload=y']
    assert all(line.isprintable() for line in str(explanation).split("\n"))


def test_each_word_is_marked_with_its_kind_and_its_partner(model):
    page = ElementTree.fromstring(model.explain("Sales rose", "Ship sales fell")._repr_html_())
    assert [(word.text, word.get("class")) for word in page.iterfind(".//p[@dir]/span")] == [
        ("Sales", "same w0 to3"),
        ("rose", "opposed w1 to4"),
        ("Ship", "unmatched w2"),
        ("sales", "same w3 to0"),
        ("fell", "opposed w4 to1"),
    ]


@pytest.mark.parametrize(
    "marked",
    [
        "“[Well]”, [she] [said] — ([twice])…",
        "[I] [do][n’t]  [know],\n[she] [can][not]",
        "[We] [👨\u200d👩\u200d👧] [❤️] [it]",
        "[我喜欢它]，[真的。]",
        "[مرحبا] [می\u200cخواهم]",
        "[Cafe\u0301] [ﬁne] [Ｔｏｋｙｏ] [soft\xadly] [\u1112\u1161\u11ab]",
        "[Tom] &lt; [a] [caf&eacute;] [& amp ;] [am]",
        "[It] [is] [4 000] [or] [3 : 31] [or] [2 @.@ 5]",
    ],
)
def test_words_are_marked_in_the_text_as_it_was_written(softalign_2, marked):
    text = re.sub(r"[][]", "", marked)
    page = ElementTree.fromstring(softalign_2.explain(text, "A dog")._repr_html_())
    side = page.find(".//p[@dir]")
    assert (side.text or "") + "".join(f"[{x.text}]{x.tail or ''}" for x in side) == marked


@settings(max_examples=60)
@given(st.lists(st.sampled_from([*"a1 ,.-$&;<'½\u0301\u200d😀我ب", "amp", "&lt;"]), max_size=20))
def test_no_text_is_changed_by_its_marks(model, pieces):
    text = "x" + "".join(pieces)
    page = ElementTree.fromstring(model.explain(text, "A dog")._repr_html_())
    assert texts_in(page) == [text, "A dog"]


def test_a_terminal_is_given_an_emoji_whole(model):
    assert "A: We 👩\u200d🔬" in repr(model.explain("We 👩\u200d🔬", "A dog"))


def test_a_pair_with_no_score_says_why(model):
    assert repr(model.explain("", "A dog")) == "No score: missing"


def test_the_command_prints_colour_only_to_a_terminal():
    arguments = ["explain", "The coach thanked the player", "The player thanked the coach"]
    arguments += ["--model", "softalign-2"]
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
