"""The fuzzing tests again, for a plain CPU, with every index and every signed sum checked."""

import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sts_lib
from sts_lib.compiled import kernel
from sts_lib.text.outline import Outline
from sts_lib.text.pairs import Pairs, text_columns
from tests.features.alignment.test_alignment import WORDS

FUZZED = "fuzz or hostile_part or generated or no_character or invented_words or longest_texts"
PINNED = "a_model_gives_the_same_scores or its_pinned_scores or hash_is_the_stored_one"
# Most of its time goes to loading WordNet, and this file fuzzes the same kernels.
ON_NLTK = "wordnet_measures and generated_pairs_agree"
TESTS = Path(__file__).parents[1]
FRAGMENTS = st.sampled_from(
    [
        *WORDS,
        *"' '' ` . .. - / : n't 1 1,2 .5 é ß İ 𝔸 ﷺ 🙂 \u0301 \x00".split(" "),
        " ",
        " ",
        "ab" * 40,
    ]
)
TEXTS = (
    st.none()
    | st.binary(max_size=30)
    | st.text(max_size=30)
    | st.lists(FRAGMENTS, max_size=40).map("".join)
    | st.lists(FRAGMENTS, max_size=40).map(" ".join)
)
checked = pytest.mark.skipif(
    not numba.config.BOUNDSCHECK, reason="runs inside test_kernels_stay_in_bounds"
)


@pytest.fixture(scope="module", params=["softalign-1", "jimenez-run1", "sagan-run1"])
def model(request):
    return sts_lib.load(request.param)


@settings(max_examples=300)
@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=4))
def test_fuzzed_pairs_get_a_score_or_a_problem(model, pairs):
    for row in model.annotate(*map(list, zip(*pairs, strict=True))).to_pylist():
        assert row["problem"] or 0 <= row["score"] <= 5


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=4))
def test_fuzzed_pairs_have_one_key_in_either_order(pairs):
    a, b = text_columns(*map(list, zip(*pairs, strict=True)))
    assert (Outline.of(Pairs.of(a, b)).keys == Outline.of(Pairs.of(b, a)).keys).all()


@checked
def test_the_fuzzer_would_see_a_bad_index():
    with pytest.raises(IndexError):
        kernel(lambda array, index: array[index])(np.zeros(3), -1)


def test_the_fuzzer_would_see_an_overflow():
    program = (
        "import numba, tests.compiled.trap_overflow\n"
        "square = numba.njit(lambda x: x * x)\n"
        "print(square(2**31), flush=True), print(square(2**32))"
    )
    done = subprocess.run(
        [sys.executable, "-c", program], cwd=TESTS.parent, capture_output=True, text=True
    )
    assert (done.stdout.split(), done.returncode < 0) == ([str(2**62)], True)


def test_kernels_stay_in_bounds():
    folders = [TESTS / name for name in ("compiled", "lexicon", "text", "features", "released")]
    chosen = f"({FUZZED} or {PINNED}) and not ({ON_NLTK})"
    options = ["-q", "-x", "-p", "tests.compiled.trap_overflow", "-k", chosen]
    done = subprocess.run(
        [sys.executable, "-m", "pytest", *options, *folders],
        cwd=TESTS.parent,
        env=os.environ | {"NUMBA_BOUNDSCHECK": "1", "NUMBA_CPU_NAME": "generic"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout[-4000:] + done.stderr[:4000]
