"""Counts the words on each side of a pair."""

import numpy as np

from sts_lib.compiled import kernel
from sts_lib.text.characters import decode, is_alphanumeric
from sts_lib.text.pairs import Pairs
from sts_lib.text.tokenizer import Texts

_SPACE = ord(" ")


def word_counts(pairs: Pairs) -> np.ndarray:
    """Return two counts an input row, in either order, or zeros where the row has a problem.

    A word is a run between spaces that holds a letter or a digit.
    """
    by_text = np.empty(len(pairs.texts.starts), np.int64)
    _count_words(pairs.texts, by_text)
    counts = np.zeros((len(pairs.problems), 2), np.int64)
    counts[pairs.problems == 0] = by_text.reshape(-1, 2)
    return counts


@kernel
def _count_words(texts: Texts, counts: np.ndarray) -> None:
    for text in range(len(counts)):
        at, count, in_word = texts.starts[text], 0, False
        while at < texts.ends[text]:
            code, size = decode(texts.data, at)
            at += size
            if is_alphanumeric(code) and not in_word:
                count += 1
                in_word = True
            elif code <= _SPACE:
                in_word = False
        counts[text] = count
