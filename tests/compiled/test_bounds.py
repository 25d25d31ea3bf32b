"""The fuzzing tests again, for a plain CPU, with every index and every signed sum checked."""

import os
import random
import re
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
from sts_lib.text.duplicate_keys import duplicate_keys
from sts_lib.text.pairs import Pairs, text_columns
from sts_lib.text.word_counts import word_counts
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
CLOSELY_READ = [
    *"0 1 5 12 24 59 000 1990 2024 2147483648 9223372036854775808 1e309 1/0 0/0 3-9 -0 +5".split(),
    *"17:45 24:00 9:30:15 2024-03-05 5.3.2024 1.2. 1,00,000 v v2 v2.1.3 B4 4x200m 3rd 90s".split(),
    *"km kg m k bn s pm a.m. °F % $ € £ per square cubic cent dollars mph degrees".split(),
    *"a an and half quarter thirds point minus dozen million past to o'clock noon May".split(),
    *"in the morning more less than no not at least up or about over version = < ≥ ⁄".split(),
    *"& ; # &amp; &amp &#39; &#x1F600; &#0; &#xD800; &#99999999; &nbsp; &shy; &#8203;".split(),
    *"@ @-@ @,@ - – — / : . , ' 's n't ? ( ) + ~ * × x ≤ != C# c++ ^ ! done.".split(),
    *"WHO U.S. NASA UNs World Health Organization United Nations Anna Oslo A I".split(),
    *"colour color programme web site website recieve receive turn it off gave ice cream".split(),
    *"he she must may all some Monday 👍 👎🏽 👨‍👩‍👧 東京 мост é ß \u0301 \x00".split(),
    *("9" * 400, "0." + "0" * 400 + "1", "ab" * 16, "ab" * 16 + "c", "x" * 95, "z" * 300, ""),
]
"""What the kernels of mending, quantities, spelling and phrases look out for."""
closely = pytest.mark.parametrize("name", ["softalign-2", "softalign-3"])
checked = pytest.mark.skipif(
    not numba.config.BOUNDSCHECK, reason="runs inside test_kernels_stay_in_bounds"
)


@pytest.fixture(
    scope="module",
    params=["softalign-1", "softalign-2", "softalign-3", "jimenez-run1", "sagan-run1"],
)
def model(request):
    return sts_lib.load(request.param)


@settings(max_examples=300)
@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=4))
def test_fuzzed_pairs_get_a_score_or_a_problem(model, pairs):
    for row in model.annotate(*map(list, zip(*pairs, strict=True))).to_pylist():
        assert row["problem"] or 0 <= row["score"] <= 5


def near_pair(draw):
    """Most of close reading starts only where the sides share some words and not others."""
    a = draw.choices(CLOSELY_READ, k=draw.choice([0, 1, 2, 3, 5, 8, 20]))
    b = [x if draw.random() < 0.7 else draw.choice(CLOSELY_READ) for x in a]
    b.insert(draw.randint(0, len(b)), draw.choice(CLOSELY_READ))
    gaps = draw.choice([[" "], [" "], [" ", " ", "", "-", "\n"], [""]])
    return tuple("".join(x + draw.choice(gaps) for x in side).strip() for side in (a, b))


def assert_sound(table):
    table = table.filter(table["problem"].is_null())
    for name, highest in {"score": 5, "a_in_b": 1.0001, "b_in_a": 1.0001}.items():
        values = table[name].to_numpy()
        assert ((values >= 0) & (values <= highest)).all(), name


@closely
def test_fuzzed_near_pairs_are_read_closely(name):
    """Alone too: in a batch, a stray index lands in the next pair's words, and is not seen."""
    model, draw = sts_lib.load(name), random.Random(0)
    a, b = zip(*(near_pair(draw) for _ in range(10_000)), strict=True)
    together = model.annotate(a, b)
    assert_sound(together)
    for row, expected in enumerate(together[:300].to_pylist()):
        assert model.annotate([a[row]], [b[row]]).to_pylist() == [expected], (a[row], b[row])


