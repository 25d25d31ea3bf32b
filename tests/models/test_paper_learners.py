import numpy as np
import pytest
from sklearn import linear_model
from sklearn.svm import SVR

from sts_lib import StsError
from sts_lib.evaluation.datasets import joined, read_sets
from sts_lib.features.featurizer import Featurizer
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.models.learners import least_squares, polynomial_svr, svr
from sts_lib.models.learners.linear import LinearRegression, SignedMean
from sts_lib.models.learners.polynomial_svr import PolynomialSvr
from sts_lib.models.learners.svr import Svr
from sts_lib.models.recipe import load_recipe
from sts_lib.models.stages.scaling import Scaling
from sts_lib.models.stages.selection import BestFeatures
from sts_lib.training.trainer import recipe_parts

RANDOM = np.random.default_rng(0)
X, NEW = RANDOM.normal(size=(2, 500, 4)).astype(np.float32)


def truth(x):
    return 2.5 + x[:, 0] - 0.5 * x[:, 1] + 0.4 * x[:, 2] * x[:, 3]


Y = truth(X) + RANDOM.normal(0, 0.2, len(X))


def predictions(learner, features=X, labels=Y, new=NEW):
    return learner.predictor(ArrayFile.of(learner.fit(features, labels).arrays), new.shape[1])(new)


@pytest.mark.parametrize("degree", [1, 2, 3])
def test_the_stored_polynomial_is_libsvms(degree):
    theirs = SVR(kernel="poly", degree=degree, coef0=1, gamma=0.2, C=2).fit(X, Y).predict(NEW)
    assert predictions(PolynomialSvr(degree, 2, 0.2)) == pytest.approx(theirs, abs=1e-4)


def test_a_polynomial_of_too_many_terms_is_refused_before_fitting():
    with pytest.raises(StsError, match="terms, and the limit"):
        PolynomialSvr(3).fit(np.zeros((30, 660), np.float32), np.arange(30))


def test_linear_regression_in_blocks_is_scikit_learns_even_with_twin_features(monkeypatch):
    monkeypatch.setattr(least_squares, "BLOCK_ROWS", 64)
    theirs = linear_model.LinearRegression().fit(X, Y).predict(NEW)
    twins, new = (np.column_stack([x, -x[:, 0], np.zeros(len(x), "f")]) for x in (X, NEW))
    assert predictions(LinearRegression(), twins, Y, new) == pytest.approx(theirs, abs=1e-4)


def test_the_signed_mean_takes_only_signs_from_the_labels():
    mean = X[:, 0] / np.ptp(X[:, 0]) - X[:, 1] / np.ptp(X[:, 1])
    expected = np.polyval(np.polyfit(mean, Y, 1), mean)
    assert predictions(SignedMean(), X[:, :2], Y, X[:, :2]) == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("learner", [Svr(3, 0.05, centres=64), PolynomialSvr()])
def test_past_the_limit_an_svr_is_as_good_without_libsvm(learner, monkeypatch):
    exact = np.abs(predictions(learner) - truth(NEW)).mean()
    for module in (svr, polynomial_svr):
        monkeypatch.setattr(module, "MOST_EXACT_PAIRS", 200)
    monkeypatch.setattr(SVR, "fit", None)
    assert np.abs(predictions(learner) - truth(NEW)).mean() < exact + 0.02 < 0.15
    assert "fitted by least squares" in learner.fit(X, Y).notes[0]


@pytest.mark.parametrize(
    ("name", "mean", "most"), [("jimenez-run1", 0.003, 0.05), ("jimenez-run2", 0.06, 0.8)]
)
def test_the_refit_stays_near_libsvm_on_new_pairs(sts_data, name, mean, most):
    recipe = load_recipe(name)
    featurize = Featurizer(recipe.features, recipe_parts(recipe), recipe.selection.features)
    known, new = (joined(read_sets([sts_data / "semeval" / x])) for x in ("2012-train", "2014"))
    scaling = Scaling.fit(featurize(known.a, known.b))
    features, unseen = (scaling.apply(featurize(each.a, each.b)) for each in (known, new))
    theirs = SVR(C=recipe.learner.C, gamma=recipe.learner.gamma).fit(features, known.labels)
    errors = np.abs(
        predictions(recipe.learner, features, known.labels, unseen) - theirs.predict(unseen)
    )
    assert errors.mean() < mean
    assert errors.max() < most


def test_each_group_elects_its_best_and_of_mirrors_the_earlier():
    noise, weak, strong = X[:, 2], X[:, 1], X[:, 0]
    columns = {
        "a:noise": noise,
        "a:weak": weak,
        "a:mirror": 1 - 3 * strong,
        "a:strong": strong,
        "a:copy": strong + 7,
        "b:constant": np.ones(len(X), "f"),
        "b:weak": weak,
        "b:noise": noise,
        "lone": noise,
    }
    table = np.column_stack(list(columns.values()))
    elected = BestFeatures(k=2, rounds=2).select(list(columns), table, Y)
    assert elected == ["a:mirror", "a:strong", "b:weak", "b:noise", "lone"]
