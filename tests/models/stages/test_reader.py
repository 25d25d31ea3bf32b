"""The reader as it is trained, in NumPy, and as it scores, in compiled code."""

import numpy as np
import pytest

from sts_lib import StsError
from sts_lib.features.alignment.feature_set import AlignmentFeatures
from sts_lib.features.featurizer import Featurizer
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.models.fitted_features import FittedFeatures
from sts_lib.models.learners.mlp import Mlp
from sts_lib.models.recipe import Recipe, load_recipe
from sts_lib.models.stages.reader import Examples, Reader, _Network, fit_reader
from sts_lib.models.stages.reader_network import COLUMNS
from sts_lib.text.pairs import Pairs, text_columns
from tests.contradictions import CONFLICTS, NO_CONFLICT

PAIRS = [
    ("No word differs", "no word differs"),
    *NO_CONFLICT,
    *(pair for kind in CONFLICTS.values() for pair in kind),
    ("The xqzv snowboarders 👍", "The печь"),
    ("...", "kiln"),
]
A, B = zip(*PAIRS, strict=True)
UNTUNED = {key: x for key, x in load_recipe("softalign-2").table.items() if key != "tuning"}


def examples_of(parts):
    features = AlignmentFeatures(version=2)
    return Examples.of(features.prepare(parts)(features.names()), Pairs.of(*text_columns(A, B)))


def compiled_reader(arrays, parts):
    features = FittedFeatures(Recipe.from_table(UNTUNED), ArrayFile.of(arrays))
    return Featurizer(features, parts, COLUMNS)


def fitted(parts, reader):
    labels = np.random.default_rng(0).uniform(0, 5, len(A)).astype(np.float32)
    return fit_reader(reader, Mlp(epochs=1), examples_of(parts), labels, np.ones(len(A)))


@pytest.fixture(scope="module")
def arrays(shipped_parts):
    return fitted(shipped_parts, Reader())[0].stored()


@pytest.mark.parametrize("reader", [Reader(), Reader(common_words=0)])
def test_the_compiled_reader_gives_what_training_saw(shipped_parts, reader):
    weights, pooled, _ = fitted(shipped_parts, reader)
    assert (len(weights.common) > 0) == (reader.common_words > 0)
    assert not pooled[0].any()
    assert pooled.std() > 0.05
    found = compiled_reader(weights.stored(), shipped_parts)(A, B)
    np.testing.assert_allclose(found, pooled, atol=1e-3)


@pytest.mark.parametrize("name", ["table", "mapping"])
def test_the_gradient_is_the_numerical_one(shipped_parts, name):
    examples = examples_of(shipped_parts)
    own, random = examples.pieces[:, 0], np.random.default_rng(0)
    network = _Network(examples, np.unique(own[own >= 0])[:40])
    pairs, start = random.permutation(len(A)), getattr(network, name)
    by_columns = random.standard_normal((len(A), len(COLUMNS)))
    gradient = network.pool(pairs).backward(by_columns)[name == "mapping"]

    def loss(change):
        setattr(network, name, start + change)
        return (network.pool(pairs).columns * by_columns).sum()

    directions, step = random.standard_normal((20, *start.shape), np.float32), 3e-5
    numerical = np.array([loss(step * x) - loss(-step * x) for x in directions]) / (2 * step)
    errors = (directions * gradient).sum(axis=(1, 2)) - numerical
    assert np.linalg.norm(errors) < 0.03 * np.linalg.norm(numerical)  # A few steps cross a kink.


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("cases", lambda array: array[:-1]),
        ("amounts", lambda array: array[:, :-1].copy()),
        ("words", lambda array: array[:-1]),
        ("words", lambda array: array.astype(np.float64)),
        ("common", lambda array: array + 10**6),
        ("common", lambda array: -1 - array),
    ],
)
def test_weights_that_the_kernel_would_overrun_are_refused(shipped_parts, arrays, name, damage):
    damaged = arrays | {f"reader_{name}": damage(arrays[f"reader_{name}"])}
    with pytest.raises(StsError, match="damaged"):
        compiled_reader(damaged, shipped_parts)
