"""Runs the stages of English alignment on the glosses and vectors of any language's words."""

from collections.abc import Sequence

import numpy as np

from sts_lib.compiled.columns import picked
from sts_lib.english.numbers import number_rows
from sts_lib.english.sentences import Sentences
from sts_lib.features.alignment.aligner import Alignment
from sts_lib.features.alignment.columns import COLUMNS
from sts_lib.features.alignment.conflicts import find_conflicts
from sts_lib.features.alignment.links import Leftovers, link_equal_words, link_similar_words
from sts_lib.features.alignment.measures import Words, measure
from sts_lib.features.multilingual.feature_set import OWN_COLUMNS
from sts_lib.features.multilingual.glossary import Glossary
from sts_lib.features.multilingual.review import Reading, finish_links, review
from sts_lib.features.multilingual.sounds import fill_sounds
from sts_lib.features.multilingual.tagging import Known, Tagged, tag
from sts_lib.features.word_vectors import Lacking, VectorRows, WordVectors, sum_texts
from sts_lib.text.pairs import MAX_TOKENS
from sts_lib.text.pieces import PieceRows
from sts_lib.text.script_vocabulary import ScriptVocabulary
from sts_lib.text.vocabulary import Tokens, Vocabulary, WordRows


class MultilingualAligner:
    def __init__(self, glossary: Glossary, names: Sequence[str]) -> None:
        self._glossary, self._known = glossary, ScriptVocabulary(glossary.cutter)
        self.vocabulary: Vocabulary = self._known
        self._pieces = PieceRows(self.vocabulary, glossary.vectors)
        self._vectors = VectorRows(self._pieces, glossary.vectors)
        self._numbers = number_rows(self.vocabulary)
        self._sounds = WordRows(self.vocabulary, fill_sounds, np.empty(0, np.int32))
        self._columns = np.array([(*COLUMNS, *OWN_COLUMNS).index(x) for x in names], np.intp)

    def extract(self, tokens: Tokens) -> np.ndarray:
        tagged, (_, links, marks, words, vectors, left, *_) = self._align(tokens)
        glossed = _as_glosses(tagged)
        shared = measure(glossed, links, left, marks, words, vectors)
        return picked(shared, self._columns, _own_columns(tagged))

    def embed(self, tokens: Tokens) -> np.ndarray:
        """Sum each text's word vectors."""
        kept = np.flatnonzero(self._known.is_word[tokens.words])
        offsets = np.searchsorted(kept, tokens.offsets).astype(np.int32)
        sums = np.zeros((len(offsets) - 1, self._vectors.width), np.float32)
        sum_texts(self._updated_vectors(), offsets, tokens.words[kept], sums)
        return sums

    def align(self, tokens: Tokens) -> Alignment:
        return self._align(tokens)[1]

    def _updated_vectors(self) -> WordVectors:
        """A word that has no pieces gets a vector from its characters."""
        has_pieces = np.diff(self._pieces.update().offsets[: self._pieces.count + 1]) > 0
        return self._vectors.update(Lacking(self.vocabulary.words, has_pieces))

    def _align(self, tokens: Tokens) -> tuple[Tagged, Alignment]:
        vectors, glosses = self._updated_vectors(), self._glossary.glosses
        spellings, kinds, pieces = self._known.spellings, self._known.kinds, self._pieces.lists
        numbers = self._numbers.update()
        known = Known(spellings, self._known.words, kinds, pieces, numbers, vectors.lengths)
        tagged = tag(tokens, known, self._glossary)
        sentences, rows = tagged.sentences, tagged.sentences.tokens.words

        links, left = link_equal_words(sentences.tokens)
        compared = _first_leftovers(left)
        link_similar_words(_as_glosses(tagged), rows, vectors, glosses.keys, links, compared)
        notes, closeness = np.zeros(len(rows), np.uint8), np.empty(tokens.pair_count, np.float32)
        reading = Reading(tagged, known, self._sounds.update(), links, compared, notes, closeness)
        finish_links(reading)
        marks = find_conflicts(sentences, links, closeness)
        review(reading, np.empty(len(rows), np.int32), marks)
        words = Words(rows, glosses.is_familiar, pieces.offsets, glosses.traits, closeness)
        return tagged, Alignment(sentences, links, marks, words, vectors, left, notes=notes)


def _as_glosses(tagged: Tagged) -> Sentences:
    """Put each word's gloss in its place, where the English stages look for what a word means."""
    return tagged.sentences._replace(tokens=tagged.sentences.tokens._replace(words=tagged.glosses))


def _first_leftovers(left: Leftovers) -> Leftovers:
    """Keep MAX_TOKENS a text. One without spaces may have more, and all pairs of them cost much."""
    counts = np.diff(left.offsets)
    if counts.max(initial=0) <= MAX_TOKENS:
        return left
    places = np.arange(left.offsets[-1]) - np.repeat(left.offsets[:-1], counts)
    offsets = np.concatenate([[0], np.cumsum(np.minimum(counts, MAX_TOKENS))]).astype(np.int32)
    return Leftovers(offsets, left.tokens[: len(places)][places < MAX_TOKENS])


def _own_columns(tagged: Tagged) -> np.ndarray:
    """Return a row of OWN_COLUMNS for each pair."""
    low, high = np.sort(1 + np.tanh(tagged.denials.astype(np.float64) / 2).reshape(-1, 2)).T / 2
    return np.column_stack([tagged.same_language, high - low, low]).astype(np.float32)
