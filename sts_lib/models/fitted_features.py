"""A recipe's features once the stages that read text are fitted."""

from collections.abc import Mapping
from dataclasses import dataclass

from sts_lib.features.feature_set import Extractors
from sts_lib.lexicon.array_file import ArrayFile
from sts_lib.lexicon.part import Part
from sts_lib.models.recipe import Recipe
from sts_lib.models.stages.stage import Scoring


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
        scoring = Scoring(self.recipe.features.prepare)
        for stage in self.recipe.text_stages:
            scoring = stage.apply(scoring, self.arrays)
        return scoring.prepare(parts)
