"""An argument of a wrong type gets an StsError that names it."""

import numpy as np
import pytest

import sts_lib
from sts_lib import StsError

TEXTS = ["The bus is late.", "The bus is late!"]
CALLS = {
    "score": ((TEXTS, TEXTS), ["threads"]),
    "annotate": ((TEXTS, TEXTS), ["threads", "details"]),
    "embed": ((TEXTS,), ["threads"]),
    "mine": ((TEXTS,), ["threads", "min_score", "top"]),
    "dedup": ((TEXTS,), ["threads", "min_score"]),
    "save": (("unused",), ["with_lexicon"]),
}


@pytest.mark.parametrize("method", CALLS)
@pytest.mark.parametrize("wrong", ["4", [4]])
def test_an_option_of_a_wrong_type_is_named(softalign_2, method, wrong, in_a_new_folder):
    texts, options = CALLS[method]
    for option in options:
        with pytest.raises(StsError, match=f"^{option} takes .*not {type(wrong).__name__}"):
            getattr(softalign_2, method)(*texts, **{option: wrong})


@pytest.mark.parametrize("threads", [None, 1.5])
def test_threads_is_a_whole_number(softalign_2, threads):
    with pytest.raises(StsError, match="threads takes int"):
        softalign_2.score(TEXTS, TEXTS, threads=threads)


@pytest.mark.parametrize("wrong", [{"k": "A bus"}, None, 3, [3], [["A bus"]]])
@pytest.mark.parametrize("method", ["score", "annotate", "embed", "mine", "dedup"])
def test_what_holds_no_texts_is_refused(softalign_2, method, wrong):
    with pytest.raises(StsError, match="texts"):
        getattr(softalign_2, method)(wrong, *["A bus"] * (len(CALLS[method][0]) - 1))


def test_a_set_cannot_be_paired_but_can_be_searched(softalign_2):
    with pytest.raises(StsError, match="not as a set"):
        softalign_2.score(TEXTS, set(TEXTS))
    assert softalign_2.dedup(set(TEXTS))["duplicate_of"].to_pylist() == [None, 0]


@pytest.mark.parametrize("name", ["model", "second_opinion", "lexicon", "doubt"])
def test_load_names_a_wrong_argument(name):
    with pytest.raises(StsError, match=name):
        sts_lib.load(**{"second_opinion": "softalign-1", name: 3})


def test_numpys_numbers_are_numbers(softalign_2):
    found = softalign_2.mine(TEXTS, min_score=np.float32(4), top=np.int64(1), threads=np.int8(1))
    assert found["score"].to_pylist() == [pytest.approx(softalign_2.score(*TEXTS)[0])]
    assert softalign_2.annotate(*TEXTS, details=np.False_).column_names == ["score", "problem"]
