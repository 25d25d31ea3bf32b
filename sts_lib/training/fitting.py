"""From a recipe and labelled pairs to a model."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sts_lib.features.alignment.feature_set import Aligner, AlignmentFeatures
from sts_lib.features.featurizer import Featurizer
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.lexicon.folder import open_part, part_files
from sts_lib.lexicon.part import Part
from sts_lib.models.learners.learner import Fitted
from sts_lib.models.learners.mlp import Mlp
from sts_lib.models.recipe import Recipe
from sts_lib.models.scaling import Scaling
from sts_lib.models.storage import StoredModel
from sts_lib.models.tuning import tuned_parts
from sts_lib.text.pairs import Pairs, text_columns
from sts_lib.training.exclusions import FEWEST_PAIRS
from sts_lib.training.reader import Examples, fit_reader
from sts_lib.training.tuning import tuner

Arrays = dict[str, np.ndarray]


class TrainingPairs(NamedTuple):
    """Each has a label, and can be scored."""

    a: Sequence[str]
    b: Sequence[str]
    labels: np.ndarray
    weights: np.ndarray


class CrossFitted(NamedTuple):
    features: np.ndarray  # the recipe's candidates, by pair
    arrays: Arrays  # of its tuning and its reader
    learner: Arrays  # if that was fitted with the reader


def recipe_parts(recipe: Recipe, lexicon: Path | None = None) -> dict[str, Part]:
    """Every model also names those of alignment, since the detail columns read them."""
    files, names = part_files(lexicon), recipe.features.part_names()
    return {
        name: open_part(name, files) for name in sorted(names | AlignmentFeatures().part_names())
    }


def cross_fitted_features(
    recipe: Recipe, parts: Mapping[str, Part], pairs: TrainingPairs, threads: int = 1
) -> CrossFitted:
    """Each pair is seen through vectors that were tuned without it, as new pairs will be. Otherwise
    the learner would trust the vectors too much.
    """
    names, count = recipe.candidates(), len(pairs.labels)
    features = np.zeros((count, len(names)), np.float32)
    if count < FEWEST_PAIRS:  # They will be refused.
        return CrossFitted(features, {}, {})
    tune = tuner(recipe.tuning, parts["vectors"], *pairs) if recipe.tuning else None
    arrays = tune(np.ones(count, np.bool_)) if tune else {}
    first, second = text_columns(pairs.a, pairs.b)
    if not recipe.reader:
        for held, seen_through in _folds(recipe, parts, tune, count):
            featurize = Featurizer(recipe.features, seen_through, names)
            features[held] = featurize(first.take(held), second.take(held), threads)
        return CrossFitted(features, arrays, {})

    own, folds, found = recipe.features.names(), [], []
    for held, seen_through in _folds(recipe, parts, tune, count):
        aligner = recipe.features.prepare(seen_through)(own)
        assert isinstance(aligner, Aligner)
        fold = Pairs.of(first.take(held), second.take(held))
        found.append(Examples.of(aligner, fold))
        folds.append(held)
    examples, order = Examples.joined(found), np.concatenate(folds)
    assert isinstance(recipe.learner, Mlp)
    fitted = fit_reader(
        recipe.reader, recipe.learner, examples, pairs.labels[order], pairs.weights[order]
    )
    features[order] = np.hstack([examples.features, fitted.columns])
    return CrossFitted(features, arrays | fitted.weights.stored(), fitted.learner)


def _folds(
    recipe: Recipe,
    parts: Mapping[str, Part],
    tune: Callable[[np.ndarray], Arrays] | None,
    count: int,
) -> Iterator[tuple[np.ndarray, Mapping[str, Part]]]:
    """Some of the pairs, and the parts through which they are seen."""
    if recipe.tuning is None or tune is None:
        yield np.arange(count), parts
        return
    folds = np.random.default_rng(0).permutation(count) % recipe.tuning.folds
    for fold in np.unique(folds):
        yield np.flatnonzero(folds == fold), tuned_parts(parts, ArrayFile.of(tune(folds != fold)))


def fit(
    recipe: Recipe,
    parts: Mapping[str, Part],
    features: np.ndarray,
    labels: np.ndarray,
    training: Mapping[str, Any] = {},
    arrays: Mapping[str, np.ndarray] = {},
    weights: np.ndarray | None = None,
    learner: Mapping[str, np.ndarray] = {},
) -> StoredModel:
    """`features` has the columns of the recipe's candidates. `arrays` are stored with the model.

    `learner` has the learner's arrays, if it is fitted already.
    """
    selected, fitted = recipe.candidates(), Fitted(dict(learner))
    if not learner:
        selected, fitted = _fit_learner(recipe, features, labels, weights)
    training = {**training, "notes": [*training.get("notes", []), *fitted.notes]}
    stored = ArrayFile.of({**arrays, **fitted.arrays})
    return StoredModel(recipe, tuple(selected), stored, parts, training, recipe.rules_hash())


def _fit_learner(
    recipe: Recipe, features: np.ndarray, labels: np.ndarray, weights: np.ndarray | None
) -> tuple[list[str], Fitted]:
    """The features that are selected, and the learner with their scaling."""
    if weights is not None and np.ptp(weights) > 0:
        # Repeats weigh a pair for any learner. A fraction of a repeat is left to chance.
        repeats = weights / weights.mean() + np.random.default_rng(0).random(len(weights))
        rows = np.repeat(np.arange(len(labels)), repeats.astype(np.int64))
        features, labels = features[rows], labels[rows]
    candidates = recipe.candidates()
    selected = recipe.selection.select(candidates, features, labels)
    features = features[:, [candidates.index(name) for name in selected]]
    scaling = Scaling.fit(features)
    fitted = recipe.learner.fit(scaling.apply(features), labels)
    return selected, fitted._replace(arrays=scaling.stored() | fitted.arrays)
