"""Makes each text a bag of words with no stop words, and tags negated words (Jimenez §2.2)."""

from typing import NamedTuple

import numpy as np

from sts_lib.compiled import kernel
from sts_lib.lexicon.word_lists import WordLists
from sts_lib.text.vocabulary import Tokens, Vocabulary

_STOP, _NEGATION = 1, 2


class Bags(NamedTuple):
    tokens: Tokens
    negated: np.ndarray  # by token


class BagMaker:
    """A negation word tags the next word that is kept, and is dropped.

    If dropping stop words would empty a side, both sides keep them.
    """

    def __init__(self, vocabulary: Vocabulary, lists: WordLists) -> None:
        self._vocabulary = vocabulary
        self._classes = vocabulary.classes({_STOP: lists.stop, _NEGATION: lists.negation})

    def bags(self, tokens: Tokens) -> Bags:
        offsets, kept = np.zeros_like(tokens.offsets), np.empty_like(tokens.words)
        negated = np.empty(len(kept), np.bool_)
        is_word = self._vocabulary.is_word.take(tokens.words)
        classes = self._classes.take(tokens.words, mode="clip")
        _select(tokens.offsets, is_word, classes, offsets, kept, negated)
        return Bags(tokens.select(offsets, kept), negated)


@kernel
def _select(
    offsets: np.ndarray,
    is_word: np.ndarray,
    classes: np.ndarray,
    kept_offsets: np.ndarray,
    kept: np.ndarray,
    negated: np.ndarray,
) -> None:
    for first in range(0, len(offsets) - 1, 2):
        for dropped in (_STOP | _NEGATION, _NEGATION):
            count = kept_offsets[first]
            for text in (first, first + 1):
                pending = False
                for token in range(offsets[text], offsets[text + 1]):
                    if is_word[token] and not classes[token] & dropped:
                        kept[count], negated[count] = token, pending
                        count, pending = count + 1, False
                    pending |= classes[token] & _NEGATION != 0
                kept_offsets[text + 1] = count
            if kept_offsets[first] < kept_offsets[first + 1] < kept_offsets[first + 2]:
                break
