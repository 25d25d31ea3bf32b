"""softalign-1: contradictions, spellings, details, and its accuracy."""

import unicodedata

import numpy as np
import pytest

import sts_lib
from sts_lib.evaluation.datasets import joined, read_sets
from sts_lib.evaluation.overlap import Fingerprints, pair_hashes
from sts_lib.features.featurizer import Featurizer
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.lexicon.vectors import Vectors
from sts_lib.models.recipe import load_recipe
from sts_lib.models.stages.tuning import tuned_parts
from sts_lib.models.storage import StoredModel, find_model
from sts_lib.pair_model import flags_among
from sts_lib.training.trainer import Trainer
from tests.contradictions import CONFLICTS, NO_CONFLICT
from tests.reference import softalign
from tests.reference.lexicon import PlainLexicon
from tests.reference.text import ordered_tokens

CONTRADICTIONS = [(kind, a, b) for kind, pairs in CONFLICTS.items() for a, b in pairs]


@pytest.fixture(scope="module")
def model():
    return sts_lib.load("softalign-1")


@pytest.fixture(scope="module")
def stored():
    return StoredModel.open(find_model("softalign-1"))


def annotation(model, a, b):
    return model.annotate([a], [b]).to_pylist()[0]


@pytest.mark.parametrize(("kind", "a", "b"), CONTRADICTIONS)
def test_a_contradiction_is_flagged_and_scores_under_4(model, kind, a, b):
    row = annotation(model, a, b)
    assert [flag for flag in flags_among(model.details) if row[flag]] == [f"{kind}_conflict"]
    assert row["score"] < 4


@pytest.mark.parametrize(("a", "b"), NO_CONFLICT)
def test_a_look_alike_is_not_flagged(model, a, b):
    row = annotation(model, a, b)
    assert not any(row[flag] for flag in flags_among(model.details))


@pytest.mark.parametrize(
    ("text", "paraphrase", "contradiction", "margin"),
    [
        ("The bridge is open", "The bridge is open now", "The bridge is not open", 0.75),
        ("The bridge is open", "The bridge is open now", "The bridge isn’t open", 0.75),
        ("She likes the plan.", "She really likes the plan.", "She doesn't like the plan.", 0.75),
        ("Sales rose", "Sales climbed", "Sales fell", 0),
        ("Costs increased.", "Costs grew.", "Costs decreased.", 0),
        ("The room is huge.", "The room is enormous.", "The room is tiny.", 0),
        ("It costs 15 euros", "It costs fifteen euros", "It costs 50 euros", 0.75),
        (
            "The coach thanked the player",
            "The player was thanked by the coach",
            "The player thanked the coach",
            0.5,
        ),
    ],
)
def test_a_paraphrase_outscores_a_contradiction(model, text, paraphrase, contradiction, margin):
    same, other = model.score([text] * 2, [paraphrase, contradiction])
    assert same > other + margin


@pytest.mark.parametrize(
    "respell",
    [
        str.upper,
        str.lower,
        lambda text: (
            text.replace("n't", " n't").replace(",", " ,").replace(".", " .").replace("'s", " 's")
        ),
        lambda text: text.replace("'", "’").replace('"', "”"),
        lambda text: text.replace(" ", "\u00a0"),
        lambda text: unicodedata.normalize("NFD", text),
        lambda text: text.replace("-", " - ").replace("(", "-LRB- ").replace(")", " -RRB-"),
    ],
)
def test_other_spellings_keep_the_score(model, respell):
    a = [
        'Zoë didn\'t order the "café crème", sadly.',
        "The well-known actor's son (aged 9) can't swim.",
    ]
    b = ["Zoë won't be having a coffee.", "A famous actor has a boy who doesn't swim."]
    np.testing.assert_allclose(model.score(list(map(respell, a)), b), model.score(a, b), atol=0.05)


