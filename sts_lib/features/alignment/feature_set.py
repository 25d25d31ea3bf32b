"""Defines softalign's feature set, in its three versions."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

from sts_lib.errors import StsError
from sts_lib.features.alignment.aligner import Aligner
from sts_lib.features.alignment.columns import ALL_FLAGS, CLOSE_FEATURES, FEATURES, FLAGS
from sts_lib.features.alignment.passage_aligner import PassageAligner
from sts_lib.features.alignment.relations import Resources
from sts_lib.features.alignment.rules import tables
from sts_lib.features.feature_set import Extractors
from sts_lib.lexicon.paraphrase_table import ParaphraseTable
from sts_lib.lexicon.part import Part
from sts_lib.lexicon.taxonomy import Taxonomy
from sts_lib.lexicon.vectors import Vectors
from sts_lib.lexicon.word_lists import WordLists
from sts_lib.lexicon.wordnet import WordNet


@dataclass(frozen=True)
class AlignmentFeatures:
    version: int = 1
    """Version 2 adds close reading: quantities, spelling, phrases, slots and details.

    Version 3 reads symbols as words and the parts of a score or a date in order. It leaves out the
    sentences that both sides have, and aligns long texts in passages.
    """

    def __post_init__(self) -> None:
        if self.version not in (1, 2, 3):
            raise StsError(f'The feature set "alignment" has versions 1 to 3, not {self.version}.')

    @property
    def reads_closely(self) -> bool:
        return self.version >= 2

    @property
    def flags(self) -> tuple[str, ...]:
        return ALL_FLAGS if self.reads_closely else FLAGS

    @property
    def details(self) -> tuple[str, ...]:
        shares = ("a_in_b", "b_in_a") if self.reads_closely else ()
        return ("overlap", "coverage", *self.flags, *shares)

    @property
    def least_cosines(self) -> dict[float, float] | None:
        """Give mining's floors, by score. Version 3 lets looser rewordings score high."""
        return {0: -1, 2: 0.38, 3: 0.5, 4: 0.65, 4.5: 0.7, 5: 0.76} if self.version >= 3 else None

    def names(self) -> tuple[str, ...]:
        return (*FEATURES, *CLOSE_FEATURES) if self.reads_closely else FEATURES

    def rules(self) -> dict[str, Any]:
        return {"version": self.version, **tables(self.version)}

    def part_names(self) -> set[str]:
        names = {"vectors", "wordnet", "paraphrases", "word_lists"}
        return names | {"taxonomy"} if self.reads_closely else names

    def prepare(self, parts: Mapping[str, Part]) -> Extractors:
        resources = Resources(
            WordNet.from_part(parts["wordnet"]), ParaphraseTable.from_part(parts["paraphrases"])
        )
        vectors, taxonomy = Vectors.from_part(parts["vectors"]), None
        if self.reads_closely:
            if not vectors.by_pieces:
                raise StsError(
                    'Version 2 of the feature set "alignment" needs word-piece vectors, such as '
                    "`sts lexicon distill` makes. The recipe softalign-1 takes any."
                )
            taxonomy = Taxonomy.from_parts(parts["taxonomy"], parts["wordnet"])
        kind = PassageAligner if self.version >= 3 else Aligner
        return partial(kind, WordLists.from_part(parts["word_lists"]), resources, vectors, taxonomy)
