"""Counts the word pieces of texts, which is how vectors are distilled and tuned."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sts_lib.english.words import ALIASES
from sts_lib.lexicon.vectors import Vectors
from sts_lib.text.pieces import PieceRows
from sts_lib.text.plain import as_texts
from sts_lib.text.vocabulary import Vocabulary


def piece_counts(texts: Sequence[str], vectors: Vectors) -> Any:
    """Return a sparse matrix of texts by pieces. Punctuation is left out, as in alignment."""
    from scipy.sparse import csr_array

    vocabulary = Vocabulary(split_compounds=True, aliases=ALIASES)
    tokens = vocabulary.tokenize(as_texts(texts))
    words, entries = vocabulary.word_count, len(vectors.entries.offsets) - 1
    offsets, pieces = PieceRows(vocabulary, vectors).update()
    is_word = vocabulary.is_word[tokens.words].astype(np.float32)
    text_words = csr_array((is_word, tokens.words, tokens.offsets), shape=(len(texts), words))
    ones = np.ones(offsets[words], np.float32)
    return text_words @ csr_array(
        (ones, pieces[: len(ones)], offsets[: words + 1]), shape=(words, entries)
    )