@pytest.mark.parametrize(
    ("a", "b", "overlap"),
    [
        ("The cat sat on the mat.", "the THE the cat!", 3 / 4),
        ("red apple", "A big red bus", 1 / 2),
        ("...", "dog", 0),
    ],
)
def test_overlap_counts_stop_words_and_repeats_over_the_shorter_side(model, a, b, overlap):
    assert annotation(model, a, b)["overlap"] == pytest.approx(overlap)


@pytest.mark.parametrize(
    ("text", "lowest", "highest"),
    [
        ("The geese photosynthesize 1,200 times.", 0.8, 1),
        ("Die Brücke ist seit gestern wegen Bauarbeiten geschlossen.", 0, 0.4),
        ("这座桥从昨天开始关闭了", 0, 0),
    ],
)
def test_coverage_is_low_for_other_languages(model, text, lowest, highest):
    assert lowest <= annotation(model, text, "The bridge is closed.")["coverage"] <= highest


def test_scores_agree_with_the_plain_reference(model, stored):
    lexicon = PlainLexicon(tuned_parts(stored.parts, stored.arrays))
    pairs = [
        *NO_CONFLICT,
        *(pair[1:] for pair in CONTRADICTIONS),
        ("It is open and " * 7, "It is shut and " * 7),
    ]
    expected = [softalign.score(*ordered_tokens(a, b), stored, lexicon) for a, b in pairs]
    np.testing.assert_allclose(model.score(*zip(*pairs, strict=True)), expected, atol=1e-3)


def test_tuned_vectors_are_the_weighted_and_mapped_ones(stored):
    before, after = (
        Vectors.from_part(parts["vectors"])
        for parts in (stored.parts, tuned_parts(stored.parts, stored.arrays))
    )
    arrays = stored.arrays.arrays
    mapping = np.eye(256) + (arrays["map_change"] * arrays["map_scales"][:, None]).T
    expected = before.rows * (before.scales * arrays["piece_weights"])[:, None] @ mapping
    assert (
        np.abs(after.rows * after.scales[:, None] - expected).max(axis=1) <= 0.501 * after.scales
    ).all()


def test_no_dev_or_test_pair_was_trained_on(stored, sts_data):
    trained = Fingerprints.load(stored.arrays)

    def shared(*paths):
        pairs = joined(read_sets(sts_data / path for path in paths)).labelled()
        return trained.has_pair(pair_hashes(pairs.a, pairs.b)).sum()

    assert (
        shared(
            "stsbenchmark/sts-dev.csv", "stsbenchmark/sts-test.csv", "semeval/2016", "semeval/2017"
        )
        == 0
    )
    assert shared("stsbenchmark/sts-train.csv") > 5000


@pytest.mark.parametrize(
    ("name", "path", "floor"),
    [
        ("softalign-1", "stsbenchmark/sts-test.csv", 0.830),
        ("softalign-1", "semeval/2016", 0.785),
        ("jimenez-run1", "semeval/2016", 0.7241),
    ],
)
def test_shipped_models_keep_their_accuracy(name, path, floor, sts_data):
    model, sets = sts_lib.load(name), [each.labelled() for each in read_sets([sts_data / path])]
    correlations = [np.corrcoef(model.score(each.a, each.b), each.labels)[0, 1] for each in sets]
    assert np.average(correlations, weights=list(map(len, sets))) >= floor


def test_the_recipe_learns_from_a_few_hundred_pairs(sts_data, shipped_parts):
    train, test = (
        read_sets([sts_data / f"semeval/{year}/STS.input.MSRpar.txt"])[0]
        for year in ("2012-train", "2012")
    )
    recipe = load_recipe("softalign-1")
    fitted = Trainer(recipe, shipped_parts).train([train.where(np.arange(len(train)) < 400)])

    def cosine(parts):
        return np.corrcoef(
            Featurizer(recipe.features, parts, ["cosine"])(test.a, test.b)[:, 0], test.labels
        )[0, 1]

    tuned = cosine(tuned_parts(shipped_parts, ArrayFile.of(fitted.arrays.arrays)))
    assert (
        cosine(shipped_parts)
        < tuned
        < np.corrcoef(sts_lib.Model(fitted).score(test.a, test.b), test.labels)[0, 1]
    )
