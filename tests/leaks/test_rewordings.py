import numpy as np
import pyarrow as pa
import pytest

import sts_lib
from sts_lib.leaks.in_memory import LeakMethods
from sts_lib.leaks.judge import OTHER_NUMBERS, usual_score
from tests.leaks.items import (
    CODE,
    IN_OTHER_SCRIPTS,
    ITEMS,
    PROBLEM,
    PROSE,
    REWORDED,
    REWRITTEN_CODE,
    page,
    passages,
)


@pytest.fixture(scope="module")
def model():
    return sts_lib.load()


class Credulous(LeakMethods):
    """This model gives every pair one score, and so shows what the search would have it read."""

    signature, details = "credulous:0", ()

    def __init__(self, score=5):
        self.score = score

    def annotate(self, a, b, *, details):
        return pa.table({"score": np.full(len(a), self.score, np.float32)})


def test_problems_prose_exam_questions_and_code_are_found(model):
    documents = list(map(page, REWORDED.values()))
    found = model.leaks(documents, ITEMS)
    assert passages(found, documents) == [
        (n, "reworded", x) for n, x in enumerate(REWORDED.values())
    ]
    scores = model.score(list(REWORDED.values()), ITEMS)
    assert found["score"].to_pylist() == pytest.approx(scores, abs=1e-4)
    assert not model.leaks(documents, ITEMS, verbatim=True)


def test_softalign_2_finds_code_with_new_names_and_comments(softalign_2):
    documents = [page(REWRITTEN_CODE)]
    found = softalign_2.leaks(documents, ITEMS)
    assert passages(found, documents) == [(ITEMS.index(CODE), "reworded", REWRITTEN_CODE)]


def test_the_passage_is_found_in_any_script():
    documents = list(map(page, IN_OTHER_SCRIPTS.values()))
    expected = [(n, "reworded", x) for n, x in enumerate(IN_OTHER_SCRIPTS.values())]
    assert passages(Credulous().leaks(documents, list(IN_OTHER_SCRIPTS)), documents) == expected


def test_the_multilingual_model_finds_rewordings_in_scripts_with_no_spaces():
    items, reworded = zip(*list(IN_OTHER_SCRIPTS.items())[:3], strict=True)
    found = sts_lib.load("multilingual-1").leaks(list(map(page, reworded)), list(items))
    assert found["item"].to_pylist() == found["document"].to_pylist() == [0, 1, 2]


def test_other_texts_are_dismissed_unread():
    assert not Credulous().leaks([page(""), *map(page, ITEMS[1:])], [PROBLEM])


@pytest.mark.parametrize(
    "text",
    [
        "Which organ of the human body produces bile?",
        "Doctors know which organ of a human body produces it, and insulin is sold everywhere.",
        "Odile sells rolls at the harbour market.",
    ],
)
def test_a_text_that_says_something_else_is_no_match(model, text):
    assert not model.leaks([page(text)], ITEMS)


def test_other_numbers_are_found_only_at_a_lower_score(model):
    documents = [page(x.replace("48", "64")) for x in (PROBLEM, REWORDED[PROBLEM])]
    assert not model.leaks(documents, ITEMS)
    lower = usual_score(model) - OTHER_NUMBERS
    assert model.leaks(documents, ITEMS, min_score=lower)["score"].to_pylist() == [lower] * 2


def test_a_number_that_is_spelled_out_counts_too(model):
    items = [f"{PROBLEM} {PROSE}"]
    assert not model.leaks([items[0].replace("three ships", "five ships")], items)
    assert model.leaks([items[0].replace("three ships", "three boats")], items)


def test_a_short_item_or_code_needs_a_higher_score():
    documents, model = list(REWORDED.values()), Credulous(4.1)
    assert model.leaks(documents, ITEMS)["item"].to_pylist() == [0, 1]
    assert model.leaks(documents, ITEMS, min_score=2)["item"].to_pylist() == [0, 1, 2, 3]


def test_one_models_threshold_is_not_anothers(softalign_2):
    assert usual_score(softalign_2) < 3.9
    assert not Credulous(3.9).leaks([REWORDED[PROBLEM]], ITEMS)


def test_a_passage_goes_to_its_best_item(model):
    sibling = PROBLEM.replace("Odile", "Marek").replace("rolls", "pies")
    assert model.leaks([REWORDED[PROBLEM], PROBLEM], [sibling, PROBLEM])["item"].to_pylist() == [
        1,
        1,
    ]


def test_threads_and_batches_change_nothing(model):
    documents = [page(text) for pair in REWORDED.items() for text in pair] * 150
    found = model.leaks(documents, ITEMS, threads=2)
    assert found["document"].to_pylist() == list(range(len(documents)))
    assert found[-8:].drop("document") == model.leaks(documents[:8], ITEMS).drop("document")


def test_an_encoder_finds_leaks(library):
    found = sts_lib.load("encoder:ours/encoder").leaks([REWORDED[PROBLEM]], ITEMS, min_score=0)
    assert found.select(["item", "kind"]).to_pylist() == [{"item": 0, "kind": "reworded"}]
