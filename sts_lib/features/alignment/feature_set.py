"""The feature set of softalign."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from sts_lib.features.alignment.conflicts import find_conflicts
from sts_lib.features.alignment.links import Links, link
from sts_lib.features.alignment.measures import COLUMNS, FEATURES, Words, measure
from sts_lib.features.alignment.relations import RelationRows, Resources
from sts_lib.features.feature_set import Extractors
from sts_lib.features.word_vectors import VectorRows, WordVectors
from sts_lib.lexicon.paraphrase_table import ParaphraseTable
from sts_lib.lexicon.part import Part
from sts_lib.lexicon.vectors import Vectors
from sts_lib.lexicon.word_lists import WordLists
from sts_lib.lexicon.wordnet import WordNet
from sts_lib.text.english import ALIASES
from sts_lib.text.pieces import PieceRows
from sts_lib.text.sentences import SentenceReader, Sentences
from sts_lib.text.vocabulary import Tokens, Vocabulary


@dataclass(frozen=True)
class AlignmentFeatures:
    def names(self) -> tuple[str, ...]:
        return FEATURES

    def part_names(self) -> set[str]:
        return {"vectors", "wordnet", "paraphrases", "word_lists"}

    def prepare(self, parts: Mapping[str, Part]) -> Extractors:
        resources = Resources(
            WordNet.from_part(parts["wordnet"]), ParaphraseTable.from_part(parts["paraphrases"])
        )
        return partial(
            Aligner,
            WordLists.from_part(parts["word_lists"]),
            resources,
            Vectors.from_part(parts["vectors"]),
        )


class Alignment(NamedTuple):
    sentences: Sentences
    links: Links
    conflicts: np.ndarray  # by token
    words: Words
    vectors: WordVectors


class Aligner:
    def __init__(
        self, lists: WordLists, resources: Resources, vectors: Vectors, names: Sequence[str]
    ) -> None:
        self.vocabulary = Vocabulary(split_compounds=True, aliases=ALIASES)
        self._reader = SentenceReader(self.vocabulary, lists)
        self._relations = RelationRows(self.vocabulary, resources, self._reader.classes)
        self._vectors = VectorRows(PieceRows(self.vocabulary, vectors), vectors)
        self._columns = np.array([COLUMNS.index(name) for name in names])

    def extract(self, tokens: Tokens) -> np.ndarray:
        return self.features(self.align(tokens))

    def align(self, tokens: Tokens) -> Alignment:
        sentences, vectors = self._reader.read(tokens), self._vectors.update()
        self._relations.update()
        pieces, rows = self._vectors.pieces.lists, self._vectors.pieces.rows_of(sentences.tokens)
        in_wordnet = self._relations.facts.in_wordnet.take(sentences.tokens.words)
        links = link(sentences, rows, vectors, self._relations.keys)
        return Alignment(
            sentences,
            links,
            find_conflicts(sentences, links),
            Words(rows, in_wordnet, pieces.offsets),
            vectors,
        )

    def features(self, alignment: Alignment) -> np.ndarray:
        return measure(*alignment).take(self._columns, axis=1)
