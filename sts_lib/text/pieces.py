"""Finds the entries of a vector table that make up each word."""

import numpy as np

from sts_lib.compiled import kernel
from sts_lib.compiled.arrays import Ragged
from sts_lib.lexicon.strings import ABSENT, Strings, bytes_of, find
from sts_lib.lexicon.vectors import MAX_PIECES, PIECE_SCRATCH, Vectors, split_into_pieces
from sts_lib.text.vocabulary import Tokens, Vocabulary


class PieceRows:
    """Keeps a row a word for a table of pieces, or a row a spelling for one of cased words."""

    def __init__(self, vocabulary: Vocabulary, vectors: Vectors) -> None:
        self._vocabulary = vocabulary
        self._vectors = vectors
        self.lists = Ragged.of()
        self.count = 0

    def rows_of(self, tokens: Tokens) -> np.ndarray:
        return tokens.words if self._vectors.by_pieces else tokens.spellings

    def update(self) -> Ragged:
        known, entries, first = self._vocabulary, self._vectors.entries, self.count
        self.count = known.word_count if self._vectors.by_pieces else known.spelling_count
        self.lists = self.lists.with_room(first, self.count, MAX_PIECES)
        if self._vectors.by_pieces:
            scratch = np.empty(PIECE_SCRATCH, np.uint8)
            _split_words(entries, known.words, first, self.count, scratch, self.lists)
        else:
            _find_spellings(
                entries, known.spellings, known.words, known.word_of, first, self.count, self.lists
            )
        return self.lists


@kernel
def _split_words(
    entries: Strings, words: Strings, first: int, count: int, scratch: np.ndarray, out: Ragged
) -> None:
    for word in range(first, count):
        used = out.offsets[word]
        pieces = split_into_pieces(entries, bytes_of(words, word), scratch, out.values[used:])
        out.offsets[word + 1] = used + pieces


@kernel
def _find_spellings(
    entries: Strings,
    spellings: Strings,
    words: Strings,
    word_of: np.ndarray,
    first: int,
    count: int,
    out: Ragged,
) -> None:
    """Find each new spelling among the vectors' words: as written, or else in plain form."""
    for spelling in range(first, count):
        entry = find(entries, bytes_of(spellings, spelling))
        if entry == ABSENT:
            entry = find(entries, bytes_of(words, word_of[spelling]))
        used = out.offsets[spelling]
        out.values[used] = entry
        out.offsets[spelling + 1] = used if entry == ABSENT else used + 1
