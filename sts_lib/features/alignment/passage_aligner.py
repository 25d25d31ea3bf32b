"""Version 3 of softalign's feature set, which aligns a pair's passages and not the whole pair."""

from typing import Any

import numpy as np

from sts_lib.english.symbols import SymbolVocabulary
from sts_lib.features.alignment.aligner import CLOSE_ALIASES, Aligner, Alignment
from sts_lib.features.alignment.columns import ALL_FLAGS, COLUMNS
from sts_lib.features.alignment.contexts import Contexts, describe_contexts
from sts_lib.features.alignment.links import NO_PARTNER, SAME_WORD, Links
from sts_lib.features.passages import PassageFinder, Passages
from sts_lib.text.vocabulary import Tokens, Vocabulary


class PassageAligner(Aligner):
    version = 3

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._passages = PassageFinder(self.vocabulary)

    def _new_vocabulary(self, closely: bool) -> Vocabulary:
        return SymbolVocabulary(CLOSE_ALIASES)

    def align_passages(self, tokens: Tokens) -> tuple[Passages, Alignment]:
        passages = self._passages.find(tokens)
        return passages, super().align(passages.tokens)

    def extract(self, tokens: Tokens) -> np.ndarray:
        passages, alignment = self.align_passages(tokens)
        is_flag = np.isin(COLUMNS, ALL_FLAGS)[self._columns]
        return passages.combined(self.features(alignment), is_flag)

    def contexts(self, alignment: Alignment, gates: np.ndarray) -> Contexts:
        """Describe the words that differ, in the passages whose gate is over 0."""
        assert alignment.evidence is not None
        weights = alignment.vectors.lengths
        return describe_contexts(alignment.evidence, alignment.conflicts, weights, gates)

    def align(self, tokens: Tokens) -> Alignment:
        """Lay the passages' links over all the words, for an explanation.

        A word of a shared sentence is linked to its twin.
        """
        (passages, part), whole = self.align_passages(tokens), self._tagger.tag(tokens)
        assert part.evidence is not None
        count = len(whole.roles)
        positions = whole.positions[:count]
        places = np.searchsorted(
            positions, passages.positions[part.sentences.positions[: len(part.conflicts)]]
        )

        def laid_over(of_passages: np.ndarray, of_shared: Any) -> np.ndarray:
            values = np.full(count, of_shared, of_passages.dtype)
            values[places] = of_passages
            return values

        own, starts = part.links, passages.twins[positions]
        _, first_words, sentences = np.unique(starts, return_index=True, return_inverse=True)
        twins = np.searchsorted(positions, starts) + np.arange(count) - first_words[sentences]
        partners = np.where(own.partners == NO_PARTNER, NO_PARTNER, places[own.partners])
        links = Links(
            laid_over(partners, twins),
            laid_over(own.reasons, SAME_WORD),
            laid_over(own.strengths, 1),
            laid_over(own.likeness, 1),
        )
        return part._replace(
            sentences=whole,
            links=links,
            conflicts=laid_over(part.conflicts, 0),
            words=part.words._replace(vector_rows=self.pieces.rows_of(whole.tokens)),
            notes=laid_over(part.evidence.notes, 0),
            evidence=None,
        )
