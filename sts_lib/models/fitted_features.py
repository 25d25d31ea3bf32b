"""A recipe's features once its tuning and its reader are fitted."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial

from sts_lib.features.feature_set import Extractors
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.lexicon.part import Part
from sts_lib.models.reader import DifferenceReader, ReaderWeights, rows_by_piece
from sts_lib.models.recipe import Recipe
from sts_lib.models.tuning import tuned_parts


@dataclass(frozen=True)
class FittedFeatures:
    """A `FeatureSet` made of a recipe's own, and the arrays that were fitted to it."""

    recipe: Recipe
    arrays: ArrayFile

    def names(self) -> tuple[str, ...]:
        return self.recipe.feature_names()

    def part_names(self) -> set[str]:
        return self.recipe.features.part_names()

    def prepare(self, parts: Mapping[str, Part]) -> Extractors:
        parts = tuned_parts(parts, self.arrays) if self.recipe.tuning else parts
        extractors = self.recipe.features.prepare(parts)
        if not self.recipe.reader:
            return extractors
        pieces = len(parts["vectors"].arrays["rows"])
        weights = ReaderWeights.load(self.arrays, pieces)
        return partial(DifferenceReader, extractors, weights, rows_by_piece(weights.common, pieces))
