"""Describes WordNet's synsets as concepts, with ancestors, information content and glosses."""

from typing import NamedTuple, Self

import numpy as np

from sts_lib.compiled.arrays import Ragged
from sts_lib.lexicon.part import Part
from sts_lib.lexicon.wordnet import WordNet

KIND = "concepts"
MAX_ANCESTORS = 255
NOUN, VERB, NO_TAXONOMY = range(3)
"""Adjectives and adverbs have no hypernyms."""


class Concepts(NamedTuple):
    """Concepts are numbered as in the `wordnet` part. The last is a root that joins all verbs.

    A concept's ancestors include itself, and are in the order in which Wu-Palmer prefers them.
    Information content is scaled to lie from 0, at a root, to 1.
    """

    ancestors: Ragged
    steps: np.ndarray  # by entry of `ancestors`: the fewest links straight up to it
    distances: np.ndarray  # the same, on a path that may overshoot and come down
    taxonomy: np.ndarray
    least_depth: np.ndarray
    greatest_depth: np.ndarray
    heights: np.ndarray  # by taxonomy
    intrinsic_information: np.ndarray  # from the number of descendants
    information: np.ndarray  # from a corpus if the part was built with one, or else the same
    glosses: Ragged  # the base forms of the definition's words, numbered as `WordNet.forms`

    @classmethod
    def from_parts(cls, part: Part, wordnet_part: Part) -> Self:
        part.require_kind(KIND)
        part.require_built_for(wordnet_part)
        wordnet = WordNet.from_part(wordnet_part)
        taxonomy = part.array("taxonomy", np.uint8, None)
        count = len(taxonomy)
        ancestors = part.ragged("ancestors", count, count)
        heights = part.array("heights", np.uint8, NO_TAXONOMY)
        if (
            wordnet.synsets.values.max(initial=0) >= count
            or np.diff(ancestors.offsets).max() > MAX_ANCESTORS
            or heights.min() == 0
        ):
            part.refuse("its concepts do not fit WordNet's")
        corpus = "information" if "information" in part.arrays else "intrinsic_information"
        return cls(
            ancestors,
            part.array("steps", np.uint8, len(ancestors.values)),
            part.array("distances", np.uint8, len(ancestors.values)),
            taxonomy,
            part.array("least_depth", np.uint8, count),
            part.array("greatest_depth", np.uint8, count),
            heights,
            part.array("intrinsic_information", np.float32, count),
            part.array(corpus, np.float32, count),
            part.ragged("glosses", count, len(wordnet.irregular)),
        )
