"""Holds word similarities, cardinalities and alignment, and the feature sets made of them."""

from sts_lib.features.alignment.feature_set import AlignmentFeatures
from sts_lib.features.feature_set import FeatureSet
from sts_lib.features.jimenez.cardinality import CardinalityFeatures
from sts_lib.features.multilingual.feature_set import MultilingualFeatures
from sts_lib.features.sagan.wordnet_measures import WordNetFeatures

FEATURE_SETS: dict[str, type[FeatureSet]] = {
    "alignment": AlignmentFeatures,
    "cardinality": CardinalityFeatures,
    "multilingual": MultilingualFeatures,
    "wordnet": WordNetFeatures,
}
