import zipfile
from math import log

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.optimize import linear_sum_assignment

from sts_lib import StsError
from sts_lib.compiled import kernel
from sts_lib.features.featurizer import Featurizer
from sts_lib.features.sagan.assignment import Assignment, greatest_total
from sts_lib.features.sagan.concept_measures import MEASURES, mark_ancestors, raise_to_measures
from sts_lib.features.sagan.wordnet_measures import WordNetFeatures
from sts_lib.lexicon.concepts import Concepts
from sts_lib.lexicon.part import Credit, Part
from sts_lib.lexicon.word_lists import WordLists
from sts_lib.lexicon_builders.concepts import Counts, _corpus_information
from sts_lib.lexicon_builders.wordnet import synset_numbers
from tests.reference.sagan import Sagan

NAMES = WordNetFeatures().names()
WORDS = "dog dogs cat entity ran run is not the big large quickly geese Paris xqzt 12 , it".split()
TEXTS = st.lists(st.sampled_from(WORDS), min_size=1, max_size=5).map(" ".join)


@kernel
def _compare(concepts, a, b, places, out):
    mark_ancestors(concepts, a, places)
    raise_to_measures(concepts, a, places, b, out)


@kernel
def _greatest_total(weights, scratch):
    return greatest_total(weights, weights.shape[0], weights.shape[1], scratch)


def measures(concepts, a, b):
    out = np.zeros(len(MEASURES), np.float32)
    _compare(concepts, a, b, np.zeros(len(concepts.taxonomy), np.uint8), out)
    return out


@pytest.fixture(scope="module")
def featurize(shipped_parts):
    return Featurizer(WordNetFeatures(), shipped_parts, NAMES)


@pytest.fixture(scope="module")
def concepts(shipped_parts):
    return Concepts.from_parts(shipped_parts["concepts"], shipped_parts["wordnet"])


@pytest.fixture(scope="module")
def reference(nltk_wordnet, shipped_parts):
    return Sagan(nltk_wordnet, WordLists.from_part(shipped_parts["word_lists"]))


@pytest.fixture(scope="module")
def numbers(nltk_wordnet):
    return synset_numbers(nltk_wordnet)


def test_concepts_agree_with_nltk(concepts, reference, numbers):
    """Near relatives, and those with several parents, are where Wu-Palmer's rules bite."""
    random, synsets = np.random.default_rng(0), list(numbers)
    reached = np.flatnonzero(np.diff(concepts.ancestors.offsets))
    ancestors = np.repeat(np.arange(len(concepts.taxonomy)), np.diff(concepts.ancestors.offsets))
    detours = np.flatnonzero(concepts.steps != concepts.distances)
    links = np.r_[random.choice(detours, 150), random.integers(len(ancestors), size=500)]
    places = random.integers(len(reached) - 3, size=500)
    pairs = [
        *zip(ancestors[links], concepts.ancestors.values[links], strict=True),
        *zip(reached[places], reached[places + places % 4], strict=True),
        *random.choice(reached, (500, 2)),
    ]
    for a, b in np.array(pairs)[np.isin(pairs, reached).all(axis=1)].tolist():
        expected = reference.concept_measures(synsets[a], synsets[b])
        assert measures(concepts, a, b) == pytest.approx(expected, abs=1e-5), (
            synsets[a],
            synsets[b],
        )


def test_with_browns_counts_they_are_nltks_own_figures(concepts, numbers, nltk_wordnet, sts_data):
    with zipfile.ZipFile(sts_data / "nltk_data/corpora/wordnet_ic.zip") as archive:
        lines = archive.read("wordnet_ic/ic-brown.dat").decode().splitlines()
    counts = Counts.read(lines, Credit("", "")).table
    brown = concepts._replace(information=_corpus_information(list(numbers), counts))
    dog, cat = (numbers[nltk_wordnet.synset(name)] for name in ("dog.n.01", "cat.n.01"))
    resnik, lin, jiang, pirro, wup, path, leacock = measures(brown, dog, cat)
    most = log(counts["n", 0])
    unscaled = [path, wup, leacock * log(38), resnik * most, lin, 1 / (2 * (1 - jiang) * most)]
    assert unscaled == pytest.approx([0.2, 0.857143, 2.028148, 7.911667, 0.876801, 0.449776], 1e-4)
    assert pirro == measures(concepts, dog, cat)[MEASURES.index("pirro_seco")]
    assert 0 <= brown.information.min() < brown.information.max() <= 1


def test_real_pairs_agree_with_the_reference(featurize, reference, semeval):
    pairs = zip(semeval.a[::97], semeval.b[::97], strict=True)
    for a, b in [pair for pair in pairs if len("".join(pair)) < 110][:20]:
        assert featurize([a], [b])[0] == pytest.approx(reference.features(a, b), abs=1e-5), (a, b)


@settings(max_examples=80)
@given(TEXTS, TEXTS)
def test_generated_pairs_agree_with_the_reference(featurize, reference, a, b):
    assert featurize([a], [b])[0] == pytest.approx(reference.features(a, b), abs=1e-5)


@given(st.lists(st.tuples(TEXTS, TEXTS), min_size=1, max_size=5))
def test_features_are_bounded_symmetric_and_of_their_pair_alone(featurize, pairs):
    a, b = map(list, zip(*pairs, strict=True))
    found = featurize(a, b)
    assert ((found >= 0) & (found <= 1 + 1e-6)).all()
    assert (featurize(b[-1:], a[-1:]) == found[-1]).all()


@pytest.mark.parametrize(
    ("a", "b", "value"),
    [
        ("The geese ran", "a goose runs", 1),
        ("entity", "entities", 1),
        ("xqzt", "XQZT", 1),
        ("xqzt", "vbnm", 0),
        ("quickly", "green", 0),
        ("...", "!!!", 0),
        ("xqzt vbnm", "xqzt plkj", 0.5),
    ],
)
def test_equal_words_are_1_and_unknown_ones_0(featurize, a, b, value):
    assert featurize([a], [b])[0] == pytest.approx([value] * 8)


def test_semsim_matches_a_word_only_once(shipped_parts):
    found = Featurizer(WordNetFeatures(), shipped_parts, ["semsim", "path"])(
        ["dog dog dog"], ["dog"]
    )
    assert found[0] == pytest.approx([0.5, 1])


@given(
    arrays(np.float32, st.tuples(st.integers(0, 7), st.integers(7, 9)), elements=st.integers(0, 4))
)
def test_the_matching_is_the_best(weights):
    best = weights[linear_sum_assignment(weights, maximize=True)].sum()
    assert _greatest_total(weights, Assignment.with_room(9)) == best


def test_concepts_of_another_wordnet_are_refused(shipped_parts):
    part = shipped_parts["concepts"]
    other = Part(part.header | {"settings": {"wordnet": "0"}}, part.arrays)
    with pytest.raises(StsError, match="another WordNet"):
        Concepts.from_parts(other, shipped_parts["wordnet"])
