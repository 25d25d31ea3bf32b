"""Defines the feature set of multilingual-1."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from sts_lib.features.alignment.columns import CLOSE_FEATURES, DETAIL_FLAG, FEATURES, FLAGS
from sts_lib.features.alignment.feature_set import AlignmentFeatures
from sts_lib.features.feature_set import Extractors
from sts_lib.lexicon.part import Part

OWN_COLUMNS = ("same_language", "denial_gap", "denial_low")
"""How alike the two texts' languages look, and their chances of denying something."""


@dataclass(frozen=True)
class MultilingualFeatures:
    @property
    def flags(self) -> tuple[str, ...]:
        return (*FLAGS, DETAIL_FLAG)

    @property
    def details(self) -> tuple[str, ...]:
        return ("overlap", *self.flags, "a_in_b", "b_in_a")

    @property
    def least_cosines(self) -> dict[float, float]:
        """By score: the cosine that all but about 0.5% of the pairs with that score are above."""
        return {0: -1, 2: 0.17, 3: 0.3, 4: 0.48, 4.5: 0.57, 5: 0.68}

    def names(self) -> tuple[str, ...]:
        return (*FEATURES, *CLOSE_FEATURES, *OWN_COLUMNS)

    def rules(self) -> dict[str, Any]:
        """The glosses are read by the word lists of the first version of English alignment."""
        return AlignmentFeatures(version=1).rules()

    def part_names(self) -> set[str]:
        return {"multilingual", "wordnet", "paraphrases", "word_lists"}

    def prepare(self, parts: Mapping[str, Part]) -> Extractors:
        # Their tables of characters take time to make, which the English models need not spend.
        from sts_lib.features.multilingual.aligner import MultilingualAligner
        from sts_lib.features.multilingual.glossary import Glossary

        return partial(MultilingualAligner, Glossary.of(parts))
