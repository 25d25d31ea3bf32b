"""The feature set of softalign."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol, runtime_checkable

import numpy as np

from sts_lib.compiled.columns import picked
from sts_lib.english.closed_classes import INFORMAL
from sts_lib.english.sentences import SentenceReader, Sentences
from sts_lib.english.units import CURRENCY_SIGNS
from sts_lib.english.words import ALIASES
from sts_lib.errors import StsError
from sts_lib.features.alignment.close_reading import CloseReader
from sts_lib.features.alignment.columns import CLOSE_FEATURES, COLUMNS, DETAIL_FLAG, FEATURES, FLAGS
from sts_lib.features.alignment.conflicts import find_conflicts
from sts_lib.features.alignment.details import Evidence
from sts_lib.features.alignment.differences import Differences, describe_differences
from sts_lib.features.alignment.links import Leftovers, Links, link_equal_words, link_similar_words
from sts_lib.features.alignment.measures import Words, measure
from sts_lib.features.alignment.relations import RelationRows, Resources
from sts_lib.features.alignment.review import review
from sts_lib.features.alignment.rules import tables
from sts_lib.features.alignment.traits import TRAITS
from sts_lib.features.feature_set import Extractors
from sts_lib.features.word_vectors import Lacking, VectorRows, WordVectors, sum_texts
from sts_lib.lexicon.paraphrase_table import ParaphraseTable
from sts_lib.lexicon.part import Part
from sts_lib.lexicon.taxonomy import Taxonomy
from sts_lib.lexicon.vectors import Vectors
from sts_lib.lexicon.word_lists import WordLists
from sts_lib.lexicon.wordnet import WordNet
from sts_lib.text.pieces import PieceRows
from sts_lib.text.vocabulary import Tokens, Vocabulary

_NO_TRAITS, _NO_CLOSENESS = np.empty(0, TRAITS), np.empty(0, np.float32)


@dataclass(frozen=True)
class AlignmentFeatures:
    version: int = 1
    """2 adds close reading: quantities, spelling, phrases, slots and the conflict of details."""

    def __post_init__(self) -> None:
        if self.version not in (1, 2):
            raise StsError(f'The feature set "alignment" has versions 1 and 2, not {self.version}.')

    @property
    def reads_closely(self) -> bool:
        return self.version >= 2

    @property
    def flags(self) -> tuple[str, ...]:
        return (*FLAGS, DETAIL_FLAG) if self.reads_closely else FLAGS

    @property
    def details(self) -> tuple[str, ...]:
        shares = ("a_in_b", "b_in_a") if self.reads_closely else ()
        return ("overlap", "coverage", *self.flags, *shares)

    def names(self) -> tuple[str, ...]:
        return (*FEATURES, *CLOSE_FEATURES) if self.reads_closely else FEATURES

    def rules(self) -> dict[str, Any]:
        return {"version": self.version, **tables(self.reads_closely)}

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
        return partial(
            Aligner, WordLists.from_part(parts["word_lists"]), resources, vectors, taxonomy
        )


class Alignment(NamedTuple):
    sentences: Sentences
    links: Links
    conflicts: np.ndarray  # by token
    words: Words
    vectors: WordVectors
    left: Leftovers
    notes: np.ndarray | None = None  # these two come from close reading
    evidence: Evidence | None = None


@runtime_checkable
class Aligns(Protocol):
    """An extractor that can show its links."""

    def align(self, tokens: Tokens) -> Alignment: ...

    def embed(self, tokens: Tokens) -> np.ndarray: ...


class Aligner:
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
        aliases = ALIASES | CURRENCY_SIGNS | INFORMAL if closely else ALIASES
        self.vocabulary = Vocabulary(split_compounds=True, aliases=aliases, mend=closely)
        self._reader = SentenceReader(self.vocabulary, lists, by_spelling=closely)
        self._relations = RelationRows(self.vocabulary, resources, self._reader.classes)
        self._vectors = VectorRows(PieceRows(self.vocabulary, vectors), vectors)
        self._close = CloseReader(self.vocabulary, taxonomy, self._relations) if taxonomy else None
        self._columns = np.array([COLUMNS.index(name) for name in names], np.intp)

    @property
    def pieces(self) -> PieceRows:
        return self._vectors.pieces

    def extract(self, tokens: Tokens) -> np.ndarray:
        return self.features(self.align(tokens))

    def embed(self, tokens: Tokens) -> np.ndarray:
        """The sum of each text's word vectors. Their angle is the feature `cosine`."""
        words = self._reader.read(tokens).tokens
        sums = np.zeros((len(words.offsets) - 1, self._vectors.width), np.float32)
        sum_texts(self._updated_vectors(), words.offsets, self.pieces.rows_of(words), sums)
        return sums

    def _updated_vectors(self) -> WordVectors:
        self._relations.update()
        lacking = Lacking(self.vocabulary.words, self._relations.facts.in_wordnet)
        return self._vectors.update(lacking if self._close else None)

    def align(self, tokens: Tokens) -> Alignment:
        sentences, vectors = self._reader.read(tokens), self._updated_vectors()
        keys, in_wordnet = self._relations.keys, self._relations.facts.in_wordnet
        pieces, rows = self.pieces.lists, self.pieces.rows_of(sentences.tokens)
        words = Words(rows, in_wordnet, pieces.offsets, _NO_TRAITS, _NO_CLOSENESS)
        links, left = link_equal_words(sentences.tokens)
        if not self._close:
            link_similar_words(sentences, rows, vectors, keys, links, left)
            return Alignment(
                sentences, links, find_conflicts(sentences, links), words, vectors, left
            )
        found = self._close.link_equivalents(tokens, sentences, pieces, links, left)
        link_similar_words(sentences, rows, vectors, keys, links, left, stop_words_apart=True)
        evidence = self._close.gather_evidence(sentences, found, links, left)
        closeness = evidence.counterparts.closeness
        marks = find_conflicts(sentences, links, closeness)
        review(evidence, found.quantities, left, marks)
        words = words._replace(traits=evidence.traits, closeness=closeness)
        return Alignment(sentences, links, marks, words, vectors, left, found.notes, evidence)

    def differences(self, alignment: Alignment) -> Differences:
        """The words that differ between the sides, for an alignment that was read closely."""
        assert alignment.evidence is not None and alignment.notes is not None
        return describe_differences(
            alignment.evidence,
            alignment.notes,
            alignment.conflicts,
            alignment.left,
            alignment.vectors,
        )

    def features(self, alignment: Alignment) -> np.ndarray:
        return picked(self.all_columns(alignment), self._columns)

    def all_columns(self, alignment: Alignment) -> np.ndarray:
        sentences, links, marks, words, vectors, left, *_ = alignment
        return measure(sentences, links, left, marks, words, vectors)
