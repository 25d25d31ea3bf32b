"""Version 1 of the alignment kernels against the plain reference."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sts_lib.features.alignment.columns import FEATURES, FLAGS
from sts_lib.features.alignment.feature_set import AlignmentFeatures
from sts_lib.features.featurizer import Featurizer
from tests.contradictions import CONFLICTS, NO_CONFLICT
from tests.reference import softalign
from tests.reference.lexicon import PlainLexicon
from tests.reference.text import ordered_tokens

TOLERANCE = 2e-4
COLUMNS = tuple(dict.fromkeys((*FEATURES, *AlignmentFeatures().details, "shorter_length")))
WORDS = (
    "the a of and or , , ? not no never without only but was is by 's with he him she coach player "
    "thanked thanks rose fell climbed hot cold huge tiny in out red blue fail open unopened two "
    "hundred twenty five million 25 2.5 10:30 2k what should xqzv well-known 東京"
).split()
SENTENCES = st.lists(st.sampled_from(WORDS), min_size=1, max_size=10)


@pytest.fixture(scope="module")
def featurize(shipped_parts):
    return Featurizer(AlignmentFeatures(), shipped_parts, COLUMNS)


@pytest.fixture(scope="module")
def lexicon(shipped_parts):
    return PlainLexicon(shipped_parts)


def assert_agreement(a, b, featurize, lexicon):
    for x, y, row in zip(a, b, featurize(a, b), strict=True):
        expected = softalign.features(*ordered_tokens(x, y), lexicon)
        assert dict(zip(COLUMNS, row, strict=True)) == pytest.approx(
            {name: float(value) for name, value in expected.items()}, abs=TOLERANCE
        ), (x, y)


def test_features_agree_on_semeval(semeval_sample, featurize, lexicon):
    assert_agreement(*semeval_sample, featurize, lexicon)


def test_features_agree_on_paws(sts_data, featurize, lexicon):
    rows = [
        line.split("\t")
        for line in (sts_data / "paws/dev.tsv").read_text("utf-8").splitlines()[1:500]
    ]
    assert_agreement([row[1] for row in rows], [row[2] for row in rows], featurize, lexicon)


def test_features_agree_on_conflicts(featurize, lexicon):
    pairs = [*NO_CONFLICT, *(pair for pairs in CONFLICTS.values() for pair in pairs)]
    assert_agreement(*zip(*pairs, strict=True), featurize, lexicon)


@settings(max_examples=400)
@given(SENTENCES, SENTENCES, st.randoms(use_true_random=False))
def test_features_agree_on_generated_pairs(featurize, lexicon, a, b, random):
    shuffled = random.sample(a, len(a))
    assert_agreement(
        [" ".join(a)] * 2, [" ".join(b), " ".join(shuffled + b[:1])], featurize, lexicon
    )


def test_every_feature_is_bounded_on_the_longest_texts(featurize):
    a = [" ".join(WORDS * 30), "guitar " * 2000, "!"]
    rows = featurize(a, [" ".join(WORDS[::-1] * 30), "piano " * 2000, " ".join(WORDS * 30)])
    features = rows[:, [COLUMNS.index(name) for name in FEATURES]]
    assert np.abs(features).max() <= 4.001
    assert set(FLAGS) <= set(FEATURES)
