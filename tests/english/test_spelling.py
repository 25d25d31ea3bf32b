from functools import cache

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from sts_lib.compiled import kernel
from sts_lib.english.spelling import LONGEST_SLIP, SLIP_SCRATCH, edit_distance, is_british_for

distance = kernel(lambda x, y, rows: edit_distance(x, y, rows))
british_for = kernel(lambda x, y: is_british_for(x, y))
WORDS = st.text("abc", max_size=7) | st.text("abcdef", max_size=LONGEST_SLIP)


def letters(word):
    return np.frombuffer(word.encode(), np.uint8)


@cache
def plain_distance(x, y):
    if not x or not y:
        return len(x + y)
    ways = [
        plain_distance(x[1:], y) + 1,
        plain_distance(x, y[1:]) + 1,
        plain_distance(x[1:], y[1:]) + (x[0] != y[0]),
    ]
    if len(x) > 1 and x[:2] == y[:2][::-1]:
        ways.append(plain_distance(x[2:], y[2:]) + 1)
    return min(ways)


@settings(max_examples=200)
@given(WORDS, WORDS)
@example("ca", "abc")
@example("a" * LONGEST_SLIP, "b" * LONGEST_SLIP)
def test_generated_words_have_the_plain_edit_distance(x, y):
    used_before = np.full(SLIP_SCRATCH, 255, np.uint8)
    assert distance(letters(x), letters(y), used_before) == plain_distance(x, y)


@pytest.mark.parametrize(
    "pair",
    (
        "harbour/harbor organise/organize analyse/analyze travelled/traveled anaemia/anemia "
        "oestrogen/estrogen theatre/theater defence/defense practice/practise catalogue/catalog "
        "programme/program grey/gray tyre/tire mould/mold sceptic/skeptic judgement/judgment "
        "cheque/check plough/plow aluminium/aluminum sulphur/sulfur"
    ).split(),
)
def test_a_habit_of_spelling_runs_one_way(pair):
    british, american = map(letters, pair.split("/"))
    assert british_for(british, american)
    assert not british_for(american, british)


@pytest.mark.parametrize(
    "pair",
    ["harbour/harbour", "harbour/harbors", "harbour/arbor", "colourise/colorize", "our/", "/"],
)
def test_any_other_difference_is_no_habit(pair):
    assert not british_for(*map(letters, pair.split("/")))
