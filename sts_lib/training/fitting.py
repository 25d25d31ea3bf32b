"""From a recipe and labelled pairs to a model."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from sts_lib.errors import StsError
from sts_lib.features.featurizer import Featurizer
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.lexicon.folder import open_part, part_files
from sts_lib.lexicon.part import Part
from sts_lib.models.recipe import Recipe
from sts_lib.models.scaling import Scaling
from sts_lib.models.storage import StoredModel
from sts_lib.models.tuning import tuned_parts
from sts_lib.text.pairs import text_columns
from sts_lib.training.tuning import tuner

FEWEST_PAIRS = 20
DETAIL_PARTS = {"vectors", "wordnet", "paraphrases", "word_lists"}
"""Every model names these, since the detail columns read them."""


def recipe_parts(recipe: Recipe, lexicon: Path | None = None) -> dict[str, Part]:
    files = part_files(lexicon)
    return {
        name: open_part(name, files) for name in sorted(recipe.features.part_names() | DETAIL_PARTS)
    }


def cross_fitted_features(
    recipe: Recipe,
    parts: Mapping[str, Part],
    a: Sequence[str],
    b: Sequence[str],
    labels: np.ndarray,
    threads: int = 1,
) -> tuple[np.ndarray, dict[str, np.ndarray]]:
    """The candidate features of training pairs, and the arrays of the recipe's tuning, if any.

    Each pair is seen through vectors that were tuned without it, as new pairs will be. Otherwise
    the learner would trust the vectors too much.
    """
    names = recipe.selection.candidates(recipe.features.names())
    if recipe.tuning is None or len(labels) < FEWEST_PAIRS:
        return Featurizer(recipe.features, parts, names)(a, b, threads), {}
    tune = tuner(recipe.tuning, parts["vectors"], a, b, labels)
    folds = np.random.default_rng(0).permutation(len(labels)) % recipe.tuning.folds
    first, second = text_columns(a, b)
    features = np.empty((len(labels), len(names)), np.float32)
    for fold in np.unique(folds):
        held = folds == fold
        featurize = Featurizer(
            recipe.features, tuned_parts(parts, ArrayFile.of(tune(~held))), names
        )
        features[held] = featurize(first.filter(held), second.filter(held), threads)
    return features, tune(folds >= 0)


def fit(
    recipe: Recipe,
    parts: Mapping[str, Part],
    features: np.ndarray,
    labels: np.ndarray,
    training: Mapping[str, Any] = {},
    arrays: Mapping[str, np.ndarray] = {},
) -> StoredModel:
    """`features` has the columns of the recipe's candidates. `arrays` are stored with the model."""
    if len(labels) < FEWEST_PAIRS or np.ptp(labels) == 0:
        raise StsError(
            f"Training needs at least {FEWEST_PAIRS} labelled pairs, whose labels differ. "
            f"There are {len(labels)}, with {len(np.unique(labels))} different labels."
        )
    candidates = recipe.selection.candidates(recipe.features.names())
    selected = recipe.selection.select(candidates, features, labels)
    features = features[:, [candidates.index(name) for name in selected]]
    scaling = Scaling.fit(features)
    fitted = recipe.learner.fit(scaling.apply(features), labels)
    notes = [*training.get("notes", []), *fitted.notes]
    stored = ArrayFile.of({**arrays, **scaling.stored(), **fitted.arrays})
    return StoredModel(recipe, tuple(selected), stored, parts, {**training, "notes": notes})
