"""The rules that docs/methods.md gives for softalign-2 hold for drawn texts."""

import string

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from sts_lib.pair_model import flags_among
from tests.compiled.test_bounds import near_pair
from tests.verdicts import KEPT_FROM, annotation, conflicts, reasons, score, sides

drawn = settings(max_examples=50)
near_pairs = st.randoms(use_true_random=True).map(near_pair)
amounts = st.integers(2, 999)
people = st.sampled_from("potter carter baker doctor farmer teacher sailor".split())
verbs = st.sampled_from("pay follow visit watch help call".split())
UNITS = [("kg", "g", 1000), ("km", "m", 1000), ("m", "cm", 100), ("hours", "minutes", 60)]
KINDS = ["Monday Tuesday Friday Sunday", "red green blue yellow", "Lisbon Madrid Oslo Vienna"]
LONG_WORDS = "government beautiful telephone mountain hospital newspaper afternoon".split()
FILLER = "Clay is dug from a pit behind the sheds and left to weather through the winter months. "


def two_of(strategy):
    return st.lists(strategy, min_size=2, max_size=2, unique=True)


@st.composite
def contradictions(draw):
    """Draw a flag, and a pair that must raise it."""
    (one, other), verb = draw(two_of(people)), draw(verbs)
    x, y = draw(two_of(amounts))
    this, that = draw(two_of(st.sampled_from(draw(st.sampled_from(KINDS)).split())))
    opposites = draw(st.sampled_from(["wet|dry", "open|closed", "full|empty", "hot|cold"]))
    pairs = {
        "negation": f"The {one} [will|will not] {verb} the {other} today.",
        "antonym": f"The {one} says that the barrel is [{opposites}] today.",
        "number": f"The {one} sold [{x}|{y}] bowls to the {other}.",
        "swap": f"The [{one}|{other}] will {verb} the [{other}|{one}] today.",
        "detail": f"The {one} wrote about [{this}|{that}] in his letter.",
    }
    return draw(st.sampled_from(list(pairs.items())))


@drawn
@given(amounts, st.sampled_from(UNITS))
def test_a_measure_equals_itself_in_a_smaller_unit_and_not_its_bare_figure(softalign_2, n, units):
    large, small, ratio = units
    same = f"The carter wrote down [{n} {large}|{n * ratio} {small}] in his book."
    assert (reasons(softalign_2, same), conflicts(softalign_2, same)) == ({"same quantity"}, [])
    other = f"The carter wrote down [{n} {large}|{n} {small}] in his book."
    assert conflicts(softalign_2, other) == ["number"]


@drawn
@given(st.integers(1, 11), st.integers(0, 59))
def test_an_afternoon_time_equals_itself_on_either_clock(softalign_2, hour, minute):
    pair = f"The kiln is lit at [{hour + 12}:{minute:02}|{hour}:{minute:02} %s] sharp."
    assert conflicts(softalign_2, pair % "pm") == []
    assert score(softalign_2, pair % "pm") >= KEPT_FROM
    assert conflicts(softalign_2, pair % "am") == ["number"]


@drawn
@given(amounts, st.sampled_from(["[$%d|€%d]", "[more than %d|less than %d] coins"]))
def test_one_figure_in_two_currencies_or_under_opposite_bounds_conflicts(softalign_2, n, form):
    assert "number" in conflicts(softalign_2, f"The potter was paid {form % (n, n)} for the jug.")


@drawn
@given(amounts)
def test_a_bare_number_equals_any_unit_and_a_lone_one_is_no_conflict(softalign_2, n):
    assert conflicts(softalign_2, f"The crate of clay weighs [{n}|{n} kg] today.") == []
    assert conflicts(softalign_2, f"The potter sold [|{n} ]bowls at the fair.") == []


@settings(max_examples=30)
@given(st.sampled_from(LONG_WORDS), st.integers(1, 6), st.sampled_from(string.ascii_lowercase))
def test_one_edit_that_makes_no_word_is_a_slip(softalign_2, word, at, letter):
    start, here, following, end = word[:at], word[at], word[at + 1], word[at + 2 :]
    for middle in (following, following + here, letter + following, letter + here + following):
        slip = start + middle + end
        assume(slip != word)
        pair = f"She wrote about the [{word}|{slip}] in her letter."
        assert (reasons(softalign_2, pair), conflicts(softalign_2, pair)) == ({"typing slip"}, [])
        assert score(softalign_2, pair) >= KEPT_FROM


@drawn
@given(two_of(st.sampled_from("batch catch hatch latch match patch watch".split())))
def test_two_real_words_are_never_a_slip(softalign_2, words):
    pair = "She wrote about the [{}|{}] in her letter.".format(*words)
    assert "typing slip" not in reasons(softalign_2, pair)


@settings(max_examples=200)
@given(contradictions(), st.integers(0, 20), st.integers(0, 20))
def test_a_contradiction_is_flagged_and_rejected_at_any_length(softalign_2, case, before, after):
    flag, sentence = case
    pair = f"{FILLER * before}{sentence} {FILLER * after}"
    assert conflicts(softalign_2, pair) == [flag]
    assert score(softalign_2, pair) < KEPT_FROM


@drawn
@given(two_of(people))
def test_a_list_a_meeting_a_passive_and_a_converse_are_no_swap(softalign_2, two):
    for pair in (
        "The [{0}|{1}] and the [{1}|{0}] went home.",
        "The [{0}|{1}] meets the [{1}|{0}] today.",
        "[The {0} followed the {1}|The {1} was followed by the {0}].",
        "The [{0}|{1}] is [older|younger] than the [{1}|{0}].",
    ):
        assert conflicts(softalign_2, pair.format(*two)) == []


@settings(max_examples=200)
@given(near_pairs | contradictions().map(lambda case: sides(case[1])))
def test_only_a_close_pair_is_read_or_flagged_and_only_a_flag_lowers_a_score(softalign_2, pair):
    found = softalign_2.explain(*pair)
    if found.problem:
        return
    learned, features = found.score_before_conflicts, found.features
    if features["closeness"] < 0.49:
        assert not found.conflicts
        assert not any(value for name, value in features.items() if name.startswith("reader_"))
    if found.conflicts:
        assert min(learned, 3.3) - 1e-6 <= found.score <= min(learned, KEPT_FROM - 0.01)
    else:
        assert found.score == learned


@drawn
@given(st.lists(near_pairs, min_size=20, max_size=20))
def test_the_order_of_the_sides_only_exchanges_their_shares(softalign_2, pairs):
    a, b = zip(*pairs, strict=True)
    backward = softalign_2.annotate(b, a).rename_columns({"a_in_b": "b_in_a", "b_in_a": "a_in_b"})
    assert softalign_2.annotate(a, b).to_pylist() == backward.to_pylist()


@drawn
@given(two_of(people), verbs, st.integers(1, 3))
def test_an_addition_lowers_one_share_and_raises_no_flag(softalign_2, two, verb, repeats):
    row = annotation(softalign_2, f"The {two[0]} will {verb} the {two[1]}.[| {FILLER * repeats}]")
    assert row["b_in_a"] < 0.6 and row["a_in_b"] == pytest.approx(1, abs=1e-5)
    assert not any(row[flag] for flag in flags_among(softalign_2.details))
