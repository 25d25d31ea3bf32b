"""The kernels against the plain reference, and the paper's worked examples against both."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from sts_lib.features.featurizer import Featurizer
from sts_lib.features.jimenez import soft_cardinality
from sts_lib.features.jimenez.cardinality import Cardinality, CardinalityFeatures
from sts_lib.lexicon.paraphrase_table import paraphrases_part
from sts_lib.lexicon.part import Credit
from sts_lib.lexicon.vectors import quantize, vectors_part
from sts_lib.models.recipe import load_recipe
from sts_lib.text.plain import plain_words
from tests.reference import jimenez
from tests.reference.lexicon import PlainLexicon
from tests.reference.text import plain, tokenize

RUN_1 = load_recipe("jimenez-run1").features
TOLERANCE = 1e-4
"""Of a feature's size plus 1, divided by its divisor where that is under 1."""
WORDS = (
    "the a is of not no never n't without , . ! car cars auto love hate loved running ran runs big "
    "large skater skateboard Lisbon lisbon ox banana bananas aaaa xqzv café 15 3.5 well-known "
    "went go geese goose better good bad 東京 mississippi " + "long" * 12
).split()
SENTENCES = st.lists(
    st.sampled_from(WORDS) | st.text("abcé", min_size=1, max_size=7), min_size=1, max_size=12
).map(" ".join)


@pytest.fixture(scope="module")
def lexicon(shipped_parts):
    return PlainLexicon(shipped_parts)


def assert_agreement(a, b, settings, parts, lexicon):
    """On pairs whose tokens are NLTK's; tests/text measures how rarely they are not."""
    names = settings.names()
    compared = 0
    rows = Featurizer(settings, parts, names)(a, b)
    for x, y, words_x, words_y, row in zip(a, b, plain_words(a), plain_words(b), rows, strict=True):
        if [words_x, words_y] == [tuple(map(plain, tokenize(text))) for text in (x, y)]:
            fractions = jimenez.fractions(x, y, settings, lexicon)
            top, bottom = np.array([fractions[name] for name in names]).T
            errors = np.abs(row - top / bottom) / (1 + np.abs(top / bottom)) * np.minimum(bottom, 1)
            assert errors.max() < TOLERANCE, (x, y, names[errors.argmax()])
            compared += 1
    assert compared >= 0.99 * len(a)


def test_there_are_660_features():
    assert len(set(RUN_1.names())) == 660


def test_all_features_agree_on_semeval(semeval_sample, shipped_parts, nltk_wordnet):
    lexicon = PlainLexicon(shipped_parts, nltk_wordnet)
    assert_agreement(*semeval_sample, RUN_1, shipped_parts, lexicon)


@given(SENTENCES, SENTENCES)
def test_all_features_agree_on_generated_pairs(shipped_parts, lexicon, a, b):
    assert_agreement([a], [b], RUN_1, shipped_parts, lexicon)


@pytest.fixture(scope="module")
def other_resources(shipped_parts):
    """Phrase rules, cased whole-word vectors, and every switch of the recipe turned."""
    rules = [
        ("a big", "large"),
        ("is of", "of"),
        ("love", "the a is"),
        ("car", "auto"),
        ("auto", "ox"),
        ("a big car", "cars"),
    ]
    words = ["car", "auto", "Lisbon", "lisbon", "love", "big", "the"]
    vectors = quantize(np.random.default_rng(0).normal(size=(len(words), 70)))
    parts = shipped_parts | {
        "paraphrases": paraphrases_part(
            [tuple(tuple(side.split()) for side in rule) for rule in rules], Credit("", "")
        ),
        "vectors": vectors_part(words, *vectors, Credit("", ""), by_pieces=False),
    }
    turned = {
        name: replace(each, wrapped=not each.wrapped, unit_sums=False)
        for name, each in RUN_1.cardinalities.items()
    }
    return CardinalityFeatures(turned, opposite=-1.0, negated=0.5), parts, PlainLexicon(parts)


PHRASES = st.lists(
    st.sampled_from(
        "a big|a big car|large|is of|of|love|the a is|car|Car|cars|auto|ox|not|Lisbon|LISBON".split(
            "|"
        )
    ),
    min_size=1,
    max_size=6,
).map(" ".join)


@given(PHRASES, PHRASES)
def test_all_features_agree_with_other_resources(other_resources, a, b):
    assert_agreement([a], [b], *other_resources)


def test_long_texts_go_through_in_several_runs(shipped_parts, monkeypatch):
    a, b = [" ".join(WORDS[k:]) for k in range(20)], [" ".join(WORDS[:-k]) for k in range(1, 21)]
    whole = Featurizer(RUN_1, shipped_parts, RUN_1.names())(a, b)
    monkeypatch.setattr(soft_cardinality, "CELLS_AT_ONCE", 1000)
    np.testing.assert_allclose(
        Featurizer(RUN_1, shipped_parts, RUN_1.names())(a, b), whole, rtol=1e-6
    )


def union(a, b, parts, opposite=-0.2):
    settings = CardinalityFeatures(
        {"S": Cardinality("qgrams", wrapped=True)}, simplify=False, opposite=opposite
    )
    return Featurizer(settings, parts, ["S:f2/f11"])([a], [b])[0, 0]


@pytest.mark.parametrize(
    ("x", "y", "similarity"),
    [
        ("car", "auto", 1),
        ("not car", "not auto", 1),
        ("not car", "auto", -0.2),
        ("love", "hate", -0.2),
        ("not love", "not hate", -0.2),
        ("not love", "hate", 1),
        ("not a car", "car", -0.2),
        ("not running", "running", -0.2),
        ("skater", "skateboard", 0.488),
        ("not skater", "skateboard", 0.127),
    ],
)
def test_the_papers_word_similarities(x, y, similarity, shipped_parts, lexicon):
    [word_x], [word_y] = jimenez.bags(x.split(), y.split(), lexicon)
    s1 = jimenez.wrapped(jimenez.word_similarity(Cardinality("qgrams"), lexicon), lexicon.wordnet)
    assert s1(word_x, word_y) == pytest.approx(similarity, abs=5e-4)
    of_two_words = 2 / (1 + similarity) if similarity > 0 else 2 * (2 - 1 / (1 - similarity))
    assert union(x, y, shipped_parts) == pytest.approx(of_two_words, abs=1e-3)


def test_the_papers_qgrams_of_country():
    assert jimenez.qgrams(jimenez.stem("country")) == set(
        "cou oun unt ntr tri coun ount untr ntri".split()
    )


@pytest.mark.parametrize(("opposite", "size"), [(0.0, 3), (-1.0, 4)])
def test_the_papers_ghost_element(opposite, size, shipped_parts):
    assert union("auto love", "hate", shipped_parts, opposite) == pytest.approx(size)


@pytest.mark.parametrize(
    ("x", "y", "similarity"), [("martha", "marhta", 0.961), ("dixon", "dicksonx", 0.813)]
)
def test_winklers_examples(x, y, similarity):
    assert jimenez.jaro_winkler(x, y) == pytest.approx(similarity, abs=5e-4)