@closely
def test_fuzzed_near_pairs_are_explained(name):
    model, draw = sts_lib.load(name), random.Random(1)
    for a, b in (near_pair(draw) for _ in range(100)):
        found = model.explain(a, b)
        if not found.problem:
            costs = sum(difference.cost for difference in found.differences)
            assert costs == pytest.approx(5 - found.score, abs=0.01), (a, b)


@closely
def test_the_longest_texts_of_one_fragment_are_read_closely(name):
    """Each fills the room that a kernel was given for quantities, phrases or differences."""
    fragments = [
        "2024-03-05",
        "3-9",
        "million",
        "turn off",
        "ice cream",
        "up",
        "a b c.",
        "&lt;",
        "U",
        "👍",
    ]
    a = [f"{fragment} " * (2000 // len(fragment.split())) for fragment in fragments]
    model = sts_lib.load(name)
    for x, y in zip(a, [*a[1:], "!"], strict=True):
        assert_sound(model.annotate([x], [y]))


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=4))
def test_fuzzed_pairs_have_one_key_in_either_order(pairs):
    a, b = text_columns(*map(list, zip(*pairs, strict=True)))
    for measure in (duplicate_keys, word_counts):
        assert (measure(Pairs.of(a, b)) == measure(Pairs.of(b, a))).all()


def test_fuzzed_lists_are_mined_and_de_duplicated(monkeypatch):
    monkeypatch.setattr("sts_lib.mining.sharing.EXACT_UP_TO", 100)
    model, draw = sts_lib.load("softalign-2"), random.Random(2)
    texts = [None, b"\xff", *(text for _ in range(700) for text in near_pair(draw))]
    texts += [f"{'very ' * count}good" for count in range(40)]
    assert model.dedup(texts)["duplicate_of"].null_count < len(texts)
    assert len(model.mine(texts[:50], texts, top=1)) > 25


MARKUP = st.sampled_from(
    [
        *"< > </ <b> <p <a x=1 /> ]( ](a/b) ) & &# &#x &#65; &amp; ; \\ \\n \\u \\u4e2d".split(),
        *"+ - . ? 1 22 中 文 ไ 한 ½ ﬃ 𠀀 🙂 \u0301 \x00 word longer".split(),
        *(" ", " ", ". ", "\n", "abcdefghijklmnop", "a" * 40, b"\xe4", b"\xf7\xbf\xbf\xbf"),
    ]
).map(lambda fragment: fragment if isinstance(fragment, bytes) else fragment.encode())


@settings(max_examples=100)
@given(st.lists(st.lists(MARKUP, max_size=60), min_size=1, max_size=3), st.data())
def test_fuzzed_documents_are_searched_for_leaks(softalign_2, fragments, data):
    """Each document is an item with a stretch replaced, so most searches go deep."""
    items, documents = [b"".join(each) for each in fragments], [None]
    for each in fragments:
        start, stop = sorted(data.draw(st.integers(0, len(each))) for _ in range(2))
        documents.append(b"".join([*each[:start], data.draw(MARKUP), *each[stop:]]))
    items.append(b"One item is always long enough to tell.")
    found = softalign_2.leaks([*documents, *items], items, min_score=0).to_pylist()
    assert (len(documents) + len(items) - 1, len(items) - 1) in [
        (match["document"], match["item"]) for match in found
    ]
    for number, document in enumerate(documents):
        alone = softalign_2.leaks([document], items, min_score=0).to_pylist()
        assert alone == [x | {"document": 0} for x in found if x["document"] == number]
        for match in alone:
            assert 0 <= match["start"] < match["end"] <= len(document.decode(errors="replace"))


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


@pytest.mark.slow
def test_kernels_stay_in_bounds():
    folders = [TESTS / name for name in "compiled lexicon text english features released".split()]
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
    assert int(re.search(r"(\d+) passed", done.stdout)[1]) >= 30, "Too few tests were chosen."
