"""Each word's WordNet lemmas, and the synonyms and antonyms among a pair's words."""

import numpy as np

from sts_lib.compiled import inline, kernel
from sts_lib.compiled.arrays import Ragged, row_of
from sts_lib.compiled.multimap import END, Multimap, clear, first_entry, next_entry, put, value_at
from sts_lib.lexicon.strings import Strings
from sts_lib.lexicon.wordnet import FORM_SCRATCH, MAX_LEMMAS, MAX_SENSES, WordNet, lemmatize
from sts_lib.text.vocabulary import Vocabulary

SYNONYMS, ANTONYMS = 1, 2
MOST_SYNSETS = MAX_LEMMAS * MAX_SENSES


class SenseRows:
    """By word: its lemmas, all their synsets, and the synsets of all their antonyms."""

    def __init__(self, vocabulary: Vocabulary, wordnet: WordNet) -> None:
        self._vocabulary = vocabulary
        self._wordnet = wordnet
        self.lemmas, self.synsets, self.antonyms = Ragged.of(), Ragged.of(), Ragged.of()
        self._filled = 0

    def update(self) -> None:
        first, count = self._filled, self._vocabulary.word_count
        self.lemmas = self.lemmas.with_room(first, count, MAX_LEMMAS)
        _lemmatize_words(
            self._wordnet,
            self._vocabulary.words,
            first,
            count,
            np.empty(FORM_SCRATCH, np.uint8),
            self.lemmas,
        )
        self.synsets = joined(self.lemmas, self._wordnet.synsets, first, count, self.synsets)
        self.antonyms = joined(self.lemmas, self._wordnet.antonyms, first, count, self.antonyms)
        self._filled = count


def joined(keys: Ragged, lists: Ragged, first: int, count: int, out: Ragged) -> Ragged:
    """`out`, in which rows `first` to `count` - 1 join the `lists` that their `keys` name."""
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
            for value in row_of(lists, key):
                out.values[used] = value
                used += 1
        out.offsets[row + 1] = used


@kernel
def _lemmatize_words(
    wordnet: WordNet, words: Strings, first: int, count: int, scratch: np.ndarray, out: Ragged
) -> None:
    for word in range(first, count):
        start, end, used = words.offsets[word], words.offsets[word + 1], out.offsets[word]
        out.offsets[word + 1] = used + lemmatize(
            wordnet, words.data, start, end, scratch, out.values[used:]
        )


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
    """Words i and j are related as `out[i, j] | out[j, i]` says.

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
