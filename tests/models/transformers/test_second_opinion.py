import numpy as np
import pytest

import sts_lib
from sts_lib import StsError
from sts_lib.evaluation.overlap import Fingerprints
from sts_lib.models.transformers.second_opinion import DEFAULT_DOUBT, SECOND_WEIGHT
from sts_lib.pair_model import flags_among
from tests.transformer_promises import A, B, check_promises

pytestmark = pytest.mark.usefixtures("library", "in_a_new_folder")

SLOW = "cross-encoder:ours/cross-encoder"


@pytest.mark.parametrize("first", [None, "softalign-1", "encoder:ours/encoder"])
def test_the_promises(first):
    check_promises(sts_lib.load(first, SLOW, (1, 5)))


def test_only_the_pairs_in_doubt_are_asked_about(softalign_3, library):
    first = softalign_3.annotate(A, B)
    found = sts_lib.load(second_opinion=SLOW).annotate(A, B)
    before, after = (table["score"].to_numpy() for table in (first, found))
    asked = (DEFAULT_DOUBT[0] <= before) & (before <= DEFAULT_DOUBT[1])
    assert 10 < asked.sum() < len(A) - 10
    assert found["asked"].to_pylist() == asked.tolist()
    assert set(library.read) == {tuple(sorted((A[i], B[i]))) for i in np.flatnonzero(asked)}
    assert found.drop_columns(["score", "asked", "truncated"]) == first.drop_columns("score")

    np.testing.assert_array_equal(after[~asked], before[~asked])
    flagged = np.any([first[flag] for flag in flags_among(first.column_names)], axis=0)
    mean = (1 - SECOND_WEIGHT) * before + SECOND_WEIGHT * sts_lib.load(SLOW).score(A, B)
    np.testing.assert_allclose(after[asked & ~flagged], mean[asked & ~flagged], atol=1e-5)


def test_a_band_includes_its_ends_as_they_are_printed(softalign_3):
    score = float(str(softalign_3.score(A[0], B[0])[0]))
    model = sts_lib.load(softalign_3, "softalign-1", (score, score))
    assert model.annotate(A[:2], B[:2])["asked"].to_pylist() == [True, False]


def test_a_second_opinion_can_lower_a_contradiction_but_not_save_it(softalign_3, library):
    pair = "The man sold the red car to the woman", "The woman sold the red car to the man"
    sure, unsure = (library.save(str(x), "cross-encoder", seed=x) for x in (20, -20))
    (first,) = softalign_3.score(*pair)
    assert 3 < first < 3.5
    assert sts_lib.load(None, sure, (0, 5)).score(*pair) == first
    assert sts_lib.load(None, unsure, (0, 5)).score(*pair) < 2


def test_the_first_model_explains_its_own_score_if_it_can(softalign_3):
    assert sts_lib.load(None, SLOW).explain(A[0], B[0]) == softalign_3.explain(A[0], B[0])
    assert not hasattr(sts_lib.load(SLOW, "softalign-2"), "explain")


def test_a_second_opinion_has_seen_what_either_model_was_trained_on():
    names = "softalign-2", "jimenez-run1"
    first, second = (Fingerprints.of_model(sts_lib.load(name)).pairs for name in names)
    both = Fingerprints.of_model(sts_lib.load(*names)).pairs
    np.testing.assert_array_equal(both, np.union1d(first, second))


def test_the_signature_covers_both_models_and_the_band(library):
    changed = library.save("changed", "cross-encoder", seed=1)
    others = [("softalign-1", SLOW), (None, changed), (None, SLOW, (0, 5)), (None, SLOW), ()]
    assert len({sts_lib.load(*each).signature for each in others}) == len(others)
    assert sts_lib.load(None, SLOW, DEFAULT_DOUBT).signature == sts_lib.load(None, SLOW).signature


@pytest.mark.parametrize("doubt", [(4, 3), (-1, 3), (3, 6), (np.nan, 4), (3,), 3, "34", ("a", "b")])
def test_a_band_that_is_none_is_refused(doubt):
    with pytest.raises(StsError, match="two scores from 0 to 5, the lower first"):
        sts_lib.load(None, SLOW, doubt)


def test_a_band_needs_a_second_opinion_and_that_takes_no_third():
    with pytest.raises(StsError, match="needs a model to ask"):
        sts_lib.load(doubt=(3, 4))
    with pytest.raises(StsError, match="one second opinion"):
        sts_lib.load(sts_lib.load(None, "softalign-1"), SLOW)
