"""What a score promises, checked on every shipped model."""

import pickle
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sts_lib
from sts_lib.features import batches
from sts_lib.models.storage import shipped_models
from sts_lib.pair_model import annotation_schema
from sts_lib.text import pairs, vocabulary
from tests.contradictions import CONFLICTS, NO_CONFLICT

CLOSELY_READ = [
    ("Stir in 2 kg of clay at 17:00", "Stir in 2,000 g of clay at 5 pm"),
    ("The WHO gave up on the programme", "The World Health Organization abandoned the program"),
    ("Ida &apos;s parcel was recieved on Monday", "Ida's parcel was received on Friday"),
    ("Печь остыла 👍", "Печка остыла 👎"),
]
PAIRS = [*NO_CONFLICT, *(pair for kind in CONFLICTS.values() for pair in kind), *CLOSELY_READ]
A = [a for a, _ in PAIRS] * 2
B = [b for _, b in PAIRS] + [b for _, b in PAIRS[::-1]]
TEXT = st.text(min_size=1).filter(lambda text: any(map(str.isalnum, text))) | st.sampled_from(A)


@pytest.fixture(scope="module", params=list(shipped_models()))
def model(request):
    return sts_lib.load(request.param)


def test_a_paraphrase_outscores_an_unrelated_pair(model):
    close, far = model.score(
        ["A dog is running in the park."] * 2, ["A dog runs in a park.", "They buy grain."]
    )
    assert close > far + 1


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("...", "!!!"),
        ("it is", "it was"),
        ("xqzv wkjf", "plmk zzrt"),
        ("not", "no"),
        ("!", "A dog runs."),
        ("東京は大きい", "🙂"),
    ],
)
def test_texts_with_no_known_words_get_a_score(model, a, b):
    assert 0 <= model.score([a], [b])[0] <= 5


@settings(max_examples=30)
@given(TEXT, TEXT)
def test_scores_are_symmetric_and_5_for_identical_texts(model, a, b):
    forth, back, same = model.score([a, b, a], [b, a, a])
    assert 0 <= forth <= 5
    assert forth == pytest.approx(back, abs=1e-4)
    assert same == 5


def test_a_score_depends_on_its_pair_alone(model, monkeypatch):
    """To the last bit, or two engines' filters could disagree about a pair on a threshold."""
    alone = [model.score([a], [b])[0] for a, b in zip(A, B, strict=True)]
    np.testing.assert_array_equal(sts_lib.load(model.name).score(A[::-1], B[::-1])[::-1], alone)
    monkeypatch.setattr(batches, "SLICE_ROWS", 37)
    monkeypatch.setattr(pairs, "BLOCK_BYTES", 300)
    monkeypatch.setattr(vocabulary, "MAX_SPELLINGS", 0)
    np.testing.assert_array_equal(model.score(A, B, threads=3), alone)


def test_details_depend_on_the_pair_alone_and_only_the_shares_on_its_order(model):
    forth = model.annotate(A, B).to_pydict()
    back = sts_lib.load(model.name).annotate(B[::-1], A[::-1]).to_pydict()
    other = {"a_in_b": "b_in_a", "b_in_a": "a_in_b"}
    assert forth == {other.get(name, name): column[::-1] for name, column in back.items()}


def test_a_row_with_a_problem_gets_no_score_and_disturbs_no_other(model):
    texts = [
        "A dog runs.",
        None,
        "",
        " \t",
        "\u00a0\u200b",
        "word " * 3000,
        "x" * 40_000,
        b"caf\xe9",
        "\ud800",
        "A dog runs.",
    ]
    table = model.annotate(texts, ["A puppy is running."] * len(texts))
    assert table.schema == annotation_schema(model.details)
    assert table["problem"].to_pylist() == [
        None,
        *["missing"] * 4,
        *["too_long"] * 2,
        *["invalid_utf8"] * 2,
        None,
    ]
    assert all(table[name].null_count == 8 for name in table.column_names if name != "problem")
    good = model.score(["A dog runs."], ["A puppy is running."])[0]
    np.testing.assert_allclose(
        model.score(["A puppy is running."] * len(texts), texts),
        [good, *[np.nan] * 8, good],
        atol=1e-4,
    )


def test_a_thousand_words_and_one_huge_word_are_scored(model):
    long = " ".join(" ".join(A * 2).split()[:1000])
    assert not np.isnan(model.score([long, "z" * 30_000], [long[::-1], "z" * 29_999])).any()


def test_eight_threads_may_make_the_first_call_together(model):
    fresh, gate = sts_lib.load(model.name), threading.Barrier(8)

    def first_call(_):
        gate.wait()
        return fresh.score(A, B)

    with ThreadPoolExecutor(8) as pool:
        for scores in pool.map(first_call, range(8)):
            np.testing.assert_allclose(scores, model.score(A, B), atol=1e-4)


def test_a_model_survives_pickling_and_saving(model, tmp_path):
    model.save(tmp_path / "copy", with_lexicon=True)
    for copy in (pickle.loads(pickle.dumps(model)), sts_lib.load(tmp_path / "copy")):
        assert copy.signature == model.signature
        np.testing.assert_array_equal(copy.score(A, B), model.score(A, B))


@pytest.mark.parametrize(
    "convert",
    [
        tuple,
        iter,
        np.array,
        lambda texts: np.array(texts, object),
        lambda texts: np.array(texts, np.dtypes.StringDType()),
        pd.Series,
        lambda texts: pd.Series(texts, index=range(len(texts), 0, -1), dtype="category"),
        lambda texts: pa.array(["skipped", *texts])[1:],
        lambda texts: pa.array(texts, pa.string_view()),
        lambda texts: pa.chunked_array([texts[:3], [], texts[3:]], pa.large_string()),
    ],
)
def test_any_column_of_text_is_taken(convert):
    model = sts_lib.load()
    scores = model.score(convert(A), convert(B))
    assert scores.dtype == np.float32
    np.testing.assert_array_equal(scores, model.score(A, B))


def test_no_pairs_and_no_texts(model):
    assert model.score([], []).shape == (0,)
    assert model.annotate([], []).num_rows == 0
    assert np.isnan(model.score(pd.Series([np.nan, np.nan]), ["a", float("nan")])).all()


@pytest.mark.parametrize(
    ("a", "b", "message"),
    [
        (["a"], ["b", "c"], "1 and 2 texts"),
        ([1], ["b"], "must hold texts"),
        (np.ones(1), ["b"], "must hold texts"),
        (None, ["b"], "must hold texts"),
    ],
)
def test_other_arguments_are_refused(a, b, message):
    with pytest.raises(sts_lib.StsError, match=message):
        sts_lib.load().score(a, b)


def test_a_flood_of_new_words_takes_bounded_memory(monkeypatch):
    monkeypatch.setattr(vocabulary, "MAX_SPELLINGS", 5000)
    model = sts_lib.load()
    for first in range(0, 40_000, 2000):
        model.score([f"w{number}" for number in range(first, first + 2000)], ["word"] * 2000)
        assert all(each.vocabulary.spelling_count <= 5000 for each in model._extractors._idle)
