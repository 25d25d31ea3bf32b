"""Defines Sagan's features (SemEval-2012): seven WordNet measures of whole texts, and SemSim."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from sts_lib.compiled import inline, kernel
from sts_lib.compiled.arrays import Ragged, row_of
from sts_lib.english.bags import BagMaker
from sts_lib.features.feature_set import Extractors
from sts_lib.features.sagan.concept_measures import (
    MEASURE_COUNT,
    MEASURES,
    PATH,
    RESNIK,
    mark_ancestors,
    raise_to_measures,
    unmark_ancestors,
)
from sts_lib.features.sagan.semsim import semsim
from sts_lib.features.senses import SenseRows
from sts_lib.lexicon.concepts import Concepts
from sts_lib.lexicon.part import Part
from sts_lib.lexicon.word_lists import WordLists
from sts_lib.lexicon.wordnet import WordNet
from sts_lib.text.vocabulary import Tokens, Vocabulary

SEMSIM = "semsim"


@dataclass(frozen=True)
class WordNetFeatures:
    def names(self) -> tuple[str, ...]:
        return (*MEASURES, SEMSIM)

    def part_names(self) -> set[str]:
        return {"word_lists", "wordnet", "concepts"}

    def prepare(self, parts: Mapping[str, Part]) -> Extractors:
        return partial(
            WordNetExtractor,
            WordLists.from_part(parts["word_lists"]),
            WordNet.from_part(parts["wordnet"]),
            Concepts.from_parts(parts["concepts"], parts["wordnet"]),
        )


class WordNetExtractor:
    def __init__(
        self, lists: WordLists, wordnet: WordNet, concepts: Concepts, names: Sequence[str]
    ) -> None:
        self.vocabulary = Vocabulary()
        self._wordnet, self._concepts, self._names = wordnet, concepts, names
        self._bag_maker = BagMaker(self.vocabulary, lists)
        self._senses = SenseRows(self.vocabulary, wordnet)
        lemmas = np.arange(len(wordnet.part_of_speech))
        self._form_of = np.searchsorted(wordnet.first_lemma[1:-1], lemmas, "right").astype(np.int32)

    def extract(self, tokens: Tokens) -> np.ndarray:
        tokens = self._bag_maker.bags(tokens).tokens
        self._senses.update()
        bases = np.empty_like(tokens.words)
        _base_forms(self._senses.lemmas, self._form_of, tokens.words, bases)
        columns = {}
        if set(self._names) & set(MEASURES):
            columns = dict(zip(MEASURES, self._best_matches(tokens, bases).T, strict=True))
        if SEMSIM in self._names:
            lemmas = self._senses.lemmas
            columns[SEMSIM] = semsim(self._wordnet, self._concepts, lemmas, tokens, bases)
        return np.stack([columns[name] for name in self._names], axis=1)

    def _best_matches(self, tokens: Tokens, bases: np.ndarray) -> np.ndarray:
        out = np.zeros((tokens.pair_count, MEASURE_COUNT), np.float32)
        concepts, synsets = self._concepts, self._senses.synsets
        places = np.zeros(len(concepts.taxonomy), np.uint8)
        best, against = np.empty((2, tokens.longest_pair(), MEASURE_COUNT), np.float32)
        _mean_best_matches(concepts, synsets, tokens, bases, places, best, against, out)
        return out


@kernel
def _base_forms(lemmas: Ragged, form_of: np.ndarray, words: np.ndarray, out: np.ndarray) -> None:
    """Give each token its alphabetically first lemma, or else a negative number of its own."""
    for token, word in enumerate(words):
        base = ~word
        for lemma in row_of(lemmas, word):
            if base < 0 or form_of[lemma] < base:
                base = form_of[lemma]
        out[token] = base


@inline
def _is_perfect(measures: np.ndarray) -> bool:
    """Say whether every measure is 1. The rest are 1 whenever these two are."""
    return measures[PATH] == 1 and measures[RESNIK] == 1


@kernel
def _mean_best_matches(
    concepts: Concepts,
    synsets: Ragged,
    tokens: Tokens,
    all_bases: np.ndarray,
    places: np.ndarray,
    best: np.ndarray,
    against: np.ndarray,
    out: np.ndarray,
) -> None:
    """Average each word's best match in the other text, and take the mean of both directions."""
    for pair in range(len(out)):
        start, end = tokens.offsets[2 * pair], tokens.offsets[2 * pair + 2]
        words, bases = tokens.words[start:end], all_bases[start:end]
        middle, size = tokens.offsets[2 * pair + 1] - start, end - start
        best[:size] = 0
        for i in range(middle):
            for j in range(middle, size):
                if bases[i] == bases[j]:
                    best[i] = 1
                    best[j] = 1
        for i in range(middle):
            against[middle:size] = 0
            for sense in row_of(synsets, words[i]):
                mark_ancestors(concepts, sense, places)
                for j in range(middle, size):
                    if not (_is_perfect(best[i]) and _is_perfect(best[j])):
                        for other in row_of(synsets, words[j]):
                            raise_to_measures(concepts, sense, places, other, against[j])
                unmark_ancestors(concepts, sense, places)
            for j in range(middle, size):
                for k in range(MEASURE_COUNT):
                    best[i, k] = max(best[i, k], against[j, k])
                    best[j, k] = max(best[j, k], against[j, k])
        for i in range(size):
            for k in range(MEASURE_COUNT):
                out[pair, k] += best[i, k] / (2 * (middle if i < middle else size - middle))
