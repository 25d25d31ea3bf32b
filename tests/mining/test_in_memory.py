"""`Model.mine` and `Model.dedup`, against plain loops over all pairs."""

import itertools

import numpy as np
import pytest

import sts_lib
from tests.mining.lists import QUESTIONS, all_scores, families, keep_the_first

TEXTS = [*QUESTIONS.read_text().splitlines(), None, "", "long " * 3000, b"\xff", *families(40)]
OTHERS = [*TEXTS[::7], *families(10, seed=1)]


def pairs_of(table):
    return list(zip(table["index1"].to_pylist(), table["index2"].to_pylist(), strict=True))


def firsts(texts):
    return [row for row, text in enumerate(texts) if texts.index(text) == row]


def test_each_pair_comes_once_and_a_copy_pairs_with_its_original_alone(softalign_2):
    scores, distinct = all_scores(softalign_2, TEXTS, TEXTS), firsts(TEXTS)
    expected = {(a, b) for a in distinct for b in distinct if a < b and scores[a, b] >= 4}
    expected |= {(TEXTS.index(text), row) for row, text in enumerate(TEXTS) if row not in distinct}
    found = softalign_2.mine(TEXTS)
    assert sorted(pairs_of(found)) == sorted(expected)
    assert found["sentence2"].to_pylist() == [TEXTS[row] for _, row in pairs_of(found)]
    said = softalign_2.annotate(found["sentence1"], found["sentence2"]).drop("problem")
    assert found.select(said.column_names).to_pylist() == said.to_pylist()


def test_against_a_reference_every_row_has_its_pairs(softalign_2):
    scores = all_scores(softalign_2, TEXTS, OTHERS)
    expected = [(a, b) for a, b in np.argwhere(scores >= 4.2).tolist() if b in firsts(OTHERS)]
    found = softalign_2.mine(TEXTS, OTHERS, min_score=4.2)
    assert sorted(pairs_of(found)) == expected
    said = softalign_2.annotate(found["sentence1"], found["sentence2"])
    assert found["a_in_b"].to_pylist() == said["a_in_b"].to_pylist()


@pytest.mark.parametrize("top", [1, 3])
def test_top_gives_the_best_of_each_text(top, softalign_2):
    texts = list(dict.fromkeys(TEXTS[:11]))  # Each is a candidate of all the others.
    scores = all_scores(softalign_2, texts, texts) - 9 * np.eye(len(texts))
    best = np.argsort(-scores, kind="stable")[:, :top]
    expected = {(min(a, b), max(a, b)) for a, row in enumerate(best.tolist()) for b in row}
    assert sorted(pairs_of(softalign_2.mine(texts, top=top))) == sorted(expected)
    against = softalign_2.mine(texts[:2], texts[2:], top=top)
    best = np.argsort(-scores[:2, 2:], kind="stable")[:, :top]
    assert pairs_of(against) == [(a, b) for a, row in enumerate(best.tolist()) for b in row]


@pytest.mark.parametrize("least", [4, 4.4])
def test_the_first_is_kept_and_no_row_repeats_a_dropped_one(least, softalign_2):
    scores = all_scores(softalign_2, TEXTS, TEXTS, without_conflicts=True)
    found = softalign_2.dedup(TEXTS, min_score=least).to_pylist()
    for row, verdict in enumerate(keep_the_first(scores, least)):
        original = TEXTS.index(TEXTS[row])
        if original < row and found[original]["duplicate_of"] is not None:
            verdict = found[original]["duplicate_of"]  # A copy shares its original's fate.
        assert found[row]["duplicate_of"] == verdict
        if verdict is not None:
            assert found[verdict]["duplicate_of"] is None
            assert found[row]["score"] == scores[row, verdict]
            assert found[row]["duplicate_of_text"] == TEXTS[verdict]
    assert [row["problem"] for row in found[16:20]] == [
        *("missing", "missing", "too_long", "invalid_utf8")
    ]


def test_texts_in_conflict_are_no_duplicates_however_low_the_threshold(softalign_2):
    texts = ["Is delivery free over $50?", "Is delivery free over $30?"]
    assert softalign_2.mine(texts, min_score=2)["number_conflict"].to_pylist() == [True]
    assert softalign_2.dedup(texts, min_score=2)["duplicate_of"].null_count == 2


def test_against_a_reference_only_leaks_are_dropped(softalign_2):
    scores = all_scores(softalign_2, TEXTS, OTHERS, without_conflicts=True)
    expected = [int(row.argmax()) if row.max() >= 4.4 else None for row in scores]
    assert softalign_2.dedup(TEXTS, OTHERS, min_score=4.4)["duplicate_of"].to_pylist() == expected


def test_a_verbatim_leak_is_found_whatever_its_vector(softalign_2):
    cities = itertools.permutations(["Paris", "Rome", "Oslo", "Bern"])
    texts = ["???", *("From {} to {} via {} and {}".format(*each) for each in cities)]
    assert softalign_2.dedup(texts, texts)["duplicate_of"].to_pylist() == list(range(25))


def test_a_crowd_of_duplicates_leaves_one(softalign_2):
    words = "please send the signed report to our main office today".split()
    texts = [
        " ".join(word.title() if number >> k & 1 else word for k, word in enumerate(words))
        for number in range(300)
    ]
    assert softalign_2.dedup(texts, min_score=4)["duplicate_of"].to_pylist() == [None] + [0] * 299


def test_cells_find_what_an_exact_search_finds(softalign_2, request):
    texts = families(1200)
    jobs = [(texts,), (texts[:600], texts[600:])]
    exact = [set(pairs_of(softalign_2.mine(*job))) for job in jobs]
    request.getfixturevalue("in_cells")
    for job, expected in zip(jobs, exact, strict=True):
        found = pairs_of(softalign_2.mine(*job, threads=2))
        assert len(set(found)) == len(found)
        assert set(found) <= expected
        assert len(found) > 0.98 * len(expected) > 500


@pytest.mark.parametrize("texts", [[], [None], ["One text."]])
def test_too_few_texts_give_no_pairs(texts, softalign_2):
    for reference in (None, []):
        assert softalign_2.mine(texts, reference).column_names[:5] == [
            *("sentence1", "sentence2", "index1", "index2", "score")
        ]
        assert softalign_2.dedup(texts, reference)["duplicate_of"].null_count == len(texts)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"min_score": 6}, "0 to 5"), ({"top": 0}, "1 to 100"), ({"threads": 0}, "at least 1")],
)
def test_mistakes_are_refused(options, message, softalign_2):
    with pytest.raises(sts_lib.StsError, match=message):
        softalign_2.mine(["a"], **options)
