"""Runs the stages of alignment in order, for one thread."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np

from sts_lib.compiled.columns import picked
from sts_lib.english.closed_classes import INFORMAL
from sts_lib.english.numerals import numeral_rows
from sts_lib.english.quantities import Quantities, read_quantities
from sts_lib.english.sentences import Sentences, Tagger
from sts_lib.english.units import CURRENCY_SIGNS
from sts_lib.english.words import ALIASES
from sts_lib.features.alignment.columns import COLUMNS
from sts_lib.features.alignment.conflicts import find_conflicts
from sts_lib.features.alignment.differences import Differences, describe_differences
from sts_lib.features.alignment.equivalents import link_equivalents
from sts_lib.features.alignment.evidence import Evidence
from sts_lib.features.alignment.kin import find_counterparts
from sts_lib.features.alignment.links import Leftovers, Links, link_equal_words, link_similar_words
from sts_lib.features.alignment.measures import Words, measure
from sts_lib.features.alignment.phrases import link_phrases
from sts_lib.features.alignment.relations import Resources, relation_rows
from sts_lib.features.alignment.review import review
from sts_lib.features.alignment.traits import TRAITS, trait_rows
from sts_lib.features.word_vectors import Lacking, VectorRows, WordVectors, sum_texts
from sts_lib.lexicon.taxonomy import Taxonomy
from sts_lib.lexicon.vectors import Vectors
from sts_lib.lexicon.word_lists import WordLists
from sts_lib.text.pieces import PieceRows
from sts_lib.text.vocabulary import Tokens, Vocabulary

CLOSE_ALIASES = ALIASES | CURRENCY_SIGNS | INFORMAL
_NO_TRAITS, _NO_CLOSENESS = np.empty(0, TRAITS), np.empty(0, np.float32)


class Alignment(NamedTuple):
    sentences: Sentences
    links: Links
    conflicts: np.ndarray  # by token
    words: Words
    vectors: WordVectors
    left: Leftovers
    notes: np.ndarray | None = None  # by token: an index into `equivalents.NOTES`
    evidence: Evidence | None = None  # These two come from close reading.
    quantities: Quantities | None = None


@runtime_checkable
class Aligns(Protocol):
    """This is an extractor that can show its links."""

    def align(self, tokens: Tokens) -> Alignment: ...

    def embed(self, tokens: Tokens) -> np.ndarray: ...


class Aligner:
    version = 2  # With no taxonomy, it is version 1.

    def __init__(
        self,
        lists: WordLists,
        resources: Resources,
        vectors: Vectors,
        taxonomy: Taxonomy | None,
        names: Sequence[str],
    ) -> None:
        """With a taxonomy, it reads closely."""
        closely = taxonomy is not None
        self.vocabulary = self._new_vocabulary(closely)
        self._tagger = Tagger(self.vocabulary, lists, by_spelling=closely)
        self._relations = relation_rows(self.vocabulary, resources, self._tagger.classes)
        self.pieces = PieceRows(self.vocabulary, vectors)
        self._vectors, self._taxonomy = VectorRows(self.pieces, vectors), taxonomy
        if taxonomy:
            self._numerals = numeral_rows(self.vocabulary)
            self._traits = trait_rows(self.vocabulary, taxonomy)
        self._columns = np.array([COLUMNS.index(name) for name in names], np.intp)

    def _new_vocabulary(self, closely: bool) -> Vocabulary:
        return Vocabulary(True, CLOSE_ALIASES if closely else ALIASES, mend=closely)

    def extract(self, tokens: Tokens) -> np.ndarray:
        return self.features(self.align(tokens))

    def embed(self, tokens: Tokens) -> np.ndarray:
        """Sum each text's word vectors. The angle between two sums is the feature `cosine`."""
        words = self._tagger.tag(tokens).tokens
        sums = np.zeros((len(words.offsets) - 1, self._vectors.width), np.float32)
        sum_texts(self._updated_vectors(), words.offsets, self.pieces.rows_of(words), sums)
        return sums

    def _updated_vectors(self) -> WordVectors:
        lacking = Lacking(self.vocabulary.words, self._relations.update().in_wordnet)
        return self._vectors.update(lacking if self._taxonomy else None)

    def align(self, tokens: Tokens) -> Alignment:
        """Link each word to its best partner on the other side, and mark the conflicts."""
        sentences, vectors = self._tagger.tag(tokens), self._updated_vectors()
        facts, taxonomy = self._relations.rows, self._taxonomy
        pieces, rows = self.pieces.lists, self.pieces.rows_of(sentences.tokens)
        words = Words(rows, facts.in_wordnet, pieces.offsets, _NO_TRAITS, _NO_CLOSENESS)
        links, left = link_equal_words(sentences.tokens)
        if not taxonomy:
            link_similar_words(sentences, rows, vectors, facts.keys, links, left)
            marks = find_conflicts(sentences, links, _NO_CLOSENESS)
            return Alignment(sentences, links, marks, words, vectors, left)
        traits = self._traits.update(facts, pieces)
        quantities = read_quantities(tokens, sentences, self._numerals.update(), self.version)
        evidence = Evidence.blank(sentences, self.vocabulary.words, traits, links, left)
        link_equivalents(evidence, quantities)
        link_phrases(evidence, taxonomy, facts.keys)
        link_similar_words(sentences, rows, vectors, facts.keys, links, left, stop_words_apart=True)
        find_counterparts(evidence, taxonomy.nodes)
        marks = find_conflicts(sentences, links, evidence.closeness)
        review(evidence, quantities, marks)
        words = words._replace(traits=traits.words, closeness=evidence.closeness)
        found = (evidence.notes, evidence, quantities)
        return Alignment(sentences, links, marks, words, vectors, left, *found)

    def differences(self, alignment: Alignment) -> Differences:
        """Describe the words that differ between the sides. This needs close reading."""
        assert alignment.evidence is not None
        return describe_differences(alignment.evidence, alignment.conflicts, alignment.vectors)

    def features(self, alignment: Alignment) -> np.ndarray:
        return picked(self.all_columns(alignment), self._columns)

    def all_columns(self, alignment: Alignment) -> np.ndarray:
        sentences, links, marks, words, vectors, left, *_ = alignment
        return measure(sentences, links, left, marks, words, vectors)
