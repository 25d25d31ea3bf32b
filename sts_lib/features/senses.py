"""Finds each word's WordNet lemmas, and the synonyms and antonyms among a pair's words."""

from functools import partial

import numpy as np

from sts_lib.compiled import inline, kernel
from sts_lib.compiled.arrays import Ragged, row_of
from sts_lib.compiled.multimap import END, Multimap, clear, first_entry, next_entry, put, value_at
from sts_lib.lexicon.strings import Strings, bytes_of, copy_items
from sts_lib.lexicon.wordnet import FORM_SCRATCH, MAX_LEMMAS, MAX_SENSES, WordNet, lemmatize
from sts_lib.text.vocabulary import Vocabulary, WordRows

SYNONYMS, ANTONYMS = 1, 2
MOST_SYNSETS = MAX_LEMMAS * MAX_SENSES


class SenseRows:
    """Keeps each word's lemmas, all their synsets, and the synsets of all their antonyms."""

    def __init__(self, vocabulary: Vocabulary, wordnet: WordNet) -> None:
        fill = partial(_lemmatize_words, wordnet, np.empty(FORM_SCRATCH, np.uint8))
        self._lemmas, self._wordnet = WordRows(vocabulary, fill, Ragged.of(), MAX_LEMMAS), wordnet
        self.lemmas, self.synsets, self.antonyms = Ragged.of(), Ragged.of(), Ragged.of()

    def update(self) -> None:
        first = self._lemmas.count
        self.lemmas, count = self._lemmas.update(), self._lemmas.count
        self.synsets = joined(self.lemmas, self._wordnet.synsets, first, count, self.synsets)
        self.antonyms = joined(self.lemmas, self._wordnet.antonyms, first, count, self.antonyms)


def joined(keys: Ragged, lists: Ragged, first: int, count: int, out: Ragged) -> Ragged:
    """Extend `out`: each of its rows first to count - 1 joins the `lists` that its `keys` name."""
    new = keys.values[keys.offsets[first] : keys.offsets[count]]
    size = int((lists.offsets[new + 1] - lists.offsets[new]).sum())
    out = out.with_room(first, count, -(-size // max(count - first, 1)))
    _join(keys, lists, first, count, out)
    return out


@kernel
def _join(keys: Ragged, lists: Ragged, first: int, count: int, out: Ragged) -> None:
    used = out.offsets[first]
    for row in range(first, count):
        for key in row_of(keys, row):
            used = copy_items(row_of(lists, key), out.values, used)
        out.offsets[row + 1] = used


@kernel
def _lemmatize_words(
    wordnet: WordNet, scratch: np.ndarray, words: Strings, first: int, count: int, out: Ragged
) -> None:
    for word in range(first, count):
        used = out.offsets[word]
        lemmas = lemmatize(wordnet, bytes_of(words, word), scratch, out.values[used:])
        out.offsets[word + 1] = used + lemmas


@inline
def mark_holders(holders: Multimap, keys: np.ndarray, flag: int, out: np.ndarray) -> None:
    """Set `flag` in `out[i]` for every i that `holders` has under one of `keys`."""
    for key in keys:
        entry = first_entry(holders, key)
        while entry != END:
            out[value_at(holders, entry)] |= flag
            entry = next_entry(holders, entry)


@inline
def relate(
    synsets: Ragged, antonyms: Ragged, words: np.ndarray, holders: Multimap, out: np.ndarray
) -> None:
    """Fill `out` so that words i and j are related as `out[i, j] | out[j, i]` says.

    Synonyms share a synset. Antonyms are a word and any word in a synset of one of its antonyms.
    """
    for i in range(len(words)):
        out[i, : len(words)] = 0
        mark_holders(holders, row_of(synsets, words[i]), SYNONYMS, out[i])
        for synset in row_of(synsets, words[i]):
            put(holders, synset, i)
    for i in range(len(words)):
        mark_holders(holders, row_of(antonyms, words[i]), ANTONYMS, out[i])
    clear(holders)
